//! Why a request gave no usable answer.

use std::time::Duration;

use tooltally_core::json::{JsonError, JsonErrorKind};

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
    /// The answer took too long.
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
    /// It refused a batch, but may accept smaller ones.
    #[error("refused a batch ({0})")]
    Batch(String),
    /// The request needs a token, and there is none that works.
    #[error("needs a token for this")]
    NeedsToken,
    /// A name cannot be sent as one, such as `..`.
    #[error("cannot be asked about such a name")]
    BadName,
    /// It has no default address, and none was given.
    #[error("has no known address")]
    NoAddress,
    /// The caller has switched it off.
    #[error("is disabled in the settings")]
    Disabled,
}

impl Problem {
    /// An answer that is not as documented, in the way that `what` says.
    pub fn shape(what: &str) -> Self {
        Self::Malformed(format!("an answer of an unexpected shape: {what}"))
    }

    /// Whether the same request may well succeed soon.
    pub fn is_transient(&self) -> bool {
        matches!(
            self,
            Self::Unreachable(_)
                | Self::Interrupted(_)
                | Self::TimedOut
                | Self::Malformed(_)
                | Self::Incomplete(_)
                | Self::Status(408 | 429 | 500..)
        )
    }
}

/// The parser's own messages quote the body, which might echo a secret.
impl From<JsonError> for Problem {
    fn from(error: JsonError) -> Self {
        let message = error.to_string();
        match (error.kind, message.split_once(" at line")) {
            (JsonErrorKind::CutShort, _) => Self::Malformed("JSON that was cut short".into()),
            (JsonErrorKind::Shape, Some((start, _))) if start.starts_with("missing field") => {
                Self::shape(start)
            }
            (JsonErrorKind::Shape, _) => Self::shape("a value of another type"),
            (JsonErrorKind::Syntax, _) => Self::Malformed("something other than JSON".into()),
        }
    }
}
