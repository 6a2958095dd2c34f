//! Keyword search and package metadata from an npm registry.
//!
//! There is no default address: name one in [`Endpoints`](crate::Endpoints), or give an
//! [`NpmRoute`](crate::NpmRoute).

use serde::Deserialize;
use serde_json::Value;
use tooltally_core::readers::npm::Packument;
use tooltally_core::{ListedPackage, Listing, ListingSource, Registry, readers::Release};

use super::Count;
use crate::{FetchError, Fetched, Http, PackageId, Problem, Source, http::Request};

/// The highest offset that works. Past it, npm silently gives the first page again.
pub const LAST_OFFSET: u64 = 5000;

const PAGE: u64 = 250;
const PACKUMENT_LIMIT: usize = 128 << 20;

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
pub async fn search(http: &Http, keywords: &[&str], from: u64) -> Result<Page, FetchError> {
    if from > LAST_OFFSET || !keywords.iter().all(|keyword| is_searchable(keyword)) {
        return Err(Problem::BadName.of(Source::NpmRegistry));
    }
    let request = routed(http, "", Request::new(Source::NpmRegistry, ["-", "v1", "search"]));
    let request = request
        .page_of_records()
        .quota("search")
        .query("text", format!("keywords:{}", keywords.join(",")));
    let found: Found = http.json(request.query("size", PAGE).query("from", from)).await?;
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
) -> Result<Fetched<Release>, FetchError> {
    let request = routed(http, package.name(), Request::new(Source::NpmRegistry, [package.name()]));
    let read = |response: &crate::http::Response| {
        if response.is_missing() {
            return Ok(None);
        }
        Ok(Packument::read(response.success()?).map_err(super::bad_metadata)?.release(None))
    };
    http.send(request.limit(PACKUMENT_LIMIT).unless_unchanged(etag), |r| r.fetched(read)).await
}

fn routed(http: &Http, name: &str, mut request: Request) -> Request {
    let config = http.config();
    if config.endpoints.given(Source::NpmRegistry).is_none() {
        request.route = config.npm_route.as_ref().and_then(|route| route(name));
        // One scope's registry being down says nothing about the others.
        request
            .quota
            .extend(request.route.as_ref().map(|(base, _)| base.origin().ascii_serialization()));
    }
    request
}

fn listing(object: &Value) -> Option<Listing> {
    let package = &object["package"];
    let text = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    let id = PackageId::new(Registry::Npm, package["name"].as_str()?).ok()?;
    let version = text(&package["version"]);
    Some(Listing {
        description: text(&package["description"]),
        repository: text(&package["links"]["repository"]).and_then(|url| url.parse().ok()),
        website: text(&package["links"]["homepage"]),
        keywords: package["keywords"].as_array().into_iter().flatten().filter_map(text).collect(),
        published_at: text(&package["date"]).and_then(|date| date.parse().ok()),
        popularity_hint: object["downloads"]["weekly"].as_u64(),
        packages: vec![ListedPackage {
            version: version.clone(),
            ..ListedPackage::new(id.clone())
        }],
        version,
        ..Listing::new(ListingSource::Npm, id.name())
    })
}
