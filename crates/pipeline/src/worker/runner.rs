//! Carrying out one job: probing it, reading its source if need be, and admitting the result.

use std::num::NonZeroUsize;
use std::sync::Arc;

use jiff::Timestamp;
use tooltally_census::plan::{Concurrency, Job, JobResult, Plan, ProbeSettings};
use tooltally_census::{Hint, Observation, Reason, SourceList, Target};
use tooltally_mcp_probe::http::HostLimits;
use tooltally_mcp_probe::launch::Start;
use tooltally_mcp_probe::source::SourceReader;
use tooltally_mcp_probe::{Prober, ProberOptions, Request};

use super::WorkerOptions;

/// What the jobs of one plan share.
pub(super) struct Runner {
    pub prober: Prober,
    reader: SourceReader,
    planned_at: Timestamp,
    fixed_time: Option<Timestamp>,
    word_hint: fn(&Hint) -> String,
}

impl Runner {
    pub(super) fn new(plan: &Plan, worker: WorkerOptions) -> Self {
        let WorkerOptions { prober: mut options, source_parser, fixed_time, word_hint, .. } =
            worker;
        let jobs = options.settings.jobs.or(plan.settings.jobs);
        options.settings = ProbeSettings { jobs, ..plan.settings.clone() };
        options.host_limits = HostLimits::CENSUS;
        options.publish_times = true;
        // The queue already limits remotes, and a network check must not wait behind them.
        options.remotes_at_once = NonZeroUsize::MAX;
        let prober = Prober::new(options);
        let reader = SourceReader::new(prober.installer().npm().clone(), source_parser);
        Self { prober, reader, planned_at: plan.started_at, fixed_time, word_hint }
    }

    pub(super) fn concurrency(&self) -> Concurrency {
        Concurrency {
            packages: self.prober.packages_in_flight(),
            remotes: ProberOptions::REMOTES_AT_ONCE.get(),
            per_host: HostLimits::CENSUS.concurrent,
        }
    }

    pub(super) async fn run(self: Arc<Self>, job: Job) -> JobResult {
        let observation = self.observe(&job).await;
        let source = self.source(&job, &observation).await;
        let mut result = self.result(&job, observation, source);
        match job.admit(self.planned_at, &mut result) {
            Ok(()) => result,
            Err(why) => self.internal_error(&job, format!("the result was not kept, as {why}")),
        }
    }

    /// The result for a job that failed inside tooltally. Other jobs carry on.
    pub(super) fn internal_error(&self, job: &Job, cause: impl ToString) -> JobResult {
        self.result(job, Observation::new(Reason::Internal).with_detail(cause.to_string()), None)
    }

    /// The store keeps only the text of a hint, so the caller words it first.
    pub(super) fn worded(&self, mut result: JobResult) -> JobResult {
        result.observation.hint =
            result.observation.hint.as_ref().map(self.word_hint).map(Hint::Text);
        result
    }

    fn result(&self, job: &Job, observation: Observation, source: Option<SourceList>) -> JobResult {
        let observed_at = self.fixed_time.unwrap_or_else(Timestamp::now);
        JobResult { server: job.id(), observed_at, observation, source }
    }

    pub(super) async fn observe(&self, job: &Job) -> Observation {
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

    /// Reads tools from source. A transient failure gives `None`, so that a later night retries.
    async fn source(&self, job: &Job, seen: &Observation) -> Option<SourceList> {
        let id = job.id().package().filter(|_| job.wants_source(seen))?;
        // With no sandbox, nothing was resolved.
        let version = match seen.version.clone().filter(|_| seen.reason != Reason::NoSandbox) {
            Some(version) => version,
            None => {
                let npm = self.prober.installer().npm();
                npm.manifest(&id, job.target.version()).await.ok()?.version
            }
        };
        if job.source_version.as_ref() == Some(&version) {
            return None;
        }
        let read = Box::pin(self.reader.read(&id, Some(&version))).await;
        read.map_or_else(|error| error.lasting(), Some)
    }
}
