//! One module for each service, and the figures that several of them share.

pub mod app_store;
mod clickhouse;
pub mod clickpy;
pub mod docker_hub;
pub mod github;
pub mod hacker_news;
pub mod homebrew;
pub mod jetbrains;
mod market;
pub mod mcp_registry;
pub mod npm_downloads;
pub mod npm_registry;
pub mod open_vsx;
pub mod pypistats;
pub mod python_index;
pub mod status_pages;
pub mod tranco;
pub mod vs_marketplace;
pub mod wikipedia;
pub mod wordpress;

use serde::{Deserialize, Deserializer, de};
use tooltally_core::readers::MetadataError;

use crate::{Fetched, PackageId, Problem, http::Service};
pub use market::{MarketFigures, Rating};

/// Every service, in the order of [`Source`](crate::Source).
pub(crate) static SERVICES: &[&Service] = &[
    &mcp_registry::SERVICE,
    &github::SERVICE,
    &npm_downloads::SERVICE,
    &npm_registry::SERVICE,
    &python_index::SERVICE,
    &clickpy::SERVICE,
    &pypistats::SERVICE,
    &vs_marketplace::SERVICE,
    &open_vsx::SERVICE,
    &jetbrains::SERVICE,
    &wordpress::SERVICE,
    &app_store::SERVICE,
    &homebrew::SERVICE,
    &docker_hub::SERVICE,
    &hacker_news::SERVICE,
    &wikipedia::VIEWS,
    &wikipedia::SERVICE,
    &tranco::SERVICE,
    &status_pages::SERVICE,
];

/// A count, which services write as `12`, `12.0`, `"12"` or `"12,409"`.
#[derive(Debug, Clone, Copy)]
struct Count(u64);

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(CountVisitor).map(Self)
    }
}

struct CountVisitor;

impl de::Visitor<'_> for CountVisitor {
    type Value = u64;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a count")
    }

    fn visit_u64<E>(self, count: u64) -> Result<u64, E> {
        Ok(count)
    }

    fn visit_f64<E: de::Error>(self, count: f64) -> Result<u64, E> {
        let is_count = (0.0..u64::MAX as f64).contains(&count);
        is_count.then_some(count as u64).ok_or_else(|| E::custom("not a count"))
    }

    fn visit_str<E: de::Error>(self, count: &str) -> Result<u64, E> {
        count.replace(',', "").parse().map_err(E::custom)
    }
}

/// Joins identifiers for a batch request. Sorting keeps the address the same for a service's cache.
fn comma_separated(ids: impl IntoIterator<Item = impl ToString>) -> String {
    let ids: std::collections::BTreeSet<_> = ids.into_iter().map(|id| id.to_string()).collect();
    Vec::from_iter(ids).join(",")
}

fn bad_metadata(error: MetadataError) -> Problem {
    match error {
        MetadataError::Json(error) => error.into(),
        _ => Problem::shape("not package metadata"),
    }
}

/// Packages that an online check can expect every service to know.
fn known_npm() -> PackageId {
    "npm:@playwright/mcp".parse().expect("it is a valid name")
}

fn known_pypi() -> PackageId {
    "pypi:mcp-server-git".parse().expect("it is a valid name")
}

fn one_release<T>(fetched: Fetched<T>) -> Option<u64> {
    matches!(fetched, Fetched::New { .. }).then_some(1)
}

#[cfg(test)]
mod tests {
    use tooltally_core::Source::*;

    use super::*;
    use crate::http::SlowDown;
    use std::time::Duration;
    use tooltally_net::Response;

    #[test]
    fn every_source_has_a_service() {
        assert!(SERVICES.iter().map(|service| &service.source).eq(tooltally_core::Source::ALL));
    }

    #[test]
    fn each_way_of_saying_slow_down_is_understood() {
        let service_of = |source| SERVICES.iter().find(|known| known.source == source).unwrap();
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
            assert_eq!(
                (service_of(service).slow_down)(&response),
                expected,
                "{service} {status} {headers} {body}"
            );
        }
    }
}
