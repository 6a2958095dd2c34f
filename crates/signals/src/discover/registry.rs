//! The official registry: all of it once, and then what changed.

use std::collections::{HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tooltally_core::{Listing, ListingError, ListingSource, ListingStatus, RegistryRecord};

use super::{Crawler, Stop};
use crate::{FetchError, Problem, mcp_registry};

/// Allows for clocks that differ, and for updates that were slow to show.
const OVERLAP: SignedDuration = SignedDuration::from_hours(1);

#[derive(Default, Serialize, Deserialize)]
struct Checkpoint {
    /// Everything updated before this is stored.
    since: Option<Timestamp>,
    /// When the unfinished crawl began, and its next page.
    resume: Option<(Timestamp, String)>,
}

pub(super) async fn crawl(crawler: &Crawler<'_>) -> Result<(), Stop> {
    let Checkpoint { since, resume } = crawler.bookmark()?;
    let (began, mut cursor) = resume.map_or((crawler.now, None), |(at, cursor)| (at, Some(cursor)));
    let current = crawler.store.listing_names(crawler.source)?;
    let mut versions = Versions { current, fallbacks: HashMap::new() };
    let (mut cursors, mut newest) = (HashSet::new(), None);
    loop {
        let asked_since = since.and_then(|since| since.checked_sub(OVERLAP).ok());
        let page = mcp_registry::page(crawler.http, asked_since, cursor.as_deref()).await;
        if let Err(FetchError { problem: Problem::Status(400 | 422), .. }) = page {
            // The cursor may have expired.
            crawler.set_bookmark(&Checkpoint { since, resume: None })?;
        }
        let page = page?;
        if page.next.as_ref().is_some_and(|next| !cursors.insert(next.clone())) {
            let problem = Problem::shape("pages that go round in a circle");
            return Err(mcp_registry::SERVICE.error(problem).into());
        }
        let listings: Vec<_> =
            page.records.into_iter().filter_map(|record| versions.keep(record)).collect();
        newest = listings.iter().map(|listing| listing.updated_at).fold(newest, Ord::max);
        crawler.store.record_listings(&listings, crawler.now)?;
        let Some(next) = page.next else { break };
        crawler.set_bookmark(&Checkpoint { since, resume: Some((began, next.clone())) })?;
        cursor = Some(next);
    }
    // Our clock may be ahead, so resume from the registry's newest update if that is earlier.
    let since = newest.map(|newest| newest.min(began)).max(since);
    Ok(crawler.set_bookmark(&Checkpoint { since, resume: None })?)
}

/// Picks one version of each server, since a registry or mirror may send them all.
struct Versions {
    /// Names that have a listing which an older version must not replace.
    current: HashSet<String>,
    /// For each name, the publish time of the newest version that is not marked as latest.
    fallbacks: HashMap<String, Option<Timestamp>>,
}

impl Versions {
    fn keep(&mut self, record: Result<RegistryRecord, ListingError>) -> Option<Listing> {
        let RegistryRecord { listing, is_latest } = match record {
            Ok(record) => record,
            // A status that is new to us might mean "do not run".
            Err(ListingError::Status { name, .. }) => {
                let mut listing = Listing::new(ListingSource::Registry, name);
                listing.status = ListingStatus::Deleted;
                RegistryRecord { listing, is_latest: true }
            }
            Err(_) => return None,
        };
        if is_latest {
            self.current.insert(listing.name.clone());
            return Some(listing);
        }
        let newest = self.fallbacks.entry(listing.name.clone()).or_default();
        *newest = listing.published_at.max(*newest);
        (*newest == listing.published_at && !self.current.contains(&listing.name))
            .then_some(listing)
    }
}
