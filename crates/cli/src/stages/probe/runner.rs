//! Carrying out one job: probing it, reading its source if need be, and admitting the result.

use std::num::NonZeroUsize;
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use tooltally_census::plan::{Job, JobResult, Plan, ProbeSettings, Width};
use tooltally_census::readers::Version;
use tooltally_census::{Observation, PackageId, Reason, Registry, SourceList, Target};
use tooltally_mcp_probe::{
    http::HostLimits, launch::Start, registry::RegistryError, source::SourceReader,
};

use crate::probing::{Choices, Prober, REMOTES_AT_ONCE, Sandbox};
use crate::{clock, commands};

/// What the jobs of one plan share.
pub struct Runner {
    prober: Prober,
    reader: SourceReader,
    planned_at: Timestamp,
}

impl Runner {
    pub fn new(plan: &Plan, jobs: Option<NonZeroUsize>, sandbox: Sandbox) -> Result<Self> {
        let ProbeSettings { timeout, network, allow_private, cache_limit, contact, .. } =
            plan.settings.clone();
        let prober = Prober::new(Choices {
            timeout,
            network,
            allow_private,
            cache_limit,
            jobs: jobs.or(plan.settings.jobs),
            contact,
            sandbox,
            census: true,
            ..Choices::default()
        })?;
        let reader = commands::source::reader(prober.npm().clone())?;
        Ok(Self { prober, reader, planned_at: plan.started_at })
    }

    pub fn width(&self) -> Width {
        Width {
            packages: self.prober.packages_in_flight(),
            remotes: REMOTES_AT_ONCE,
            per_host: HostLimits::CENSUS.concurrent,
        }
    }

    pub async fn carry_out(self: Arc<Self>, job: Job) -> Result<JobResult> {
        let observation = self.observe(&job).await;
        let source = self.source(&job, &observation).await;
        let mut result =
            JobResult { server: job.id(), observed_at: clock::now()?, observation, source };
        match job.admit(self.planned_at, &mut result) {
            Ok(()) => Ok(result),
            Err(why) => our_fault(&job, format!("the result was not kept, as {why}")),
        }
    }

    pub async fn observe(&self, job: &Job) -> Observation {
        match &job.target {
            Target::Url(url) => self.prober.remote(url.clone(), job.discovered).await,
            Target::Package { id, version } => {
                let (args, setup) = (job.arguments().to_vec(), job.setup.clone());
                let start = Start { args, setup, ..Start::default() };
                // Boxed, so that a remote job does not carry room for it.
                Box::pin(self.prober.package(id, version.as_deref(), &start)).await
            }
        }
    }

    /// Trouble that may pass gives `None`, so that another night tries again.
    async fn source(&self, job: &Job, seen: &Observation) -> Option<SourceList> {
        let id = job.id().package().filter(|_| job.wants_source(seen))?;
        // With no sandbox, nothing was resolved.
        let version = match seen.version.clone().filter(|_| seen.reason != Reason::NoSandbox) {
            Some(version) => version,
            None => self.prober.npm().manifest(&id, job.target.version()).await.ok()?.version,
        };
        if job.source_version.as_ref() == Some(&version) {
            return None;
        }
        let read = Box::pin(self.reader.read(&id, Some(&version))).await;
        read.map_or_else(|error| error.lasting(), Some)
    }

    pub async fn versions(&self, id: &PackageId) -> Result<Vec<Version>, RegistryError> {
        match id.registry() {
            Registry::Npm => self.prober.npm().versions(id).await,
            Registry::Pypi => self.prober.python().versions(id).await,
        }
    }
}

/// A fault of ours in one job costs only that server's result.
pub fn our_fault(job: &Job, cause: impl ToString) -> Result<JobResult> {
    let observation = Observation::new(Reason::Internal).with_detail(cause.to_string());
    Ok(JobResult { server: job.id(), observed_at: clock::now()?, observation, source: None })
}
