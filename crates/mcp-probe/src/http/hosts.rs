//! Taking turns at a host, since one publisher can have a thousand entries.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep_until};
use tooltally_core::Reason;
use url::Url;

use crate::{lock, protocol::channel::Failure};

/// The pause after a first 429 that names none. It doubles with each one that follows.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const SLOWEST_INTERVAL: Duration = Duration::from_secs(2);

/// Rate limits for one host, meaning a name and port. Waiting does not count towards the time-out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HostLimits {
    /// Probes at once.
    pub concurrent: usize,
    /// The time between the starts of two probes. Each 429 doubles it, up to two seconds.
    pub interval: Duration,
    /// The longest pause after a 429 to wait for. While a longer one lasts, the host's servers
    /// are `rate_limited` without being asked. With `None`, they are asked after a second.
    pub longest_pause: Option<Duration>,
}

impl HostLimits {
    /// For servers that the user named one by one.
    pub const NONE: Self =
        Self { concurrent: usize::MAX, interval: Duration::ZERO, longest_pause: None };
    /// For other people's servers in bulk: four at once, and ten a second.
    pub const CENSUS: Self = Self {
        concurrent: 4,
        interval: Duration::from_millis(100),
        longest_pause: Some(Duration::from_secs(30)),
    };
}

/// The name and port that limits apply to.
pub(super) fn host_of(url: &Url) -> &str {
    &url[url::Position::BeforeHost..url::Position::AfterPort]
}

pub(super) struct Hosts {
    limits: HostLimits,
    known: Mutex<HashMap<String, Arc<Host>>>,
}

struct Host {
    slots: Arc<Semaphore>,
    pace: Mutex<Pace>,
}

struct Pace {
    next_start: Instant,
    interval: Duration,
    /// 429s since the last probe that had none.
    strikes: u32,
}

/// Permission to probe a host. Dropping it frees its slot.
pub(super) struct Turn {
    host: Arc<Host>,
    limits: HostLimits,
    _slot: Option<OwnedSemaphorePermit>,
}

impl Hosts {
    pub(super) fn new(limits: HostLimits) -> Self {
        Self { limits, known: Mutex::default() }
    }

    pub(super) async fn turn(&self, url: &Url) -> Result<Turn, Failure> {
        let limits = self.limits;
        let new_host = || {
            let slots = Semaphore::new(limits.concurrent.clamp(1, Semaphore::MAX_PERMITS));
            let pace = Pace { next_start: Instant::now(), interval: limits.interval, strikes: 0 };
            Arc::new(Host { slots: Arc::new(slots), pace: Mutex::new(pace) })
        };
        let host = lock(&self.known).entry(host_of(url).into()).or_insert_with(new_host).clone();
        let slot = host.slots.clone().acquire_owned().await.ok();
        // Looked at again after each sleep, since a 429 may have come meanwhile.
        while let Some(start) = try_start(&host.pace, limits)? {
            sleep_until(start).await;
        }
        Ok(Turn { host, limits, _slot: slot })
    }
}

/// Starts a probe if it is time, or else says when to ask again.
fn try_start(pace: &Mutex<Pace>, limits: HostLimits) -> Result<Option<Instant>, Failure> {
    let (mut pace, now) = (lock(pace), Instant::now());
    let wait = pace.next_start.saturating_duration_since(now);
    if wait.is_zero() {
        pace.next_start = now + pace.interval;
        Ok(None)
    } else if limits.longest_pause.is_some_and(|longest| wait > longest.max(pace.interval)) {
        let wait = wait.as_secs();
        let detail =
            format!("not asked: its host answered 429, and is left alone for {wait} s more");
        Err(Failure::new(Reason::RateLimited, detail))
    } else {
        Ok(Some(pace.next_start))
    }
}

impl Turn {
    /// Slows the host after a 429.
    pub(super) fn slow_down(&self, retry_after: Duration) {
        let mut pace = lock(&self.host.pace);
        let pause = retry_after.max(FIRST_PAUSE * (1 << pace.strikes.min(10)));
        let most = self.limits.longest_pause.map_or(FIRST_PAUSE, |_| Duration::from_secs(86_400));
        pace.next_start = pace.next_start.max(Instant::now() + pause.min(most));
        pace.interval = (pace.interval * 2).min(SLOWEST_INTERVAL).max(self.limits.interval);
        pace.strikes += 1;
    }

    /// Wins back a little speed after a probe with no 429.
    pub(super) fn went_well(&self) {
        let mut pace = lock(&self.host.pace);
        pace.strikes = 0;
        pace.interval = pace.interval.mul_f64(0.95).max(self.limits.interval);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(host: &str) -> Url {
        format!("https://{host}.example/mcp").parse().unwrap()
    }

    async fn wait_for(hosts: &Hosts, host: &str) -> (Duration, Turn) {
        let began = Instant::now();
        let turn = hosts.turn(&url(host)).await.unwrap();
        (began.elapsed(), turn)
    }

    #[tokio::test(start_paused = true)]
    async fn a_429_pauses_and_slows_that_host_alone() {
        let hosts = Hosts::new(HostLimits::CENSUS);
        assert_eq!(wait_for(&hosts, "a").await.0, Duration::ZERO);
        let (waited, turn) = wait_for(&hosts, "a").await;
        assert_eq!(waited, Duration::from_millis(100));
        turn.slow_down(Duration::from_secs(7));
        assert_eq!(wait_for(&hosts, "b").await.0, Duration::ZERO);
        assert_eq!(wait_for(&hosts, "a").await.0, Duration::from_secs(7));
        assert_eq!(wait_for(&hosts, "a").await.0, Duration::from_millis(200));
    }

    #[tokio::test(start_paused = true)]
    async fn a_host_that_keeps_refusing_is_given_up() {
        let hosts = Hosts::new(HostLimits::CENSUS);
        let mut waits = Vec::new();
        for _ in 0..6 {
            let (waited, turn) = wait_for(&hosts, "a").await;
            waits.push(waited.as_secs());
            turn.slow_down(Duration::ZERO);
        }
        assert_eq!(waits, [0, 1, 2, 4, 8, 16]);
        assert_eq!(hosts.turn(&url("a")).await.err().unwrap().reason, Reason::RateLimited);
    }

    #[tokio::test(start_paused = true)]
    async fn a_server_that_the_user_named_is_always_asked() {
        let hosts = Hosts::new(HostLimits::NONE);
        wait_for(&hosts, "a").await.1.slow_down(Duration::MAX);
        assert_eq!(wait_for(&hosts, "a").await.0, FIRST_PAUSE);
    }
}
