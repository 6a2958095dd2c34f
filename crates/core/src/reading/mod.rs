//! Measurements of use: what was asked, of whom, on which day, and what came back.

mod facts;
mod signal;
mod source;

use std::{fmt, str::FromStr};

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::{IdError, PackageId, RepositoryId, closed_list, serde_as_text};
pub use facts::{
    ConfigCoverage, ConfigUse, Incident, PackageFacts, RepositoryFacts, RepositoryRelease,
    SkillFile,
};
pub use signal::Signal;
pub use source::{Source, SourceInfo};

/// What a reading is about: `npm:NAME`, `pypi:NAME`, `repo:HOST/OWNER/NAME` or `product:ID`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    /// A package, which has downloads and config counts.
    Package(PackageId),
    /// A repository, which has stars and the like, and dependents if it is a library.
    Repository(RepositoryId),
    /// A [`Product`](crate::Product), by its id. It has every other signal, already summed over
    /// its identifiers.
    Product(String),
}

impl From<&PackageId> for Subject {
    fn from(package: &PackageId) -> Self {
        Self::Package(package.clone())
    }
}

impl From<&RepositoryId> for Subject {
    fn from(repository: &RepositoryId) -> Self {
        Self::Repository(repository.clone())
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Package(package) => package.fmt(f),
            Self::Repository(repository) => write!(f, "repo:{repository}"),
            Self::Product(id) => write!(f, "product:{id}"),
        }
    }
}

impl FromStr for Subject {
    type Err = IdError;

    fn from_str(text: &str) -> Result<Self, IdError> {
        Ok(match text.split_once(':') {
            Some(("repo", repository)) => Self::Repository(repository.parse()?),
            Some(("product", id)) => Self::Product(id.to_owned()),
            _ => Self::Package(text.parse()?),
        })
    }
}

serde_as_text!(Subject);

/// What one attempt to measure gave. Only the first three hold a number; the rest are never zero.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Measure {
    /// An exact figure for the day of the reading.
    Value(u64),
    /// A figure that the source estimated or capped. It can rank, but gives no difference.
    Estimate(u64),
    /// Figures that the source dates itself, oldest first. `None` is a day that it lost.
    Days(Vec<(Date, Option<u64>)>),
    /// The source does not know the subject, or has no such figure for it.
    NotFound,
    /// The source answered, but not in full, for this cause.
    Incomplete(String),
    /// No usable answer came, for this cause.
    Failed(String),
}

impl Measure {
    /// Which of the four states it is in.
    pub fn state(&self) -> ReadingState {
        match self {
            Self::Value(_) | Self::Estimate(_) | Self::Days(_) => ReadingState::Value,
            Self::NotFound => ReadingState::NotFound,
            Self::Incomplete(_) => ReadingState::Incomplete,
            Self::Failed(_) => ReadingState::Failed,
        }
    }

    /// Why nothing was measured, if the attempt was incomplete or failed.
    pub fn cause(&self) -> Option<&str> {
        match self {
            Self::Incomplete(cause) | Self::Failed(cause) => Some(cause),
            _ => None,
        }
    }
}

closed_list! {
    /// How an attempt to measure ended.
    pub enum ReadingState {
        /// The source gave a figure.
        Value = "value",
        /// The source does not know the subject, or has no such figure for it.
        NotFound = "not_found",
        /// The source answered, but not in full.
        Incomplete = "incomplete",
        /// No usable answer came.
        Failed = "failed",
    }
}

/// One attempt to measure one signal of one subject.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reading {
    /// What was measured.
    pub subject: Subject,
    /// Which figure.
    pub signal: Signal,
    /// Who was asked.
    pub source: Source,
    /// What was asked, without its dates. Readings join one series only if this is the same.
    pub query: String,
    /// The UTC day of the attempt.
    pub day: Date,
    /// What came back.
    pub measure: Measure,
}

/// A measured figure with its day.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point {
    /// The UTC day that it describes.
    pub day: Date,
    /// The figure. [`Signal::amount`] turns a rating's hundredths into stars.
    pub value: u64,
    /// Whether the source estimated or capped it.
    pub estimate: bool,
}

/// The readings of one signal of one subject, from one source and query.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Series {
    /// Which figure.
    pub signal: Signal,
    /// Who was asked.
    pub source: Source,
    /// What was asked.
    pub query: String,
    /// The day of the latest attempt.
    pub checked: Date,
    /// How that attempt ended.
    pub state: ReadingState,
    /// Why it was incomplete or failed.
    pub cause: Option<String>,
    /// The last good figure, however old. It outlasts failures, but not "not found".
    pub last: Option<Point>,
    /// The figures of the days asked for, oldest first. A lost or unmeasured day has no point.
    pub points: Vec<Point>,
}
