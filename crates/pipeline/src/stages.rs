//! Scheduling a night, probing it, and publishing.

use std::path::PathBuf;

use jiff::Timestamp;
use tooltally_census::catalogue::Catalogue;
use tooltally_census::plan::{Candidate, Plan, Shard, Tally};
use tooltally_census::{EntryId, Secrets, ServerId, Target, report, store::Store, utc_day};
use tooltally_core::text::{nearest, one_line};

use crate::error::{Error, Result};
use crate::settings::Settings;
use crate::worker::{Event, Worker};

/// An open census. [`Folder::open`](crate::Folder::open) gives one.
#[derive(Debug)]
pub struct Pipeline {
    /// Its store.
    pub store: Store,
    /// Its settings.
    pub settings: Settings,
    /// The folder that it publishes to.
    pub public: PathBuf,
}

impl Pipeline {
    /// The packages and remotes that typed ids name. A package or URL stands for itself, and any
    /// other id of an entry for all of its targets.
    pub fn find(&self, ids: &[&str]) -> Result<Vec<ServerId>> {
        let catalogue = self.catalogue()?;
        Ok(ids.iter().map(|id| find(&catalogue, id)).collect::<Result<Vec<_>>>()?.concat())
    }

    /// What is left of the night that begins at `now`, and what that night has found already. If
    /// `only` names servers, the plan has just those, whether or not they are due.
    pub fn schedule(&self, only: &[ServerId], now: Timestamp) -> Result<(Plan, Tally)> {
        let mut plan = self.plan(self.candidates(now)?, only, now);
        let done = self.store.resume(&mut plan)?;
        Ok((plan, done))
    }

    /// Carries out a worker's whole plan, recording each result in the store and in `tally`.
    pub async fn probe(
        &self,
        worker: &Worker<'_>,
        tally: &mut Tally,
        on_event: impl FnMut(Event<'_>),
    ) -> Result<()> {
        let plan = worker.plan;
        self.store.begin_plan(plan)?;
        tally.expect(&plan.jobs);
        let probing = worker.probe(plan.shard(Shard::WHOLE), on_event, |results| {
            results.iter().for_each(|(_, result)| tally.add_result(result));
            self.store.record_jobs(plan, results)
        });
        Ok(probing.await?)
    }

    /// Replaces the published folder, with or without a site beside the data files.
    pub fn publish(&self, options: &report::Options, with_site: bool) -> Result<report::Published> {
        let staged = report::stage(&self.store, options, &self.public)?;
        if with_site {
            tooltally_site::build(staged.report(), staged.dir())?;
        }
        Ok(staged.commit()?)
    }

    /// What there is to probe, with what decides its turn.
    pub(crate) fn candidates(&self, now: Timestamp) -> Result<Vec<Candidate>> {
        let args =
            self.settings.servers.iter().map(|server| (server.target.id(), server.args.clone()));
        Ok(self.store.candidates(&self.catalogue()?, args.collect(), utc_day(now))?)
    }

    pub(crate) fn plan(
        &self,
        candidates: Vec<Candidate>,
        only: &[ServerId],
        now: Timestamp,
    ) -> Plan {
        Plan::new(now, self.settings.probing(), self.settings.probe.nightly, candidates, only)
    }

    fn catalogue(&self) -> Result<Catalogue> {
        Ok(self.store.catalogue(&self.settings.tracked(), &self.settings.corrections)?)
    }
}

fn find(catalogue: &Catalogue, typed: &str) -> Result<Vec<ServerId>> {
    let server = typed.parse::<ServerId>().ok();
    let id = server.as_ref().map(EntryId::from).or_else(|| typed.parse().ok());
    let shown = typed.parse::<Target>().map(|target| target.id().to_string());
    let shown = one_line(&shown.unwrap_or_else(|_| Secrets::mask_typed(typed)), 200);
    let Some(entry) = id.and_then(|id| catalogue.find(&id)) else {
        let known = catalogue.targets().into_iter().map(|target| target.id.as_str());
        let nearest = nearest(&shown, known).map(str::to_owned);
        return Err(Error::UnknownServer { id: shown, nearest });
    };
    let targets: Vec<_> = entry.targets.iter().map(|target| target.id.clone()).collect();
    if targets.is_empty() {
        return Err(Error::NothingToProbe(shown));
    }
    Ok(server.filter(|server| targets.contains(server)).map_or(targets, |server| vec![server]))
}
