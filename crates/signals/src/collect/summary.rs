//! What a collection measured, and what it could not.

use std::collections::BTreeMap;

use crate::{FetchError, Http, Problem, Source};

/// How far a collection has come, in look-ups: one kind of figure or text, for one subject.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Progress {
    /// Those that were answered or failed.
    pub done: usize,
    /// Those known to be due. It grows as answers name more to look up.
    pub due: usize,
}

/// How a collection went.
#[derive(Debug, Clone, Default)]
pub struct Summary {
    jobs: BTreeMap<&'static str, Progress>,
    /// Each distinct failure, with the look-ups that it cost in each job.
    failures: Vec<(FetchError, BTreeMap<&'static str, usize>)>,
    out_of_time: bool,
    token_advice: Option<&'static str>,
    nothing_answered: bool,
}

impl Summary {
    /// How much was due, and how much of it was dealt with.
    pub fn progress(&self) -> Progress {
        let sum = |count: fn(&Progress) -> usize| self.jobs.values().map(count).sum();
        Progress { done: sum(|job| job.done), due: sum(|job| job.due) }
    }

    /// Each distinct failure, with how many look-ups it cost.
    pub fn failures(&self) -> impl Iterator<Item = (&FetchError, usize)> {
        self.failures.iter().map(|(error, jobs)| (error, jobs.values().sum()))
    }

    /// Everything that was not measured, for people: a line for each service and cause.
    pub fn gaps(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (error, jobs) in &self.failures {
            lines.push(format!("{error}: {}", counted(jobs.iter().map(|(what, n)| (*what, *n)))));
        }
        lines.sort();
        let cause = self.failures.iter().find_map(|(error, _)| match &error.problem {
            Problem::Unreachable(cause) => Some(cause),
            _ => None,
        });
        if let Some(cause) = cause.filter(|_| self.nothing_answered && lines.len() > 2) {
            return vec![format!(
                "every signal: no service could be reached, so check the network: {cause}"
            )];
        }
        if self.out_of_time {
            let left =
                self.jobs.iter().map(|(what, job)| (*what, job.due.saturating_sub(job.done)));
            let left = counted(left);
            let left = if left.is_empty() { left } else { format!(": {left}") };
            lines.push(format!("the signals budget ran out, and the next run continues{left}"));
        }
        lines.extend(self.token_advice.map(|advice| {
            format!(
                "{advice} config counts, dependents and recent commits, and lift GitHub's limit of \
                 60 requests an hour"
            )
        }));
        lines
    }

    pub(super) fn add_due(&mut self, what: &'static str, count: usize) {
        self.jobs.entry(what).or_default().due += count;
    }

    pub(super) fn add_done(&mut self, what: &'static str, count: usize) -> Progress {
        self.jobs.entry(what).or_default().done += count;
        self.progress()
    }

    pub(super) fn fail(&mut self, what: &'static str, error: &FetchError) {
        // A missing token is reported once, by `token_advice`.
        if error.problem == Problem::NeedsToken {
            return;
        }
        let message = error.to_string();
        match self.failures.iter_mut().find(|(known, _)| known.to_string() == message) {
            Some((_, jobs)) => *jobs.entry(what).or_default() += 1,
            None => self.failures.push((error.clone(), BTreeMap::from([(what, 1)]))),
        }
    }

    pub(super) fn finish(self, http: &Http, out_of_time: bool) -> Self {
        let config = http.config();
        let would_help = !http.has_token() && !config.disabled.contains(&Source::Github);
        let advice = match config.github_token {
            Some(_) => "GitHub rejected GITHUB_TOKEN; one that works would add",
            None => "GITHUB_TOKEN is not set; a token would add",
        };
        let token_advice = (would_help && self.progress().due > 0).then_some(advice);
        Self { out_of_time, token_advice, nothing_answered: http.answers() == 0, ..self }
    }
}

fn counted(jobs: impl Iterator<Item = (&'static str, usize)>) -> String {
    let named =
        jobs.filter(|(_, count)| *count > 0).map(|(what, count)| format!("{what} ({count})"));
    named.collect::<Vec<_>>().join(", ")
}
