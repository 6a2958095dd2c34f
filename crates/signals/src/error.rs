//! Why a service gave no usable answer.

use std::time::Duration;

use tooltally_core::{Measure, Source};

/// A service gave no usable answer. Record a gap, never a zero.
///
/// It quotes no address and nothing that the service sent, so it cannot hold a secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{} {problem}", service.info().title)]
pub struct FetchError {
    /// Who was asked.
    pub service: Source,
    /// What went wrong.
    pub problem: Problem,
}

/// What went wrong with a request. Each message continues a sentence about the service.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// No connection could be made.
    #[error("could not be reached ({0})")]
    Unreachable(String),
    /// The connection broke, or a redirect could not be followed.
    #[error("did not finish its answer ({0})")]
    Interrupted(String),
    /// The answer took longer than [`Config::timeout`](crate::Config::timeout).
    #[error("did not answer in time")]
    TimedOut,
    /// It kept refusing, or asked for a longer pause than is allowed.
    #[error("is limiting our requests")]
    RateLimited {
        /// The pause that it last asked for.
        wait: Duration,
    },
    /// It answered with an unexpected HTTP status.
    #[error("answered HTTP {0}")]
    Status(u16),
    /// The answer did not have the documented shape.
    #[error("sent {0}")]
    Malformed(String),
    /// The answer was over this many bytes.
    #[error("sent more than the limit of {} MiB", .0 >> 20)]
    TooLarge(usize),
    /// It said that its answer is partial.
    #[error("answered in part: {0}")]
    Incomplete(&'static str),
    /// It refused a batch, whose halves it may well accept.
    #[error("refused a batch ({0})")]
    Batch(String),
    /// The request needs a GitHub token, and there is none that works.
    #[error("needs a token for this")]
    NeedsToken,
    /// A name cannot be sent as one, such as `..`.
    #[error("cannot be asked about such a name")]
    BadName,
    /// It has no default address, and none was given.
    #[error("has no known address")]
    NoAddress,
    /// [`Config::disabled`](crate::Config::disabled) names it.
    #[error("is disabled in the settings")]
    Disabled,
}

impl Problem {
    pub(crate) fn shape(what: &str) -> Self {
        Self::Malformed(format!("an answer of an unexpected shape: {what}"))
    }

    pub(crate) fn of(self, service: Source) -> FetchError {
        FetchError { service, problem: self }
    }
}

impl FetchError {
    /// A next step, when there is one that the user can take.
    pub fn hint(&self) -> Option<&'static str> {
        match self.problem {
            Problem::Unreachable(_) => Some("check the network and any proxy"),
            Problem::NeedsToken => Some("set GITHUB_TOKEN; it needs no permissions"),
            Problem::RateLimited { .. } => Some("try again later"),
            Problem::NoAddress => Some("install npm and uv, or name it under [endpoints]"),
            _ => None,
        }
    }
}

impl From<&FetchError> for Measure {
    fn from(error: &FetchError) -> Self {
        match error.problem {
            Problem::Incomplete(_) => Self::Incomplete(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}

pub(crate) type Result<T, E = FetchError> = std::result::Result<T, E>;
