//! The usual ways in which a service says "slow down".

use std::time::Duration;

use tooltally_net::{Response, wait_in_header};

const WAIT_HEADERS: [&str; 4] =
    ["retry-after", "x-retry-after", "x-rate-limit-retry-after-seconds", "x-ratelimit-reset"];

#[derive(Debug, PartialEq)]
pub(crate) enum SlowDown {
    For(Duration),
    /// No wait was given. Wait this many times `Config::first_pause`, doubled after each refusal.
    Guess(u32),
}

impl SlowDown {
    /// Recognises a standard rate-limit response. `is_refusal` adds the service's own sign of one.
    pub(crate) fn usual_or(is_refusal: bool, response: &Response) -> Option<Self> {
        let wait = |name| wait_in_header(&response.headers, name);
        let is_standard =
            response.status == 429 || response.status == 503 && wait("retry-after").is_some();
        let stated = || WAIT_HEADERS.into_iter().find_map(wait).map_or(Self::Guess(4), Self::For);
        (is_refusal || is_standard).then(stated)
    }
}

/// How long until a quota that this answer used up is refilled.
pub(crate) fn until_refill(response: &Response) -> Option<Duration> {
    let is_spent = response.header("x-ratelimit-remaining") == Some("0");
    // The header rounds the time of the reset down, so wait one second more.
    let wait = wait_in_header(&response.headers, "x-ratelimit-reset").filter(|_| is_spent)?;
    Some(wait + Duration::from_secs(1))
}
