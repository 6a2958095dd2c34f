//! Carrying out one job: probing it, reading its source if need be, and admitting the result.

use std::num::NonZeroUsize;
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use tooltally_census::plan::{Job, JobResult, Plan, ProbeSettings, Width};
use tooltally_census::readers::Version;
use tooltally_census::{Observation, PackageId, Reason, Registry, SourceList, Target};
use tooltally_mcp_probe::{
    Prober, ProberOptions, Request, http::HostLimits, launch::Start, registry::RegistryError,
    source::SourceReader,
};

use crate::probing::{self, Sandbox};
use crate::{clock, commands};

/// What the jobs of one plan share.
pub struct Runner {
    prober: Prober,
    reader: SourceReader,
    planned_at: Timestamp,
}

impl Runner {
    pub fn new(plan: &Plan, jobs: Option<NonZeroUsize>, sandbox: Sandbox) -> Result<Self> {
        let mut options = probing::options()?;
        options.settings =
            ProbeSettings { jobs: jobs.or(plan.settings.jobs), ..plan.settings.clone() };
        options.sandbox = sandbox.kind();
        (options.host_limits, options.publish_times) = (HostLimits::CENSUS, true);
        // The queue limits them, and a roll call must not wait behind it.
        options.remotes_at_once = NonZeroUsize::MAX;
        let prober = Prober::new(options);
        let reader = commands::source::reader(prober.installer().npm().clone())?;
        Ok(Self { prober, reader, planned_at: plan.started_at })
    }

    pub fn width(&self) -> Width {
        Width {
            packages: self.prober.packages_in_flight(),
            remotes: ProberOptions::REMOTES_AT_ONCE.get(),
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
        let request = match job.target.clone() {
            Target::Url(url) if job.discovered => self.prober.discovered(url),
            Target::Package { id, version } => {
                let (args, setup) = (job.arguments().to_vec(), job.setup.clone());
                let start = Box::new(Start { args, setup, ..Start::default() });
                Request::Package { id, version, start }
            }
            typed => typed.into(),
        };
        self.prober.probe(&request).await
    }

    /// Trouble that may pass gives `None`, so that another night tries again.
    async fn source(&self, job: &Job, seen: &Observation) -> Option<SourceList> {
        let id = job.id().package().filter(|_| job.wants_source(seen))?;
        // With no sandbox, nothing was resolved.
        let version = match seen.version.clone().filter(|_| seen.reason != Reason::NoSandbox) {
            Some(version) => version,
            None => {
                self.prober
                    .installer()
                    .npm()
                    .manifest(&id, job.target.version())
                    .await
                    .ok()?
                    .version
            }
        };
        if job.source_version.as_ref() == Some(&version) {
            return None;
        }
        let read = Box::pin(self.reader.read(&id, Some(&version))).await;
        read.map_or_else(|error| error.lasting(), Some)
    }

    pub async fn versions(&self, id: &PackageId) -> Result<Vec<Version>, RegistryError> {
        match id.registry() {
            Registry::Npm => self.prober.installer().npm().versions(id).await,
            Registry::Pypi => self.prober.installer().python_index().versions(id).await,
        }
    }
}

/// A fault of ours in one job costs only that server's result.
pub fn our_fault(job: &Job, cause: impl ToString) -> Result<JobResult> {
    let observation = Observation::new(Reason::Internal).with_detail(cause.to_string());
    Ok(JobResult { server: job.id(), observed_at: clock::now()?, observation, source: None })
}
