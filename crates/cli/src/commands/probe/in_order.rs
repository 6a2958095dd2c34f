//! Prints lines in the order asked for, although they are ready in another.

use std::collections::BTreeMap;

/// The most output that may wait for a slow server. Past it, that server is printed out of order.
const MAX_HELD_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(super) struct InOrder {
    next: usize,
    held: BTreeMap<usize, String>,
    held_bytes: usize,
}

impl InOrder {
    /// Takes the line at `position`, and gives back those whose turn has come.
    pub(super) fn add(&mut self, position: usize, line: String) -> impl Iterator<Item = String> {
        self.held_bytes += line.len();
        self.held.insert(position, line);
        std::iter::from_fn(|| {
            let first = self.held.first_entry()?;
            if *first.key() > self.next && self.held_bytes <= MAX_HELD_BYTES {
                return None;
            }
            self.next = self.next.max(first.key() + 1);
            self.held_bytes -= first.get().len();
            Some(first.remove())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_line_holds_back_only_so_much() {
        let mut order = InOrder::default();
        let mut add = |position, bytes| {
            order.add(position, "x".repeat(bytes)).map(|line| line.len()).collect::<Vec<_>>()
        };
        assert!(add(1, 11).is_empty());
        assert_eq!(add(0, 10), [10, 11]);
        assert!(add(4, 14).is_empty());
        assert_eq!(add(3, MAX_HELD_BYTES), [MAX_HELD_BYTES, 14]);
        assert_eq!(add(2, 12), [12]);
    }
}
