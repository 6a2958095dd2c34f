//! A worker's file: a header, then one result a line, so that any prefix of it is usable.

use std::io::{self, BufRead, Read, Write};

use jiff::Timestamp;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tooltally_core::json::JsonError;

use super::{FORMAT, Plan, Shard};
use crate::{Observation, ServerId, SourceList};

/// Enough for a server's four lists together, at the prober's size limits.
const MAX_LINE_BYTES: u64 = 96 << 20;

/// What a worker reports of one job.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct JobResult {
    /// The job's server.
    pub server: ServerId,
    /// When the probe ended.
    pub observed_at: Timestamp,
    /// What it found.
    pub observation: Observation,
    /// What the package's source declares, if it gave no list and was read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<SourceList>,
}

/// The first line of a results file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ResultsHeader {
    format: u32,
    /// The [`Plan::hash`] of the plan that was followed.
    pub plan: String,
    pub shard: Shard,
}

/// Why a results file, or one line of it, could not be read.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ResultsError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is not a results file from `tooltally work`")]
    NoHeader,
    #[error("it has format {0}, not {FORMAT}; run the same release of tooltally on every machine")]
    Format(u32),
    #[error("it is not a result: {0}")]
    Malformed(JsonError),
    #[error("it is over the limit of {} MiB", MAX_LINE_BYTES >> 20)]
    TooLong,
}

/// Writes a results file. Each line is flushed whole, so a killed worker loses at most one.
#[derive(Debug)]
pub struct ResultsWriter<W>(pub(super) W);

impl<W: Write> ResultsWriter<W> {
    /// Writes the header.
    pub fn new(out: W, plan: &Plan, shard: Shard) -> io::Result<Self> {
        let mut writer = Self(out);
        writer.line(&ResultsHeader { format: FORMAT, plan: plan.hash(), shard })?;
        Ok(writer)
    }

    /// Adds a result.
    pub fn write(&mut self, result: &JobResult) -> io::Result<()> {
        self.line(result)
    }

    fn line(&mut self, value: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(value)?;
        line.push(b'\n');
        self.0.write_all(&line)?;
        self.0.flush()
    }
}

/// Reads a results file a line at a time. A bad line does not affect the others, and a truncated
/// last line (from a killed worker) is ignored.
#[derive(Debug)]
pub(crate) struct ResultsReader<R> {
    input: R,
    /// The number of the line last read, counting from 1.
    pub line_number: usize,
    /// Whether the last bytes read ended with a line break.
    pub ended: bool,
}

impl<R: BufRead> ResultsReader<R> {
    /// Reads the header.
    pub(crate) fn new(input: R) -> Result<(ResultsHeader, Self), ResultsError> {
        let mut reader = Self { input, line_number: 0, ended: true };
        match reader.line::<ResultsHeader>() {
            Ok(Some(header)) if header.format == FORMAT => Ok((header, reader)),
            Ok(Some(header)) => Err(ResultsError::Format(header.format)),
            Err(ResultsError::Io(error)) => Err(error.into()),
            _ => Err(ResultsError::NoHeader),
        }
    }

    /// The next result, or `None` at the end.
    pub(crate) fn read(&mut self) -> Result<Option<JobResult>, ResultsError> {
        self.line()
    }

    fn line<T: DeserializeOwned>(&mut self) -> Result<Option<T>, ResultsError> {
        let mut line = Vec::new();
        while line.trim_ascii().is_empty() {
            line.clear();
            self.line_number += 1;
            if (&mut self.input).take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? == 0 {
                return Ok(None);
            }
            self.ended = line.ends_with(b"\n");
        }
        if !self.ended && line.len() as u64 == MAX_LINE_BYTES {
            self.input.skip_until(b'\n')?;
            return Err(ResultsError::TooLong);
        }
        match serde_json::from_slice(&line) {
            Err(_) if !self.ended => Ok(None),
            read => read.map_err(|error| ResultsError::Malformed(error.into())),
        }
    }
}
