//! Merging workers' results files into the store. Their contents are untrusted.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Seek};
use std::mem::take;
use std::path::{Path, PathBuf};

use jiff::{Timestamp, civil::Date};

use super::{Result, Store, plans::MergedFile};
use crate::files::sha256_of;
use crate::plan::results::{ResultsError, ResultsHeader, ResultsReader};
use crate::plan::{Job, Plan, Shard, Tally};
use crate::{EntryId, Reason, ServerId, Target, text::one_line};

/// Results for each transaction. They can be large, so few are held at once.
const BATCH: usize = 16;
/// Refused lines after which the rest of a file is not read.
const MAX_REFUSALS: usize = 100;

/// What a merge did.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Merged {
    /// The results that were recorded.
    pub tally: Tally,
    /// How many files were merged now.
    pub files: usize,
    /// How many had been merged before, and changed nothing.
    pub repeated: usize,
    /// Each file or line that was refused, and why.
    pub refusals: Vec<String>,
    /// The shards that still lack results. Their servers remain "not attempted".
    pub shortfalls: Vec<Shortfall>,
}

impl Merged {
    fn refuse(&mut self, place: impl Display, why: impl Display) {
        self.refusals.push(format!("{place}: {why}"));
    }
}

/// A shard that gave fewer results than it had jobs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shortfall {
    /// Its plan's night.
    pub night: Date,
    /// The shard.
    pub shard: Shard,
    /// Whether no file of it has been merged at all.
    pub missing: bool,
    /// How many of its servers have no result.
    pub servers: usize,
}

struct Input<'a> {
    path: &'a Path,
    header: ResultsHeader,
    digest: String,
}

impl Store {
    /// Merges files that workers wrote for plans kept by [`Self::save_plan`].
    ///
    /// Only results that the plan assigned to the file's shard are taken. The order of the files
    /// does not matter, and merging one again changes nothing. No result is dated after `now`.
    pub fn merge(&self, paths: &[PathBuf], now: Timestamp) -> Result<Merged> {
        let mut merged = Merged::default();
        let mut by_plan = BTreeMap::<String, Vec<Input<'_>>>::new();
        for path in paths {
            match inspect(path) {
                Ok(input) => by_plan.entry(input.header.plan.clone()).or_default().push(input),
                Err(why) => merged.refuse(path.display(), why),
            }
        }
        let mut plans = Vec::new();
        for (hash, inputs) in by_plan {
            match self.plan(&hash)? {
                Some(plan) => plans.push((plan, hash, inputs)),
                None => {
                    let why = "it follows a plan that this store did not make, or no longer keeps";
                    inputs.iter().for_each(|input| merged.refuse(input.path.display(), why));
                }
            }
        }
        plans.sort_by_key(|(plan, ..)| plan.started_at);
        for (mut plan, hash, inputs) in plans {
            self.use_stored_ids(&mut plan)?;
            self.merge_plan(&plan, &hash, inputs, now, &mut merged)?;
        }
        Ok(merged)
    }

    fn merge_plan(
        &self,
        plan: &Plan,
        hash: &str,
        mut inputs: Vec<Input<'_>>,
        now: Timestamp,
        merged: &mut Merged,
    ) -> Result<()> {
        let mut known = self.merged_files(hash)?;
        let known_before = known.len();
        if known.is_empty() {
            self.begin_plan(plan)?;
        }
        inputs.sort_by(|a, b| a.digest.cmp(&b.digest));
        for input in inputs {
            if known.iter().any(|file| file.digest == input.digest) {
                merged.repeated += 1;
                continue;
            }
            let lacking = self.merge_file(plan, &input, now, merged)?;
            let file = MergedFile { digest: input.digest, shard: input.header.shard, lacking };
            self.note_merged(hash, &file)?;
            known.push(file);
            merged.files += 1;
        }
        // A plan may have been divided in more than one way. The most complete division counts.
        let divisions: BTreeSet<_> =
            known.iter().filter_map(|file| file.shard.siblings().next()).collect();
        let shortfalls = (divisions.into_iter().map(|first| shortfalls(plan, first, &known)))
            .min_by_key(|all| all.iter().map(|shortfall| shortfall.servers).sum::<usize>())
            .unwrap_or_default();
        if known.len() > known_before && shortfalls.iter().all(|shortfall| shortfall.servers == 0) {
            self.finish_plan(plan)?;
        }
        merged.shortfalls.extend(shortfalls);
        Ok(())
    }

