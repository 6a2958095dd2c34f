//! How to probe, on any machine.

use std::{num::NonZeroUsize, time::Duration};

use serde::{Deserialize, Serialize};

/// The settings of a probe that a plan carries to its workers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProbeSettings {
    /// The deadline for a handshake.
    pub timeout: Duration,
    /// Whether a started package may reach the network.
    pub network: bool,
    /// Whether discovered addresses may be loopback or private.
    pub allow_private: bool,
    /// The size of the install cache, in bytes.
    pub cache_limit: u64,
    /// How many packages to run at once, if not the machine's default.
    pub jobs: Option<NonZeroUsize>,
    /// The operator's address, for `User-Agent`.
    pub contact: Option<String>,
}

impl ProbeSettings {
    /// The deadline for a handshake, unless another is set.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(20);
    /// The size of the install cache, unless another is set.
    pub const DEFAULT_CACHE_LIMIT: u64 = 10_000_000_000;
}

impl Default for ProbeSettings {
    fn default() -> Self {
        Self {
            timeout: Self::DEFAULT_TIMEOUT,
            network: false,
            allow_private: false,
            cache_limit: Self::DEFAULT_CACHE_LIMIT,
            jobs: None,
            contact: None,
        }
    }
}
