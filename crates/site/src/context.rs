//! The lookups that all pages share, and writing files into the site's folder.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Mutex;

use askama::Template;
use jiff::civil::Date;
use tooltally_census::records::ServerRecord;
use tooltally_census::report::{Error, Report};
use tooltally_scoring::Formula;

use super::changes::Change;
use super::listing::Subject;
use super::markup;

const FOLDERS: [&str; 8] =
    ["assets", "badges", "browse", "libraries", "products", "rankings", "search", "servers"];

pub(super) struct Site<'a> {
    pub report: &'a Report<'a>,
    /// Every server that is not a variant of another, in the directory's order.
    pub directory: Vec<&'a ServerRecord>,
    /// Every change of tools, newest first.
    pub changes: Vec<Change<'a>>,
    /// The paths of the pages written so far.
    pub sitemap: Mutex<Vec<String>>,
    servers: HashMap<&'a str, &'a ServerRecord>,
    changes_by_id: HashMap<&'a str, Vec<Change<'a>>>,
    variants: HashMap<&'a str, Vec<&'a ServerRecord>>,
    folder: &'a Path,
}

impl<'a> Site<'a> {
    pub(crate) fn new(report: &'a Report<'a>, folder: &'a Path) -> Result<Self, Error> {
        for path in FOLDERS.map(|name| folder.join(name)) {
            std::fs::create_dir_all(&path).map_err(|source| Error::Io { path, source })?;
        }
        let all = &report.model.servers;
        let (mut directory, mut variants) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for server in all {
            match &server.collapsed_into {
                Some(main) => variants.entry(main.as_str()).or_default().push(server),
                None => directory.push(server),
            }
        }
        directory.sort_by_cached_key(|server| Subject::Server(server).order(Formula::Directory));
        let changes = Change::newest_first(&report.drift, &directory);
        let mut changes_by_id = HashMap::<_, Vec<_>>::new();
        for change in &changes {
            changes_by_id.entry(change.server.id.as_str()).or_default().push(*change);
        }
        let servers = all.iter().map(|server| (server.id.as_str(), server)).collect();
        let sitemap = Mutex::default();
        Ok(Self { report, directory, changes, sitemap, servers, changes_by_id, variants, folder })
    }

    pub(crate) fn title(&self) -> &'a str {
        &self.report.options.title
    }

    pub(crate) fn day(&self) -> Date {
        self.report.manifest.version
    }

    pub(crate) fn server(&self, id: &str) -> Option<&'a ServerRecord> {
        self.servers.get(id).copied()
    }

    pub(crate) fn changes_of(&self, server: &ServerRecord) -> &[Change<'a>] {
        self.changes_by_id.get(server.id.as_str()).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn variants_of(&self, server: &ServerRecord) -> &[&'a ServerRecord] {
        self.variants.get(server.id.as_str()).map_or(&[], Vec::as_slice)
    }

    /// Everything that a formula is for, in order of rank, with the unranked last.
    pub(crate) fn contenders(&self, formula: Formula) -> Vec<Subject<'a>> {
        let model = &self.report.model;
        let mut subjects: Vec<_> = match formula {
            Formula::Pulse => model.products.iter().map(Subject::Product).collect(),
            Formula::Library => model.libraries.iter().map(Subject::Library).collect(),
            _ => self.directory.iter().copied().map(Subject::Server).collect(),
        };
        subjects.sort_by_cached_key(|subject| subject.order(formula));
        subjects
    }

    /// How many have a rank by a formula.
    pub(crate) fn ranked(&self, formula: Formula) -> u32 {
        let rankings = &self.report.model.rankings.rankings;
        rankings.get(formula.as_str()).map_or(0, |ranking| ranking.ranked)
    }

    /// The directory's servers, grouped and still in order.
    pub(crate) fn grouped<K: Ord>(
        &self,
        key: impl Fn(&'a ServerRecord) -> K,
    ) -> BTreeMap<K, Vec<&'a ServerRecord>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for &server in &self.directory {
            groups.entry(key(server)).or_default().push(server);
        }
        groups
    }

    /// The full address of a file, if the operator said where the site is served.
    pub(crate) fn absolute(&self, path: &str) -> Option<String> {
        let mut base = markup::web_link(self.report.options.url.as_ref()?)?;
        base.set_query(None);
        base.set_fragment(None);
        Some(format!("{}/{path}", base.as_str().trim_end_matches('/')))
    }

    /// The full address of a file, or else its path from the site's root.
    pub(crate) fn address(&self, path: &str) -> String {
        self.absolute(path).unwrap_or_else(|| path.to_owned())
    }

    pub(crate) fn write(&self, path: &str, text: &str) -> Result<(), Error> {
        let path = self.folder.join(path);
        std::fs::write(&path, text).map_err(|source| Error::Io { path, source })
    }

    pub(crate) fn write_template(&self, path: &str, template: &impl Template) -> Result<(), Error> {
        let failed =
            |error: askama::Error| Error::Io { path: path.into(), source: error.into_io_error() };
        self.write(path, &markup::render(template).map_err(failed)?)
    }
}
