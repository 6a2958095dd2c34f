//! What sources report besides numbers. All of the text is untrusted.

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

use crate::RepositoryId;

/// What a registry says about a package's latest version.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PackageFacts {
    /// The latest version.
    pub version: Option<String>,
    /// When it was published.
    pub published_at: Option<Timestamp>,
    /// Its one-line description.
    pub description: Option<String>,
    /// Its licence, as written.
    pub licence: Option<String>,
    /// The repository that it names.
    pub repository: Option<RepositoryId>,
    /// Its folder in that repository.
    pub subfolder: Option<String>,
    /// Whether it is deprecated or yanked.
    pub deprecated: bool,
}

/// What GitHub says about a repository.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RepositoryFacts {
    /// GitHub's number for it, which survives renames.
    pub github_id: Option<u64>,
    /// Its present name, if it was renamed or moved.
    pub renamed_to: Option<RepositoryId>,
    /// Its one-line description.
    pub description: Option<String>,
    /// The SPDX id of its licence, if GitHub recognised one.
    pub licence: Option<String>,
    /// When it was created.
    pub created_at: Option<Timestamp>,
    /// The last push to any branch.
    pub pushed_at: Option<Timestamp>,
    /// Whether it is archived.
    pub archived: bool,
    /// Whether it is a fork.
    pub fork: bool,
}

/// A stable release of a repository.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RepositoryRelease {
    /// Its tag.
    pub tag: String,
    /// When it was published.
    pub published_at: Timestamp,
    /// The start of its notes, in Markdown.
    pub notes: String,
}

/// An incident on a vendor's status page.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Incident {
    /// The page's id for it.
    pub id: String,
    /// Its headline.
    pub name: String,
    /// `none`, `minor`, `major` or `critical`.
    pub impact: String,
    /// The earliest time that the page gives for it.
    pub started_at: Timestamp,
    /// When it ended, unless it is open.
    pub resolved_at: Option<Timestamp>,
}

/// A `SKILL.md` file that a tracked repository holds now.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkillFile {
    /// Its path in the repository.
    pub path: String,
    /// The hex SHA-256 of its text.
    pub sha256: String,
    /// The day on which that text was first read, in any repository.
    pub first_seen: Date,
    /// Its text.
    pub text: String,
}

/// How widely one server is configured, counted by parsing public config files.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConfigUse {
    /// Repositories with a file that configures it.
    pub repositories: u64,
    /// The distinct owners of those repositories.
    pub owners: u64,
    /// Files with distinct contents, so that the copies of a template count once.
    pub distinct_files: u64,
}

/// How much of GitHub's config files the counts of [`ConfigUse`] rest on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConfigCoverage {
    /// The files that the searches so far say exist.
    pub reported: u64,
    /// The files that they listed.
    pub listed: u64,
    /// The listed files that were fetched and read.
    pub read: u64,
    /// The day on which a sweep last reached its end. Until then the counts are floors.
    pub finished: Option<Date>,
}
