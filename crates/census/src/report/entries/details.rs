//! What a page shows beyond a published line. It is read from the store when it is wanted.

use jiff::civil::Date;
use tooltally_scoring::Score;
use tooltally_scoring::growth::Flow;

use super::figures::Readings;
use super::tools::{Inventory, listing, target_status};
use super::{Model, Readme, products};
use crate::catalogue::{Entry, EntryTarget};
use crate::records::{LibraryRecord, ProductRecord, ToolsOrigin};
use crate::report::error::Result;
use crate::store::{Check, Dated, Latest, Store};
use crate::{
    Incident, Product, RepositoryRelease, ServerId, Setup, Signal, SourceList, Status, Subject,
    ToolSet, readers,
};

/// The rest of what is known about one server.
#[derive(Debug)]
pub struct ServerDetails<'a> {
    /// Its merged listings.
    pub entry: &'a Entry,
    /// Its packages, then its remotes.
    pub targets: Vec<TargetDetails<'a>>,
    /// The tools that its line counts.
    pub tools: Option<ShownTools<'a>>,
    /// Its README's checks, with their evidence. Its line has the risks.
    pub readme: Option<&'a Readme>,
    /// The daily downloads of all its packages.
    pub downloads: Option<Flow>,
    /// The calculation of `directory`, `usage`, `repository` and `benchmark`.
    pub scores: [Score; 4],
}

/// How one package or remote has fared.
#[derive(Debug)]
pub struct TargetDetails<'a> {
    /// What it is, with its documented set-up. Show its `id`, as its `target` may hold a secret.
    pub target: &'a EntryTarget,
    /// Its own status.
    pub status: Status,
    /// Its last 30 checks, newest first.
    pub checks: &'a [Check],
    /// The observation behind its status, or else of its last attempt.
    pub observation: Option<Dated>,
}

/// A server's tools, and how they came to be known.
#[derive(Debug)]
pub enum ShownTools<'a> {
    /// The running server listed them.
    Listed {
        /// The package or remote that did.
        server: &'a ServerId,
        /// The observation, with its conditions, resources and prompts.
        observation: Box<Dated>,
        /// The tools, verbatim.
        tools: ToolSet,
        /// The tokens of each, in the same order.
        tokens: &'a [u32],
        /// Whether a text rule of more than low severity matches any of them.
        match_rules: bool,
    },
    /// They were read from a package's source.
    FromSource(SourceList),
}

/// The rest of what is known about one product or library.
#[derive(Debug)]
pub struct ProjectDetails {
    /// The calculation of its score.
    pub score: Score,
    /// Each daily signal that has figures, with its missing days and step changes.
    pub flows: Vec<(Signal, Flow)>,
    /// The exact readings of each other signal that has some, oldest first.
    pub readings: Vec<(Signal, Vec<(Date, u64)>)>,
    /// The releases of its main repository, newest first.
    pub releases: Vec<RepositoryRelease>,
    /// The incidents on its status page, newest first.
    pub incidents: Vec<Incident>,
}

/// How much of a server's downloads its page charts.
const SERVER_HISTORY_DAYS: i32 = 180;

impl Model {
    /// What the README of the server at a position documents about starting its first package.
    pub fn documented_setup(&self, store: &Store, position: usize) -> Result<Option<Setup>> {
        let package = self.servers.get(position).and_then(|line| line.packages.first());
        let readme = self.analyses.get(position).and_then(|analysis| analysis.readme.as_ref());
        let Some((package, readme)) = package.zip(readme) else { return Ok(None) };
        Ok(store.readme(&readme.of)?.map(|text| readers::readme::setup(&text, package)))
    }

    /// Reads the details of the server at a position in [`Self::servers`].
    ///
    /// # Panics
    ///
    /// If there is no such position.
    pub fn server_details(&self, store: &Store, position: usize) -> Result<ServerDetails<'_>> {
        let (entry, analysis) = (&self.catalogue.entries()[position], &self.analyses[position]);
        let (mut targets, mut tools) = (Vec::new(), None);
        for (at, target) in entry.targets.iter().enumerate() {
            let checks = self.checks.get(&target.id);
            let latest = store.latest(&target.id)?;
            let kept = latest.iter().flat_map(|l| [l.conclusive(), Some(l.attempt()), l.listed()]);
            let on = |night| kept.clone().flatten().find(|dated| dated.night == night).cloned();
            if at == analysis.tools.target {
                tools = shown_tools(store, &analysis.tools, &target.id, latest.as_ref())?;
            }
            targets.push(TargetDetails {
                target,
                status: target_status(target, checks),
                checks: checks.map_or(&[], |checks| &checks.recent),
                observation: checks.and_then(|checks| on(checks.deciding()?.day)),
            });
        }
        let since =
            self.rankings.version.saturating_sub(jiff::Span::new().days(SERVER_HISTORY_DAYS));
        let readings = Readings::load(store, entry.packages().map(Subject::from), since)?;
        let downloads = readings.flow(Signal::Downloads);
        let readme = analysis.readme.as_ref();
        let scores = analysis.inputs.scores();
        Ok(ServerDetails { entry, targets, tools, readme, downloads, scores })
    }

    /// Reads the details of a product, given its settings and its line.
    pub fn product_details(
        &self,
        store: &Store,
        product: &Product,
        line: &ProductRecord,
    ) -> Result<ProjectDetails> {
        let readings = Readings::load(store, products::subjects(product), ALL_HISTORY)?;
        let releases = product.github.first().map(|main| store.releases(main)).transpose()?;
        Ok(ProjectDetails {
            releases: releases.unwrap_or_default(),
            incidents: store.incidents(product)?,
            ..ProjectDetails::new(products::pulse(&line.signals).0.score(), &readings)
        })
    }

    /// Reads the details of a library.
    pub fn library_details(&self, store: &Store, line: &LibraryRecord) -> Result<ProjectDetails> {
        let readings = Readings::load(store, [Subject::from(&line.repository)], ALL_HISTORY)?;
        Ok(ProjectDetails {
            releases: store.releases(&line.repository)?,
            ..ProjectDetails::new(products::library(&line.signals).score(), &readings)
        })
    }
}

fn shown_tools<'a>(
    store: &Store,
    list: &'a Inventory,
    server: &'a ServerId,
    latest: Option<&Latest>,
) -> Result<Option<ShownTools<'a>>> {
    Ok(match (list.origin, latest.and_then(listing)) {
        (Some(ToolsOrigin::Server), Some(dated)) => Some(ShownTools::Listed {
            server,
            observation: Box::new(dated.clone()),
            tools: dated.tools.map(|id| store.tool_list(id)).transpose()?.unwrap_or_default(),
            tokens: &list.digest.tokens,
            match_rules: list.digest.scanned.notable,
        }),
        (Some(ToolsOrigin::Source), _) => store.source_list(server)?.map(ShownTools::FromSource),
        _ => None,
    })
}

const ALL_HISTORY: Date = jiff::civil::date(2000, 1, 1);

impl ProjectDetails {
    fn new(score: Score, readings: &Readings) -> Self {
        let (flows, others): (Vec<Signal>, Vec<_>) =
            Signal::ALL.iter().partition(|signal| signal.is_daily_flow());
        let others = others.into_iter().map(|signal| (signal, readings.totals(signal)));
        Self {
            score,
            flows: flows.into_iter().filter_map(|s| Some((s, readings.flow(s)?))).collect(),
            readings: others.filter(|(_, totals)| !totals.is_empty()).collect(),
            releases: Vec::new(),
            incidents: Vec::new(),
        }
    }
}
