//! Keeping a machine busy with a plan's jobs until they are done or the budget is spent.

mod runner;

use std::collections::HashMap;
use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream::FuturesUnordered};
use jiff::Timestamp;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};
use tooltally_census::plan::{Job, JobResult, OutageWatch, Plan, Queue, ReachCount};
use tooltally_census::store::backfill::Due;
use tooltally_census::{Hint, Reason, ServerId, text::counted};
use tooltally_mcp_probe::{Helper, Prober, ProberOptions};

use self::runner::Runner;

/// What the machine that probes decides for itself.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct WorkerOptions {
    /// Its helper, cache and sandbox. The plan's settings replace these, but for `jobs` if it is set.
    pub prober: ProberOptions,
    /// The program that parses packages' source.
    pub source_parser: Helper,
    /// How long to go on starting probes. Default: until all are done.
    pub budget: Option<Duration>,
    /// The time to record for each result. Default: the clock's.
    pub fixed_time: Option<Timestamp>,
    /// The text to record for a hint. Default: its own.
    pub word_hint: fn(&Hint) -> String,
}

impl WorkerOptions {
    /// The defaults, with the given programs.
    pub fn new(prober: ProberOptions, source_parser: Helper) -> Self {
        Self { prober, source_parser, budget: None, fixed_time: None, word_hint: Hint::to_string }
    }
}

/// Something that an operator may want to hear of while servers are probed.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A backfill has sorted out the versions of a package.
    VersionsDue(&'a ServerId, &'a Due),
    /// This many jobs are about to be carried out.
    Probing(usize),
    /// A result was kept. The line says what it was, and may quote the server.
    Probed(&'a str),
    /// Many servers cannot be reached, so a sample is being probed to check our own network.
    CheckingNetwork,
}

/// Probes jobs of one plan.
pub struct Worker<'plan> {
    pub(crate) plan: &'plan Plan,
    runner: Arc<Runner>,
    last_start: Option<Instant>,
}

impl<'plan> Worker<'plan> {
    /// The budget counts from this call.
    pub fn new(plan: &'plan Plan, options: WorkerOptions) -> Self {
        let last_start = options.budget.and_then(|budget| Instant::now().checked_add(budget));
        Self { plan, runner: Arc::new(Runner::new(plan, options)), last_start }
    }

    pub(crate) fn prober(&self) -> &Prober {
        &self.runner.prober
    }

    fn has_time(&self) -> bool {
        self.last_start.is_none_or(|last| Instant::now() < last)
    }

    /// Probes `jobs`, and hands admitted results to `keep` as they come. A job that the budget
    /// leaves no time for gives no result.
    pub async fn probe<'job, E>(
        &self,
        jobs: Vec<&'job Job>,
        mut on_event: impl FnMut(Event<'_>),
        mut keep: impl FnMut(Vec<(&'job Job, JobResult)>) -> Result<(), E>,
    ) -> Result<(), E> {
        on_event(Event::Probing(jobs.len()));
        let mut deliver = |results: Vec<(&'job Job, JobResult)>,
                           on_event: &mut dyn FnMut(Event<'_>)| {
            let lines: Vec<_> = results.iter().map(|(job, result)| describe(job, result)).collect();
            // A result is saved before the user hears of it.
            let results =
                results.into_iter().map(|(job, result)| (job, self.runner.worded(result)));
            keep(results.collect())
                .map(|()| lines.iter().for_each(|line| on_event(Event::Probed(line))))
        };
        let mut queue = Queue::new(jobs, self.runner.concurrency());
        let mut watch = OutageWatch::new(self.plan);
        let mut tasks = JoinSet::new();
        let mut running = HashMap::new();
        loop {
            while self.has_time()
                && let Some(job) = queue.start()
            {
                let task = tasks.spawn(self.runner.clone().run(job.clone()));
                running.insert(task.id(), job);
            }
            let first = tokio::select! {
                biased;
                ended = tasks.join_next_with_id() => ended,
                () = self.hard_deadline() => None,
            };
            let Some(first) = first else { break };
            // Take every other finished task too, so that their results are saved in one commit.
            let ended = std::iter::successors(Some(first), |_| tasks.try_join_next_with_id());
            let mut results = Vec::new();
            for ended in ended {
                let id = ended.as_ref().map_or_else(|panic| panic.id(), |(id, _)| *id);
                let Some(job) = running.remove(&id) else { continue };
                queue.finish(job);
                let result = match ended {
                    Ok((_, result)) => result,
                    Err(panic) => self.runner.internal_error(job, panic),
                };
                results.extend(watch.pass(job, result));
            }
            deliver(results, &mut on_event)?;
            if watch.needs_network_check(false) {
                on_event(Event::CheckingNetwork);
                deliver(watch.settle(self.probe_sample().await), &mut on_event)?;
            }
        }
        tasks.shutdown().await;
        if watch.needs_network_check(true) {
            on_event(Event::CheckingNetwork);
            deliver(watch.settle(self.probe_sample().await), &mut on_event)?;
        }
        deliver(watch.release(), &mut on_event)
    }

    /// Completes one probe timeout after the budget runs out, when running probes are abandoned.
    async fn hard_deadline(&self) {
        match self.last_start.and_then(|last| last.checked_add(self.plan.settings.timeout)) {
            Some(end) => sleep_until(end).await,
            None => pending().await,
        }
    }

    async fn probe_sample(&self) -> ReachCount {
        let mut answers: FuturesUnordered<_> =
            self.plan.witnesses.iter().map(|job| self.runner.observe(job)).collect();
        let mut sample = ReachCount::default();
        while !sample.is_decided()
            && let Some(seen) = answers.next().await
        {
            sample.count(seen.reason);
        }
        sample
    }
}

fn describe(job: &Job, JobResult { server, observation: seen, .. }: &JobResult) -> String {
    let version =
        seen.version.as_deref().or(job.target.version()).map(|version| format!("@{version}"));
    let mut line = format!("{server}{}: {}", version.unwrap_or_default(), seen.outcome());
    if let Some(tools) = &seen.tools {
        line += &format!(", {}", counted(tools.len(), "tool"));
    }
    if !matches!(seen.reason, Reason::Listed | Reason::NoTools) {
        line += &format!(" ({})", seen.detail.as_deref().unwrap_or(seen.reason.as_str()));
    }
    line
}
