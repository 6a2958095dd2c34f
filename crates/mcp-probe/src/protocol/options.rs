//! What the caller decides about a conversation.

use std::time::Duration;

/// How to talk to a server.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Options {
    /// The time allowed for the handshake and the tool list. Default: 20 seconds.
    pub timeout: Duration,
    /// The only revision to ask for. Default: the newest that the server speaks.
    pub protocol: Option<Revision>,
}

impl Default for Options {
    fn default() -> Self {
        Self { timeout: tooltally_core::ProbeSettings::DEFAULT_TIMEOUT, protocol: None }
    }
}

impl Options {
    /// The time-out, capped so that adding it to an instant cannot overflow.
    pub(crate) fn allowance(&self) -> Duration {
        self.timeout.min(Duration::from_secs(365 * 86_400))
    }

    /// The least time that a list gets, however late the handshake ended.
    pub(crate) fn grace(&self) -> Duration {
        (self.allowance() / 4).max(self.timeout.min(Duration::from_secs(2)))
    }
}

/// A published revision of the protocol. Later ones compare greater.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[strum(parse_err_ty = UnknownRevision, parse_err_fn = UnknownRevision::new)]
#[non_exhaustive]
pub enum Revision {
    /// The first, with stdio and HTTP+SSE.
    #[strum(serialize = "2024-11-05")]
    V2024_11_05,
    /// Adds Streamable HTTP.
    #[strum(serialize = "2025-03-26")]
    V2025_03_26,
    /// Adds the version header and drops batches.
    #[strum(serialize = "2025-06-18")]
    V2025_06_18,
    /// The last that opens with `initialize`.
    #[strum(serialize = "2025-11-25")]
    V2025_11_25,
    /// Stateless: opens with `server/discover`.
    #[strum(serialize = "2026-07-28")]
    V2026_07_28,
}

impl Revision {
    /// Every revision, oldest first.
    pub const ALL: [Self; 5] = [
        Self::V2024_11_05,
        Self::V2025_03_26,
        Self::V2025_06_18,
        Self::V2025_11_25,
        Self::V2026_07_28,
    ];

    /// The date that names it.
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// Whether every request stands alone, with no `initialize`.
    pub fn is_stateless(self) -> bool {
        self >= Self::V2026_07_28
    }
}

/// Text that names no published revision.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a protocol revision; use one of {all}", all = Revision::ALL.map(Revision::as_str).join(", "))]
pub struct UnknownRevision(String);

impl UnknownRevision {
    fn new(text: &str) -> Self {
        Self(text.to_owned())
    }
}
