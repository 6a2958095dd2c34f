//! Counting results for a summary.

use std::collections::{BTreeMap, BTreeSet};

use super::{Job, JobResult};
use crate::{Outcome, Reason, ServerId};

/// The servers, or versions of them, that gave each reason.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tally<T = ServerId>(BTreeMap<Reason, BTreeSet<T>>);

impl<T> Default for Tally<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Ord + Clone> Tally<T> {
    /// Counts one, in place of any earlier count of it.
    pub fn add(&mut self, probed: &T, reason: Reason) {
        self.0.retain(|_, all| !(all.remove(probed) && all.is_empty()));
        self.0.entry(reason).or_default().insert(probed.clone());
    }

    /// Whether it was counted.
    pub fn contains(&self, probed: &T) -> bool {
        self.0.values().any(|all| all.contains(probed))
    }

    /// How many were counted.
    pub fn total(&self) -> usize {
        self.0.values().map(BTreeSet::len).sum()
    }

    /// Whether none is still "not attempted".
    pub fn is_complete(&self) -> bool {
        !self.0.contains_key(&Reason::NotAttempted)
    }

    /// How many had each outcome.
    pub fn outcomes(&self) -> BTreeMap<Outcome, usize> {
        let mut counts = BTreeMap::new();
        for (reason, all) in &self.0 {
            *counts.entry(reason.outcome()).or_default() += all.len();
        }
        counts
    }

    /// Those with no conclusive result, by reason.
    pub fn unmeasured(&self) -> impl Iterator<Item = (Reason, &BTreeSet<T>)> {
        let all = self.0.iter().map(|(reason, all)| (*reason, all));
        all.filter(|(reason, _)| !reason.is_conclusive())
    }
}

impl Tally {
    /// Counts jobs as skipped or not attempted, until their results arrive.
    pub fn expect<'plan>(&mut self, jobs: impl IntoIterator<Item = &'plan Job>) {
        for job in jobs {
            self.add(&job.id(), job.skip.unwrap_or(Reason::NotAttempted));
        }
    }

    /// Counts a result.
    pub fn add_result(&mut self, result: &JobResult) {
        self.add(&result.server, result.observation.reason);
    }
}
