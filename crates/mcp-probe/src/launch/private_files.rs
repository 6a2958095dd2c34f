//! Finds the files that hold credentials, at any depth of the folders that a server may read.

use std::collections::HashMap;
use std::fs::{DirEntry, File};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use tokio::sync::OnceCell;
use tooltally_core::{FileKind, is_private_file};

use crate::{files::entries_in, lock};

/// Folders with very many entries, none of them a project's file.
const NOT_SEARCHED: [&str; 4] = [".git/objects", "/dev", "/proc", "/sys"];

/// Searches each folder once, however many servers may read it.
#[derive(Debug, Default)]
pub(super) struct PrivateFiles(Mutex<HashMap<PathBuf, Arc<OnceCell<Vec<PathBuf>>>>>);

impl PrivateFiles {
    /// The real paths of the private files among `paths` and below them.
    pub(super) async fn within(&self, paths: &[PathBuf]) -> std::io::Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        let mut folders = Vec::new();
        for path in paths {
            let Ok(real) = path.canonicalize() else { continue };
            if real.is_dir() {
                folders.push(real);
            } else if is_private(path) || is_private(&real) {
                found.push(real);
            }
        }
        folders.sort_unstable();
        folders.dedup_by(|inner, outer| inner.starts_with(outer));
        for folder in folders {
            let search = Arc::clone(lock(&self.0).entry(folder.clone()).or_default());
            let start = || tokio::task::spawn_blocking(move || search_below(folder));
            found.extend_from_slice(search.get_or_try_init(start).await?);
        }
        Ok(found)
    }
}

fn is_private(file: &Path) -> bool {
    let parts = file.parent().zip(file.file_name());
    parts.is_some_and(|(folder, name)| is_private_file(folder, name, false))
}

/// Links are not followed. A link's target is readable only if it is in a searched folder itself.
fn search_below(root: PathBuf) -> Vec<PathBuf> {
    let (mut found, mut folders) = (Vec::new(), vec![root]);
    while let Some(folder) = folders.pop() {
        if NOT_SEARCHED.iter().any(|skipped| folder.ends_with(skipped)) {
            continue;
        }
        for entry in entries_in(&folder) {
            let Ok(kind) = entry.file_type() else { continue };
            let is_private = is_private_file(&folder, &entry.file_name(), kind.is_dir());
            if is_private && kind.is_symlink() {
                found.extend(link_target(&folder, &entry.path()));
            } else if is_private {
                found.push(entry.path());
            } else if kind.is_dir() {
                folders.push(entry.path());
            } else if kind.is_file() && is_a_plan_or_results(&folder, &entry) {
                found.push(entry.path());
            }
        }
    }
    found
}

/// Whether tooltally wrote the file. Only JSON files that are private to their owner are opened.
fn is_a_plan_or_results(folder: &Path, entry: &DirEntry) -> bool {
    let name = entry.file_name();
    let mut head = [0; 32];
    Path::new(&name).extension().is_some_and(|kind| kind == "json" || kind == "jsonl")
        && !folder.iter().any(|part| part == "node_modules")
        && entry.metadata().is_ok_and(|file| file.mode() & 0o077 == 0)
        && File::open(entry.path()).and_then(|mut file| file.read_exact(&mut head)).is_ok()
        && FileKind::of(&head).is_some()
}

/// What a link with a private name leads to, unless hiding that would hide more than credentials.
fn link_target(folder: &Path, link: &Path) -> Option<PathBuf> {
    let real = link.canonicalize().ok()?;
    let is_private = is_private_file(folder, link.file_name()?, real.is_dir());
    (is_private && (real.is_file() || real.is_dir() && !folder.starts_with(&real))).then_some(real)
}
