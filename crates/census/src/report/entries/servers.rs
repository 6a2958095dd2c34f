//! The line of each server: its status, tools, figures, scores and neighbours.

use std::collections::{BTreeMap, HashMap};

use jiff::{Timestamp, civil::Date};
use rayon::prelude::*;
use tooltally_scoring::Formula;

use super::documentation::{self, Readme};
use super::figures::{Figures, Readings, look_back};
use super::inputs::Inputs;
use super::rankings::{Contender, place};
use super::tools::{self, Inventory, target_status};
use super::topics;
use super::trends::{Week, Weekly};
use crate::catalogue::{Catalogue, Entry, collapse::collapse};
use crate::records::{Derived, Figure, Provenance, Rankings, ServerRecord};
use crate::report::{edits::Edits, error::Result};
use crate::store::{Check, Checks, Store};
use crate::{ConfigCoverage, ConfigUse, Reason, ServerId, Signal, Source, Status, utc_day};

const FIGURES: [Figure; 14] = [
    Figure::Derived(Derived::Downloads7d),
    Figure::Derived(Derived::Downloads30d),
    Figure::Derived(Derived::Growth7d),
    Figure::Derived(Derived::Growth30d),
    Figure::Derived(Derived::StarsDelta),
    Figure::Derived(Derived::ConfigCountDelta),
    Figure::Derived(Derived::ConfigRepositories),
    Figure::Read(Signal::ConfigCount),
    Figure::Read(Signal::ConfigCountBroad),
    Figure::Read(Signal::Stars),
    Figure::Read(Signal::Forks),
    Figure::Read(Signal::Watchers),
    Figure::Read(Signal::OpenIssues),
    Figure::Read(Signal::Commits30d),
];

/// What a server's line was computed from. Its page needs these too.
#[derive(Debug)]
pub(super) struct Analysis {
    pub tools: Inventory,
    pub readme: Option<Readme>,
    pub inputs: Inputs,
    config_count: Week,
    stars: Week,
}

/// The data that every server's line is built from.
struct Sources<'a> {
    store: &'a Store,
    checks: &'a HashMap<ServerId, Checks>,
    config_uses: (HashMap<ServerId, ConfigUse>, ConfigCoverage),
    today: Date,
}

pub(super) fn build(
    store: &Store,
    catalogue: &Catalogue,
    checks: &HashMap<ServerId, Checks>,
    edits: &Edits,
    rankings: &mut Rankings,
) -> Result<(Vec<ServerRecord>, Vec<Analysis>)> {
    let entries = catalogue.entries();
    let inventories = tools::inventories(store, entries, checks, edits)?;
    let readmes = documentation::readmes(store, entries)?;
    let config_uses = store.config_uses()?;
    let sources = Sources { store, checks, config_uses, today: rankings.version };
    let parts = (entries, inventories, readmes).into_par_iter();
    let (mut lines, analyses): (Vec<_>, Vec<_>) = parts
        .map(|(entry, tools, readme)| sources.build(entry, tools, readme))
        .collect::<Result<_>>()?;

    let collapsed = collapse(
        entries,
        sources.today,
        |at| analyses[at].tools.fingerprint(&entries[at]),
        |at| lines[at].status,
    );
    for line in &mut lines {
        line.collapsed_into = collapsed.get(&line.id).map(|&canonical| canonical.clone());
    }
    topics::relate(&mut lines, |at| &analyses[at].tools.digest.names);
    rank(&mut lines, &analyses, rankings);

    let weekly = |week: fn(&Analysis) -> Week| {
        let all = entries.iter().zip(&analyses).filter(|(e, _)| !collapsed.contains_key(&e.id));
        Weekly::new(all.map(|(entry, analysis)| (entry.id.as_str(), week(analysis))))
    };
    let configs = weekly(|analysis| analysis.config_count);
    rankings.trends.push(configs.list("servers", Signal::ConfigCount));
    rankings.trends.push(weekly(|analysis| analysis.stars).list("servers", Signal::Stars));
    for (entry, ServerRecord { signals, provenance, .. }) in entries.iter().zip(&mut lines) {
        configs.note(entry.id.as_str(), Derived::ConfigCountDelta, signals, provenance);
    }
    Ok((lines, analyses))
}

fn rank(lines: &mut [ServerRecord], analyses: &[Analysis], rankings: &mut Rankings) {
    macro_rules! rank_by {
        ($formula:ident, $inputs:ident) => {
            let contenders = lines.iter_mut().zip(analyses).map(|(line, analysis)| Contender {
                id: line.id.as_str(),
                inputs: &analysis.inputs.$inputs,
                competes: line.collapsed_into.is_none(),
                scores: &mut line.scores,
            });
            place("servers", Formula::$formula, |inputs| inputs.score(), contenders, rankings);
        };
    }
    rank_by!(Directory, directory);
    rank_by!(Usage, usage);
    rank_by!(Repository, repository);
    rank_by!(Benchmark, benchmark);
}

