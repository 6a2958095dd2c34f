//! Reading a file that the user named, or standard input for `-`.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::path::Path;

use bytesize::ByteSize;
use tooltally_core::{Secrets, limited};

use crate::error::{Error, Result};

/// How a path is named in messages.
pub fn name(path: &Path) -> String {
    match path.display().to_string() {
        _ if is_stdin(path) => "standard input".into(),
        // An address that lacks its scheme is taken for a file.
        name if name.contains('?') && !path.exists() => Secrets::mask_typed(&name),
        name => name,
    }
}

pub(crate) fn is_stdin(path: &Path) -> bool {
    path == "-"
}

/// The bytes of a file, of which there may be `limit` at most.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let read = || {
        let file = if !is_stdin(path) {
            File::open(path)?
        } else if io::stdin().is_terminal() {
            return Err(io::Error::other("it is a terminal; name a file, or pipe one in"));
        } else {
            io::stdin().as_fd().try_clone_to_owned()?.into()
        };
        let too_large = || format!("it is larger than the limit of {}", ByteSize(limit));
        limited::read(&file, limit)?.ok_or_else(|| io::Error::other(too_large()))
    };
    read().map_err(|error| Error::Read(name(path), error))
}

/// The same as text: UTF-8 or, with a byte-order mark, UTF-16.
pub fn text(path: &Path, limit: u64) -> Result<String> {
    let bytes = read(path, limit)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed { Err(Error::NotUtf8(name(path))) } else { Ok(text.into_owned()) }
}
