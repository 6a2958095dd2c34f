//! The census's database: one SQLite file, with a format version and one writer at a time.
//!
//! Every call is its own transaction, so a killed process loses only the call in progress. What
//! the readers return does not depend on the order in which different servers' results arrived.
//!
//! ```
//! # use tooltally_census::{Family, Observation, Reason, store::{Probed, Store}};
//! # let folder = tempfile::tempdir()?;
//! let store = Store::open(&folder.path().join("census.db"))?;
//! let now = "2027-01-02T03:00:00Z".parse()?;
//! let night = store.begin_night(now, &[])?;
//! store.record(night, &[Probed {
//!     server: "npm:tides".parse()?,
//!     families: vec![Family::Nightly],
//!     observed_at: now,
//!     observation: Observation::new(Reason::Crashed),
//! }])?;
//! assert_eq!(store.history()?.night(night)?[0].1.reason, Reason::Crashed);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod backfill;
mod catalogue;
mod checks;
mod configs;
#[cfg(feature = "report")]
mod derived;
mod facts;
mod forget;
mod format;
mod history;
mod latest;
mod learned;
mod listings;
mod merge;
mod nights;
mod plans;
mod points;
mod series;
mod source_lists;
mod sql;
mod texts;
mod tool_history;
mod tool_lists;
#[cfg(feature = "report")]
mod versions;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rusqlite::Connection;

use crate::private_file;
use sql::Db;

pub use checks::{Check, Checks};
pub use forget::Forgotten;
pub use history::{History, Night, ProbeRecord, Probed};
pub use latest::{Dated, Latest};
pub use learned::{Learned, Lookup, LookupKind};
pub use merge::{Merged, Shortfall};
pub use tool_history::{Sighting, ToolHistory, UnlistedVersion};
pub use tool_lists::ToolListId;
pub use tooltally_core::CodeFile;

/// Why the store could not be opened, read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// A store was required, and there is none.
    #[error("there is no store at {}", .0.display())]
    Missing(PathBuf),
    /// Another process has it open.
    #[error("{} is in use by another tooltally; wait for that one to finish", .0.display())]
    Locked(PathBuf),
    /// A later release wrote it. It was left untouched.
    #[error(
        "{} has format {found}, from a newer tooltally; this one reads up to format {known}, so upgrade it",
        path.display()
    )]
    Newer {
        /// The file.
        path: PathBuf,
        /// Its format version.
        found: u32,
        /// The newest version that this release reads.
        known: u32,
    },
    /// The file is something else. It was left untouched.
    #[error("{} is not a tooltally store; restore it from a snapshot, or move it away", .0.display())]
    Foreign(PathBuf),
    /// The lock file could not be made.
    #[error("could not lock {}", path.display())]
    Lock {
        /// The lock file.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// The store or a backup could not be made.
    #[error("could not create {}", path.display())]
    Create {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// SQLite failed, for example on a full disk.
    #[error("could not read or write the store")]
    Sql(#[source] Box<dyn std::error::Error + Send + Sync>),
    /// A stored value does not decode.
    #[error("the store holds a damaged value; restore it from a snapshot")]
    Damaged(#[source] Box<dyn std::error::Error + Send + Sync>),
}

#[doc(hidden)]
impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sql(error.into())
    }
}

impl StoreError {
    fn damaged(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Damaged(cause.into())
    }
}

type Result<T, E = StoreError> = std::result::Result<T, E>;

/// An open store. Threads may share it; other processes are locked out until it is dropped.
#[derive(Debug)]
pub struct Store {
    // Declared first, so that the file is closed before the lock is released.
    db: Mutex<Db>,
    _lock: Option<File>,
}

impl Store {
    /// Opens the store at `path`, creating it if need be and migrating an older format forward. It
    /// holds the operator's arguments, so other users' permissions on the file are removed.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_file(path, true)?.accept()
    }

    /// Like [`Self::open`], but fails if there is no store yet.
    pub fn open_existing(path: &Path) -> Result<Self> {
        Self::inspect(path)?.accept()
    }

    /// Opens an existing store for reading, so that a caller can decide whether to use it.
    pub fn inspect(path: &Path) -> Result<Inspection> {
        Self::open_file(path, false)
    }

    /// An empty store that lasts until it is dropped.
    pub fn in_memory() -> Result<Self> {
        let store = Self::migrated(Connection::open_in_memory()?, None)?;
        Inspection { store, path: None }.accept()
    }

    fn open_file(path: &Path, may_create: bool) -> Result<Inspection> {
        if !may_create && !path.exists() {
            return Err(StoreError::Missing(path.to_owned()));
        }
        let lock = lock(path)?;
        let failed = |source| StoreError::Create { path: path.to_owned(), source };
        if !path.exists() {
            // SQLite would let everyone read it. Its log files take their mode from this one.
            private_file::options().create(true).open(path).map_err(failed)?;
        }
        let db = Connection::open(path)?;
        if format::check(&db, path)? == 0 && !may_create {
            return Err(StoreError::Missing(path.to_owned()));
        }
        Ok(Inspection { store: Self::migrated(db, Some(lock))?, path: Some(path.to_owned()) })
    }

    /// Migrates inside a transaction, which stays open until [`Inspection::accept`].
    fn migrated(db: Connection, lock: Option<File>) -> Result<Self> {
        // With a write-ahead log, a commit survives a kill without waiting for the disk.
        db.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16000;",
        )?;
        db.set_prepared_statement_cache_capacity(100);
        db.execute_batch("BEGIN")?;
        format::migrate(&db)?;
        Ok(Self { db: Mutex::new(Db(db)), _lock: lock })
    }

    /// Locks the connection. Calling the store again while the guard is held would deadlock.
    fn db(&self) -> MutexGuard<'_, Db> {
        self.db.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs statements in one transaction. `job` must not call the store, which would deadlock.
    fn write<T>(&self, job: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        let db = self.db();
        let transaction = db.0.unchecked_transaction()?;
        let value = job(&db)?;
        transaction.commit()?;
        Ok(value)
    }
}

/// A store that can be read in the present format, but not written. If it is dropped, its file stays
/// as it was.
#[derive(Debug)]
pub struct Inspection {
    store: Store,
    path: Option<PathBuf>,
}

impl Inspection {
    /// The store, for reading.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Keeps any migration, and allows writing.
    pub fn accept(self) -> Result<Store> {
        self.store.db().0.execute_batch("COMMIT")?;
        if let Some(path) = self.path {
            // A group's access may be deliberate, as for backups.
            private_file::restrict(&path, 0o007)
                .map_err(|source| StoreError::Create { path, source })?;
        }
        Ok(self.store)
    }
}

/// The system releases the lock when its holder dies, so a stale file never blocks a run.
fn lock(store: &Path) -> Result<File> {
    let path = store.with_added_extension("lock");
    let locked = File::create(&path).map_err(TryLockError::Error).and_then(|file| {
        file.try_lock()?;
        Ok(file)
    });
    locked.map_err(|error| match error {
        TryLockError::WouldBlock => StoreError::Locked(store.to_owned()),
        TryLockError::Error(source) => StoreError::Lock { path, source },
    })
}
