//! Looking for text that a person should read, in skill files and saved tool lists.

mod file;

use std::io::ErrorKind;
use std::path::PathBuf;

use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use self::file::Source;
pub use self::file::{Scanned, TextMatch};
use crate::error::{Error, Result};
use crate::input;

/// Folders of version history and third-party packages.
const SKIPPED: [&str; 4] = [".git", "node_modules", ".venv", "__pycache__"];
/// How many files are read at once, which bounds memory and keeps the output in order.
const BATCH: usize = 256;

/// Scans files, and the files under folders, in order. `-` is standard input. A binary file in a
/// folder gives `None`, and an error in one file does not stop the scan.
pub fn files(paths: &[PathBuf]) -> impl Iterator<Item = Result<Option<Scanned>>> {
    let mut sources = paths.iter().flat_map(sources);
    let batches = std::iter::from_fn(move || {
        let batch: Vec<_> = sources.by_ref().take(BATCH).collect();
        let scanned: Vec<_> = batch.into_par_iter().map(|source| file::scan(&source?)).collect();
        (!scanned.is_empty()).then_some(scanned)
    });
    batches.flatten()
}

/// A named file itself, or the files under a folder. Links are followed, as skills are often
/// installed that way.
fn sources(path: &PathBuf) -> Box<dyn Iterator<Item = Result<Source>> + '_> {
    if input::is_stdin(path) || !path.is_dir() {
        return Box::new([Ok(Source { path: path.clone(), is_named: true })].into_iter());
    }
    let is_wanted = |entry: &DirEntry| {
        entry.depth() == 0 || !SKIPPED.iter().any(|name| entry.file_name() == *name)
    };
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    Box::new(walk.filter_entry(is_wanted).filter_map(move |entry| match entry {
        Ok(entry) if !entry.file_type().is_file() => None,
        Ok(entry) => Some(Ok(Source { path: entry.into_path(), is_named: false })),
        // A link that loops or dangles leads to no text that would be missed.
        Err(error) if error.loop_ancestor().is_some() => None,
        Err(error) if error.io_error().is_some_and(|e| e.kind() == ErrorKind::NotFound) => None,
        Err(error) => Some(Err(Error::List(path.display().to_string(), error.into()))),
    }))
}
