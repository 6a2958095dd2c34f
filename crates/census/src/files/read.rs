//! Loading a published census, a row at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use jiff::civil::Date;
use serde::de::DeserializeOwned;
use tooltally_core::limited;

use super::{DataFile, Described, Manifest, Schema};
use super::{DriftRow, RosterRow, SeriesRow, ServerHistoryRow, ToolHistoryRow};
use crate::records::{LibraryRecord, ProductRecord, Rankings, ServerRecord};

/// The largest JSON file that is read. `series.json` grows by at most 4 MB a year.
pub const MAX_JSON_BYTES: u64 = 64 << 20;
/// The longest line of a JSON Lines file, and the longest row of a CSV file.
pub const MAX_ROW_BYTES: u64 = 16 << 20;

/// Why a published file could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The file could not be opened or read.
    #[error("could not read {file}")]
    Io {
        /// Which file.
        file: DataFile,
        /// What the system said.
        source: io::Error,
    },
    /// The file does not have the published form.
    #[error("{file}: {problem}")]
    Malformed {
        /// Which file.
        file: DataFile,
        /// Where and how it departs from the form.
        problem: String,
    },
}

/// The rows of a file, read as they are asked for.
pub type Rows<'a, T> = Box<dyn Iterator<Item = Result<T, ReadError>> + 'a>;

/// A published census on disk. Reading checks the form of each row, not the hashes.
#[derive(Debug, Clone)]
pub struct Census {
    dir: PathBuf,
    manifest: Manifest,
}

impl Census {
    /// Opens the folder that holds `manifest.json`.
    pub fn open(data_dir: impl AsRef<Path>) -> Result<Self, ReadError> {
        let dir = data_dir.as_ref().to_owned();
        Ok(Self { manifest: read_json(&dir, DataFile::Manifest)?, dir })
    }

