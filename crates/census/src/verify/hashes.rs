//! Checks the manifests against each other, and against the bytes on disk.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path};
use std::{fs, io};

use super::{Log, unreadable};
use crate::files::{Census, DataFile, FileEntry, Manifest, VersionEntry};
use crate::files::{open_regular, sha256_of, walk};

const MANIFEST: DataFile = DataFile::Manifest;

pub(super) fn check(census: &Census, log: &mut Log) {
    let manifest = census.manifest();
    log.expect(MANIFEST, "hash", manifest.hash.as_str(), "sha256");
    if !manifest.files.is_sorted_by(|a, b| a.path < b.path) {
        log.problem(MANIFEST, "its files are not sorted by path, or one is repeated");
    }
    log.in_parallel(&manifest.files, |entry, log| check_file(census, entry, log));
    check_versions(census, log);
    check_unlisted(census, log);
}

fn check_file(census: &Census, entry: &FileEntry, log: &mut Log) {
    let FileEntry { path, sha256, bytes } = entry;
    if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
        return log.problem(MANIFEST, format_args!("{path:?} is outside the data folder"));
    }
    // Check the size first, since a sparse file can be too large to hash.
    let metadata = census.dir().join(path).metadata().ok();
    let size = metadata.filter(|file| file.is_file()).map(|file| file.len());
    if let Some(found) = size.filter(|found| found != bytes) {
        return log.problem(path, format_args!("has {found} bytes; the manifest says {bytes}"));
    }
    match hash_file(census, path) {
        Ok(found) if found == *sha256 => {}
        Ok(_) => log.problem(path, "its SHA-256 is not the one in the manifest"),
        Err(error) => log.problem(path, unreadable(&error)),
    }
}

fn hash_file(census: &Census, path: &str) -> io::Result<String> {
    sha256_of(open_regular(&census.dir().join(path))?)
}

fn check_versions(census: &Census, log: &mut Log) {
    let Manifest { version: newest, versions, files, .. } = census.manifest();
    if versions.first().is_none_or(|first| first.version != *newest)
        || !versions.is_sorted_by(|a, b| a.version > b.version)
    {
        log.problem(MANIFEST, format_args!("its versions do not run backwards from {newest}"));
    }
    let files: HashMap<_, _> = files.iter().map(|entry| (entry.path.as_str(), entry)).collect();
    for VersionEntry { version, published_at, manifest: path, sha256 } in versions {
        let file = DataFile::VersionManifest(*version);
        if !path.ends_with(&file.to_string()) {
            log.problem(MANIFEST, format_args!("version {version} does not point to {file}"));
        }
        let Some(own) = log.read(census.json::<Manifest>(file)) else { continue };
        let agrees = if version == newest {
            Manifest { versions: versions.clone(), ..own.clone() } == *census.manifest()
        } else {
            sha256.is_none() || hash_file(census, &file.to_string()).ok() == *sha256
        };
        if !agrees || (own.version, own.published_at) != (*version, *published_at) {
            log.problem(file, format_args!("is not the manifest that {MANIFEST} describes"));
            continue;
        }
        let rankings = DataFile::Rankings(*version).to_string();
        let then = own.files.iter().find(|entry| entry.path == rankings);
        if files.get(rankings.as_str()).is_some_and(|now| Some(*now) != then) {
            log.problem(rankings, format_args!("has changed since {file} was published"));
        }
    }
}

/// No hash covers the newest manifests, so their bytes are compared with what this release writes.
pub(super) fn check_manifest_bytes(census: &Census, log: &mut Log) {
    let newest = census.manifest();
    if newest.versions.iter().skip(1).any(|earlier| earlier.sha256.is_none()) {
        log.problem(MANIFEST, "an earlier version lacks its hash");
    }
    let own = Manifest { versions: Vec::new(), ..newest.clone() };
    for (file, manifest) in [(MANIFEST, newest), (DataFile::VersionManifest(own.version), &own)] {
        let written = serde_json::to_string_pretty(manifest).unwrap_or_default() + "\n";
        if fs::read(census.dir().join(file.to_string())).is_ok_and(|is| is != written.as_bytes()) {
            log.problem(file, "has been edited since it was written");
        }
    }
}

/// Whoever reads `roster/*.csv` would take an added file for part of the record.
fn check_unlisted(census: &Census, log: &mut Log) {
    let manifest = census.manifest();
    let manifests = manifest.versions.iter().map(|v| DataFile::VersionManifest(v.version));
    let listed = manifests.chain([MANIFEST]).map(|file| file.to_string());
    let listed = listed.chain(manifest.files.iter().map(|entry| entry.path.clone()));
    let listed: HashSet<std::path::PathBuf> = listed.map(Into::into).collect();
    let mut unlisted = Vec::new();
    let walked = walk(census.dir(), &mut |path, entry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if !is_hidden && !entry.file_type()?.is_dir() && !listed.contains(path) {
            unlisted.push(path.to_owned());
        }
        Ok(!is_hidden)
    });
    if let Err(error) = walked {
        log.problem(".", unreadable(&error));
    }
    unlisted.sort_unstable();
    for path in unlisted {
        log.problem(path.display(), format_args!("is not listed in {MANIFEST}"));
    }
}