    /// Returns how many of the shard's jobs got no result.
    fn merge_file(
        &self,
        plan: &Plan,
        input: &Input<'_>,
        now: Timestamp,
        merged: &mut Merged,
    ) -> Result<u32> {
        let shard = input.header.shard;
        let mut waiting: HashMap<_, _> =
            plan.shard(shard).into_iter().map(|job| (job.id(), job)).collect();
        let other_ids = other_ids(waiting.values().copied());
        let name = input.path.display();
        let opened = File::open(input.path).map_err(ResultsError::from);
        let mut reader = match opened.map(BufReader::new).and_then(ResultsReader::new) {
            Ok((_, reader)) => reader,
            Err(why) => {
                merged.refuse(name, why);
                return Ok(waiting.len() as u32);
            }
        };
        let mut batch = Vec::new();
        let give_up_at = merged.refusals.len() + MAX_REFUSALS;
        while merged.refusals.len() < give_up_at
            && let Some(read) = reader.read().transpose()
        {
            let admitted = read.map_err(|why| why.to_string()).and_then(|mut result| {
                let server = other_ids.get(&result.server).unwrap_or(&result.server).clone();
                (result.server, result.observed_at) = (server.clone(), result.observed_at.min(now));
                let shown = || EntryId::from(&server).masked();
                let Some(job) = waiting.get(&server).copied() else {
                    let id = shown();
                    return Err(format!("{id} is not in shard {shard}, or has a result already"));
                };
                job.admit(plan.started_at, &mut result)
                    .map_err(|why| format!("{}: {why}", shown()))?;
                Ok((job, result))
            });
            match admitted {
                Ok((_, result)) if result.observation.reason == Reason::NotAttempted => {}
                Ok((job, result)) => {
                    waiting.remove(&result.server);
                    merged.tally.add_result(&result);
                    batch.push((job, result));
                }
                Err(why) => {
                    merged.refuse(format!("{name}:{}", reader.line_number), one_line(&why, 300));
                }
            }
            if batch.len() == BATCH {
                self.record_jobs(plan, take(&mut batch))?;
            }
        }
        self.record_jobs(plan, batch)?;
        Ok(waiting.len() as u32)
    }
}

/// Maps the ids that the first release gave the operator's addresses to their current ids.
fn other_ids<'plan>(jobs: impl Iterator<Item = &'plan Job>) -> HashMap<ServerId, ServerId> {
    let (mut ids, mut own) = (HashMap::new(), Vec::new());
    for job in jobs {
        if let (Target::Url(url), false) = (&job.target, job.discovered) {
            ids.extend([ServerId::unmasked(url), job.target.id()].map(|other| (other, job.id())));
            own.push((job.id(), job.id()));
        }
    }
    ids.extend(own);
    ids
}

fn inspect(path: &Path) -> Result<Input<'_>, ResultsError> {
    // Opening a pipe would wait for ever, and a device may never end.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a file").into());
    }
    let mut file = BufReader::new(File::open(path)?);
    let (header, _) = ResultsReader::new(&mut file)?;
    file.rewind()?;
    Ok(Input { path, header, digest: sha256_of(file)? })
}

fn shortfalls(plan: &Plan, division: Shard, known: &[MergedFile]) -> Vec<Shortfall> {
    let shortfall = |shard| {
        let files = known.iter().filter(|file| file.shard == shard);
        let lacking = files.map(|file| file.lacking as usize).min();
        let servers = lacking.unwrap_or_else(|| plan.shard(shard).len());
        Shortfall { night: plan.night(), shard, missing: lacking.is_none(), servers }
    };
    division.siblings().map(shortfall).filter(|short| short.missing || short.servers > 0).collect()
}
