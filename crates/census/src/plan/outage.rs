//! Telling a failure of our own network from servers that are down.
//!
//! A worker may have been given only dead hosts, so its own results cannot decide. When they look
//! like an outage, it probes a sample of the whole census, called the witnesses.

use std::collections::HashSet;
use std::mem::take;

use super::{Job, JobResult, Plan};
use crate::{Observation, Outcome, Reason};

/// The size of the sample.
pub(super) const WITNESSES: usize = 20;
/// Fewer servers than this can plausibly all be down.
const MIN_FOR_OUTAGE: usize = 5;
/// How many answers after a failure show that the network was working.
const MIN_TO_CLEAR: usize = 3;

/// Counts remote servers that could and could not be reached.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ReachCount {
    reached: usize,
    unreached: usize,
}

impl ReachCount {
    /// Counts one probe.
    pub fn count(&mut self, reason: Reason) {
        match reached(reason) {
            Some(true) => self.reached += 1,
            Some(false) => self.unreached += 1,
            None => {}
        }
    }

    /// Whether enough witnesses have answered that the rest need not be asked.
    pub fn is_decided(self) -> bool {
        self.reached > WITNESSES / 10
    }

    fn nine_in_ten_failed(self) -> bool {
        self.unreached >= 9 * self.reached
    }
}

fn reached(reason: Reason) -> Option<bool> {
    match reason {
        Reason::Unreachable | Reason::Silent | Reason::TlsFailed | Reason::OwnNetwork => {
            Some(false)
        }
        Reason::RateLimited => Some(true),
        _ => (!matches!(reason.outcome(), Outcome::Error | Outcome::Skipped)).then_some(true),
    }
}

/// Holds back failures to connect until it is clear whose fault they are.
#[derive(Debug, Default)]
pub struct OutageWatch<'plan> {
    watching: bool,
    held: Vec<(&'plan Job, JobResult)>,
    reached_since_held: usize,
    so_far: ReachCount,
    /// The network check that found an outage, until answers show that it is over.
    outage: Option<ReachCount>,
    /// Hosts that failed while the network worked, and so need no second network check.
    down: HashSet<&'plan str>,
}

impl<'plan> OutageWatch<'plan> {
    /// Watches one worker of `plan`.
    pub fn new(plan: &Plan) -> Self {
        Self { watching: plan.witnesses.len() >= MIN_FOR_OUTAGE, ..Self::default() }
    }

    /// Takes a result, and returns those that can now be recorded.
    pub fn pass(&mut self, job: &'plan Job, result: JobResult) -> Vec<(&'plan Job, JobResult)> {
        let reason = result.observation.reason;
        let Some(host) = job.host().filter(|_| self.watching) else { return vec![(job, result)] };
        self.so_far.count(reason);
        let mut cleared = Vec::new();
        match reached(reason) {
            Some(false) if !self.down.contains(host) => {
                self.held.push((job, result));
                return cleared;
            }
            Some(true) if !self.held.is_empty() || self.outage.is_some() => {
                self.reached_since_held += 1;
                if self.reached_since_held >= self.held.len().max(MIN_TO_CLEAR) {
                    cleared = self.release();
                    self.outage = None;
                }
            }
            _ => {}
        }
        cleared.push((job, result));
        cleared
    }

    /// Whether to probe the plan's witnesses now. `finished` says that no more results will come.
    pub fn needs_network_check(&self, finished: bool) -> bool {
        match self.held.len() {
            0 => false,
            held if finished => held >= MIN_FOR_OUTAGE || self.so_far.nine_in_ten_failed(),
            held => held >= WITNESSES,
        }
    }

    /// Takes the witnesses' results, and returns what was held. If nine in ten witnesses could not
    /// be reached, that is an outage.
    pub fn settle(&mut self, witnesses: ReachCount) -> Vec<(&'plan Job, JobResult)> {
        if witnesses.unreached >= MIN_FOR_OUTAGE && witnesses.nine_in_ten_failed() {
            self.outage = Some(witnesses);
        } else if self.outage.is_none() {
            self.down.extend(self.held.iter().filter_map(|(job, _)| job.host()));
        } else {
            // The outage has ended, but the held failures happened during it.
            let excused = self.release();
            self.outage = None;
            return excused;
        }
        self.release()
    }

    /// Returns what was held: as our own error during an outage, and otherwise unchanged.
    pub fn release(&mut self) -> Vec<(&'plan Job, JobResult)> {
        if let Some(ReachCount { reached, unreached }) = self.outage {
            let asked = reached + unreached;
            for (_, result) in &mut self.held {
                result.observation = Observation::new(Reason::OwnNetwork).with_detail(format!(
                    "it could not be reached, and nor could {unreached} of a sample of {asked} servers"
                ));
            }
        }
        self.reached_since_held = 0;
        take(&mut self.held)
    }
}
