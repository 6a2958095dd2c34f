//! What one public source says about one server, before listings are merged.

mod registry;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{PackageId, RepositoryId, Setup, closed_list};
pub use registry::{ListingError, RegistryRecord};

closed_list! {
    /// Where servers are discovered.
    pub enum ListingSource {
        /// The official MCP registry.
        Registry = "registry",
        /// GitHub repositories with the topic `mcp-server`.
        Github = "github",
        /// npm packages with the keyword `mcp-server`.
        Npm = "npm",
    }
}

closed_list! {
    /// Whether a source still stands behind a listing.
    pub enum ListingStatus {
        /// It is current.
        Active = "active",
        /// Its publisher deprecated or archived it.
        Deprecated = "deprecated",
        /// The source took it down, often as spam or malware. It is never run.
        Deleted = "deleted",
    }
}

/// One source's entry for a server. Its text, and the repository it names, are a stranger's claims.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing {
    /// Who lists it.
    pub source: ListingSource,
    /// Its key there: a registry name, `owner/name` in lower case, or an npm package's name.
    pub name: String,
    /// Whether the source still stands behind it.
    pub status: ListingStatus,
    /// A name for people.
    pub title: Option<String>,
    /// What it says it does.
    pub description: Option<String>,
    /// The listed version, which need not be semver.
    pub version: Option<String>,
    /// The repository that it names.
    pub repository: Option<RepositoryId>,
    /// Its folder in a repository that holds several servers.
    pub subfolder: Option<String>,
    /// Its web page, as written.
    pub website: Option<String>,
    /// npm keywords or GitHub topics.
    pub keywords: Vec<String>,
    /// The npm and PyPI packages that it ships as, each once.
    pub packages: Vec<ListedPackage>,
    /// The addresses that it is served at.
    pub remotes: Vec<ListedRemote>,
    /// Forms that are not started, such as images and bundles.
    pub other_forms: Vec<OtherForm>,
    /// When this version was published, or the repository created.
    pub published_at: Option<Timestamp>,
    /// When it last changed at the source.
    pub updated_at: Option<Timestamp>,
    /// The undated stars or weekly downloads that a search showed. It orders work before anything
    /// is measured, and is never published.
    pub popularity_hint: Option<u64>,
}

impl Listing {
    /// The most packages, and the most remotes, that are used from one listing, so that it cannot
    /// take up a whole night's probing.
    pub const MAX_TARGETS: usize = 100;
    /// The longest address of a remote, or of another form, that counts.
    pub const MAX_ADDRESS_BYTES: usize = 8 << 10;

    /// Its first [`Self::MAX_TARGETS`] packages.
    pub fn counted_packages(&self) -> impl Iterator<Item = &ListedPackage> {
        self.packages.iter().take(Self::MAX_TARGETS)
    }

    /// Its first [`Self::MAX_TARGETS`] remotes.
    pub fn counted_remotes(&self) -> impl Iterator<Item = &ListedRemote> {
        let is_short = |remote: &&ListedRemote| remote.url.len() <= Self::MAX_ADDRESS_BYTES;
        self.remotes.iter().take(Self::MAX_TARGETS).filter(is_short)
    }

    /// An active listing that says nothing yet.
    pub fn new(source: ListingSource, name: impl Into<String>) -> Self {
        Self {
            source,
            name: name.into(),
            status: ListingStatus::Active,
            title: None,
            description: None,
            version: None,
            repository: None,
            subfolder: None,
            website: None,
            keywords: Vec::new(),
            packages: Vec::new(),
            remotes: Vec::new(),
            other_forms: Vec::new(),
            published_at: None,
            updated_at: None,
            popularity_hint: None,
        }
    }
}

/// A package that a listing ships as.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListedPackage {
    /// Which package.
    pub id: PackageId,
    /// The version that the listing names, which may be behind the package's latest.
    pub version: Option<String>,
    /// Whether it speaks over stdio, rather than serving HTTP on the user's machine.
    pub stdio: bool,
    /// The variables and arguments that the listing declares.
    pub setup: Setup,
    /// Arguments that a client passes without asking its user, such as a subcommand `mcp`.
    pub fixed_arguments: Vec<String>,
    /// Whether the official registry says that it uses stdio and requires no variable or argument.
    pub no_setup: bool,
}

impl ListedPackage {
    /// A package of which only the name is known.
    pub fn new(id: PackageId) -> Self {
        Self {
            id,
            version: None,
            stdio: true,
            setup: Setup::default(),
            fixed_arguments: Vec::new(),
            no_setup: false,
        }
    }
}

/// An address that a listing is served at.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListedRemote {
    /// The URL as written, with the defaults of its variables filled in.
    pub url: String,
    /// Whether the listing declares the old HTTP+SSE transport.
    pub sse: bool,
    /// The names of the headers that the user must supply.
    pub required_headers: Vec<String>,
}

impl ListedRemote {
    /// The address to probe, unless the user must fill in a part of it or it is not http(s).
    pub fn address(&self) -> Option<url::Url> {
        let url: url::Url = self.url.parse().ok()?;
        (!self.url.contains(['{', '}']) && matches!(url.scheme(), "http" | "https")).then_some(url)
    }
}

/// A way of shipping a server that is recorded but not started.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct OtherForm {
    /// The registry's word for it: `oci`, `mcpb`, `nuget` and so on.
    pub kind: String,
    /// The image, download address or package name.
    pub identifier: String,
}

/// How the latest crawl of a source went.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crawl {
    /// What was crawled.
    pub source: ListingSource,
    /// When it began.
    pub started_at: Timestamp,
    /// The listings that it reached.
    pub reached: u64,
    /// How many the source says it has, if it says.
    pub total: Option<u64>,
    /// Why it stopped early, if it did. Such a crawl removes nothing.
    pub problem: Option<String>,
}
