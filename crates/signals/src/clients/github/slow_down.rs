//! GitHub's ways of saying "slow down".

use std::time::Duration;

use tooltally_net::{Response, wait_in_header};

use crate::http::{SlowDown, until_refill};

const LONGEST: Duration = Duration::from_secs(24 * 3600);

pub(super) fn asked(response: &Response) -> Option<SlowDown> {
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
    let stated = wait_in_header(&response.headers, "retry-after").or(until_refill(response));
    let is_limit =
        is_spent || response.status == 429 || opening.to_lowercase().contains("rate limit");
    stated.or_else(in_message).map(SlowDown::For).or(is_limit.then_some(SlowDown::Guess(120)))
}
