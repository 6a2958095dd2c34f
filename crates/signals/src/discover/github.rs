//! GitHub's topic, in slices by creation time, since a search reaches only 1,000 results.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Crawler, FULL_CRAWL_INTERVAL, Stop, TAG};
use crate::github::{RESULT_CAP, search_repositories};

/// 2007-10-01, before GitHub's first repository.
const EARLIEST: i64 = 1_191_196_800;
/// Between full crawls, only repositories this new are searched. Topics are often added late.
const RECENT: SignedDuration = SignedDuration::from_hours(8 * 24);

#[derive(Default, Serialize, Deserialize)]
struct Checkpoint {
    /// When the last finished full crawl began.
    last_full: Option<Timestamp>,
    /// When the unfinished crawl began, if it is a full one.
    began: Option<Timestamp>,
    /// The slices still to search, as a stack.
    pending: Vec<Slice>,
}

/// The repositories created in a span of Unix seconds, both ends included.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Slice {
    first: i64,
    last: i64,
    page: u64,
}

pub(super) async fn crawl(crawler: &mut Crawler<'_>) -> Result<(), Stop> {
    let Crawler { http, store, now, .. } = *crawler;
    let topic = format!("topic:{TAG}");
    let mut state: Checkpoint = crawler.bookmark()?;
    let mut found = search_repositories(http, &topic, 1).await?;
    crawler.total = Some(found.total.saturating_sub(found.private));
    store.record_listings(&found.items, now)?;
    if found.total <= RESULT_CAP {
        while let Some(page) = found.next {
            found = search_repositories(http, &topic, page).await?;
            store.record_listings(&found.items, now)?;
        }
        state = Checkpoint { began: Some(now), pending: Vec::new(), ..state };
    } else if state.pending.is_empty() {
        let is_fresh =
            state.last_full.is_some_and(|at| now.duration_since(at) < FULL_CRAWL_INTERVAL);
        let first = if is_fresh { now.as_second() - RECENT.as_secs() } else { EARLIEST };
        state.began = (!is_fresh).then_some(now);
        state.pending.push(Slice { first, last: now.as_second(), page: 1 });
    }

    while let Some(slice @ Slice { first, last, page }) = state.pending.pop() {
        let query = format!("{topic} created:{}..{}", search_time(first), search_time(last));
        let found = search_repositories(http, &query, page).await?;
        store.record_listings(&found.items, now)?;
        if found.total > RESULT_CAP && first < last && page == 1 {
            let middle = first.midpoint(last);
            state.pending.push(Slice { last: middle, ..slice });
            state.pending.push(Slice { first: middle + 1, ..slice });
        } else {
            state.pending.extend(found.next.map(|page| Slice { page, ..slice }));
        }
        crawler.set_bookmark(&state)?;
    }
    if let Some(began) = state.began {
        crawler.prune(began, state.last_full)?;
    }
    let last_full = state.began.or(state.last_full);
    Ok(crawler.set_bookmark(&Checkpoint { last_full, ..Checkpoint::default() })?)
}

fn search_time(second: i64) -> String {
    let time = Timestamp::from_second(second).unwrap_or_default();
    time.strftime("%Y-%m-%dT%H:%M:%S+00:00").to_string()
}
