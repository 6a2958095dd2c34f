//! Probing the older versions that tool history lacks.

use std::collections::HashMap;

use futures_util::{StreamExt, stream};
use jiff::{Timestamp, civil::Date};
use tooltally_census::plan::{Job, Plan, Tally};
use tooltally_census::store::backfill::{self, Due, MAX_VERSIONS};
use tooltally_census::{Reason, ServerId, Target, text::counted};

use crate::error::Result;
use crate::stages::Pipeline;
use crate::worker::{Event, Worker};

/// How many version lists are fetched at once.
const LOOK_UPS: usize = 8;

impl Pipeline {
    /// A plan that says how to probe, and the packages to backfill: those in `only`, if it has any.
    pub fn backfill_packages(&self, only: &[ServerId], now: Timestamp) -> Result<(Plan, Vec<Job>)> {
        let candidates = self.candidates(now)?;
        let plan = self.plan(candidates.clone(), only, now);
        let is_package = |job: &&Job| job.skip.is_none() && job.registry().is_some();
        let packages = match only {
            [] => backfill::servers(&self.store, &plan.roster, candidates)?,
            _ => plan.jobs.iter().filter(is_package).cloned().collect(),
        };
        Ok((plan, packages))
    }

    /// Probes the versions of `packages` that were published on or after `since`. Returns how they
    /// fared, and a line for each cause that left versions out.
    pub async fn backfill(
        &self,
        worker: &Worker<'_>,
        packages: &[Job],
        since: Date,
        mut on_event: impl FnMut(Event<'_>),
    ) -> Result<(Tally<Target>, Vec<String>)> {
        let (versions, gaps) = self.due(worker, packages, since, &mut on_event).await?;
        let published: HashMap<_, _> =
            versions.iter().map(|(job, at)| (&job.target, *at)).collect();
        let mut tally = Tally::default();
        published.keys().for_each(|target| tally.add(*target, Reason::NotAttempted));
        let jobs = versions.iter().map(|(job, _)| job).collect();
        let probing = worker.probe(jobs, on_event, |results| {
            results.into_iter().try_for_each(|(job, result)| {
                let mut seen = result.observation;
                // A failed install may not have reported its version.
                seen.version = job.target.version().map(str::to_owned);
                seen.published_at = published[&job.target];
                tally.add(&job.target, seen.reason);
                self.store.record_backfill(&result.server, result.observed_at, &seen)
            })
        });
        probing.await?;
        Ok((tally, gaps))
    }

    /// A job for each version that is due, with its publish time, and a line for what is left out.
    async fn due(
        &self,
        worker: &Worker<'_>,
        packages: &[Job],
        since: Date,
        on_event: &mut impl FnMut(Event<'_>),
    ) -> Result<(Vec<(Job, Option<Timestamp>)>, Vec<String>)> {
        let (mut jobs, mut gaps) = (Vec::new(), Vec::new());
        let installer = worker.prober().installer();
        let mut lists =
            stream::iter(packages.iter().filter_map(|job| Some((job, job.id().package()?))))
                .map(|(job, id)| async move { (job, installer.versions(&id).await) })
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
            let due = Due::select(versions, since, &self.store.tool_history(&server)?);
            on_event(Event::VersionsDue(&server, &due));
            let Due { versions, over_cap, undated, .. } = due;
            let older = format!("older than its newest {MAX_VERSIONS}");
            for (count, why) in [(over_cap, older.as_str()), (undated, "with no publish time")] {
                if count > 0 {
                    gaps.push(format!("{server}: {} {why}", counted(count, "version")));
                }
            }
            jobs.extend(
                versions.iter().filter_map(|v| Some((job.at(&v.version)?, v.published_at))),
            );
        }
        Ok((jobs, gaps))
    }
}
