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

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use tooltally_core::readers::MetadataError;
use tooltally_net::Response;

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
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
struct Count(u64);

impl TryFrom<Value> for Count {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let from_float =
            |count: f64| (0.0..u64::MAX as f64).contains(&count).then_some(count as u64);
        let count = match value {
            Value::String(text) => text.replace(',', "").parse().ok(),
            number => number.as_u64().or_else(|| from_float(number.as_f64()?)),
        };
        count.map(Self).ok_or("not a count")
    }
}

/// Like [`Response::json_if_found`], for a service that says "not found" with a web page.
fn json_unless_missing<T: DeserializeOwned>(response: &Response) -> Result<Option<T>, Problem> {
    if response.is_missing() { Ok(None) } else { response.json().map(Some) }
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
