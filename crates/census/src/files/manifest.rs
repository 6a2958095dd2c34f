//! The list of a version's files, with their hashes.

use std::io::{self, BufReader, Read, Write};

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Month;
use crate::shape::described;

described! {
    /// What one published version consists of.
    #[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Manifest {
        /// The UTC day of publication. Publishing again on that day replaces the version.
        pub version: Date,
        /// When it was published.
        pub published_at: Timestamp,
        /// What the files stand for.
        #[serde(default)]
        pub statement: String,
        /// The hash function: `sha256`.
        pub hash: String,
        /// The first month of history in the files, when earlier months are left out.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub history_from: Option<Month>,
        /// Every file but the manifests, sorted by path.
        pub files: Vec<FileEntry>,
        /// Every published version, newest first. Only `manifest.json` has this.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub versions: Vec<VersionEntry>,
    }

    /// One file of a version.
    #[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
    pub struct FileEntry {
        /// Its path, relative to `data/`.
        pub path: String,
        /// The SHA-256 of its bytes, in hex.
        pub sha256: String,
        /// Its size.
        pub bytes: u64,
    }

    /// A version that was published.
    #[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
    pub struct VersionEntry {
        /// Its UTC day.
        pub version: Date,
        /// When it was published.
        pub published_at: Timestamp,
        /// The path of its own manifest, relative to `data/`.
        pub manifest: String,
        /// The SHA-256 of that manifest, in hex, for the versions before this one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub sha256: Option<String>,
    }
}

/// The hex SHA-256 of everything that `input` gives.
pub(crate) fn sha256_of(input: impl Read) -> io::Result<String> {
    let mut hashing = Hashing::new(io::sink());
    io::copy(&mut BufReader::with_capacity(1 << 16, input), &mut hashing)?;
    Ok(hashing.finish(String::new()).sha256)
}

/// A writer that also computes the hash and size of what is written.
pub(crate) struct Hashing<W> {
    to: W,
    hash: Sha256,
    bytes: u64,
}

impl<W: Write> Hashing<W> {
    pub(crate) fn new(to: W) -> Self {
        Self { to, hash: Sha256::new(), bytes: 0 }
    }

    pub(crate) fn finish(self, path: String) -> FileEntry {
        FileEntry { path, sha256: hex::encode(self.hash.finalize()), bytes: self.bytes }
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.to.write(bytes)?;
        self.hash.update(&bytes[..written]);
        self.bytes += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.to.flush()
    }
}
