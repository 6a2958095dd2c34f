//! The `probe` stage: scheduling a night, and carrying it out here or on a worker.

mod runner;
mod worker;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use tooltally_census::catalogue::Catalogue;
use tooltally_census::plan::{Candidate, Plan, Shard, Tally};
use tooltally_census::{EntryId, Secrets, ServerId, Target, store::Store, text::one_line, utc_day};

pub use worker::{Limits, Worker};

use crate::output;
use crate::settings::{Settings, nearest};

/// What the operator may narrow a night to.
#[derive(clap::Args)]
pub struct Only {
    /// Probe just these servers, whether or not they are due
    #[arg(long, value_name = "ID,…", value_delimiter = ',')]
    only: Vec<String>,
}

impl Only {
    /// The packages and remotes that were named, which is none when all are wanted.
    pub fn servers(&self, store: &Store, settings: &Settings) -> Result<Vec<ServerId>> {
        if self.only.is_empty() {
            return Ok(Vec::new());
        }
        let catalogue = settings.catalogue(store)?;
        let named = self.only.iter().map(|id| id.trim()).filter(|id| !id.is_empty());
        let servers = named.map(|id| find(&catalogue, id)).collect::<Result<Vec<_>>>()?.concat();
        ensure!(!servers.is_empty(), "--only names no server");
        Ok(servers)
    }
}

/// A package or URL stands for itself, and any other id of an entry for all of its targets.
fn find(catalogue: &Catalogue, typed: &str) -> Result<Vec<ServerId>> {
    let server = typed.parse::<ServerId>().ok();
    let id = server.as_ref().map(EntryId::from).or_else(|| typed.parse().ok());
    let shown = typed.parse::<Target>().map(|target| target.id().to_string());
    let shown = one_line(&shown.unwrap_or_else(|_| Secrets::mask_typed(typed)), 200);
    let entry = id.and_then(|id| catalogue.find(&id)).with_context(|| {
        let known = catalogue.targets().into_iter().map(|target| target.id.as_str());
        match nearest(&shown, known) {
            Some(meant) => format!("--only: this census has no {shown}; did you mean {meant}?"),
            None => format!("--only: this census has no {shown}; add it under [[server]]"),
        }
    })?;
    let targets: Vec<_> = entry.targets.iter().map(|target| target.id.clone()).collect();
    ensure!(!targets.is_empty(), "--only: {shown} has no package or address to probe");
    Ok(server.filter(|server| targets.contains(server)).map_or(targets, |server| vec![server]))
}

/// What there is to probe, with what decides its turn.
pub fn candidates(store: &Store, settings: &Settings, now: Timestamp) -> Result<Vec<Candidate>> {
    let args = settings.servers.iter().map(|server| (server.target.id(), server.args.clone()));
    Ok(store.candidates(&settings.catalogue(store)?, args.collect(), utc_day(now))?)
}

/// What is left of the night that begins at `now`, and what it has found already.
pub fn schedule(
    store: &Store,
    settings: &Settings,
    only: &Only,
    now: Timestamp,
) -> Result<(Plan, Tally)> {
    let only = only.servers(store, settings)?;
    let candidates = candidates(store, settings, now)?;
    let mut plan = Plan::new(now, settings.probing(), settings.probe.nightly, candidates, &only);
    let done = store.resume(&mut plan)?;
    if done.total() > 0 {
        let (night, done) = (plan.night(), output::counted(done.total(), "server"));
        output::note(format_args!("continuing the night of {night}, with {done} done"));
    }
    Ok((plan, done))
}

/// Carries out a whole plan, recording each result in the store and in `tally` as it arrives.
pub async fn run(store: &Store, plan: &Plan, limits: &Limits, tally: &mut Tally) -> Result<()> {
    let worker = Worker::new(plan, limits)?;
    store.begin_plan(plan)?;
    tally.expect(&plan.jobs);
    worker
        .probe(plan.shard(Shard::WHOLE), |results| {
            results.iter().for_each(|(_, result)| tally.add_result(result));
            Ok(store.record_jobs(plan, results)?)
        })
        .await
}
