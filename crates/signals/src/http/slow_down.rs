//! The usual ways in which a service says "slow down".

use std::time::Duration;

use tooltally_net::{Response, wait_in_header};

#[derive(Debug, PartialEq)]
pub(crate) enum SlowDown {
    For(Duration),
    /// It did not say for how long. Start at this many first pauses, and double.
    Guess(u32),
}

impl SlowDown {
    /// What a refusal asks for in its headers.
    fn stated(refusal: &Response) -> Self {
        let names = [
            "retry-after",
            "x-retry-after",
            "x-rate-limit-retry-after-seconds",
            "x-ratelimit-reset",
        ];
        let wait = names.into_iter().find_map(|name| wait_in_header(&refusal.headers, name));
        wait.map_or(Self::Guess(4), Self::For)
    }

    /// As HTTP says it, or by a sign of the service's own.
    pub(crate) fn usual_or(is_refusal: bool, response: &Response) -> Option<Self> {
        let has_wait = || wait_in_header(&response.headers, "retry-after").is_some();
        let is_refusal =
            is_refusal || response.status == 429 || response.status == 503 && has_wait();
        is_refusal.then(|| Self::stated(response))
    }
}

/// How long until a quota that this answer used up is refilled.
pub(crate) fn until_refill(response: &Response) -> Option<Duration> {
    let is_spent = response.header("x-ratelimit-remaining") == Some("0");
    // The moment is rounded down to a second.
    let wait = wait_in_header(&response.headers, "x-ratelimit-reset").filter(|_| is_spent)?;
    Some(wait + Duration::from_secs(1))
}
