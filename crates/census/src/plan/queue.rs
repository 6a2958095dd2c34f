//! The order in which one worker starts its jobs.

use std::collections::{HashMap, VecDeque};

use super::Job;

/// How many jobs of each kind may be under way at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Concurrency {
    /// Packages.
    pub packages: usize,
    /// Remote servers.
    pub remotes: usize,
    /// Remote servers of one host.
    pub per_host: usize,
}

/// Hands out jobs in the order given. Packages and remote servers never wait for each other, and
/// a busy host holds up only its own servers.
#[derive(Debug)]
pub struct Queue<'plan> {
    packages: Lane<'plan>,
    remotes: Lane<'plan>,
    hosts: HashMap<&'plan str, Lane<'plan>>,
    per_host: usize,
}

#[derive(Debug)]
struct Lane<'plan> {
    waiting: VecDeque<&'plan Job>,
    free: usize,
}

impl<'plan> Queue<'plan> {
    /// Queues `jobs`, of which none has started.
    pub fn new(jobs: impl IntoIterator<Item = &'plan Job>, limits: Concurrency) -> Self {
        let (remotes, packages) = jobs.into_iter().partition(|job| job.host().is_some());
        Self {
            packages: Lane { waiting: packages, free: limits.packages },
            remotes: Lane { waiting: remotes, free: limits.remotes },
            hosts: HashMap::new(),
            per_host: limits.per_host,
        }
    }

    /// The next job that may start now, if there is one.
    pub fn start(&mut self) -> Option<&'plan Job> {
        if self.packages.free > 0
            && let Some(job) = self.packages.waiting.pop_front()
        {
            self.packages.free -= 1;
            return Some(job);
        }
        while self.remotes.free > 0 {
            let job = self.remotes.waiting.pop_front()?;
            let idle = || Lane { waiting: VecDeque::new(), free: self.per_host };
            let host = self.hosts.entry(job.host()?).or_insert_with(idle);
            if host.free > 0 {
                host.free -= 1;
                self.remotes.free -= 1;
                return Some(job);
            }
            host.waiting.push_back(job);
        }
        None
    }

    /// Frees the place of a job that [`Self::start`] gave.
    pub fn finish(&mut self, job: &Job) {
        let Some(host) = job.host().and_then(|host| self.hosts.get_mut(host)) else {
            self.packages.free += 1;
            return;
        };
        host.free += 1;
        self.remotes.free += 1;
        if let Some(next) = host.waiting.pop_front() {
            self.remotes.waiting.push_front(next);
        }
    }
}
