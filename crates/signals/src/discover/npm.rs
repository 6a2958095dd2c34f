//! npm's keyword. A search reaches only 5,250 results, so the rest are sought among the packages
//! that also have one of the commonest other keywords.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tooltally_core::ListingSource;

use super::{Crawler, FULL_CRAWL_INTERVAL, Stop, TAG};
use crate::npm_registry::{LAST_OFFSET, is_searchable, search};

const MAX_OTHER_KEYWORDS: usize = 60;

#[derive(Default, Serialize, Deserialize)]
struct Checkpoint {
    /// When the last finished full crawl began.
    last_full: Option<Timestamp>,
    /// When the unfinished crawl began.
    began: Option<Timestamp>,
    /// The searches that remain, the next one last: another keyword, if any, and an offset.
    pending: Vec<(Option<String>, u64)>,
    total: Option<u64>,
}

pub(super) async fn crawl(crawler: &mut Crawler<'_>) -> Result<(), Stop> {
    let Crawler { http, store, now, source, .. } = *crawler;
    let mut state: Checkpoint = crawler.bookmark()?;
    if state.pending.is_empty() {
        state = Checkpoint { began: Some(now), pending: vec![(None, 0)], ..state };
    }
    let began = state.began.unwrap_or(now);
    (crawler.total, crawler.counted_since) = (state.total, state.last_full.unwrap_or(began));
    while let Some((other, from)) = state.pending.pop() {
        let keywords: Vec<_> = [TAG].into_iter().chain(other.as_deref()).collect();
        let page = search(http, &keywords, from).await?;
        store.record_listings(&page.listings, now)?;
        if other.is_none() && from == 0 {
            (state.total, crawler.total) = (Some(page.total), Some(page.total));
        }
        let is_fresh =
            state.last_full.is_some_and(|at| began.duration_since(at) < FULL_CRAWL_INTERVAL);
        if let Some(next) = page.next {
            state.pending.push((other, next));
        } else if Some(store.listings_seen(source, began)?) >= state.total {
            state.pending.clear();
        } else if other.is_none() && from == LAST_OFFSET && !is_fresh {
            (state.last_full, crawler.counted_since) = (Some(began), began);
            let keywords = commonest_keywords(crawler)?;
            state.pending = keywords.into_iter().rev().map(|word| (Some(word), 0)).collect();
        }
        crawler.set_bookmark(&state)?;
    }
    // A package may be beyond the cap on results in every crawl, so missing twice proves nothing.
    Ok(crawler.prune(began, None)?)
}

fn commonest_keywords(crawler: &Crawler<'_>) -> Result<Vec<String>, Stop> {
    let listings = crawler.store.listings()?.into_iter();
    let mut counts: BTreeMap<String, u32> = BTreeMap::new();
    for keyword in listings.filter(|l| l.source == ListingSource::Npm).flat_map(|l| l.keywords) {
        *counts.entry(keyword.to_lowercase()).or_default() += 1;
    }
    let mut counts: Vec<_> =
        counts.into_iter().filter(|(word, _)| word != TAG && is_searchable(word)).collect();
    counts.sort_by_key(|(_, count)| Reverse(*count));
    Ok(counts.into_iter().take(MAX_OTHER_KEYWORDS).map(|(word, _)| word).collect())
}
