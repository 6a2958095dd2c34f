//! Hashes the crate's source, so that a cache of its results is dropped whenever a rule changes.
//! `core` and `census` link to this file.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::{fs, io, path::Path};

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    hash_tree(Path::new("src"), &mut hasher)?;
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=SOURCE_HASH={:016x}", hasher.finish());
    Ok(())
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        return fs::read(path).map(|bytes| bytes.hash(hasher));
    }
    let inside = path.read_dir()?.map(|entry| Ok(entry?.path()));
    let mut inside = inside.collect::<io::Result<Vec<_>>>()?;
    inside.sort();
    inside.iter().try_for_each(|path| hash_tree(path, hasher))
}
