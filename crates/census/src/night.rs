//! The terms in which probes are scheduled and counted.

use tooltally_core::closed_list;

closed_list! {
    /// A group of servers with its own schedule and its own denominator.
    pub enum Family {
        /// The packages named in the settings and the most downloaded that need no set-up, nightly.
        Nightly = "top500_nightly",
        /// Every package that needs no set-up, a seventh each day.
        WeeklySweep = "weekly_sweep",
        /// Every other package, a seventh each day.
        SetupSweep = "setup_sweep",
        /// Every remote server, daily.
        RemoteDaily = "remote_daily",
    }
}

closed_list! {
    /// How a version came to be probed.
    pub enum Origin {
        /// A scheduled run found it as the current version.
        Nightly = "nightly",
        /// It is an older version, installed later.
        Backfill = "backfill",
        /// It was copied from an earlier record. tooltally reads this value, and never writes it.
        Carried = "carried",
    }
}

/// A package's place on a night's roster.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct RosterPlace {
    /// Its rank, counting from 1.
    pub rank: u32,
    /// The package.
    pub server: crate::ServerId,
    /// Its downloads in the week before, if they were measured.
    pub weekly_downloads: Option<u64>,
}
