//! The steps of a publication, in order.

use std::fmt;
use std::path::{Path, PathBuf};

use jiff::civil::Date;

use super::data_dir::DataDir;
use super::staging::{Exchanged, Staging};
use super::{Change, Edition, Model, Options, edits::Edits, error::Result};
use super::{nights, text_rules, tool_history, versions};
use crate::files::{DataFile, Manifest, Metric, Schema, SeriesFile, SeriesRow};
use crate::{EntryId, store::Store, utc_day};

/// The most that GitHub Pages serves.
const PAGES_LIMIT_BYTES: u64 = 1_000_000_000;

/// What the data files were made from, for the site to show.
#[derive(Debug)]
pub struct Report<'a> {
    /// The store.
    pub store: &'a Store,
    /// The operator's choices.
    pub options: &'a Options,
    /// The servers, products, libraries and rankings.
    pub model: Model,
    /// The rows of `series.csv`.
    pub series: Vec<SeriesRow>,
    /// The rows of `drift.csv`, by server and then oldest first.
    pub drift: Vec<Change>,
    /// `schema.json`.
    pub schema: Schema,
    /// `manifest.json`.
    pub manifest: Manifest,
}

/// A version that is now in place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Published {
    /// Its UTC day.
    pub version: Date,
    /// How many files were written.
    pub files: usize,
    /// Their total size.
    pub bytes: u64,
    /// What the operator should know.
    pub warnings: Vec<Warning>,
}

/// Something amiss that did not stop a publication.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// The clock's day is before this version, the newest, which was published again instead.
    ClockBehind(Date),
    /// The folder has this many bytes, more than GitHub Pages accepts.
    TooLarge(u64),
    /// Somebody else's file was kept in `data/`, where verification rejects it.
    Unlisted(PathBuf),
    /// A correction has this id, which names no entry.
    UnmatchedCorrection(EntryId),
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ClockBehind(newest) => write!(
                f,
                "the clock is before {newest}, the newest version, so that version was published \
                 again"
            ),
            Self::TooLarge(bytes) => write!(
                f,
                "the published files take {:.2} GB, and GitHub Pages serves at most 1 GB",
                *bytes as f64 / 1e9
            ),
            Self::UnmatchedCorrection(id) => {
                write!(f, "the correction for {id} names no entry; copy the id from servers.jsonl")
            }
            Self::Unlisted(path) => write!(
                f,
                "{} is not part of the record, so `verify` will fail; move it out of data/",
                path.display()
            ),
        }
    }
}

/// The next version, written beside the published folder. Dropping it leaves that folder as it was.
pub struct Staged<'a> {
    report: Report<'a>,
    edition: Edition,
    staging: Staging,
    data: DataDir,
}

/// Writes the data files of the next version of the folder `public`. The same store and options
/// give the same bytes.
///
/// # Errors
///
/// When the store or the disk fails, or the folder has versions that the store lacks.
pub fn stage<'a>(store: &'a Store, options: &'a Options, public: &Path) -> Result<Staged<'a>> {
    let edition = Edition::new(store, options)?;
    let staging = Staging::begin(public)?;
    if !options.replace_history {
        super::check_history(Some(store), public)?;
    }
    let data = DataDir::new(staging.dir().join("data"));
    let report = write_data(store, options, &edition, &data)?;
    Ok(Staged { report, edition, staging, data })
}

/// Publishes the data files alone: [`stage`], then [`Staged::commit`].
pub fn publish(store: &Store, options: &Options, public: &Path) -> Result<Published> {
    stage(store, options, public)?.commit()
}

impl<'a> Staged<'a> {
    /// What the data files were made from.
    pub fn report(&self) -> &Report<'a> {
        &self.report
    }

    /// The folder that holds the new `data/`. Files that are added to it are published too.
    pub fn dir(&self) -> &Path {
        self.staging.dir()
    }

    /// Replaces the published folder all at once, and keeps files that others put there, such as
    /// `.git` and `CNAME`. The store gains the version's manifest and rankings.
    ///
    /// # Errors
    ///
    /// When the store or the disk fails, or a file that is not ours is in the way. The folder is
    /// then as it was.
    pub fn commit(self) -> Result<Published> {
        let Self { report, edition, staging, data } = self;
        // The store first: a version that it knows can be published again, but not the reverse.
        let exchanged = staging.exchange(|| {
            report.store.record_ids(&report.model.catalogue, edition.version)?;
            versions::keep(report.store, &edition, &data)
        })?;
        let published = summary(&report, &edition, exchanged);
        // Freeing a large catalogue is slow, and nothing needs to wait for it.
        let model = report.model;
        rayon::spawn(move || drop(model));
        Ok(published)
    }
}

fn write_data<'a>(
    store: &'a Store,
    options: &'a Options,
    edition: &Edition,
    data: &DataDir,
) -> Result<Report<'a>> {
    let version = edition.version;
    let catalogue = store.catalogue(&options.tracked, &options.corrections)?;
    let edits = Edits::new(&catalogue, &options.corrections);
    let history = || -> Result<_> {
        let counted = nights::write(store, edition, &edits, data)?;
        let drift = tool_history::write(store, edition, &edits, data)?;
        Ok((counted, drift, versions::repeat_earlier(store, edition, data)?))
    };
    let entries = || -> Result<_> {
        let model = Model::build(store, options, catalogue, &edits, version)?;
        model.write(data).map(|()| model)
    };
    // Each has stretches that use one core, which the other fills.
    let (model, history) = rayon::join(entries, history);
    let (model, ((mut measured, listed), drift, earlier)) = (model?, history?);

    text_rules::measure(store, listed, model.scanned_lists(), &mut measured)?;
    let skill_files = store.skill_file_arrivals()?;
    measured.set_arrivals(Metric::SKILL_FILES_NEW, Metric::SKILL_FILES_TOTAL, skill_files);
    measured.set_tracked(model.servers.iter().map(|server| server.first_seen), edition);
    let series = SeriesFile { version, rows: measured.into_rows(&options.gaps, version) };
    data.csv(DataFile::Series, &series.rows)?;
    data.json(DataFile::SeriesJson, &series)?;
    let schema = Schema {
        licence: options.licence.clone(),
        contact: options.contact.clone(),
        text_rules: text_rules::described(),
        ..Schema::new(&options.title, version, &series.rows, &options.gaps)
    };
    data.indented_json(DataFile::Schema, &schema)?;
    let manifest = versions::write(edition, earlier, data)?;
    Ok(Report { store, options, model, series: series.rows, drift, schema, manifest })
}

fn summary(
    Report { options, model, .. }: &Report<'_>,
    edition: &Edition,
    exchanged: Exchanged,
) -> Published {
    let Exchanged { files, bytes, carried } = exchanged;
    let version = edition.version;
    let mut warnings = Vec::new();
    warnings.extend((utc_day(options.now) < version).then_some(Warning::ClockBehind(version)));
    warnings.extend((bytes > PAGES_LIMIT_BYTES).then_some(Warning::TooLarge(bytes)));
    let unmatched = model.catalogue.unmatched_corrections().iter().cloned();
    warnings.extend(unmatched.map(Warning::UnmatchedCorrection));
    let is_visible =
        |path: &Path| path.iter().all(|name| !name.as_encoded_bytes().starts_with(b"."));
    let unlisted = carried.into_iter().filter(|path| path.starts_with("data") && is_visible(path));
    warnings.extend(unlisted.min().map(Warning::Unlisted));
    Published { version, files, bytes, warnings }
}
