//! Agent products and libraries, as an operator lists them.

mod typed;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::{PackageId, RepositoryId, Subject, closed_list};

/// Names that are ordinary words or parts of other names, so that a search for them says nothing.
const GENERIC_NAMES: &[&str] = &[
    "agent",
    "agents",
    "client",
    "continue",
    "cookbook",
    "core",
    "dify",
    "examples",
    "framework",
    "goose",
    "guidance",
    "haystack",
    "instructor",
    "outlines",
    "python-sdk",
    "sdk",
    "serve",
    "server",
    "servers",
    "skills",
    "swarm",
    "tools",
    "typescript-sdk",
];

/// An agent product: its identifiers at each source. A key takes one identifier or a list, whose
/// figures are added up.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Product {
    /// Its name, which gives its id.
    #[serde(deserialize_with = "typed::name")]
    pub name: String,
    /// What kind of product it is, in the operator's words.
    pub category: Option<String>,
    /// Its repositories, the main one first.
    #[serde(default, deserialize_with = "typed::repositories")]
    pub github: Vec<RepositoryId>,
    /// Its npm packages.
    #[serde(default, deserialize_with = "typed::npm")]
    pub npm: Vec<PackageId>,
    /// Its PyPI packages.
    #[serde(default, deserialize_with = "typed::pypi")]
    pub pypi: Vec<PackageId>,
    /// Its extensions in the Visual Studio Marketplace, as `publisher.name`.
    #[serde(default, deserialize_with = "typed::extensions")]
    pub vscode: Vec<String>,
    /// Its extensions in Open VSX, as `namespace.name`.
    #[serde(default, deserialize_with = "typed::extensions")]
    pub openvsx: Vec<String>,
    /// The numbers of its JetBrains plugins.
    #[serde(default, deserialize_with = "typed::numbers")]
    pub jetbrains: Vec<u64>,
    /// Its Homebrew formulae; one in a tap is `owner/tap/name`.
    #[serde(default, deserialize_with = "typed::paths")]
    pub homebrew: Vec<String>,
    /// Its Homebrew casks.
    #[serde(default, deserialize_with = "typed::paths")]
    pub homebrew_casks: Vec<String>,
    /// Its Docker Hub images, as `namespace/name`.
    #[serde(default, deserialize_with = "typed::images")]
    pub docker: Vec<String>,
    /// The slugs of its WordPress plugins.
    #[serde(default, deserialize_with = "typed::paths")]
    pub wordpress: Vec<String>,
    /// The numbers of its App Store apps.
    #[serde(default, deserialize_with = "typed::numbers")]
    pub app_store: Vec<u64>,
    /// The title of its English Wikipedia article, then any former titles.
    #[serde(default, deserialize_with = "typed::texts")]
    pub wikipedia: Vec<String>,
    /// Phrases that name it on Hacker News. Leave out a name that is an ordinary word.
    #[serde(default, deserialize_with = "typed::texts")]
    pub hacker_news: Vec<String>,
    /// A domain of its own.
    #[serde(default, deserialize_with = "typed::domain")]
    pub domain: Option<String>,
    /// The one search qualifier that finds its pull requests, such as `head:codex/`.
    #[serde(default, deserialize_with = "typed::qualifier")]
    pub pull_requests: Option<String>,
    /// The host of its status page.
    #[serde(default, deserialize_with = "typed::host")]
    pub status_page: Option<String>,
    /// Its components on a status page that it shares. Empty means all.
    #[serde(default, deserialize_with = "typed::texts")]
    pub status_components: Vec<String>,
    /// What the operator checked on the vendor's own pages.
    #[serde(default, rename = "fact", alias = "facts")]
    pub facts: Vec<ProductFact>,
}

impl Product {
    /// Its name in lower case, with hyphens between the words.
    ///
    /// ```
    /// # use tooltally_core::Product;
    /// let product = Product { name: "Claude Code".into(), ..Product::default() };
    /// assert_eq!(product.id(), "claude-code");
    /// ```
    pub fn id(&self) -> String {
        let name = self.name.to_lowercase();
        let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        words.collect::<Vec<_>>().join("-")
    }

    /// The subject of its signals, other than those of its packages and repositories.
    pub fn subject(&self) -> Subject {
        Subject::Product(self.id())
    }

    /// Its npm and PyPI packages.
    pub fn packages(&self) -> impl Iterator<Item = &PackageId> {
        self.npm.iter().chain(&self.pypi)
    }
}

closed_list! {
    /// What a [`ProductFact`] is about.
    #[non_exhaustive]
    pub enum FactKind {
        /// What the product is.
        Description = "description",
        /// Its licence.
        Licence = "licence",
        /// Where it runs.
        Platforms = "platforms",
        /// One plan and its price.
        Price = "price",
        /// Anything else that a reader of its figures should know.
        Note = "note",
    }
}

/// A statement that the operator entered, with where and when it was checked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProductFact {
    /// What it is about.
    pub kind: FactKind,
    /// The statement.
    pub text: String,
    /// The page that it came from.
    pub source: String,
    /// The day on which it was checked.
    #[serde(deserialize_with = "crate::day::deserialize")]
    pub checked: Date,
}

/// A library or skill repository, ranked by how many projects name it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Library {
    /// Its repository.
    pub repository: RepositoryId,
    /// The name that manifests use for it. The default is the repository's name.
    pub package: Option<String>,
    /// Whether it holds skills, which configs name by path. The default is whether its name ends
    /// in `skills`.
    pub skills: Option<bool>,
    /// Whether to search for `owner/name`. The default is whether the name is short or generic.
    pub full_path: Option<bool>,
}

impl Library {
    /// A library with every default.
    pub fn new(repository: RepositoryId) -> Self {
        Self { repository, package: None, skills: None, full_path: None }
    }

    /// Whether it is a skill repository.
    pub fn holds_skills(&self) -> bool {
        self.skills.unwrap_or_else(|| self.repository.name().ends_with("skills"))
    }

    /// The text that its dependents are searched for by.
    ///
    /// ```
    /// # use tooltally_core::Library;
    /// assert_eq!(Library::new("langchain-ai/langgraph".parse()?).search_term(), "langgraph");
    /// assert_eq!(Library::new("vercel/ai".parse()?).search_term(), "vercel/ai");
    /// # Ok::<(), tooltally_core::IdError>(())
    /// ```
    pub fn search_term(&self) -> String {
        let name = self.package.as_deref().unwrap_or(self.repository.name());
        let is_generic =
            self.package.is_none() && (name.len() < 4 || GENERIC_NAMES.contains(&name));
        if self.full_path.unwrap_or(is_generic || self.holds_skills()) {
            format!("{}/{}", self.repository.owner(), self.repository.name())
        } else {
            name.to_owned()
        }
    }
}
