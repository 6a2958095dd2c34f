//! Mentions on Hacker News, from ClickHouse's public copy of it.

use std::collections::BTreeMap;
use std::fmt::Write;

use jiff::{ToSpan, civil::Date};
use serde::Deserialize;
use tooltally_core::{Measure, Signal, json};
use tooltally_net::Request;

use super::{Count, clickhouse};
use crate::daily::{each_day, total, week_before};
use crate::http::{Measured, Measurer, OnlineCheck, ProductSignals, Service};
use crate::{Daily, Days, Http, Problem, Result, Source, days_before};

pub(crate) static SERVICE: Service = Service {
    slow_down: clickhouse::slow_down,
    products: &[ProductSignals {
        name: "mentions",
        signals: &[Signal::HnMentions],
        query: |product| product.hacker_news.join(" | "),
        measure: Measurer::Many(BATCH, |http, products, today| {
            Box::pin(async move {
                let phrases: Vec<_> =
                    products.iter().map(|product| &product.hacker_news[..]).collect();
                let each = mentions(http, &phrases, &days_before(today, 30)).await?.into_iter();
                Ok(each.map(|daily| Ok(Measured::new([Some(Measure::Days(daily))]))).collect())
            })
        }),
    }],
    checks: &[OnlineCheck("", "mentions of Claude Code in a week", |http, now| {
        Box::pin(async move {
            Ok(total(mentions(http, &[&["Claude Code".into()]], &week_before(now)).await?.pop()))
        })
    })],
    ..Service::new(Source::HackerNews, "https://play.clickhouse.com")
};

/// The most products whose phrases fit in one address.
pub const BATCH: usize = 25;

#[derive(Deserialize)]
struct Row {
    day: Date,
    #[serde(flatten)]
    counts: BTreeMap<String, Count>,
}

/// For each list of phrases, the stories and comments of each day that hold any of them as whole
/// words, in any case.
///
/// # Errors
///
/// [`Problem::Incomplete`] unless the copy has every one of the days.
pub async fn mentions(http: &Http, products: &[&[String]], days: &Days) -> Result<Vec<Daily>> {
    let mut sql = "SELECT toDate(time,'UTC') AS day".to_owned();
    for (at, phrases) in products.iter().enumerate() {
        if phrases.is_empty() || phrases.iter().any(|phrase| phrase.trim().is_empty()) {
            return Err(SERVICE.error(Problem::BadName));
        }
        let any = phrases.iter().map(|phrase| pattern(phrase.trim())).collect::<Vec<_>>().join("|");
        let _ = write!(sql, ", countIf(match(concat(title,' ',text),'(?i){any}')) AS m{at}");
    }
    // The table holds several versions of an item, which FINAL merges.
    let _ = write!(
        sql,
        " FROM hackernews_history FINAL WHERE time >= '{}' AND time < '{}' \
         AND type IN ('story','comment') AND deleted = 0 AND dead = 0 \
         GROUP BY day ORDER BY day FORMAT JSONEachRow",
        days.start(),
        days.end().saturating_add(1.day()),
    );
    let request = Request::new([]).trailing_slash().query("user", "play");
    http.send(&SERVICE, request.query("query", sql), |response| {
        let lines = clickhouse::rows(response)?.split(|&byte| byte == b'\n');
        let mut rows = BTreeMap::new();
        for line in lines.filter(|line| !line.trim_ascii().is_empty()) {
            let Row { day, counts } = json::from_slice(line)?;
            rows.insert(day, counts);
        }
        let count = |at: usize, day: Date| {
            let counts = rows.get(&day).ok_or(Problem::Incomplete("some days are missing"))?;
            let count = counts.get(&format!("m{at}"));
            Ok((day, Some(count.ok_or_else(|| Problem::shape("a column is missing"))?.0)))
        };
        (0..products.len()).map(|at| each_day(days).map(|day| count(at, day)).collect()).collect()
    })
    .await
}

/// A regular expression for use in an SQL string. Punctuation is written as `\x{..}`, so that
/// neither SQL nor the regex engine interprets it.
fn pattern(phrase: &str) -> String {
    let edge =
        |c: Option<char>| if c.is_some_and(|c| c.is_ascii_alphanumeric()) { r"\\b" } else { "" };
    let mut pattern = edge(phrase.chars().next()).to_owned();
    for c in phrase.chars() {
        if c.is_ascii_alphanumeric() || c == ' ' {
            pattern.push(c);
        } else {
            let _ = write!(pattern, r"\\x{{{:x}}}", u32::from(c));
        }
    }
    pattern + edge(phrase.chars().next_back())
}
