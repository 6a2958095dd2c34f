//! Daily downloads of PyPI packages from ClickPy, mirrors included.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::civil::Date;
use serde::Deserialize;
use tooltally_core::json;
use tooltally_net::Request;

use super::{Count, clickhouse, known_pypi};
use crate::daily::{each_day, total, week_before};
use crate::http::{OnlineCheck, Service};
use crate::{Daily, Days, Http, PackageId, Problem, Result, Source};

pub(crate) static SERVICE: Service = Service {
    slow_down: clickhouse::slow_down,
    checks: &[OnlineCheck("", "downloads of mcp-server-git in a week", |http, now| {
        Box::pin(async move {
            Ok(total(daily(http, &[&known_pypi()], &week_before(now)).await?.remove(0)))
        })
    })],
    ..Service::new(Source::Clickpy, "https://sql-clickhouse.clickhouse.com")
};

/// The most packages whose half year of days fits in one answer.
pub const BATCH: usize = 1500;

/// A package that is downloaded every day, so its rows show which days ClickPy has loaded.
const REFERENCE: &str = "pip";

#[derive(Deserialize)]
struct Body {
    data: Vec<Row>,
}

#[derive(Deserialize)]
struct Row {
    project: String,
    days: Vec<Date>,
    counts: Vec<Count>,
}

/// The downloads of up to [`BATCH`] packages, in the order given. One with none at all is `None`.
///
/// Each series ends on the last day that ClickPy has loaded, which can be many days back.
pub async fn daily(
    http: &Http,
    packages: &[&PackageId],
    days: &Days,
) -> Result<Vec<Option<Daily>>> {
    let names = packages.iter().map(|package| package.name());
    let is_plain = |name: &&str| name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-');
    let names: BTreeSet<_> = names.chain([REFERENCE]).filter(is_plain).collect();
    let sql = format!(
        "SELECT project, groupArray(date) AS days, groupArray(n) AS counts \
         FROM (SELECT project, date, sum(count) AS n FROM pypi.pypi_downloads_per_day \
         WHERE project IN ('{}') AND date BETWEEN '{}' AND '{}' GROUP BY project, date) \
         GROUP BY project FORMAT JSON",
        Vec::from_iter(names).join("','"),
        days.start(),
        days.end(),
    );
    let request = Request::new([]).trailing_slash().query("user", "demo");
    // Without this, a query that reads too much gives a partial answer and no error.
    let request = request.query("read_overflow_mode", "throw").post("text/plain", sql);
    let rows = http.send(&SERVICE, request, |response| {
        let rows = json::from_slice::<Body>(clickhouse::rows(response)?)?.data;
        let is_paired = rows.iter().all(|row| row.days.len() == row.counts.len());
        if is_paired { Ok(rows) } else { Err(Problem::shape("days and counts do not pair up")) }
    });
    let rows = rows.await?;

    let all_days = rows.iter().flat_map(|row| &row.days);
    let loaded: BTreeSet<Date> = all_days.filter(|day| days.contains(day)).copied().collect();
    let Some(&last) = loaded.last() else {
        return Err(SERVICE.error(Problem::Incomplete("it has loaded none of these days")));
    };
    let rows: HashMap<_, _> = rows.iter().map(|row| (row.project.as_str(), row)).collect();
    let series = packages.iter().map(|package| {
        let row = rows.get(package.name())?;
        let counts: BTreeMap<_, _> = row.days.iter().zip(&row.counts).collect();
        let count =
            |day| loaded.contains(&day).then(|| counts.get(&day).map_or(0, |count| count.0));
        Some(each_day(&(*days.start()..=last)).map(|day| (day, count(day))).collect())
    });
    Ok(series.collect())
}
