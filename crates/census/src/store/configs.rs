//! Public config files, and the exact counts that follow from parsing them.

use std::collections::HashMap;
use tooltally_core::CodeFile;

use jiff::civil::Date;

use super::sql::{Db, Json, Text};
use super::{Result, Store};
use crate::{ConfigCoverage, ConfigUse, ServerId};

const COVERAGE: &str = "config coverage";

impl Store {
    /// How widely each server is configured, and how many of GitHub's config files were read.
    pub fn config_uses(&self) -> Result<(HashMap<ServerId, ConfigUse>, ConfigCoverage)> {
        let (reported, finished) = self.bookmark(COVERAGE)?.unwrap_or_default();
        let count = |row: &rusqlite::Row<'_>, column| row.get(column).map(i64::unsigned_abs);
        let sql = "SELECT server.value, count(DISTINCT repository), count(DISTINCT owner),
                          count(DISTINCT blob)
                   FROM config_blobs CROSS JOIN json_each(servers) AS server
                   CROSS JOIN config_files USING (blob) GROUP BY server.value";
        let db = self.db();
        let uses = db.all(sql, [], |row| {
            let counts = ConfigUse {
                repositories: count(row, 1)?,
                owners: count(row, 2)?,
                distinct_files: count(row, 3)?,
            };
            Ok((row.get::<_, Text<_>>(0)?.0, counts))
        })?;
        let sql = "SELECT count(*), count(servers)
                   FROM config_files LEFT JOIN config_blobs USING (blob)";
        let totals = db.first(sql, [], |row| Ok((count(row, 0)?, count(row, 1)?)))?;
        let (listed, read) = totals.unwrap_or_default();
        Ok((uses, ConfigCoverage { reported: listed.max(reported), listed, read, finished }))
    }

    /// Keeps how many files the searches say exist, and the day on which a sweep last ended.
    pub fn set_config_coverage(&self, reported: u64, finished: Option<Date>) -> Result<()> {
        self.set_bookmark(COVERAGE, &(reported, finished))
    }

    /// One copy of each listed file that was not read yet and whose hash sorts after `after`, in
    /// that order, up to `limit`.
    pub fn unread_config_files(&self, after: &str, limit: u32) -> Result<Vec<CodeFile>> {
        let sql = "SELECT name, repository, owner, path, blob FROM config_files
                   WHERE blob > ? AND blob NOT IN (SELECT blob FROM config_blobs)
                   GROUP BY blob ORDER BY blob LIMIT ?";
        self.db().all(sql, (after, limit), |row| {
            let (Text(repository), repository_number, owner_number, path, blob) = row.try_into()?;
            Ok(CodeFile { repository, repository_number, owner_number, path, blob })
        })
    }

    /// Forgets the files that were last listed by a sweep before this one.
    pub fn forget_config_files_before(&self, sweep: u32) -> Result<()> {
        self.write(|db| {
            db.run("DELETE FROM config_files WHERE sweep < ?", [sweep])?;
            let sql = "DELETE FROM config_blobs WHERE blob NOT IN (SELECT blob FROM config_files)";
            db.run(sql, []).map(drop)
        })
    }
}

pub(super) fn record_file(db: &Db, file: &CodeFile, sweep: u32) -> Result<()> {
    let CodeFile { repository, repository_number, owner_number, path, blob } = file;
    let row = (repository_number, path, owner_number, Text(repository), blob, sweep);
    db.run("INSERT OR REPLACE INTO config_files VALUES (?, ?, ?, ?, ?, ?)", row).map(drop)
}

pub(super) fn record_blob(db: &Db, blob: &str, servers: &[ServerId]) -> Result<()> {
    db.run("INSERT OR REPLACE INTO config_blobs VALUES (?, ?)", (blob, Json(servers))).map(drop)
}
