//! What ClickHouse's two public services have in common.

use std::time::Duration;

use tooltally_net::Response;

use crate::{Problem, http::SlowDown};

/// The rows of an answer. An error can also follow some rows, under status 200.
pub(super) fn rows(response: &Response) -> Result<&[u8], Problem> {
    let tail = &response.body[response.body.len().saturating_sub(2048)..];
    let tail = String::from_utf8_lossy(tail);
    if ["Code: 158.", "Code: 396.", "Code: 159."].iter().any(|code| tail.contains(code)) {
        return Err(Problem::Batch("over its limit on rows or time".into()));
    }
    let body = response.success()?;
    if tail.contains("DB::Exception") || tail.contains("\"exception\"") {
        return Err(Problem::Incomplete("its query broke off"));
    }
    Ok(body)
}

pub(super) fn slow_down(response: &Response) -> Option<SlowDown> {
    if response.status != 200 && response.opening().contains("Code: 201.") {
        // These quotas are by the hour.
        return Some(SlowDown::For(Duration::from_secs(3600)));
    }
    SlowDown::usual_or(false, response)
}