    /// The folder that was opened.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The newest version's manifest.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The files in the manifest that this release knows, in the manifest's order.
    pub fn files(&self) -> impl Iterator<Item = DataFile> + '_ {
        self.manifest.files.iter().filter_map(|entry| entry.path.parse().ok())
    }

    /// The census's description of its own files.
    pub fn schema(&self) -> Result<Schema, ReadError> {
        self.json(DataFile::Schema)
    }

    /// The catalogue's servers, by id.
    pub fn servers(&self) -> Result<Rows<'static, ServerRecord>, ReadError> {
        self.json_lines(DataFile::Servers)
    }

    /// The agent products, by id.
    pub fn products(&self) -> Result<Rows<'static, ProductRecord>, ReadError> {
        self.json_lines(DataFile::Products)
    }

    /// The libraries and skill repositories, by id.
    pub fn libraries(&self) -> Result<Rows<'static, LibraryRecord>, ReadError> {
        self.json_lines(DataFile::Libraries)
    }

    /// The newest rankings. [`Self::json`] reads those of an earlier day.
    pub fn rankings(&self) -> Result<Rankings, ReadError> {
        self.json(DataFile::LatestRankings)
    }

    /// Every metric on every day.
    pub fn series(&self) -> Result<Rows<'static, SeriesRow>, ReadError> {
        self.csv(DataFile::Series)
    }

    /// Every change to a server's tool definitions.
    pub fn drift(&self) -> Result<Rows<'static, DriftRow>, ReadError> {
        self.csv(DataFile::Drift)
    }

    /// One night's roster.
    pub fn roster(&self, night: Date) -> Result<Rows<'static, RosterRow>, ReadError> {
        self.csv(DataFile::Roster(night))
    }

    /// The results of every published month, oldest month first.
    pub fn server_history(&self) -> Rows<'_, ServerHistoryRow> {
        self.months(|file| matches!(file, DataFile::ServerHistory(_)))
    }

    /// The tool sets of every published month, oldest month first.
    pub fn tool_history(&self) -> Rows<'_, ToolHistoryRow> {
        self.months(|file| matches!(file, DataFile::ToolHistory(_)))
    }

    /// Reads a JSON file whole.
    pub fn json<T: DeserializeOwned>(&self, file: DataFile) -> Result<T, ReadError> {
        read_json(&self.dir, file)
    }

    /// Reads a JSON Lines file.
    pub fn json_lines<T>(&self, file: DataFile) -> Result<Rows<'static, T>, ReadError>
    where
        T: DeserializeOwned + 'static,
    {
        let mut input = BufReader::new(open(&self.dir, file)?);
        let (mut line, mut number, mut has_failed) = (Vec::new(), 0, false);
        Ok(Box::new(std::iter::from_fn(move || {
            line.clear();
            number += 1;
            let read = (&mut input).take(MAX_ROW_BYTES + 1).read_until(b'\n', &mut line);
            let error = match read {
                Ok(0) => return None,
                _ if has_failed => return None,
                Ok(length) if length as u64 <= MAX_ROW_BYTES => {
                    let problem = |error| malformed(file, format_args!("record {number}: {error}"));
                    return Some(serde_json::from_slice(line.trim_ascii_end()).map_err(problem));
                }
                Ok(_) => malformed(file, format_args!("record {number} {}", over(MAX_ROW_BYTES))),
                Err(source) => ReadError::Io { file, source },
            };
            has_failed = true;
            Some(Err(error))
        })))
    }

    /// Reads a CSV file, whose columns must start with those of `T`, in order.
    pub fn csv<T>(&self, file: DataFile) -> Result<Rows<'static, T>, ReadError>
    where
        T: DeserializeOwned + Described + 'static,
    {
        let mut reader = csv::Reader::from_reader(open(&self.dir, file)?.take(MAX_ROW_BYTES));
        let columns: Vec<_> = T::shape().fields.into_iter().map(|field| field.name).collect();
        let header = reader.headers().map_err(|error| malformed(file, error))?;
        if !header.iter().take(columns.len()).eq(&columns) {
            return Err(malformed(file, format_args!("the header is not {}", columns.join(","))));
        }
        if reader.get_ref().limit() == 0 {
            return Err(malformed(file, format_args!("the header {}", over(MAX_ROW_BYTES))));
        }
        let mut rows = reader.into_deserialize();
        Ok(Box::new(std::iter::from_fn(move || {
            // The limit is reset for each row. A row that reaches it ends the iteration.
            let input = rows.reader_mut().get_mut();
            if input.limit() == 0 {
                return None;
            }
            input.set_limit(MAX_ROW_BYTES);
            let row = rows.next()?;
            Some(match rows.reader().get_ref().limit() {
                0 => Err(malformed(file, format_args!("a row {}", over(MAX_ROW_BYTES)))),
                _ => row.map_err(|error| malformed(file, error)),
            })
        })))
    }

    fn months<T>(&self, wanted: fn(&DataFile) -> bool) -> Rows<'_, T>
    where
        T: DeserializeOwned + Described + 'static,
    {
        Box::new(self.files().filter(wanted).flat_map(|file| {
            self.csv(file).unwrap_or_else(|error| Box::new(std::iter::once(Err(error))))
        }))
    }
}

fn open(dir: &Path, file: DataFile) -> Result<File, ReadError> {
    open_regular(&dir.join(file.to_string())).map_err(|source| ReadError::Io { file, source })
}

/// Opens a file, refusing a pipe or device, which a downloaded archive could use to stall us.
pub(crate) fn open_regular(path: &Path) -> io::Result<File> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    File::open(path)
}

fn read_json<T: DeserializeOwned>(dir: &Path, file: DataFile) -> Result<T, ReadError> {
    let bytes = limited::read(&open(dir, file)?, MAX_JSON_BYTES);
    let bytes = bytes.map_err(|source| ReadError::Io { file, source })?;
    let bytes =
        bytes.ok_or_else(|| malformed(file, format_args!("it {}", over(MAX_JSON_BYTES))))?;
    serde_json::from_slice(&bytes).map_err(|error| malformed(file, error))
}

fn over(limit: u64) -> String {
    format!("is over the limit of {} MiB", limit >> 20)
}

fn malformed(file: DataFile, problem: impl ToString) -> ReadError {
    ReadError::Malformed { file, problem: problem.to_string() }
}
