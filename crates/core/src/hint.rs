//! What to do about a result.

use std::{convert::Infallible, fmt, str::FromStr};

use crate::{Reason, serde_as_text};

/// What to do next. Its text names no flag, and a program that has flags can match on it to name
/// its own. It is serialised as its text, and so is read back as [`Hint::Text`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Hint {
    /// The [usual advice](Reason::hint) for a reason.
    Usual(Reason),
    /// Let the server read this path.
    AllowRead(String),
    /// Run the server with no sandbox.
    RunUnconfined,
    /// Give the server its real credentials.
    PassCredentials,
    /// Any other advice.
    Text(String),
}

impl Hint {
    /// The part that may quote a server or a user.
    pub fn text_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::AllowRead(text) | Self::Text(text) => Some(text),
            Self::Usual(_) | Self::RunUnconfined | Self::PassCredentials => None,
        }
    }
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Usual(reason) => reason.hint().unwrap_or_default(),
            Self::AllowRead(path) => return write!(f, "let it read {path}"),
            Self::RunUnconfined => "it needs its own folder or your home, so run it unconfined",
            Self::PassCredentials => "it was given placeholders; pass it the real values",
            Self::Text(text) => text,
        })
    }
}

/// Hints that read the same are equal, so that an observation equals its copy in a file.
impl PartialEq for Hint {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

impl FromStr for Hint {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self::Text(text.to_owned()))
    }
}

serde_as_text!(Hint);
