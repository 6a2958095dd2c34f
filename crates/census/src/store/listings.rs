//! What discovery found, and where unfinished work resumes.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::{Serialize, de::DeserializeOwned};

use super::sql::{Json, Moment};
use super::{Result, Store};
use crate::{Crawl, Listing, ListingSource};

impl Store {
    /// Every listing, deleted ones included, by source and name.
    pub fn listings(&self) -> Result<Vec<Listing>> {
        let sql = "SELECT body FROM listings ORDER BY source, name";
        self.db().all(sql, [], |row| row.get(0).map(|Json(listing)| listing))
    }

    /// Keeps listings in place of earlier ones with the same source and name.
    pub fn record_listings(&self, listings: &[Listing], seen_at: Timestamp) -> Result<()> {
        self.write(|db| {
            listings.iter().try_for_each(|listing| {
                let sql = "INSERT INTO listings VALUES (?1, ?2, ?3, ?4)
                           ON CONFLICT DO UPDATE SET seen_at = ?3, body = ?4";
                let row = (listing.source.as_str(), &listing.name, Moment(seen_at), Json(listing));
                db.run(sql, row).map(drop)
            })
        })
    }

    /// The names of a source's listings.
    pub fn listing_names(&self, source: ListingSource) -> Result<HashSet<String>> {
        let sql = "SELECT name FROM listings WHERE source = ?";
        self.db().all(sql, [source.as_str()], |row| row.get(0))
    }

    /// How many of a source's listings were seen at `since` or later.
    pub fn listings_seen(&self, source: ListingSource, since: Timestamp) -> Result<u64> {
        let sql = "SELECT count(*) FROM listings WHERE source = ? AND seen_at >= ?";
        let count = self.db().value(sql, (source.as_str(), Moment(since)))?;
        Ok(count.map_or(0, i64::unsigned_abs))
    }

    /// Removes a source's listings that were last seen before `since`, and returns how many.
    pub fn remove_unseen_listings(&self, source: ListingSource, since: Timestamp) -> Result<usize> {
        let sql = "DELETE FROM listings WHERE source = ? AND seen_at < ?";
        self.write(|db| db.run(sql, (source.as_str(), Moment(since))))
    }

    /// The latest crawl of each source.
    pub fn crawls(&self) -> Result<Vec<Crawl>> {
        let crawl = |source| self.bookmark(&format!("crawl {source}")).transpose();
        ListingSource::ALL.iter().filter_map(crawl).collect()
    }

    /// Keeps a crawl in place of its source's last one.
    pub fn record_crawl(&self, crawl: &Crawl) -> Result<()> {
        self.set_bookmark(&format!("crawl {}", crawl.source), crawl)
    }

    /// What [`Self::set_bookmark`] last kept under a name.
    pub fn bookmark<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let sql = "SELECT body FROM bookmarks WHERE name = ?";
        Ok(self.db().value(sql, [name])?.map(|Json(value)| value))
    }

    /// Keeps a small value, such as the place where a long job should resume.
    pub fn set_bookmark(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO bookmarks VALUES (?, ?)";
        self.write(|db| db.run(sql, (name, Json(value))).map(drop))
    }
}
