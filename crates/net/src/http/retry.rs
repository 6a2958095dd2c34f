//! Trying again, and reading how long a server wants us to wait first.

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};
use reqwest::header::HeaderMap;

use super::Problem;

const MAX_RETRIES: usize = 2;
/// A number in a header is a Unix time from this value up, and seconds to wait below it.
const EPOCH_SECONDS: f64 = 1e9;
const MAX_WAIT_SECONDS: f64 = 86_400.0;

/// One attempt that failed.
#[derive(Debug)]
pub struct Failure {
    /// What went wrong.
    pub problem: Problem,
    /// The least wait before another attempt, if one could help.
    pub retry_after: Option<Duration>,
}

/// Makes up to three attempts. The second pause is `factor` times the first.
pub async fn retry<T, F: Future<Output = Result<T, Failure>>>(
    first_pause: Duration,
    factor: f32,
    attempt: impl FnMut() -> F,
) -> Result<T, Problem> {
    let pauses = ExponentialBuilder::new().with_min_delay(first_pause).with_factor(factor);
    let attempts = attempt.retry(pauses.with_max_times(MAX_RETRIES));
    let attempts = attempts.adjust(|failure, pause| Some(pause?.max(failure.retry_after?)));
    attempts.await.map_err(|failure| failure.problem)
}

/// Reads a header such as `Retry-After`: seconds, a Unix time or an HTTP date. The wait is at most
/// a day. npm's `0` is no advice, so it counts as absent.
pub fn wait_in_header(headers: &HeaderMap, name: &str) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let date =
        |text| DateTimeParser::new().parse_timestamp(text).ok().map(|at| at.as_second() as f64);
    let text = header(name)?.trim();
    let mut seconds = text.parse::<f64>().ok().or_else(|| date(text))?;
    if seconds >= EPOCH_SECONDS || date(text).is_some() {
        // The server's clock, since ours may differ.
        let now = header("date").and_then(date);
        seconds = (seconds - now.unwrap_or(Timestamp::now().as_second() as f64)).max(0.001);
    }
    (seconds > 0.0).then(|| Duration::from_secs_f64(seconds.min(MAX_WAIT_SECONDS)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_seconds_or_a_date() {
        let wait = |text: &str| {
            let headers = [("retry-after".parse().unwrap(), text.parse().unwrap())];
            wait_in_header(&headers.into_iter().collect(), "retry-after").map(|wait| wait.as_secs())
        };
        let texts =
            ["120", "Fri, 31 Dec 2100 23:59:59 GMT", "Sun, 06 Nov 1994 08:49:37 GMT", "0", "soon"];
        assert_eq!(texts.map(wait), [Some(120), Some(86_400), Some(0), None, None]);
    }
}
