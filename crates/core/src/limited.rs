//! Reading no more than a limit.

use std::fs::File;
use std::io::{self, Read};

/// All of a file or pipe, or `None` if it has more than `limit` bytes.
pub fn read(file: &File, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let size = file.metadata()?.len();
    if size > limit {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= limit).then_some(bytes))
}

/// The next `count` bytes, or fewer at the end.
pub fn head(source: impl Read, count: u64) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    source.take(count).read_to_end(&mut head).map(|_| head)
}
