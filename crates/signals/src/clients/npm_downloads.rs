//! Daily downloads of npm packages.
//!
//! npm reports a day that it lost or has yet to count as zero. Such a zero in a busy package's
//! series comes back as `None`; for quiet packages, see [`lost_days`].

use std::collections::{BTreeSet, HashMap};

use jiff::{ToSpan, civil::Date};
use serde::Deserialize;
use tooltally_net::Request;

use super::{Count, known_npm};
use crate::daily::{blank_outages, total, week_before};
use crate::http::{OnlineCheck, Service};
use crate::{Daily, Days, Http, PackageId, Problem, Result, Source};

pub(crate) static SERVICE: Service = Service {
    pace: |_, _| 2100,
    checks: &[OnlineCheck("", "downloads of @playwright/mcp in a week", |http, now| {
        Box::pin(async move { daily(http, &known_npm(), &week_before(now)).await.map(total) })
    })],
    ..Service::new(Source::NpmDownloads, "https://api.npmjs.org")
};

/// The most packages in one call of [`bulk`].
pub const BATCH: usize = 128;
/// The most days in one call of [`bulk`].
pub const BULK_DAYS: u16 = 365;

/// npm silently shortens a request for more than 18 months.
const WINDOW_DAYS: i32 = 546;
/// A package that is downloaded every day, so its zeros show which days npm lost.
const REFERENCE: &str = "semver";

#[derive(Deserialize)]
struct Range {
    package: String,
    downloads: Vec<Day>,
}

#[derive(Deserialize)]
struct Day {
    day: Date,
    downloads: Count,
}

/// One package's downloads, or `None` if npm does not know it. Each 18 months take a request.
pub async fn daily(http: &Http, package: &PackageId, days: &Days) -> Result<Option<Daily>> {
    let mut daily = reported(http, package.name(), days).await?;
    daily.iter_mut().for_each(blank_outages);
    Ok(daily)
}

/// The downloads of up to [`BATCH`] unscoped packages in one request, in the order given.
///
/// # Errors
///
/// [`Problem::Batch`] if npm refuses these names together. One scoped name is enough for that.
pub async fn bulk(http: &Http, packages: &[&PackageId], days: &Days) -> Result<Vec<Option<Daily>>> {
    match packages {
        [] => return Ok(Vec::new()),
        // For a single name, npm answers with the range itself rather than a map of ranges.
        [package] => return Ok(vec![daily(http, package, days).await?]),
        _ => {}
    }
    let names: Vec<_> = packages.iter().map(|package| package.name()).collect();
    let all = http.send(&SERVICE, request(&names.join(","), days), |response| {
        if matches!(response.status, 400 | 403 | 414) {
            return Err(Problem::Batch(format!("HTTP {}", response.status)));
        }
        let mut ranges: HashMap<String, Option<Range>> = response.json()?;
        let each = names.iter().map(|name| {
            let range =
                ranges.remove(*name).ok_or_else(|| Problem::shape("a package is left out"))?;
            range.map(|range| range.checked(name, days)).transpose()
        });
        each.collect::<Result<Vec<_>, _>>()
    });
    let mut all = all.await?;
    all.iter_mut().flatten().for_each(blank_outages);
    Ok(all)
}

/// The days for which npm has no counts at all. A quiet package's zeros on them mean nothing.
pub async fn lost_days(http: &Http, days: &Days) -> Result<BTreeSet<Date>> {
    let reference = reported(http, REFERENCE, days).await?.unwrap_or_default();
    let (lost, counted): (Vec<_>, Vec<_>) = reference.into_iter().partition(|day| day.1 == Some(0));
    Ok(lost.into_iter().filter(|_| !counted.is_empty()).map(|(day, _)| day).collect())
}

async fn reported(http: &Http, name: &str, days: &Days) -> Result<Option<Daily>> {
    let mut all = Daily::new();
    for start in days.start().series(WINDOW_DAYS.days()).take_while(|start| start <= days.end()) {
        let window = start..=start.saturating_add((WINDOW_DAYS - 1).days()).min(*days.end());
        let part = http.send(&SERVICE, request(name, &window), |response| {
            let range: Option<Range> = response.json_if_found()?;
            range.map(|range| range.checked(name, &window)).transpose()
        });
        let Some(part) = part.await? else { return Ok(None) };
        all.extend(part);
    }
    Ok(Some(all))
}

/// Dates are explicit, since `last-month` can end a week ago.
fn request(names: &str, days: &Days) -> Request {
    let period = format!("{}:{}", days.start(), days.end());
    Request::new(["downloads", "range", &period].into_iter().chain(names.split('/')))
}

impl Range {
    fn checked(self, name: &str, days: &Days) -> Result<Daily, Problem> {
        // Some names give the whole registry's total.
        if self.package != name {
            return Err(Problem::shape("the figures of another package"));
        }
        let asked = self.downloads.into_iter().filter(|row| days.contains(&row.day));
        let mut daily: Daily = asked.map(|row| (row.day, Some(row.downloads.0))).collect();
        daily.sort_unstable();
        daily.dedup_by_key(|(day, _)| *day);
        if daily.is_empty() {
            return Err(Problem::Incomplete("it has none of these days"));
        }
        Ok(daily)
    }
}
