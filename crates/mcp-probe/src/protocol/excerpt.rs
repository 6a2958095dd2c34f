//! Keeping both ends of output that may never stop.

use std::collections::VecDeque;

/// Bytes kept at each end.
const END_BYTES: usize = 4096;

/// The first and last 4 KiB of a stream. The cause of a crash can be at either end.
#[derive(Debug, Clone, Default)]
pub(crate) struct Excerpt {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    seen: usize,
}

impl Excerpt {
    /// The excerpt of bytes that are all at hand.
    pub(crate) fn of(bytes: &[u8]) -> String {
        let mut excerpt = Self::default();
        excerpt.push(bytes);
        excerpt.text()
    }

    /// Adds the next bytes of the stream.
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        self.seen = self.seen.saturating_add(bytes.len());
        let (head, rest) = bytes.split_at(bytes.len().min(END_BYTES - self.head.len()));
        self.head.extend_from_slice(head);
        self.tail.extend(&rest[rest.len().saturating_sub(END_BYTES)..]);
        self.tail.drain(..self.tail.len().saturating_sub(END_BYTES));
    }

    /// How many bytes were pushed, kept or not.
    pub(crate) fn seen(&self) -> usize {
        self.seen
    }

    /// What was kept, with a line that says how much was not.
    pub(crate) fn text(&self) -> String {
        let mut bytes = self.head.clone();
        let left_out = self.seen - self.head.len() - self.tail.len();
        if left_out > 0 {
            bytes.extend(tooltally_core::Cut::Bytes(left_out).to_string().bytes());
        }
        bytes.extend(&self.tail);
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ends_are_kept_however_the_stream_is_cut() {
        let text = format!("first{}last", "-".repeat(20_000));
        let whole = Excerpt::of(text.as_bytes());
        assert!(whole.starts_with("first") && whole.ends_with("last"));
        assert!(whole.contains("\n[11817 bytes left out]\n"));
        for size in [1, 7, 4096, 5000] {
            let mut excerpt = Excerpt::default();
            text.as_bytes().chunks(size).for_each(|chunk| excerpt.push(chunk));
            assert_eq!(excerpt.text(), whole);
        }
    }

    #[test]
    fn a_character_across_the_middle_of_short_output_survives() {
        let text = format!("{}é", "a".repeat(END_BYTES - 1));
        assert_eq!(Excerpt::of(text.as_bytes()), text);
    }
}
