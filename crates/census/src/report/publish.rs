//! The steps of a publication, in order.

use std::path::{Path, PathBuf};

use jiff::civil::Date;

use super::{Change, Edition, Model, Options, edits::Edits, error::Result};
use super::{data_dir::DataDir, staging::Staging};
use super::{nights, text_rules, tool_history, versions};
use crate::files::{DataFile, Manifest, OtherMetric, Schema, SeriesFile, SeriesRow};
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
#[non_exhaustive]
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

/// A problem that did not stop a publication.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Warning {
    /// The clock's day is before this version, the newest, which was published again instead.
    #[error("the clock is before {0}, the newest version, so that version was published again")]
    ClockBehind(Date),
    /// The folder has this many bytes, more than GitHub Pages accepts.
    #[error(
        "the published files take {:.2} GB, and GitHub Pages serves at most 1 GB",
        *.0 as f64 / 1e9
    )]
    TooLarge(u64),
    /// Somebody else's file was kept in `data/`, where verification rejects it.
    #[error("{} is not part of the record, so `verify` will fail; move it out of data/", .0.display())]
    Unlisted(PathBuf),
    /// A correction has this id, which names no entry.
    #[error("the correction for {0} names no entry; copy the id from servers.jsonl")]
    UnmatchedCorrection(EntryId),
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
        let (files, bytes) = staging.write_inventory()?;
        // Update the store first. If we are killed in between, a store that is ahead of the folder
        // can publish again, but one that is behind would be refused.
        let carried = staging.exchange(|| {
            report.store.record_ids(&report.model.catalogue, edition.version)?;
            versions::keep(report.store, &edition, &data)
        })?;
        let warnings = warnings(&report, bytes, carried);
        // Freeing a large catalogue is slow, and nothing needs to wait for it.
        let model = report.model;
        rayon::spawn(move || drop(model));
        Ok(Published { version: edition.version, files, bytes, warnings })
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
    // Both have single-threaded phases, so running them together keeps the cores busy.
    let (model, history) = rayon::join(entries, history);
    let (model, ((mut measured, listed), drift, earlier)) = (model?, history?);

    text_rules::measure(store, listed, model.scanned_lists(), &mut measured)?;
    let skill_files = store.skill_file_arrivals()?;
    measured.set_arrivals(OtherMetric::SkillFilesNew, OtherMetric::SkillFilesTotal, skill_files);
    measured.set_tracked(&model.servers, edition);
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

/// `carried` lists other people's files that were kept in the published folder.
fn warnings(report: &Report<'_>, bytes: u64, carried: Vec<PathBuf>) -> Vec<Warning> {
    let mut warnings = Vec::new();
    if utc_day(report.options.now) < report.manifest.version {
        warnings.push(Warning::ClockBehind(report.manifest.version));
    }
    if bytes > PAGES_LIMIT_BYTES {
        warnings.push(Warning::TooLarge(bytes));
    }
    let unmatched = report.model.catalogue.unmatched_corrections().iter().cloned();
    warnings.extend(unmatched.map(Warning::UnmatchedCorrection));
    let is_visible =
        |path: &Path| path.iter().all(|name| !name.as_encoded_bytes().starts_with(b"."));
    let unlisted = carried.into_iter().filter(|path| path.starts_with("data") && is_visible(path));
    warnings.extend(unlisted.min().map(Warning::Unlisted));
    warnings
}
