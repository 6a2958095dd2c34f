//! What npm and PyPI metadata have in common.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::Value;

use crate::{Registry, RepositoryId, json::JsonError};

/// Why a registry's document could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MetadataError {
    /// It is not JSON of the expected shape.
    #[error("it is not package metadata: {0}")]
    Json(#[from] JsonError),
    /// It lacks something that every such document has.
    #[error("it is not package metadata: it has no {0}")]
    Missing(&'static str),
}

/// One published version of a package.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Release {
    /// The exact version.
    pub version: String,
    /// When it was published. Manifests and some mirrors do not say.
    pub published_at: Option<Timestamp>,
    /// The one-line summary.
    pub description: Option<String>,
    /// The repository that the publisher claims.
    pub repository: Option<RepositoryId>,
    /// The package's folder inside that repository.
    pub repository_directory: Option<String>,
    /// The licence, usually an SPDX expression.
    pub licence: Option<String>,
    /// The README, when the document carries it.
    pub readme: Option<String>,
    /// Why it was deprecated or yanked; empty when no reason was given.
    pub withdrawn: Option<String>,
    /// The versions of Node or Python that it declares.
    pub runtime: Option<String>,
    /// npm only: each program's name and its file in the package.
    pub programs: BTreeMap<String, String>,
    /// npm only: where to download it.
    pub tarball: Option<Tarball>,
}

/// The archive of an npm release.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tarball {
    /// Its address.
    pub url: String,
    /// Its Subresource Integrity string, such as `sha512-…`.
    pub integrity: Option<String>,
    /// Its hex SHA-1, which is all that releases before 2017 have.
    pub shasum: Option<String>,
}

/// A line in a package's list of versions.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Version {
    /// The exact version.
    pub version: String,
    /// When it was published, if the registry says.
    pub published_at: Option<Timestamp>,
    /// Whether it is a prerelease or development release.
    pub prerelease: bool,
    /// Whether it was yanked (PyPI), so that installers pass over it.
    pub yanked: bool,
}

/// Whether a version is a prerelease, by the rules of its registry.
///
/// ```
/// # use tooltally_core::{Registry, readers::is_prerelease};
/// assert!(is_prerelease(Registry::Npm, "1.0.0-1"));
/// assert!(!is_prerelease(Registry::Pypi, "1.0.0-1")); // a post-release
/// assert!(is_prerelease(Registry::Pypi, "1.0.dev3"));
/// ```
pub fn is_prerelease(registry: Registry, version: &str) -> bool {
    match registry {
        Registry::Npm => semver::Version::parse(version).is_ok_and(|v| !v.pre.is_empty()),
        Registry::Pypi => version.parse::<pep440_rs::Version>().is_ok_and(|v| v.any_prerelease()),
    }
}

/// Whether `asked` is an exact version, by the rules of its registry, and `found` is another.
pub fn contradicts(registry: Registry, asked: &str, found: &str) -> bool {
    match registry {
        Registry::Npm => semver::Version::parse(asked).is_ok_and(|asked| {
            !semver::Version::parse(found).is_ok_and(|found| found.cmp_precedence(&asked).is_eq())
        }),
        Registry::Pypi => (asked.parse::<pep440_rs::Version>())
            .is_ok_and(|asked| found.parse().ok() != Some(asked)),
    }
}

/// The numbers of the oldest runtime that a range allows, if it has a lower bound. It is lenient,
/// since no registry checks these ranges, and authors write many that a range parser refuses.
///
/// ```
/// # use tooltally_core::readers::oldest_allowed;
/// assert_eq!(oldest_allowed("^22 || ^20.19 || >=24"), Some(vec![20, 19]));
/// assert_eq!(oldest_allowed("<4,!=3.9.*,>=3.12"), Some(vec![3, 12]));
/// for loose in ["22.x", "22+", "=>22", "≥ v22", ">=22, <25"] {
///     assert_eq!(oldest_allowed(loose), Some(vec![22]));
/// }
/// assert_eq!(oldest_allowed("<23 || >=24"), None);
/// ```
pub fn oldest_allowed(range: &str) -> Option<Vec<u64>> {
    let lower_bound = |mut rest: &str| loop {
        let (operator, text) = rest.split_at(rest.find(|c: char| c.is_ascii_digit())?);
        let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
        if !operator.contains(['<', '≤', '!']) {
            return Some(text[..end].split('.').take(3).map_while(|it| it.parse().ok()).collect());
        }
        rest = &text[end..];
    };
    range.split("||").map(lower_bound).min().flatten()
}

/// The version that an installer would choose from a list in ascending order: the highest that is
/// neither yanked nor, unless there is no other, a prerelease.
pub fn latest(versions: &[Version]) -> Option<&Version> {
    versions.iter().filter(|version| !version.yanked).max_by_key(|version| !version.prerelease)
}

/// A string member, unless it is blank or is too long to be a name, a summary or an address.
pub(super) fn text(value: &Value) -> Option<String> {
    const MAX_BYTES: usize = 64 << 10;
    value.as_str().filter(|text| text.len() <= MAX_BYTES).and_then(|_| long_text(value))
}

/// A string member of any length, unless it is blank.
pub(super) fn long_text(value: &Value) -> Option<String> {
    value.as_str().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
}

/// The repository behind a web link, if the link is on a well-known code host.
pub(super) fn hosted_repository(link: &str) -> Option<RepositoryId> {
    let repository: RepositoryId = link.contains("://").then(|| link.parse().ok())??;
    let id = repository.to_string();
    let hosted = ["github.com/", "gitlab.com/", "bitbucket.org/", "codeberg.org/"]
        .iter()
        .any(|host| id.starts_with(host));
    (hosted && !matches!(repository.owner(), "sponsors" | "orgs")).then_some(repository)
}
