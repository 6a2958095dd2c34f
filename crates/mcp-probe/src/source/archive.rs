//! Reads a tarball's code into memory, within limits.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Component, Path};

use flate2::read::MultiGzDecoder;
use tar::{Archive, Entry, EntryType};

use super::{MAX_CODE_BYTES, MAX_ENTRIES, MAX_FILE_BYTES, MAX_UNPACKED_BYTES, Unreadable, triage};
use crate::pattern::pattern;

const MAX_PATH_BYTES: usize = 1024;

#[derive(Default)]
pub(super) struct Contents {
    /// JavaScript, TypeScript and JSON, by path within the package.
    pub files: BTreeMap<String, String>,
    pub warnings: Vec<String>,
}

impl Contents {
    pub(super) fn pass_over(&mut self, path: &str, cause: &str) {
        self.files.remove(path);
        self.warnings.push(format!("{path} was passed over: {cause}"));
    }
}

pub(super) fn unpack(tarball: impl Read) -> Result<Contents, Unreadable> {
    let mut archive = Archive::new(MultiGzDecoder::new(tarball).take(MAX_UNPACKED_BYTES + 1));
    let contents = read_entries(&mut archive);
    if archive.into_inner().limit() == 0 { Err(Unreadable::UnpackedSize) } else { contents }
}

fn read_entries(archive: &mut Archive<impl Read>) -> Result<Contents, Unreadable> {
    let mut contents = Contents::default();
    let mut code_bytes = 0;
    for (count, entry) in archive.entries()?.enumerate() {
        let mut entry = entry?;
        if count == MAX_ENTRIES {
            return Err(Unreadable::Entries);
        }
        // By the header, so that a bomb is refused before it is inflated.
        if entry.raw_file_position().saturating_add(entry.size()) > MAX_UNPACKED_BYTES {
            return Err(Unreadable::UnpackedSize);
        }
        let Some(path) = source_path(&entry, &mut contents)? else { continue };
        if entry.size() > MAX_FILE_BYTES {
            if triage::is_source(&path) {
                let cause = format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20);
                contents.pass_over(&path, &cause);
            }
            continue;
        }
        if let Some(bytes) = read_source(&path, &mut entry)? {
            code_bytes += bytes.len() as u64;
            if code_bytes > MAX_CODE_BYTES {
                return Err(Unreadable::CodeSize);
            }
            let text = String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned();
            contents.files.insert(path, text);
        }
    }
    Ok(contents)
}

/// The path of a regular file of the package's own, without the folder that holds them all.
fn source_path(
    entry: &Entry<impl Read>,
    contents: &mut Contents,
) -> Result<Option<String>, Unreadable> {
    let written = String::from_utf8_lossy(&entry.path_bytes()).replace('\\', "/");
    if written.len() > MAX_PATH_BYTES {
        return Err(Unreadable::Archive(format!("a path is longer than {MAX_PATH_BYTES} bytes")));
    }
    let parts = Path::new(&written).components().filter(|part| *part != Component::CurDir);
    let names = parts.map(|part| match part {
        Component::Normal(name) => name.to_str(),
        _ => None,
    });
    let Some(names) = names.collect::<Option<Vec<_>>>() else {
        contents.pass_over(&written, "its path leads out of the package");
        return Ok(None);
    };
    let path = names.get(1..).unwrap_or_default().join("/");
    Ok(match entry.header().entry_type() {
        _ if triage::is_dependency(&path) => None,
        EntryType::Regular | EntryType::Continuous => Some(path),
        EntryType::Symlink | EntryType::Link => {
            contents.pass_over(&path, "it is a link");
            None
        }
        _ => None,
    }
    .filter(|path| triage::is_source(path) || Path::new(path).extension().is_none()))
}

/// A file with no extension is code if its first line names a JavaScript runtime.
fn read_source(path: &str, entry: &mut Entry<impl Read>) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    entry.take(64).read_to_end(&mut bytes)?;
    let is_script = pattern!("^#!.*(?:node|bun|tsx)").is_match(&String::from_utf8_lossy(&bytes));
    if !is_script && !triage::is_source(path) {
        return Ok(None);
    }
    bytes.reserve_exact(entry.size() as usize);
    entry.read_to_end(&mut bytes)?;
    if (bytes.len() as u64) < entry.size() {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(Some(bytes))
}
