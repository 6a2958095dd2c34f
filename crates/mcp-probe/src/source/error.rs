//! Why a package's source was not read.

use serde::{Deserialize, Serialize};
use tooltally_core::{PackageId, SourceList};

use super::{MAX_CODE_BYTES, MAX_ENTRIES, MAX_PARSE_TIME, MAX_UNPACKED_BYTES};
use crate::registry::RegistryError;

/// Why there is no list.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SourceError {
    /// The package is another registry's.
    #[error("only npm packages can be read from source, and {0} is not one")]
    NotNpm(PackageId),
    /// The registry gave no tarball, or not the one it promised.
    #[error(transparent)]
    Registry(#[from] RegistryError),
    /// The package itself is the trouble.
    #[error("{cause}")]
    Unreadable {
        /// The version that was tried.
        version: String,
        /// What is wrong with it.
        cause: Unreadable,
    },
    /// The parser could not be started, or was ended from outside.
    #[error("could not run the parser: {0}")]
    Parser(#[from] std::io::Error),
}

/// What makes one version of a package unreadable.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Unreadable {
    /// The tarball is larger than this many bytes.
    #[error("its tarball is larger than the limit of {} MiB", .0 >> 20)]
    DownloadSize(usize),
    /// It unpacks to more than [`MAX_UNPACKED_BYTES`].
    #[error("it unpacks to more than the limit of {} MiB", MAX_UNPACKED_BYTES >> 20)]
    UnpackedSize,
    /// It has more code than [`MAX_CODE_BYTES`].
    #[error("it has more code than the limit of {} MiB", MAX_CODE_BYTES >> 20)]
    CodeSize,
    /// It has more entries than [`MAX_ENTRIES`].
    #[error("it has more entries than the limit of {MAX_ENTRIES}")]
    Entries,
    /// It is not a gzipped tar archive, or is cut short.
    #[error("its tarball is damaged: {0}")]
    Archive(String),
    /// Reading it takes longer than [`MAX_PARSE_TIME`].
    #[error("reading it takes longer than the limit of {} s", MAX_PARSE_TIME.as_secs())]
    Time,
    /// The parser keeps running out of stack or memory.
    #[error("its code is too deeply nested or too large to parse")]
    Crash,
}

impl From<std::io::Error> for Unreadable {
    fn from(error: std::io::Error) -> Self {
        Self::Archive(error.to_string())
    }
}

impl SourceError {
    /// Whether the package is missing or unreadable, rather than the trouble being ours.
    pub fn is_the_packages_fault(&self) -> bool {
        use RegistryError::{NoHash, NoSuchPackage, NoSuchVersion, WrongHash};
        matches!(
            self,
            Self::Unreadable { .. }
                | Self::Registry(NoSuchPackage(_) | NoSuchVersion(..) | WrongHash | NoHash)
        )
    }

    /// An empty list that gives the cause, when trying this version again would not help.
    pub fn lasting(&self) -> Option<SourceList> {
        let Self::Unreadable { version, cause } = self else { return None };
        Some(SourceList {
            version: version.clone(),
            tools: Vec::new(),
            incomplete: true,
            warnings: vec![format!("the package was not read: {cause}")],
        })
    }
}
