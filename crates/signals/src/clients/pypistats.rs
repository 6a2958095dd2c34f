//! Daily downloads of one PyPI package from pypistats, without mirrors.

use jiff::{ToSpan, civil::Date};
use serde::Deserialize;
use tooltally_net::Request;

use super::{Count, json_unless_missing, known_pypi};
use crate::daily::{blank_outages, total, with_inner_zeros};
use crate::http::{OnlineCheck, Service};
use crate::{Daily, Http, PackageId, Result, Source};

pub(crate) static SERVICE: Service = Service {
    pace: |_, _| 2100,
    checks: &[OnlineCheck("", "downloads of mcp-server-git in 180 days", |http, _| {
        Box::pin(async move { daily(http, &known_pypi()).await.map(total) })
    })],
    ..Service::new(Source::Pypistats, "https://pypistats.org")
};

/// Twice what the service keeps.
const MAX_DAYS: i32 = 360;

#[derive(Deserialize)]
struct Body {
    data: Vec<Row>,
}

#[derive(Deserialize)]
struct Row {
    category: String,
    date: Date,
    downloads: Count,
}

/// The last 180 days, or `None` if it has no downloads in them.
pub async fn daily(http: &Http, package: &PackageId) -> Result<Option<Daily>> {
    let path = ["api", "packages", package.name(), "overall"];
    let request = Request::new(path).query("mirrors", "false");
    let body: Option<Body> = http.send(&SERVICE, request, json_unless_missing).await?;
    let mut rows = body.map_or(Vec::new(), |body| body.data);
    rows.retain(|row| row.category == "without_mirrors");
    let Some(last) = rows.iter().map(|row| row.date).max() else { return Ok(None) };
    rows.retain(|row| row.date > last.saturating_sub(MAX_DAYS.days()));
    let mut daily = with_inner_zeros(&rows.iter().map(|row| (row.date, row.downloads.0)).collect());
    blank_outages(&mut daily);
    Ok(Some(daily))
}
