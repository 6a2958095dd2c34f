//! Why a service gave no usable answer.

use tooltally_core::{Measure, Source};
use tooltally_net::Problem;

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

impl From<&FetchError> for Measure {
    fn from(error: &FetchError) -> Self {
        match error.problem {
            Problem::Incomplete(_) => Self::Incomplete(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}

pub(crate) type Result<T, E = FetchError> = std::result::Result<T, E>;
