//! Why an audit could not be done.

use std::io;

use tooltally_core::client_config::ConfigError;
use tooltally_core::drift::SavedListError;
use tooltally_core::json::JsonError;

/// The format of lock files that this release writes.
pub(crate) const LOCK_FORMAT: u32 = 1;

/// Why an audit could not be done. A server's failure is in the report instead. Files are named as
/// [`input::name`](crate::input::name) names them.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read, or is too large.
    #[error("could not read {0}")]
    Read(String, #[source] io::Error),
    /// A file could not be written.
    #[error("could not write {0}")]
    Write(String, #[source] io::Error),
    /// A folder could not be listed.
    #[error("could not list {0}")]
    List(String, #[source] io::Error),
    /// A file is in another encoding.
    #[error("{0} is not UTF-8 text; save it as UTF-8")]
    NotUtf8(String),
    /// A file to scan is binary.
    #[error("{0} is not text; unpack it, or save it as UTF-8")]
    NotText(String),
    /// A file to scan is empty. The step that wrote it probably failed, so it must not pass.
    #[error("{0} is empty")]
    Empty(String),
    /// A JSON file to scan is not a tool list.
    #[error("{0}: {1}")]
    NotAToolList(String, SavedListError),
    /// A config file does not parse.
    #[error("could not read {0}")]
    Config(String, #[source] ConfigError),
    /// A lock file is damaged, or is from a later release.
    #[error("could not use {0}")]
    Lock(String, #[source] LockError),
    /// No config file was named, and the current folder has none.
    #[error("found no config file here, such as .mcp.json or .vscode/mcp.json")]
    NoConfig,
    /// A selection has a name that no server has.
    #[error("{name:?} names no server{}", nearest.as_ref().map_or(String::new(), |name| format!("; did you mean {name:?}?")))]
    UnknownName {
        /// Which of its lists.
        list: NameList,
        /// The name, without anything that may be secret.
        name: String,
        /// The name that was most likely meant.
        nearest: Option<String>,
    },
    /// A command is empty, or only sets variables.
    #[error("the command names no program")]
    NoProgram,
}

/// A list of names in a [`Selection`](crate::Selection).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum NameList {
    /// `only`.
    Only,
    /// `except`.
    Except,
    /// `trust`.
    Trust,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why a text is not a lock file that can be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LockError {
    /// It has a merge-conflict marker on this line.
    #[error("line {0} is a merge-conflict marker; resolve the conflict first")]
    Conflict(usize),
    /// A later release wrote it, in this format.
    #[error("it has format {0}, and this release reads format {LOCK_FORMAT}; upgrade tooltally")]
    Newer(u32),
    /// It is some other file, or is damaged.
    #[error("it is not a tooltally lock file: {0}")]
    Malformed(#[from] JsonError),
}
