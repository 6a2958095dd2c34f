//! Probing the older versions that tool history lacks.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use futures_util::{StreamExt, stream};
use jiff::{Timestamp, civil::Date};
use tooltally_census::plan::{Job, Plan, Tally};
use tooltally_census::store::backfill::{self, Due, MAX_VERSIONS};
use tooltally_census::{Reason, store::Store};

use super::probe::{self, Limits, Only, Worker};
use crate::output::{self, counted};
use crate::{
    settings::Settings,
    summary::{Probed, Summary},
};

/// Lists of versions that are asked for at once.
const LOOK_UPS: usize = 8;

/// The packages to backfill, and a plan that says how to probe them.
pub fn packages(
    store: &Store,
    settings: &Settings,
    only: &Only,
    now: Timestamp,
) -> Result<(Plan, Vec<Job>)> {
    let only = only.servers(store, settings)?;
    let candidates = probe::candidates(store, settings, now)?;
    let nightly = settings.probe.nightly;
    let plan = Plan::new(now, settings.probing(), nightly, candidates.clone(), &only);
    if only.is_empty() {
        let packages = backfill::servers(store, &plan.roster, candidates)?;
        return Ok((plan, packages));
    }
    let named = plan.jobs.iter().filter(|job| job.skip.is_none() && job.registry().is_some());
    let packages: Vec<_> = named.cloned().collect();
    ensure!(!packages.is_empty(), "--only names no package that may be probed");
    Ok((plan, packages))
}

/// Probes the versions of `packages` that were published on or after `since`.
pub async fn run(
    store: &Store,
    plan: &Plan,
    packages: &[Job],
    since: Date,
    limits: &Limits,
) -> Result<Summary> {
    let worker = Worker::new(plan, limits)?;
    let (versions, gaps) = due(store, &worker, packages, since).await?;
    let published: HashMap<_, _> = versions.iter().map(|(job, at)| (&job.target, *at)).collect();
    let mut tally = Tally::default();
    published.keys().for_each(|target| tally.add(*target, Reason::NotAttempted));
    worker
        .probe(versions.iter().map(|(job, _)| job).collect(), |results| {
            results.into_iter().try_for_each(|(job, result)| {
                let mut seen = result.observation;
                // A failed install may not have got as far as saying what it was.
                seen.version = job.target.version().map(str::to_owned);
                seen.published_at = published[&job.target];
                tally.add(&job.target, seen.reason);
                Ok(store.record_backfill(&result.server, result.observed_at, &seen)?)
            })
        })
        .await?;
    Ok(Summary { probed: Some(Probed::new(&tally, "version")), gaps, published: None })
}

/// A job for each version that is due, with its publish time, and a line for what is left out.
async fn due(
    store: &Store,
    worker: &Worker<'_>,
    packages: &[Job],
    since: Date,
) -> Result<(Vec<(Job, Option<Timestamp>)>, Vec<String>)> {
    let (mut jobs, mut gaps) = (Vec::new(), Vec::new());
    let mut lists =
        stream::iter(packages.iter().filter_map(|job| Some((job, job.id().package()?))))
            .map(|(job, id)| async move { (job, worker.runner().versions(&id).await) })
            .buffered(LOOK_UPS);
    while let Some((job, versions)) = lists.next().await {
        let server = job.id();
        let versions = match versions {
            Ok(versions) => versions,
            Err(why) => {
                gaps.push(format!("the versions of {server}: {why}"));
                continue;
            }
        };
        let Due { versions, known, unstable, over_cap, undated } =
            Due::select(versions, since, &store.tool_history(&server)?);
        output::note(format_args!(
            "{server}: {} to probe, {known} known, {unstable} prerelease or yanked",
            counted(versions.len(), "version")
        ));
        let older = format!("older than its newest {MAX_VERSIONS}");
        for (count, why) in [(over_cap, older.as_str()), (undated, "with no publish time")] {
            gaps.extend(
                (count > 0).then(|| format!("{server}: {} {why}", counted(count, "version"))),
            );
        }
        jobs.extend(versions.iter().filter_map(|v| Some((job.at(&v.version)?, v.published_at))));
    }
    Ok((jobs, gaps))
}
