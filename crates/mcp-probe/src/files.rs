//! Walking and removing folders that foreign code may have written. Links are never followed.

use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

/// The metadata of everything in a tree that can be reached.
pub(crate) fn tree_metadata(root: &Path) -> impl Iterator<Item = Metadata> {
    WalkDir::new(root).into_iter().flatten().filter_map(|entry| entry.metadata().ok())
}

/// The entries of a folder, or none when it cannot be read.
pub(crate) fn entries_in<P: AsRef<Path>>(folder: P) -> impl Iterator<Item = DirEntry> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

pub(crate) fn paths_in<P: AsRef<Path>>(folder: P) -> impl Iterator<Item = PathBuf> {
    entries_in(folder).map(|entry| entry.path())
}

/// The disk space that a tree takes.
pub(crate) fn tree_bytes(root: &Path) -> u64 {
    tree_metadata(root).map(|file| file.blocks() * 512).sum()
}

/// Removes a tree, including folders that were made read-only. Nothing may still be writing it.
pub(crate) fn remove_tree(root: &Path) -> io::Result<()> {
    match fs::remove_dir_all(root) {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            let mut folders = vec![root.to_owned()];
            while let Some(folder) = folders.pop() {
                fs::set_permissions(&folder, PermissionsExt::from_mode(0o700))?;
                for entry in fs::read_dir(folder)?.flatten() {
                    if entry.file_type()?.is_dir() {
                        folders.push(entry.path());
                    }
                }
            }
            fs::remove_dir_all(root)
        }
        other => other,
    }
}
