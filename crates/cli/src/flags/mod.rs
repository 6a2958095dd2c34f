//! Flags that several commands share.

mod census;
mod configs;
mod probing;

pub(crate) use census::{CensusDir, Limits, Only, ReplaceHistory};
pub(crate) use configs::{Configs, Locking, progress};
pub(crate) use probing::Probing;
