//! Each service's own way of saying "slow down".

use std::time::Duration;

use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};
use tooltally_core::Source;

use super::Response;

/// Larger numbers in a header are moments, and smaller ones seconds to wait.
const EPOCH_SECONDS: f64 = 1e9;
const LONGEST: Duration = Duration::from_secs(24 * 3600);

#[derive(Debug, PartialEq)]
pub(super) enum SlowDown {
    For(Duration),
    /// It did not say for how long. Start at this many first pauses, and double.
    Guess(u32),
}

pub(super) fn asked(service: Source, response: &Response) -> Option<SlowDown> {
    let header = |name| wait_in_header(response, name);
    let status = response.status;
    if service == Source::Github {
        return github(response);
    }
    if matches!(service, Source::Clickpy | Source::HackerNews)
        && status != 200
        && response.opening().contains("Code: 201.")
    {
        // These quotas are by the hour.
        return Some(SlowDown::For(Duration::from_secs(3600)));
    }
    let is_refusal = status == 429
        || status == 503 && header("retry-after").is_some()
        || status == 403 && service == Source::AppStore
        || service == Source::VsMarketplace
            && response.opening().contains("\"RequestBlockedException\"");
    let names =
        ["retry-after", "x-retry-after", "x-rate-limit-retry-after-seconds", "x-ratelimit-reset"];
    let guess = SlowDown::Guess(if service == Source::Wikimedia { 10 } else { 4 });
    is_refusal.then(|| names.into_iter().find_map(header).map_or(guess, SlowDown::For))
}

fn github(response: &Response) -> Option<SlowDown> {
    let opening = response.opening();
    // GraphQL reports an exhausted quota with status 200 and no data.
    let is_spent = response.status == 200
        && opening.contains("\"RATE_LIMIT")
        && serde_json::from_slice::<serde_json::Value>(&response.body)
            .is_ok_and(|body| body["data"].is_null() && body["errors"].is_array());
    if !is_spent && !matches!(response.status, 403 | 429) {
        return None;
    }
    let in_message = || {
        let seconds = opening.split_once("try again in ")?.1.split_once('s')?.0;
        Duration::try_from_secs_f64(seconds.parse().ok()?).ok().map(|wait| wait.min(LONGEST))
    };
    let stated = wait_in_header(response, "retry-after").or(until_refill(response));
    let is_limit =
        is_spent || response.status == 429 || opening.to_lowercase().contains("rate limit");
    stated.or_else(in_message).map(SlowDown::For).or(is_limit.then_some(SlowDown::Guess(120)))
}

/// How long until a quota that this answer used up is refilled.
pub(super) fn until_refill(response: &Response) -> Option<Duration> {
    let is_spent = response.header("x-ratelimit-remaining") == Some("0");
    // The moment is rounded down to a second.
    let wait = wait_in_header(response, "x-ratelimit-reset").filter(|_| is_spent)?;
    Some(wait + Duration::from_secs(1))
}

/// Reads seconds, a Unix time or an HTTP date. npm's `0` is no advice, so it counts as absent.
fn wait_in_header(response: &Response, name: &str) -> Option<Duration> {
    let date =
        |text| DateTimeParser::new().parse_timestamp(text).ok().map(|at| at.as_second() as f64);
    let text = response.header(name)?.trim();
    let mut seconds = text.parse::<f64>().ok().or_else(|| date(text))?;
    if seconds >= EPOCH_SECONDS {
        // The service's clock, since ours may differ.
        let now = response.header("date").and_then(date);
        seconds = (seconds - now.unwrap_or(Timestamp::now().as_second() as f64)).max(0.001);
    }
    (seconds > 0.0).then(|| Duration::from_secs_f64(seconds.min(LONGEST.as_secs_f64())))
}

#[cfg(test)]
mod tests {
    use Source::*;

    use super::*;

    #[test]
    fn each_service_is_understood() {
        let wait = |seconds| Some(SlowDown::For(Duration::from_secs_f64(seconds)));
        let guess = |pauses| Some(SlowDown::Guess(pauses));
        let spent = "x-ratelimit-remaining: 0|x-ratelimit-reset: 1798761700";
        let cases = [
            (Github, 403, "retry-after: 60|x-ratelimit-remaining: 0", "", wait(60.0)),
            (Github, 403, spent, "", wait(101.0)),
            (Github, 429, "", r#"{"message":"try again in 39.5s"}"#, wait(39.5)),
            (Github, 429, "", "", guess(120)),
            (Github, 403, "", r#"{"message":"API Rate Limit Exceeded"}"#, guess(120)),
            (Github, 403, "x-ratelimit-reset: 1798761700", r#"{"message":"blocked"}"#, None),
            (Github, 200, spent, r#"{"errors":[{"type":"RATE_LIMITED"}]}"#, wait(101.0)),
            (Github, 200, "", r#"{"errors":[{"type":"RATE_LIMIT"}]}"#, guess(120)),
            (Github, 200, spent, r#"{"data":{"r0":{"description":"RATE_LIMIT"}}}"#, None),
            (NpmDownloads, 429, "", "error code: 1015", guess(4)),
            (NpmRegistry, 429, "retry-after: 0", "", guess(4)),
            (NpmDownloads, 403, "", "", None),
            (AppStore, 403, "", "", guess(4)),
            (DockerHub, 429, "x-retry-after: 1798761630", "", wait(30.0)),
            (OpenVsx, 429, "x-ratelimit-reset: 7", "", wait(7.0)),
            (OpenVsx, 429, "x-rate-limit-retry-after-seconds: 8", "", wait(8.0)),
            (Tranco, 503, "retry-after: Fri, 01 Jan 2027 00:00:09 GMT", "", wait(9.0)),
            (Tranco, 429, "retry-after: inf", "", wait(86_400.0)),
            (Wikimedia, 429, "", "", guess(10)),
            (VsMarketplace, 400, "", r#"{"typeKey":"RequestBlockedException"}"#, guess(4)),
            (Clickpy, 500, "", "Code: 201. DB::Exception: Quota", wait(3600.0)),
            (Clickpy, 500, "", "Code: 158. DB::Exception: Limit", None),
        ];
        for (service, status, headers, body, expected) in cases {
            let lines = headers.split('|').chain(["date: Fri, 01 Jan 2027 00:00:00 GMT"]);
            let pairs = lines.filter_map(|line| line.split_once(": "));
            let parsed = pairs.map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
            let response = Response { status, headers: parsed.collect(), body: body.into() };
            assert_eq!(asked(service, &response), expected, "{service} {status} {headers} {body}");
        }
    }
}
