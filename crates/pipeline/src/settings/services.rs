//! The tables that say which outside services are asked, and for how long.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Deserialize;
use tooltally_census::{ListingSource, Source};

use super::units::budget;

/// Where servers are found.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Discover {
    /// The listings to crawl.
    pub sources: Vec<ListingSource>,
    /// How long the stage may take.
    #[serde(deserialize_with = "budget")]
    pub budget: Duration,
}

impl Default for Discover {
    fn default() -> Self {
        Self { sources: Vec::new(), budget: Duration::from_secs(30 * 60) }
    }
}

/// How signals are collected.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Signals {
    /// How long the stage may take.
    #[serde(deserialize_with = "budget")]
    pub budget: Duration,
    pub(super) exact_counts: bool,
    pub(super) disable: BTreeSet<Source>,
    pub(super) pace_loopback: bool,
}

impl Default for Signals {
    fn default() -> Self {
        let budget = tooltally_signals::collect::Options::new(jiff::Timestamp::UNIX_EPOCH).budget;
        Self { budget, exact_counts: false, disable: BTreeSet::new(), pace_loopback: false }
    }
}
