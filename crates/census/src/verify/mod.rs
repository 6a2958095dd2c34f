//! Checking a published census without trusting whoever published it.
//!
//! ```no_run
//! let verdict = tooltally_census::verify::verify("tally/public/data".as_ref());
//! for problem in &verdict.problems {
//!     eprintln!("{problem}");
//! }
//! assert!(verdict.passed());
//! ```

mod catalogue;
mod hashes;
mod log;
mod nights;
mod rankings;
mod series;
mod tools;

use std::collections::BTreeSet;
use std::path::Path;

use jiff::civil::Date;
use serde::Serialize;

use crate::files::{Census, DataFile, Schema};
use log::{Log, unreadable};

/// The result of a verification.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The version that was checked, if the manifest could be read.
    pub version: Option<Date>,
    /// How many files its manifest lists.
    pub files: usize,
    /// Their total size, according to the manifest.
    pub bytes: u64,
    /// How many rows and lines were read.
    pub rows: u64,
    /// How many scores were worked out again.
    pub scores_recomputed: u64,
    /// What is wrong: up to ten problems for each file.
    pub problems: Vec<Problem>,
    /// How many more there are.
    pub problems_left_out: usize,
}

impl Verdict {
    /// Whether nothing is wrong.
    pub fn passed(&self) -> bool {
        self.problems.is_empty()
    }
}

/// Something wrong with one file. Both members may quote the census's text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{path}: {message}")]
pub struct Problem {
    /// The file's path under the data folder.
    pub path: String,
    /// What is wrong with it.
    pub message: String,
}

/// Checks the newest version in a data folder: first every size and hash, then, if those hold, the
/// form of every row, that the files agree with each other, and that rankings follow from their
/// inputs. A file that is missing or cannot be read is a problem like any other.
pub fn verify(data_dir: &Path) -> Verdict {
    let mut log = Log::default();
    if let Some(census) = log.read(Census::open(data_dir)) {
        let manifest = census.manifest();
        log.verdict.version = Some(manifest.version);
        log.verdict.files = manifest.files.len();
        log.verdict.bytes = manifest.files.iter().fold(0, |sum, f| sum.saturating_add(f.bytes));
        hashes::check(&census, &mut log);
        // An altered file would make the ones that it disagrees with look wrong too.
        if log.verdict.passed() {
            check_contents(&census, &mut log);
        }
    }
    log.verdict
}

fn check_contents(census: &Census, log: &mut Log) {
    let Some(schema) = log.read(census.json::<Schema>(DataFile::Schema)) else { return };
    let version = census.manifest().version;
    let listed: BTreeSet<_> = census.files().collect();
    // Other programs publish the census files without a catalogue or rankings.
    let expected = match schema.generator {
        Some(_) => [&DataFile::UNDATED[..], &[DataFile::Rankings(version)]].concat(),
        None => vec![DataFile::Series, DataFile::SeriesJson, DataFile::Drift],
    };
    for file in expected.into_iter().filter(|file| !file.is_manifest() && !listed.contains(file)) {
        log.problem(file, "is part of every census, and the manifest does not list it");
    }
    log.expect(DataFile::Schema, "version", schema.version, version);
    if !log.verdict.passed() {
        return;
    }
    let known = Schema::new("", version, &[], &[]);
    if schema.generator == known.generator {
        hashes::check_manifest_bytes(census, log);
    }
    check_columns(&schema, &known, log);
    let history = |log: &mut Log| {
        let series = series::check(census, &schema, log);
        nights::check(census, &series, log);
        tools::check(census, log);
    };
    let entries = |log: &mut Log| {
        if listed.contains(&DataFile::Servers)
            && let Some(claims) = catalogue::check(census, log)
        {
            rankings::check(census, claims, log);
        }
    };
    let halves: [&(dyn Fn(&mut Log) + Sync); 2] = [&history, &entries];
    log.in_parallel(&halves, |check, log| check(log));
}

/// Later releases may add columns, so only those that this one knows are compared.
fn check_columns(schema: &Schema, known: &Schema, log: &mut Log) {
    for (path, ours) in known.files.iter().filter(|(path, _)| path.ends_with(".csv")) {
        let declared = schema.files.get(path).map(|file| &file.fields);
        let is_declared = |column| declared.is_some_and(|fields| fields.contains_key(column));
        if let Some(column) = ours.fields.keys().find(|column| !is_declared(*column)) {
            log.problem(DataFile::Schema, format_args!("does not describe {column} of {path}"));
        }
    }
}

fn is_sha256(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}
