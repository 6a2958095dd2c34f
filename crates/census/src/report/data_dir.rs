//! Writing data files, and noting the hash of each on the way.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use serde::Serialize;

use super::error::{At, Result};
use crate::files::{DataFile, Described, FileEntry, Hashing};

const BUFFER_BYTES: usize = 1 << 16;

/// The `data/` folder of the version being built. Threads may share it.
pub(super) struct DataDir {
    root: PathBuf,
    written: Mutex<Vec<FileEntry>>,
}

type Writer = BufWriter<Hashing<File>>;

impl DataDir {
    pub(super) fn new(root: PathBuf) -> Self {
        Self { root, written: Mutex::default() }
    }

    /// Writes a header and rows. A file with no rows still has its header.
    pub(super) fn csv<R: Described + Serialize>(
        &self,
        file: DataFile,
        rows: impl IntoIterator<Item = R>,
    ) -> Result<FileEntry> {
        self.write(file, |to| {
            let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(to);
            csv.write_record(R::shape().fields.iter().map(|field| &field.name))?;
            rows.into_iter().try_for_each(|row| csv.serialize(row))?;
            csv.flush()
        })
    }

    pub(super) fn json_lines(&self, file: DataFile, rows: &[impl Serialize]) -> Result<FileEntry> {
        self.write(file, |to| rows.iter().try_for_each(|row| json_line(row, to)))
    }

    pub(super) fn json(&self, file: DataFile, value: &impl Serialize) -> Result<FileEntry> {
        self.write(file, |to| json_line(value, to))
    }

    /// Writes JSON that people also read.
    pub(super) fn indented_json(
        &self,
        file: DataFile,
        value: &impl Serialize,
    ) -> Result<FileEntry> {
        self.write(file, |to| {
            serde_json::to_writer_pretty(&mut *to, value)?;
            to.write_all(b"\n")
        })
    }

    pub(super) fn bytes(&self, file: DataFile, bytes: &[u8]) -> Result<FileEntry> {
        self.write(file, |to| to.write_all(bytes))
    }

    /// Reads back a file that was written.
    pub(super) fn read(&self, file: DataFile) -> Result<Vec<u8>> {
        let path = self.root.join(file.to_string());
        fs::read(&path).at(&path)
    }

    /// The files written so far, but for manifests, sorted by path.
    pub(super) fn entries(&self) -> Vec<FileEntry> {
        let mut entries = self.written.lock().unwrap_or_else(PoisonError::into_inner).clone();
        entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        entries
    }

    fn write(
        &self,
        file: DataFile,
        fill: impl FnOnce(&mut Writer) -> io::Result<()>,
    ) -> Result<FileEntry> {
        let path = self.root.join(file.to_string());
        fs::create_dir_all(path.parent().unwrap_or(&self.root)).at(&path)?;
        let hashing = Hashing::new(File::create(&path).at(&path)?);
        let mut to = BufWriter::with_capacity(BUFFER_BYTES, hashing);
        fill(&mut to).at(&path)?;
        let entry = to.into_inner().at(&path)?.finish(file.to_string());
        if !file.is_manifest() {
            self.written.lock().unwrap_or_else(PoisonError::into_inner).push(entry.clone());
        }
        Ok(entry)
    }
}

fn json_line(value: &impl Serialize, to: &mut Writer) -> io::Result<()> {
    serde_json::to_writer(&mut *to, value)?;
    to.write_all(b"\n")
}
