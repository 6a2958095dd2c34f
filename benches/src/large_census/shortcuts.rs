//! Rows written straight into the store, where going through a year of days would take hours.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use flate2::{Compression, write::ZlibEncoder};
use jiff::civil::date;
use rusqlite::Connection;
use sha2::{Digest, Sha256};
use tooltally_census::files::{Census, DataFile, FileEntry, Manifest};
use tooltally_census::records::Rankings;

use super::{Day, STORE};

/// Repeats results that did not change.
pub(super) struct Copier(Connection);

impl Copier {
    pub(super) fn open(dir: &Path) -> Result<Self> {
        Ok(Self(Connection::open(dir.join(STORE))?))
    }

    /// Gives each remote or swept server that has no result on `day` its previous one.
    pub(super) fn fill_night(&self, day: Day) -> Result<()> {
        self.0.execute(
            "INSERT OR IGNORE INTO results SELECT ?1, server, family, finding FROM results
             WHERE day = ?1 - 1 AND family = 0 OR day = ?1 - 7 AND family > 1",
            [stored(day)],
        )?;
        Ok(())
    }
}

/// Stores a version for each day before `today`, with today's rankings and files up to that day.
pub(super) fn backdate_versions(dir: &Path, today: Day) -> Result<()> {
    let census = Census::open(dir.join("public/data"))?;
    let mut rankings: Rankings = census.rankings()?;
    let db = Connection::open(dir.join(STORE))?;
    for day in (0..today.0).map(Day) {
        let version = day.date();
        rankings.version = version;
        let ranked = serde_json::to_vec(&rankings)?;
        let mut files = census.manifest().files.clone();
        files.retain(|file| !matches!(file.path.parse(), Ok(DataFile::Roster(d)) if d > version));
        let own = FileEntry {
            path: DataFile::Rankings(version).to_string(),
            sha256: hex::encode(Sha256::digest(&ranked)),
            bytes: ranked.len() as u64,
        };
        files.push(own);
        let (published_at, versions) = (day.moment(), Vec::new());
        let manifest =
            Manifest { version, published_at, files, versions, ..census.manifest().clone() };
        let manifest = serde_json::to_vec_pretty(&manifest)?;
        db.execute(
            "INSERT INTO versions VALUES (?, ?, ?, ?)",
            (stored(day), published_at.as_millisecond(), compress(&manifest)?, compress(&ranked)?),
        )?;
    }
    Ok(())
}

fn stored(day: Day) -> i64 {
    day.date().duration_since(date(1970, 1, 1)).as_hours() / 24
}

fn compress(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?)
}
