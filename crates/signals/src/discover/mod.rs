//! Finds servers in public sources, and keeps their listings in a census's store.
//!
//! Each page is stored as it arrives, and a crawl that stops early resumes on the next call.

mod github;
mod npm;
mod registry;

use std::time::Duration;

use futures_util::future::try_join_all;
use jiff::{SignedDuration, Timestamp};
use tooltally_census::store::{Store, StoreError};
use tooltally_core::{Crawl, ListingSource};

use crate::{FetchError, Http};

/// The GitHub topic and npm keyword that mark a server.
const TAG: &str = "mcp-server";
/// How often a source that is past its cap on results is crawled in full.
const FULL_CRAWL_INTERVAL: SignedDuration = SignedDuration::from_hours(7 * 24 - 2);

/// Crawls sources side by side for at most `budget`, and returns how each crawl went.
///
/// # Errors
///
/// Only when the store fails. A crawl that fails says why in [`Crawl::problem`], and removes nothing.
pub async fn discover(
    http: &Http,
    store: &Store,
    sources: &[ListingSource],
    now: Timestamp,
    budget: Duration,
) -> Result<Vec<Crawl>, StoreError> {
    let mut crawls = Vec::new();
    for &source in ListingSource::ALL.iter().filter(|source| sources.contains(source)) {
        let crawler =
            Crawler { http, store, source, now, total: None, counted_since: Timestamp::MIN };
        crawls.push(crawler.run(budget));
    }
    try_join_all(crawls).await
}

/// Why a crawl stopped early.
#[derive(Debug, thiserror::Error)]
enum Stop {
    #[error(transparent)]
    Service(#[from] FetchError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

struct Crawler<'a> {
    http: &'a Http,
    store: &'a Store,
    source: ListingSource,
    now: Timestamp,
    /// How many listings the source says it has.
    total: Option<u64>,
    /// Listings that were last seen before this do not count as reached.
    counted_since: Timestamp,
}

impl Crawler<'_> {
    async fn run(mut self, budget: Duration) -> Result<Crawl, StoreError> {
        let crawl = async {
            match self.source {
                ListingSource::Registry => registry::crawl(&self).await,
                ListingSource::Github => github::crawl(&mut self).await,
                ListingSource::Npm => npm::crawl(&mut self).await,
            }
        };
        let problem = match tokio::time::timeout(budget, crawl).await {
            Ok(Ok(())) => None,
            Ok(Err(Stop::Store(error))) => return Err(error),
            Ok(Err(Stop::Service(error))) => Some(error.to_string()),
            Err(_) => Some("the discovery budget ran out, and the next run continues".into()),
        };
        let Self { store, source, now, total, counted_since, .. } = self;
        let reached = store.listings_seen(source, counted_since)?;
        let crawl = Crawl { source, started_at: now, reached, total, problem };
        store.record_crawl(&crawl)?;
        Ok(crawl)
    }

    fn bookmark<T: Default + serde::de::DeserializeOwned>(&self) -> Result<T, StoreError> {
        Ok(self.store.bookmark(&format!("discovery {}", self.source))?.unwrap_or_default())
    }

    fn set_bookmark(&self, state: &impl serde::Serialize) -> Result<(), StoreError> {
        self.store.set_bookmark(&format!("discovery {}", self.source), state)
    }

    /// After a full crawl that `began` then, removes what the source no longer lists.
    ///
    /// Pages shift during a crawl, and searches sometimes omit results. So unless the crawl reached
    /// the stated total, a listing must also have been absent from the `previous` full crawl.
    fn prune(&self, began: Timestamp, previous: Option<Timestamp>) -> Result<(), StoreError> {
        let seen = self.store.listings_seen(self.source, began)?;
        let stored = self.store.listings_seen(self.source, Timestamp::MIN)?;
        let saw_everything = self.total.is_some_and(|total| seen >= total) && seen * 2 >= stored;
        let cutoff = if saw_everything { Some(began) } else { previous };
        if let Some(since) = cutoff.filter(|_| seen > 0) {
            self.store.remove_unseen_listings(self.source, since)?;
        }
        Ok(())
    }
}
