//! One spelling for the many ways of writing a repository's address.

use crate::Secrets;
use std::{fmt, str::FromStr};

use crate::{IdError, serde_as_text};

const GITHUB: &str = "github.com";

/// A source repository, written `HOST/OWNER/NAME` in lower case.
///
/// ```
/// # use tooltally_core::RepositoryId;
/// let repository: RepositoryId = "git+ssh://git@github.com/Acme/Tides.git#main".parse()?;
/// assert_eq!(repository, "acme/tides".parse()?);
/// assert_eq!(repository.url(), "https://github.com/acme/tides");
/// # Ok::<(), tooltally_core::IdError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RepositoryId {
    host: String,
    owner: String,
    name: String,
}

impl RepositoryId {
    /// The account or group that owns the repository.
    pub fn owner(&self) -> &str {
        &self.owner
    }

    /// The repository's own name. It has slashes inside a GitLab subgroup.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether GitHub's API can be asked about it.
    pub fn is_on_github(&self) -> bool {
        self.host == GITHUB
    }

    /// The address of its web page.
    pub fn url(&self) -> String {
        format!("https://{self}")
    }

    fn read(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_lowercase();
        let text = text.split(['#', '?']).next()?;
        let text = text.split_once("://").map_or(text, |(_, rest)| rest);
        let (first, rest) = text.split_once('/')?;
        let first = first.rsplit('@').next()?;
        let (host, owner) = match first.split_once(':') {
            Some(("github", owner)) => (GITHUB, Some(owner)),
            Some(("gitlab", owner)) => ("gitlab.com", Some(owner)),
            Some(("bitbucket", owner)) => ("bitbucket.org", Some(owner)),
            Some((host, port)) if port.parse::<u16>().is_ok() => (host, None),
            Some((host, owner)) => (host, Some(owner)),
            None if first.contains('.') => (first, None),
            None => (GITHUB, Some(first)),
        };
        let host = host.trim_start_matches("www.");
        let mut segments = owner.into_iter().chain(rest.split('/')).filter(|s| !s.is_empty());
        let owner = segments.next()?;
        let depth = if host.starts_with("gitlab.") { usize::MAX } else { 1 };
        let path: Vec<_> =
            segments.take(depth).take_while(|s| !matches!(*s, "-" | "tree" | "blob")).collect();
        let name = path.join("/");
        let name = name.trim_end_matches(".git");
        let is_plain = |part: &str| {
            !part.trim_matches('.').is_empty()
                && part.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_.~".contains(&b))
        };
        let valid = is_plain(host) && is_plain(owner) && name.split('/').all(is_plain);
        valid.then(|| Self { host: host.into(), owner: owner.into(), name: name.into() })
    }
}

impl fmt::Display for RepositoryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.host, self.owner, self.name)
    }
}

impl FromStr for RepositoryId {
    type Err = IdError;

    fn from_str(text: &str) -> Result<Self, IdError> {
        Self::read(text).ok_or_else(|| IdError::Repository(Secrets::mask_typed(text)))
    }
}

serde_as_text!(RepositoryId);

/// A file that a code search found.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CodeFile {
    /// The repository that holds it.
    pub repository: RepositoryId,
    /// GitHub's number for that repository.
    pub repository_number: i64,
    /// GitHub's number for that repository's owner.
    pub owner_number: i64,
    /// Its path there.
    pub path: String,
    /// Git's hash of its contents, which unedited copies share.
    pub blob: String,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_names_one_repository() {
        for text in [
            "a/b",
            "github:a/b",
            "git@github.com:A/b.git",
            "git://github.com/a/b#v1",
            "https://www.github.com/a/b/tree/main/src",
            "ssh://git@github.com:22/a/b/",
            "github.com/a/b",
        ] {
            assert_eq!(text.parse::<RepositoryId>().unwrap().to_string(), "github.com/a/b");
        }
        let nested: RepositoryId = "https://gitlab.com/a/b/c/-/tree/main".parse().unwrap();
        assert_eq!(nested.name(), "b/c");
        for text in ["", "a", "https://github.com/a", "a/..", "a/b c"] {
            assert!(text.parse::<RepositoryId>().is_err(), "{text}");
        }
    }
}
