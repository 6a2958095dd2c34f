//! Carrying out a plan against the store, in this process or by merging workers' files.

use std::collections::HashMap;

use jiff::civil::Date;

use super::sql::{Day, Hex, Text, compress, decompress};
use super::{Probed, Result, Store, StoreError};
use crate::catalogue::{Catalogue, EntryTarget};
use crate::plan::{Candidate, Job, JobResult, Plan, Shard, Tally};
use crate::{Observation, Reason, ServerId};

/// How long results can still be merged after their plan was made.
const KEEP_PLANS_DAYS: i64 = 14;

impl Store {
    /// What a catalogue has to probe, with what is known of each. `args` are the operator's.
    pub fn candidates(
        &self,
        catalogue: &Catalogue,
        mut args: HashMap<ServerId, Vec<String>>,
        today: Date,
    ) -> Result<Vec<Candidate>> {
        let downloads = self.weekly_downloads(today)?;
        let (attempts, mut read) = (self.last_attempts()?, self.source_versions()?);
        let candidate = |listed: &EntryTarget| {
            let mut job = Job {
                discovered: !listed.tracked,
                args: args.remove(&listed.id).unwrap_or_default(),
                listed_args: listed.fixed_arguments.clone(),
                setup: listed.setup.clone(),
                source_version: read.remove(&listed.id),
                skip: listed.skip,
                ..Job::new(listed.target.clone())
            };
            job.known_as = Some(listed.id.clone()).filter(|id| *id != job.id());
            Candidate {
                job,
                tracked: listed.tracked,
                no_setup: listed.no_setup,
                weekly_downloads: listed.package().and_then(|id| downloads.get(id).copied()),
                last_attempt: attempts.get(&listed.id).copied(),
            }
        };
        Ok(catalogue.targets().into_iter().map(candidate).collect())
    }

    /// Removes from a plan the jobs that its unfinished night has already done, and returns their
    /// results. A partial plan is kept whole, since its servers were asked for by name.
    pub fn resume(&self, plan: &mut Plan) -> Result<Tally> {
        let settled = if plan.partial { HashMap::new() } else { self.settled(plan.night())? };
        let mut done = Tally::default();
        plan.jobs.retain(|job| {
            let server = job.id();
            settled.get(&server).map(|reason| done.add(&server, *reason)).is_none()
        });
        Ok(done)
    }

    /// Begins a plan's night. Until its result arrives, each server is recorded as not attempted.
    pub fn begin_plan(&self, plan: &Plan) -> Result<()> {
        let night = self.begin_night(plan.started_at, &plan.roster)?;
        plan.jobs.chunks(1000).try_for_each(|jobs| {
            let waiting = jobs.iter().map(|job| Probed {
                server: job.id(),
                families: job.families.clone(),
                observed_at: plan.started_at,
                observation: Observation::new(job.skip.unwrap_or(Reason::NotAttempted)),
            });
            self.record_all(night, &waiting.collect::<Vec<_>>(), !plan.partial)
        })
    }

    /// Records results of a plan that has begun. Each must have passed [`Job::admit`].
    pub fn record_jobs(&self, plan: &Plan, results: Vec<(&Job, JobResult)>) -> Result<()> {
        let mut probed = Vec::with_capacity(results.len());
        for (job, JobResult { server, observed_at, observation, source }) in results {
            if let Some(source) = source {
                self.record_source(&server, &source)?;
            }
            let families = job.families.clone();
            probed.push(Probed { server, families, observed_at, observation });
        }
        self.record_all(plan.night(), &probed, !plan.partial)
    }

    /// Says that every job of a plan has a result, so that another run on its day starts afresh.
    pub fn finish_plan(&self, plan: &Plan) -> Result<()> {
        if plan.partial { Ok(()) } else { self.finish_night(plan.night()) }
    }

    /// Keeps a plan for two weeks, so that [`Self::merge`] can check results against it.
    pub fn save_plan(&self, plan: &Plan) -> Result<()> {
        let (hash, day, body) = (plan.hash(), Day(plan.night()), compress(&plan.to_json())?);
        self.write(|db| {
            // The last few stay longer, in case this one is misdated and will be forgotten.
            db.run(
                "DELETE FROM plans WHERE hash = ?1 OR day < ?2 - ?3
                 AND day NOT IN (SELECT DISTINCT day FROM plans ORDER BY day DESC LIMIT ?3)",
                (&hash, day, KEEP_PLANS_DAYS),
            )?;
            db.run("DELETE FROM merged_files WHERE plan NOT IN (SELECT hash FROM plans)", [])?;
            db.run("INSERT INTO plans VALUES (?, ?, ?)", (&hash, day, body)).map(drop)
        })
    }

    pub(super) fn plan(&self, hash: &str) -> Result<Option<Plan>> {
        let sql = "SELECT body FROM plans
                   WHERE hash = ? AND day >= (SELECT max(day) FROM plans) - ?";
        let body: Option<Vec<u8>> = self.db().value(sql, (hash, KEEP_PLANS_DAYS))?;
        let Some(body) = body else { return Ok(None) };
        Plan::from_json(&decompress(&body)?).map(Some).map_err(StoreError::damaged)
    }

    pub(super) fn merged_files(&self, plan: &str) -> Result<Vec<MergedFile>> {
        let sql = "SELECT digest, shard, lacking FROM merged_files WHERE plan = ?";
        self.db().all(sql, [plan], |row| {
            let (Hex(digest), Text(shard), lacking) = row.try_into()?;
            Ok(MergedFile { digest, shard, lacking })
        })
    }

    pub(super) fn note_merged(&self, plan: &str, file: &MergedFile) -> Result<()> {
        let row = (plan, Hex(file.digest.as_str()), Text(file.shard), file.lacking);
        self.write(|db| db.run("INSERT INTO merged_files VALUES (?, ?, ?, ?)", row).map(drop))
    }
}

/// A results file that has been merged.
pub(super) struct MergedFile {
    pub digest: String,
    pub shard: Shard,
    /// How many of its shard's jobs it had no result for.
    pub lacking: u32,
}
