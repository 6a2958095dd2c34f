//! Reading a file that the user named, or standard input for `-`.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use tooltally_census::Secrets;

/// How a path is named in messages.
pub fn name(path: &Path) -> String {
    match path.display().to_string() {
        _ if is_stdin(path) => "standard input".into(),
        // An address that lacks its scheme is taken for a file.
        name if name.contains('?') && !path.exists() => Secrets::mask_typed(&name),
        name => name,
    }
}

pub fn is_stdin(path: &Path) -> bool {
    path == "-"
}

pub fn read(path: &Path, limit: ByteSize) -> Result<Vec<u8>> {
    let read = || {
        let (source, size): (Box<dyn Read>, _) = if is_stdin(path) {
            ensure!(!io::stdin().is_terminal(), "it is a terminal; name a file, or pipe one in");
            (Box::new(io::stdin()), 0)
        } else {
            let file = File::open(path)?;
            let size = file.metadata()?.len();
            (Box::new(file), size)
        };
        let mut bytes = Vec::new();
        if size <= limit.0 {
            bytes.reserve(size as usize);
            source.take(limit.0 + 1).read_to_end(&mut bytes)?;
        }
        ensure!(size.max(bytes.len() as u64) <= limit.0, "it is larger than the limit of {limit}");
        Ok(bytes)
    };
    read().with_context(|| format!("could not read {}", name(path)))
}

/// The same as text: UTF-8 or, with a byte-order mark, UTF-16.
pub fn text(path: &Path, limit: ByteSize) -> Result<String> {
    let bytes = read(path, limit)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed, "{} is not UTF-8 text; save it as UTF-8", name(path));
    Ok(text.into_owned())
}
