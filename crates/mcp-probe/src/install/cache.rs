//! The folders that hold installs. Any number of probes and processes may share them.
//!
//! Each install has its own folder, and each user of it holds a shared lock on that folder. The
//! record is written last, so a folder without one is unfinished and is never used.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tooltally_core::PackageId;

use crate::files::{entries_in, remove_tree};

pub(super) const RECORD: &str = "install.json";

/// What is known of a finished install.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Record {
    pub version: String,
    pub published_at: Option<Timestamp>,
    /// The hash that the registry gave for it, when we asked.
    pub integrity: Option<String>,
    pub installed_on: Date,
    pub contents: Contents,
}

/// What an installer found in a package. Paths are relative to the install's files.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Contents {
    /// Each program's name and file, the default first.
    pub programs: Vec<(String, PathBuf)>,
    /// The versions of Node or Python that it declares.
    pub runtime: Option<String>,
    pub readme: Option<PathBuf>,
    /// Whether any of it had to be built from source.
    pub built: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Cache {
    pub root: PathBuf,
}

/// Protects an install's folder from eviction. Dropping it removes the folder if it is unfinished.
#[derive(Debug)]
pub(super) struct Lease {
    folder: PathBuf,
    _lock: File,
}

impl Cache {
    pub(super) fn open(root: &Path) -> io::Result<Self> {
        fs::DirBuilder::new().recursive(true).mode(0o700).create(root)?;
        Ok(Self { root: root.canonicalize()? })
    }

    pub(super) fn installs(&self) -> PathBuf {
        self.root.join("installs")
    }

    /// Where the installers keep their downloads.
    pub(super) fn downloads(&self) -> PathBuf {
        self.root.join("downloads")
    }

    /// The newest finished install of a version.
    pub(super) fn find(&self, id: &PackageId, version: &str) -> Option<(Lease, Record)> {
        let finished = self.folders_of(id, version).filter_map(|folder| {
            let lease = Lease::take(&folder).ok()?;
            let file = File::open(folder.join(RECORD)).ok()?;
            let record: Record = serde_json::from_reader(io::BufReader::new(&file)).ok()?;
            // Eviction takes the least recently used first.
            let _ = file.set_modified(SystemTime::now());
            Some((lease, record))
        });
        finished.max_by_key(|(lease, _)| lease.folder.clone())
    }

    /// A new, empty folder for a version.
    pub(super) fn begin(&self, id: &PackageId, version: &str) -> io::Result<Lease> {
        let (parent, key) = self.place(id, version);
        fs::create_dir_all(&parent)?;
        // The name holds the time, so that the newest install of a version sorts last.
        let prefix = format!("{key}-{:011x}", Timestamp::now().as_millisecond());
        let folder = tempfile::Builder::new().prefix(&prefix).tempdir_in(parent)?.keep();
        let lease = Lease::take(&folder)?;
        fs::create_dir(lease.files())?;
        Ok(lease)
    }

    /// Marks an install as finished, and removes those that it replaces.
    pub(super) fn finish(
        &self,
        id: &PackageId,
        version: &str,
        lease: &Lease,
        record: &Record,
    ) -> io::Result<()> {
        let draft = lease.folder.join("draft.json");
        fs::write(&draft, serde_json::to_vec(record)?)?;
        fs::rename(draft, lease.folder.join(RECORD))?;
        for older in self.folders_of(id, version).filter(|folder| *folder < lease.folder) {
            remove_if_unused(&older);
        }
        Ok(())
    }

    fn place(&self, id: &PackageId, version: &str) -> (PathBuf, String) {
        let key = hex::encode(&Sha256::digest(format!("{id}@{version}"))[..12]);
        (self.installs().join(&key[..2]), key)
    }

    fn folders_of(&self, id: &PackageId, version: &str) -> impl Iterator<Item = PathBuf> + use<> {
        let (parent, key) = self.place(id, version);
        let own = entries_in(parent)
            .filter(move |entry| entry.file_name().to_string_lossy().starts_with(&key));
        own.map(|entry| entry.path()).filter(|folder| folder.join(RECORD).exists())
    }
}

impl Lease {
    fn take(folder: &Path) -> io::Result<Self> {
        let lock = File::open(folder)?;
        lock.try_lock_shared()?;
        Ok(Self { folder: folder.to_owned(), _lock: lock })
    }

    /// The installed files, which is all that a server may read.
    pub(super) fn files(&self) -> PathBuf {
        self.folder.join("files")
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if !self.folder.join(RECORD).exists() {
            // What cannot be removed now is swept up at the next eviction.
            let _ = remove_tree(&self.folder);
        }
    }
}

/// Removes an install unless someone holds it, and says whether it did.
pub(super) fn remove_if_unused(folder: &Path) -> bool {
    File::open(folder).is_ok_and(|lock| {
        lock.try_lock().is_ok() && {
            // The record goes first, so that a half-removed install counts as unfinished.
            let _ = fs::remove_file(folder.join(RECORD));
            remove_tree(folder).is_ok()
        }
    })
}
