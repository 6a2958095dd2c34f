//! Keeps the cache within its limit.
//!
//! Measuring a full cache takes seconds, so a ledger sums an upper bound for each install, and
//! the cache is measured only once that sum passes the limit.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::cache::{Cache, RECORD, remove_if_unused};
use crate::files::{paths_in, remove_tree, tree_bytes, tree_metadata};

/// For the registry metadata that an installer keeps beside an install's files.
const METADATA_ALLOWANCE: u64 = 256 << 10;
/// Evicting stops at this share of the limit, so that it is not needed again at once.
const KEPT_PERCENT: u64 = 70;
/// A folder younger than this may not have been locked yet by the process that made it.
const MIN_AGE: Duration = Duration::from_secs(60);
/// With less free space than this after an install, the disk may have filled up during it.
const LEAST_FREE_BYTES: u64 = 1 << 20;

impl Cache {
    /// Keeps other processes from clearing the downloads while the result lives.
    pub(super) fn hold_downloads(&self) -> io::Result<File> {
        let lock = File::open(&self.root)?;
        lock.lock_shared()?;
        Ok(lock)
    }

    /// Adds an install to the ledger. Fails if the disk has filled up, since bun then leaves files
    /// empty and reports success; every install fails until [`Self::evict`] clears its downloads.
    pub(super) fn add_to_ledger(&self, files: &Path) -> io::Result<()> {
        let disk = rustix::fs::statvfs(&self.root)?;
        let is_full =
            disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < LEAST_FREE_BYTES;
        if is_full || self.damage_mark().exists() {
            let _ = File::create(self.damage_mark());
            return Err(io::ErrorKind::StorageFull.into());
        }
        let line = format!("{}\n", tree_bytes(files) + METADATA_ALLOWANCE);
        File::options().create(true).append(true).open(self.ledger())?.write_all(line.as_bytes())
    }

    pub(super) fn may_exceed(&self, limit: u64) -> bool {
        let ledger = fs::read_to_string(self.ledger()).unwrap_or_default();
        ledger.lines().flat_map(str::parse).fold(0, u64::saturating_add) > limit
            || self.damage_mark().exists()
    }

    /// Removes the downloads, then the least recently used installs that nobody holds.
    pub(super) fn evict(&self, limit: u64) -> io::Result<()> {
        let room = limit / 100 * KEPT_PERCENT;
        let mut files = DistinctFiles::default();
        let mut total = 0;
        for folder in self.installs_by_recency() {
            let bytes = files.add(&folder);
            if total + bytes <= room || !remove_if_unused(&folder) {
                total += bytes;
            } else {
                files.forget_last();
            }
        }
        let downloads = files.add(&self.downloads());
        let lock = File::open(&self.root)?;
        let may_stay = total + downloads <= room && !self.damage_mark().exists();
        if may_stay || lock.try_lock().is_err() || self.clear_downloads().is_err() {
            total += downloads;
        }
        fs::write(self.ledger(), format!("{total}\n"))
    }

    /// Moves them aside first, as an installer would take a half-removed package for a whole one.
    fn clear_downloads(&self) -> io::Result<()> {
        let discarded = self.root.join("discarded");
        let _ = remove_tree(&discarded);
        fs::rename(self.downloads(), &discarded)?;
        remove_tree(&discarded)
    }

    /// The installs, last used first. Abandoned ones are removed on the way.
    fn installs_by_recency(&self) -> Vec<PathBuf> {
        let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
        let is_too_new =
            |folder: &Path| modified(folder).is_some_and(|at| at + MIN_AGE > SystemTime::now());
        let mut installs = Vec::new();
        for folder in paths_in(self.installs()).flat_map(paths_in) {
            match modified(&folder.join(RECORD)) {
                Some(used) => installs.push((Reverse(used), folder)),
                None if is_too_new(&folder) => {}
                None => drop(remove_if_unused(&folder)),
            }
        }
        installs.sort();
        installs.into_iter().map(|(_, folder)| folder).collect()
    }

    fn damage_mark(&self) -> PathBuf {
        self.downloads().join("damaged")
    }

    fn ledger(&self) -> PathBuf {
        self.root.join("ledger")
    }
}

/// Installers link the same file into many installs, where it takes space only once.
#[derive(Default)]
struct DistinctFiles {
    seen: HashSet<u64>,
    last: Vec<u64>,
}

impl DistinctFiles {
    /// The space that a tree adds to those before it.
    fn add(&mut self, root: &Path) -> u64 {
        self.last.clear();
        let new = tree_metadata(root).filter(|file| self.seen.insert(file.ino()));
        new.inspect(|file| self.last.push(file.ino())).map(|file| file.blocks() * 512).sum()
    }

    fn forget_last(&mut self) {
        for inode in &self.last {
            self.seen.remove(inode);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::cache::{Contents, Lease, Record};
    use super::*;

    const MIB: usize = 1 << 20;

    fn install(cache: &Cache, name: &str, fill: impl Fn(&Path)) -> Lease {
        let id = format!("npm:{name}").parse().unwrap();
        let lease = cache.begin(&id, "1").unwrap();
        fill(&lease.files().join("data"));
        cache.add_to_ledger(&lease.files()).unwrap();
        let (version, installed_on, contents) =
            ("1".into(), Default::default(), Contents::default());
        let record =
            Record { version, published_at: None, integrity: None, installed_on, contents };
        cache.finish(&id, "1", &lease, &record).unwrap();
        // File times are coarser than the clock.
        std::thread::sleep(Duration::from_millis(20));
        lease
    }

    fn has(cache: &Cache, name: &str) -> bool {
        cache.find(&format!("npm:{name}").parse().unwrap(), "1").is_some()
    }

    #[test]
    fn the_least_recently_used_go_first_and_those_in_use_stay() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::open(root.path()).unwrap();
        let fill = |file: &Path| fs::write(file, vec![1; MIB]).unwrap();
        let _held = install(&cache, "held", fill);
        for name in ["reused", "old", "older", "new"] {
            install(&cache, name, fill);
        }
        assert!(has(&cache, "reused"));
        fs::create_dir(cache.downloads()).unwrap();
        fill(&cache.downloads().join("data"));

        let limit = 4 * MIB as u64;
        assert!(cache.may_exceed(limit));
        cache.evict(limit).unwrap();
        let kept = ["held", "reused", "old", "older", "new"].map(|name| has(&cache, name));
        assert_eq!(kept, [true, true, false, false, true]);
        assert!(tree_bytes(root.path()) < limit && !cache.may_exceed(limit));
    }

    #[test]
    fn a_file_that_installs_share_counts_once() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::open(root.path()).unwrap();
        let shared = root.path().join("shared");
        fs::write(&shared, vec![1; MIB]).unwrap();
        for name in ["a", "b", "c"] {
            install(&cache, name, |file| fs::hard_link(&shared, file).unwrap());
        }
        cache.evict(2 * MIB as u64).unwrap();
        assert!(["a", "b", "c"].iter().all(|name| has(&cache, name)));
    }
}
