//! Why publishing failed. In every case the published folder is left as it was.

use std::io;
use std::path::{Path, PathBuf};

use crate::store::StoreError;

/// Why a census could not be published.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The store could not be read or written.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// A file could not be written, for example on a full disk.
    #[error("could not write {}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// Somebody else's file lies where one of ours belongs.
    #[error("publishing would replace {}, which tooltally did not write; move it away", .0.display())]
    NotOurs(PathBuf),
    /// The folder has versions that the store lacks, so the store is older or is another census's.
    #[error(
        "{} has published history that the store lacks: {versions} {}, up to {newest}",
        path.display(),
        if *versions == 1 { "version" } else { "versions" }
    )]
    LosesHistory {
        /// The published folder.
        path: PathBuf,
        /// How many of its versions would be lost.
        versions: usize,
        /// The newest of those.
        newest: jiff::civil::Date,
    },
    /// The new version could not take the old one's place.
    #[error(
        "could not put the new version in place of {}; it must be a folder that can be renamed, not a mount point",
        path.display()
    )]
    Exchange {
        /// The published folder.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Names the file in an error of writing.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|source| Error::Io { path: path.to_owned(), source: source.into() })
    }
}
