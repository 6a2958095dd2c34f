//! The name of a catalogue entry.

use std::{fmt, str::FromStr};

use tooltally_core::serde_as_text;

use crate::{IdError, RepositoryId, ServerId, Target};

/// Names a catalogue entry by one of its parts: a package, a remote's URL, a name in the official
/// registry, or a repository as `HOST/OWNER/NAME`.
///
/// It holds untrusted text, so it must be encoded before it becomes part of a path.
///
/// ```
/// # use tooltally_census::EntryId;
/// assert_eq!("pypi:Tide_Tables@2.0".parse::<EntryId>()?.as_str(), "pypi:tide-tables");
/// assert_eq!("io.github.Acme/tides".parse::<EntryId>()?.as_str(), "io.github.Acme/tides");
/// # Ok::<(), tooltally_census::IdError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryId(String);

impl EntryId {
    /// The id as it appears in files.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The same id with the tokens of an address masked, as [`Target::id`] does.
    pub fn masked(&self) -> Self {
        self.0.parse::<Target>().map_or_else(|_| self.clone(), |target| (&target.id()).into())
    }
}

impl From<&ServerId> for EntryId {
    fn from(server: &ServerId) -> Self {
        Self(server.to_string())
    }
}

impl From<&RepositoryId> for EntryId {
    fn from(repository: &RepositoryId) -> Self {
        Self(repository.to_string())
    }
}

impl fmt::Display for EntryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl FromStr for EntryId {
    type Err = IdError;

    fn from_str(text: &str) -> Result<Self, IdError> {
        let text = text.trim();
        match text.split_once('/') {
            Some((first, _)) if !first.contains(':') && !first.starts_with('@') => {
                Ok(Self(text.to_owned()))
            }
            _ => Ok((&text.parse::<ServerId>()?).into()),
        }
    }
}

serde_as_text!(EntryId);