impl Sources<'_> {
    fn build(
        &self,
        entry: &Entry,
        tools: Inventory,
        readme: Option<Readme>,
    ) -> Result<(ServerRecord, Analysis)> {
        let Self { store, today, .. } = *self;
        let home = entry.repository.as_ref();
        let mut readings = Readings::load(store, documentation::subjects(entry), look_back(today))?;
        readings.series.retain(|series| series.signal != Signal::Dependents);
        readings.keep_largest(Signal::ConfigCount);
        readings.keep_largest(Signal::ConfigCountBroad);
        let mut figures = Figures::new(&readings, FIGURES, today);
        self.add_config_uses(entry, &mut figures);

        let facts = home.map(|home| store.repository_facts(home)).transpose()?.flatten();
        let releases = home.map(|home| store.releases(home)).transpose()?.unwrap_or_default();
        let released: Option<Timestamp> = releases.iter().map(|r| r.published_at).max();
        let (status, check) = self.status(entry);
        let description = entry.description.clone().or_else(|| facts.as_ref()?.description.clone());
        let title = topics::title(entry);
        let (category, category_basis) =
            topics::category(entry, &title, description.as_deref(), &tools);
        let risks = documentation::risks(entry, description.as_deref(), &tools, readme.as_ref());
        let pushed = facts.as_ref().and_then(|facts| facts.pushed_at);
        let checked_version =
            entry.targets.iter().find_map(|t| self.checks.get(&t.id)?.version.as_ref());
        let (context_tokens, context_basis) = tools.context_cost().unzip();
        let notes = entry.corrections.iter().map(|correction| correction.note.clone());
        let line = ServerRecord {
            id: entry.id.clone(),
            aliases: entry.aliases.clone(),
            title,
            description,
            names: entry.names.clone(),
            packages: entry.packages().cloned().collect(),
            remotes: entry.remotes().cloned().collect(),
            other_forms: entry.other_forms.clone(),
            repository: entry.repository.clone(),
            claimed_repository: entry.claimed_repository.clone(),
            sources: entry.sources.iter().copied().collect(),
            first_seen: entry.first_seen.unwrap_or(today),
            version: checked_version.or(entry.version.as_ref()).cloned(),
            updated: pushed.max(released).max(entry.published_at).map(utc_day),
            licence: entry.licence.clone().or_else(|| facts.as_ref()?.licence.clone()),
            deprecated: entry.deprecated,
            status,
            outcome: check.map(|(_, reason)| reason.outcome()),
            reason: check.map(|(_, reason)| reason),
            checked: check.and_then(|(day, _)| day),
            category: category.to_string(),
            category_basis,
            related: Vec::new(),
            related_basis: None,
            collapsed_into: None,
            tool_count: tools.origin.map(|_| tools.digest.names.len() as u32),
            tools_origin: tools.origin,
            tools_guessed: tools.guessed,
            description_sha256: tools.sha256.clone(),
            context_tokens,
            context_basis,
            readme: readme.as_ref().map(Readme::published),
            risks: documentation::published(&risks),
            signals: figures.signals,
            provenance: figures.provenance,
            scores: BTreeMap::new(),
            corrections: notes.filter(|note| !note.is_empty()).collect(),
        };
        let inputs = Inputs::new(&line, readme.as_ref(), &risks, facts.as_ref(), released, today);
        let week = |signal| Week::new(&readings, signal, entry.first_seen, today);
        let (config_count, stars) = (week(Signal::ConfigCount), week(Signal::Stars));
        Ok((line, Analysis { tools, readme, inputs, config_count, stars }))
    }

    /// The best status among an entry's targets, with its reason and the day that gave it.
    fn status(&self, entry: &Entry) -> (Status, Option<(Option<Date>, Reason)>) {
        let judged = entry.targets.iter().map(|target| {
            let checks = self.checks.get(&target.id);
            let check =
                checks.and_then(Checks::deciding).map(|Check { day, reason }| (Some(day), reason));
            (target_status(target, checks), check.or(target.skip.map(|reason| (None, reason))))
        });
        // Prefer `Untested` to `LocalInstall`: a target awaiting its first check can be started.
        let order = |status| (status == Status::LocalInstall, status);
        judged.min_by_key(|&(status, check)| (order(status), check.is_none())).unwrap_or_else(
            || match (&entry.remote_templates[..], &entry.other_forms[..]) {
                ([], []) => (Status::LocalInstall, Some((None, Reason::NoStartCommand))),
                ([], _) => (Status::LocalInstall, Some((None, Reason::UnsupportedForm))),
                _ => (Status::Untested, None),
            },
        )
    }

    fn add_config_uses(&self, entry: &Entry, figures: &mut Figures) {
        let (uses, coverage) = &self.config_uses;
        let found = entry.targets.iter().filter_map(|target| uses.get(&target.id));
        // One repository may configure two forms of a server, so their counts cannot be added.
        let found = found.max_by_key(|counts| counts.repositories).copied();
        let is_countable = coverage.finished.is_some() && !entry.targets.is_empty();
        let Some(counts) = found.or(is_countable.then(ConfigUse::default)) else { return };
        let ConfigCoverage { read, reported, finished, .. } = *coverage;
        let from = Provenance {
            day: finished,
            sources: vec![Source::Github],
            note: (read < reported)
                .then(|| format!("at least: {read} of {reported} config files were read")),
            ..Provenance::default()
        };
        figures.insert(Derived::ConfigRepositories, Some(counts.repositories.into()), from);
        figures.signals.0.insert(Derived::ConfigOwners.into(), Some(counts.owners.into()));
        figures.signals.0.insert(Derived::ConfigFiles.into(), Some(counts.distinct_files.into()));
    }
}
