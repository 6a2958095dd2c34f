//! Flags that several commands share.

mod census;
mod configs;
mod probing;

pub use census::{CensusDir, Limits, Only, ReplaceHistory};
pub use configs::{Configs, Locking, progress};
pub use probing::Probing;
