//! Repositories' counts, releases and star history.

use jiff::tz::Offset;
use tooltally_census::store::{Learned, LookupKind};
use tooltally_core::{Measure, RepositoryId, Signal, Source};

use super::Result;
use super::batches::Batches;
use super::roster::{Rank, Roster, Wanted};
use super::run::{DAILY, Job, Run, WEEKLY, answered};
use crate::github::{self, Repository};
use crate::{FetchError, Fetched, Problem, days_before};

const COUNTS: Job = Job("repository counts", Source::Github);
const COMMITS: Job = Job("commit counts", Source::Github);
const RELEASES: Job = Job("releases", Source::Github);
const STAR_HISTORY: Job = Job("star history", Source::Github);

const SMALLEST_BATCH: usize = 25;
const HISTORY_DAYS: u16 = 30 * 7;

type Answer = Result<Option<Repository>, FetchError>;

pub(super) async fn counts(run: &Run<'_>, roster: &Roster, lowest: Rank) -> Result {
    let wanted = roster.repositories_down_to(lowest);
    if wanted.is_empty() {
        return Ok(());
    }
    let (known, commits) = (run.latest(Signal::Stars)?, run.latest(Signal::Commits30d)?);
    let due = run.claim(COUNTS, wanted, |repository| {
        // What was measured without a token is worth measuring again with one.
        let is_complete = !run.http.has_token() || commits.contains_key(&repository.subject);
        answered(known.get(&repository.subject)?, if is_complete { DAILY } else { 0 })
    });
    drop((known, commits));
    let month = days_before(run.today, 30);
    let since = Offset::UTC.to_timestamp((*month.start()).into()).unwrap_or(run.options.now);
    let mut batches = Batches::new(&due, github::BATCH).shrinking(SMALLEST_BATCH);
    while let Some(batch) = batches.next() {
        let ids: Vec<_> = batch.iter().map(|repository| &repository.id).collect();
        let answer = github::repositories(run.http, &ids, since).await;
        let Some(answers) = batches.settle(batch, answer) else { continue };
        let (mut all, mut via_rest) = (Vec::new(), Vec::new());
        for (repository, answer) in batch.iter().zip(answers) {
            match answer {
                Err(FetchError { problem: Problem::NeedsToken, .. }) => {
                    via_rest.push((repository, None))
                }
                // The REST API has a quota of its own, which is enough for what matters most.
                Err(error) if repository.rank < Rank::Other => {
                    via_rest.push((repository, Some(error)))
                }
                answer => all.extend(learned(run, repository, answer, true)),
            }
        }
        run.keep(COUNTS, batch.len() - via_rest.len(), &all)?;
        for (repository, first_error) in via_rest {
            let Wanted { id, subject, .. } = repository;
            let mut all = learned(run, repository, github::repository(run.http, id).await, false);
            all.extend(first_error.map(|error| {
                run.failed(COMMITS, &error);
                run.reading(COMMITS, subject, Signal::Commits30d, &full_name(id), (&error).into())
            }));
            run.keep(COUNTS, 1, &all)?;
        }
    }
    Ok(())
}

fn learned(
    run: &Run<'_>,
    repository: &Wanted<RepositoryId>,
    answer: Answer,
    by_graphql: bool,
) -> Vec<Learned> {
    let Wanted { id, subject, .. } = repository;
    let name = full_name(id);
    let found = answer.as_ref().ok().and_then(Option::as_ref);
    let otherwise = match &answer {
        Ok(Some(_)) => Measure::Incomplete("GitHub left this figure out".into()),
        Ok(None) => Measure::NotFound,
        Err(error) => {
            run.failed(COUNTS, error);
            error.into()
        }
    };
    let reading = |signal, query: &str, figure: fn(&Repository) -> Option<u64>| {
        let measure = found.and_then(figure).map_or_else(|| otherwise.clone(), Measure::Value);
        run.reading(COUNTS, subject, signal, query, measure)
    };
    let issues = if by_graphql { name.clone() } else { format!("{name}, with pull requests") };
    let mut learned = vec![
        reading(Signal::Stars, &name, |found| Some(found.stars)),
        reading(Signal::Forks, &name, |found| found.forks),
        reading(Signal::Watchers, &name, |found| found.watchers),
        reading(Signal::OpenIssues, &issues, |found| found.open_issues),
    ];
    if by_graphql {
        learned.push(reading(Signal::Commits30d, &name, |found| found.recent_commits));
    }
    if let Ok(Some(Repository { facts, latest_release, .. })) = answer {
        if facts.renamed_to.is_some() {
            run.catalogue_changed();
        }
        learned.push(Learned::Repository(id.clone(), facts));
        learned.extend(latest_release.map(|release| Learned::Releases(id.clone(), vec![release])));
    }
    learned
}

/// The recent releases of products and libraries. A server's latest comes with its counts.
pub(super) async fn releases(run: &Run<'_>, roster: &Roster) -> Result {
    let known = run.store.lookups(LookupKind::Releases)?;
    let projects = run.public(roster.projects())?;
    let due = run.claim(RELEASES, projects, |it| Some((known.get(&it.subject)?.checked, DAILY)));
    for Wanted { id, subject, .. } in due {
        let etag = known.get(subject).and_then(|lookup| lookup.tag.as_deref());
        let lookup = |found, tag| run.lookup(LookupKind::Releases, subject, found, tag);
        let learned = match github::releases(run.http, id, etag).await {
            Ok(Fetched::New { value, etag }) => {
                vec![Learned::Releases(id.clone(), value), lookup(true, etag)]
            }
            Ok(Fetched::Unchanged) => vec![lookup(true, etag.map(str::to_owned))],
            Ok(Fetched::NotFound) => vec![lookup(false, None)],
            Err(error) => {
                run.failed(RELEASES, &error);
                Vec::new()
            }
        };
        run.keep(RELEASES, 1, &learned)?;
    }
    Ok(())
}

pub(super) async fn star_history(run: &Run<'_>, roster: &Roster, lowest: Rank) -> Result {
    let (known, stars) = (run.latest(Signal::StarsGained)?, run.latest(Signal::Stars)?);
    let mut starred = roster.repositories_down_to(lowest);
    starred
        .retain(|r| stars.get(&r.subject).and_then(|s| s.last).is_some_and(|last| last.value > 0));
    let due = run.claim(STAR_HISTORY, starred, |repository| {
        let days = if repository.rank == Rank::Other { WEEKLY } else { DAILY };
        answered(known.get(&repository.subject)?, days)
    });
    drop((known, stars));
    let days = days_before(run.today, HISTORY_DAYS);
    for Wanted { id, subject, .. } in due {
        let answer = github::star_history(run.http, id, &days).await;
        let measure = run.measure(STAR_HISTORY, answer, Measure::Days);
        let reading =
            run.reading(STAR_HISTORY, subject, Signal::StarsGained, &full_name(id), measure);
        run.keep(STAR_HISTORY, 1, &[reading])?;
    }
    Ok(())
}

fn full_name(repository: &RepositoryId) -> String {
    format!("{}/{}", repository.owner(), repository.name())
}
