//! Why a stage could not run.

use std::{io, path::PathBuf};

use jiff::civil::Date;
use tooltally_census::{report, store::StoreError};

/// Why a stage could not run. A server's or a service's failure is a result instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The store could not be opened, read or written.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// Publishing failed, or would lose history.
    #[error(transparent)]
    Report(#[from] report::Error),
    /// The settings file could not be read.
    #[error("could not read {}", .0.display())]
    Read(PathBuf, #[source] io::Error),
    /// The census's folder could not be made.
    #[error("could not create {}", .0.display())]
    Create(PathBuf, #[source] io::Error),
    /// A file of settings has a mistake. The text says where, and never quotes the line.
    #[error("{0}")]
    Settings(String),
    /// This settings file is missing, and the starter settings must not take its place.
    #[error("there is no {}, and the store was built from other settings than the starter ones", .0.display())]
    SettingsLost(PathBuf),
    /// The store has records of a later day than the clock's.
    #[error("the clock says {today}, and the store has records of {latest}")]
    ClockBehind {
        /// The clock's day.
        today: Date,
        /// The latest day in the store.
        latest: Date,
        /// How many nights are after `today`.
        later_nights: usize,
        /// How many nights there are.
        nights: usize,
    },
    /// The census has no server with an id that was asked for.
    #[error("this census has no {id}")]
    UnknownServer {
        /// The id, without anything that may be secret.
        id: String,
        /// The id that was most likely meant.
        nearest: Option<String>,
    },
    /// The entry with this id cannot be probed.
    #[error("{0} has no package or address to probe")]
    NothingToProbe(String),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;
