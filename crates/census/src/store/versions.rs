//! What each published version keeps for good: its manifest and its rankings.

use jiff::{Timestamp, civil::Date};

use super::sql::{Day, Moment, compress, decompress};
use super::{Result, Store, StoreError};

impl Store {
    /// Each published day with its moment of publication, oldest first.
    pub(crate) fn versions(&self) -> Result<Vec<(Date, Timestamp)>> {
        self.days_and_moments("SELECT day, published_at FROM versions ORDER BY day")
    }

    /// The same for the versions that [`Self::forget_after`] removed.
    pub(crate) fn forgotten_versions(&self) -> Result<Vec<(Date, Timestamp)>> {
        self.days_and_moments("SELECT day, published_at FROM forgotten_versions")
    }

    fn days_and_moments(&self, select: &str) -> Result<Vec<(Date, Timestamp)>> {
        self.db().all(select, [], |row| row.try_into().map(|(Day(day), Moment(at))| (day, at)))
    }

    pub(crate) fn version_manifest(&self, day: Date) -> Result<Vec<u8>> {
        self.version_file("SELECT manifest FROM versions WHERE day = ?", day)
    }

    pub(crate) fn version_rankings(&self, day: Date) -> Result<Vec<u8>> {
        self.version_file("SELECT rankings FROM versions WHERE day = ?", day)
    }

    fn version_file(&self, select: &str, day: Date) -> Result<Vec<u8>> {
        let packed: Option<Vec<u8>> = self.db().value(select, [Day(day)])?;
        decompress(&packed.ok_or_else(|| StoreError::damaged("a version is missing"))?)
    }

    /// Keeps a version, in place of an earlier one of the same day.
    pub(crate) fn record_version(
        &self,
        published_at: Timestamp,
        manifest: &[u8],
        rankings: &[u8],
    ) -> Result<()> {
        let day = Day(crate::utc_day(published_at));
        let row = (day, Moment(published_at), compress(manifest)?, compress(rankings)?);
        let sql = "INSERT OR REPLACE INTO versions VALUES (?, ?, ?, ?)";
        self.write(|db| db.run(sql, row).map(drop))
    }
}
