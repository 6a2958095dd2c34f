//! Keyword search and package metadata from an npm registry.
//!
//! There is no default address: name one in [`Endpoints`](crate::Endpoints), or set
//! [`Config::npm`](crate::Config::npm).

use serde::Deserialize;
use serde_json::Value;
use tooltally_core::readers::npm::Packument;
use tooltally_core::{ListedPackage, Listing, ListingSource, Registry, readers::Release};
use tooltally_net::{Response, registry::NpmRegistry};

use super::{Count, known_npm, one_release};
use crate::http::{OnlineCheck, Service};
use crate::{FetchError, Fetched, Http, PackageId, Problem, Result, Source};

pub(crate) static SERVICE: Service = Service {
    pace: |_, quota| if quota == "search" { 2100 } else { 25 },
    checks: &[
        OnlineCheck(" search", "packages with the keyword mcp-server", |http, _| {
            Box::pin(async move { Ok(Some(search(http, &["mcp-server"], 0).await?.total)) })
        }),
        OnlineCheck("", "release of @playwright/mcp", |http, _| {
            Box::pin(async move { latest(http, &known_npm(), None).await.map(one_release) })
        }),
    ],
    ..Service::new(Source::NpmRegistry, "")
};

/// The highest offset that works. Past it, npm silently gives the first page again.
pub const LAST_OFFSET: u64 = 5000;

const PAGE: u64 = 250;

/// One page of a search.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Page {
    /// How many packages match, reachable or not.
    pub total: u64,
    /// The packages on this page.
    pub listings: Vec<Listing>,
    /// The offset of the next page, if there is one within reach.
    pub next: Option<u64>,
}

#[derive(Deserialize)]
struct Found {
    total: Count,
    objects: Vec<Value>,
}

/// The packages that have all of these keywords, from an offset.
pub async fn search(http: &Http, keywords: &[&str], from: u64) -> Result<Page> {
    if from > LAST_OFFSET || !keywords.iter().all(|keyword| is_searchable(keyword)) {
        return Err(SERVICE.error(Problem::BadName));
    }
    let request = npm(http)?.search_request().await.map_err(no_address)?;
    let text = format!("keywords:{}", keywords.join(","));
    let request = request.page_of_records().quota("search").query("text", text);
    let found: Found = http.json(&SERVICE, request.query("size", PAGE).query("from", from)).await?;
    // Pages can be short, so the next starts where this one ended.
    let end = from + found.objects.len() as u64;
    let has_more = end > from && end < found.total.0 && from < LAST_OFFSET;
    Ok(Page {
        total: found.total.0,
        listings: found.objects.iter().filter_map(listing).collect(),
        next: has_more.then_some(end.min(LAST_OFFSET)),
    })
}

/// Whether a keyword is one word to the search, which has no way of quoting.
pub fn is_searchable(keyword: &str) -> bool {
    keyword.starts_with(|c: char| c.is_ascii_alphanumeric())
        && keyword.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_.".contains(&b))
}

/// A package's latest release, with its README. An unpublished package is not found.
pub async fn latest(
    http: &Http,
    package: &PackageId,
    etag: Option<&str>,
) -> Result<Fetched<Release>> {
    let request = npm(http)?.packument_request(package).await.map_err(no_address)?;
    // Each scope's registry gets its own quota, so that one that is down does not block the rest.
    let origin = request.base.as_ref().map(|url| url.origin().ascii_serialization());
    let request = request.quota(&origin.unwrap_or_default());
    let read = |response: &Response| {
        if response.is_missing() {
            return Ok(None);
        }
        Ok(Packument::read(response.success()?).map_err(super::bad_metadata)?.release(None))
    };
    http.send(&SERVICE, request.unless_unchanged(etag), |r| r.fetched(read)).await
}

fn npm(http: &Http) -> Result<&NpmRegistry> {
    http.config().npm.as_ref().ok_or(()).map_err(no_address)
}

fn no_address<E>(_: E) -> FetchError {
    SERVICE.error(Problem::NoAddress)
}

fn listing(object: &Value) -> Option<Listing> {
    let package = &object["package"];
    let text = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    let id = PackageId::new(Registry::Npm, package["name"].as_str()?).ok()?;
    let version = text(&package["version"]);
    let listed = ListedPackage { version: version.clone(), ..ListedPackage::new(id.clone()) };
    Some(Listing {
        description: text(&package["description"]),
        repository: text(&package["links"]["repository"]).and_then(|url| url.parse().ok()),
        website: text(&package["links"]["homepage"]),
        keywords: package["keywords"].as_array().into_iter().flatten().filter_map(text).collect(),
        published_at: text(&package["date"]).and_then(|date| date.parse().ok()),
        popularity_hint: object["downloads"]["weekly"].as_u64(),
        packages: vec![listed],
        version,
        ..Listing::new(ListingSource::Npm, id.name())
    })
}
