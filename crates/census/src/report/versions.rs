//! The version being published, its manifests, and the files of earlier days that never change.

use jiff::{Span, Timestamp, civil::Date};
use rayon::prelude::*;

use super::{Options, data_dir::DataDir, error::Result};
use crate::files::{DataFile, FileEntry, Manifest, Month, Schema, VersionEntry};
use crate::{store::Store, utc_day};

/// Which version is being published, and how far back its history reaches.
pub(super) struct Edition {
    pub version: Date,
    pub published_at: Timestamp,
    /// The first month that is kept, when there is a limit.
    pub history_from: Option<Month>,
    /// The versions of earlier days, oldest first.
    pub earlier: Vec<(Date, Timestamp)>,
}

impl Edition {
    pub(super) fn new(store: &Store, options: &Options) -> Result<Self> {
        let mut earlier = store.versions()?;
        let now = Timestamp::from_second(options.now.as_second()).unwrap_or(options.now);
        // Earlier versions never change. If the clock has gone back, republish the newest one.
        let ahead = earlier.last().filter(|(day, _)| *day > utc_day(now));
        let published_at = ahead.map_or(now, |(_, published_at)| *published_at);
        let version = utc_day(published_at);
        earlier.retain(|(day, _)| *day < version);
        // A limit that reaches back before the year 1 is ignored.
        let history_from = options.keep_months.and_then(|months| {
            let back = Span::new().try_months(months.get() - 1).ok()?;
            version.checked_sub(back).ok().filter(|day| day.year() > 0).map(Month::from)
        });
        Ok(Self { version, published_at, history_from, earlier })
    }

    /// Whether a month's history is published.
    pub(super) fn keeps(&self, month: Month) -> bool {
        self.history_from.is_none_or(|first| month >= first)
    }
}

/// Writes the earlier days' manifests and rankings as they were, and lists those days.
pub(super) fn repeat_earlier(
    store: &Store,
    edition: &Edition,
    data: &DataDir,
) -> Result<Vec<VersionEntry>> {
    let repeat = |&(day, published_at): &(Date, Timestamp)| {
        if edition.keeps(day.into()) {
            data.bytes(DataFile::Rankings(day), &store.version_rankings(day)?)?;
        }
        let file = data.bytes(DataFile::VersionManifest(day), &store.version_manifest(day)?)?;
        Ok(entry(day, published_at, file))
    };
    edition.earlier.par_iter().map(repeat).collect()
}

/// Writes the manifests, given the earlier versions. Call it after every other file.
pub(super) fn write(
    edition: &Edition,
    mut versions: Vec<VersionEntry>,
    data: &DataDir,
) -> Result<Manifest> {
    let mut manifest = Manifest {
        version: edition.version,
        published_at: edition.published_at,
        statement: Schema::STATEMENT.into(),
        hash: "sha256".into(),
        history_from: edition.history_from,
        files: data.entries(),
        versions: Vec::new(),
    };
    let file = data.indented_json(DataFile::VersionManifest(edition.version), &manifest)?;
    let newest = entry(edition.version, edition.published_at, file);
    versions.push(VersionEntry { sha256: None, ..newest });
    versions.reverse();
    manifest.versions = versions;
    data.indented_json(DataFile::Manifest, &manifest)?;
    Ok(manifest)
}

/// Keeps this version in the store, for later days to repeat.
pub(super) fn keep(store: &Store, edition: &Edition, data: &DataDir) -> Result<()> {
    let manifest = data.read(DataFile::VersionManifest(edition.version))?;
    let rankings = data.read(DataFile::Rankings(edition.version))?;
    Ok(store.record_version(edition.published_at, &manifest, &rankings)?)
}

fn entry(version: Date, published_at: Timestamp, file: FileEntry) -> VersionEntry {
    VersionEntry { version, published_at, manifest: file.path, sha256: Some(file.sha256) }
}
