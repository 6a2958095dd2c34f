//! Chance that depends only on who asks and about what, so that any day can be worked out alone.

use std::hash::{DefaultHasher, Hash, Hasher};

#[derive(Debug, Clone, Copy)]
pub(super) struct Dice(pub usize);

impl Dice {
    /// A whole number below `sides`.
    pub(super) fn roll(self, about: impl Hash, sides: usize) -> usize {
        let mut hasher = DefaultHasher::new();
        (self.0, about).hash(&mut hasher);
        (hasher.finish() % sides as u64) as usize
    }

    pub(super) fn chance(self, about: impl Hash, percent: usize) -> bool {
        self.roll(about, 100) < percent
    }

    pub(super) fn pick<T>(self, about: impl Hash, items: &[T]) -> &T {
        &items[self.roll(about, items.len())]
    }

    /// A count with a long tail, as stars and downloads have: half are below twice `least`.
    pub(super) fn long_tail(self, about: impl Hash, least: u64) -> u64 {
        least * 100_000 / (1 + self.roll(about, 100_000) as u64)
    }
}
