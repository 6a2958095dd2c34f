//! Searches of repositories, code and pull requests.

use jiff::Timestamp;
use serde::{Deserialize, de::DeserializeOwned, de::IgnoredAny};
use serde_json::Value;
use tooltally_core::CodeFile;
use tooltally_core::{Listing, ListingSource, ListingStatus};
use tooltally_net::Request;

use super::SERVICE;
use crate::{Days, Http, Problem, RepositoryId, Result};

/// No search reaches more results than this, and code search estimates larger totals.
pub const RESULT_CAP: u64 = 1000;

const PAGE: u64 = 100;

/// The code searches behind the counts of use.
pub mod queries {
    use tooltally_core::{Library, PackageId};

    const MANIFESTS: [&str; 3] = ["package.json", "requirements.txt", "pyproject.toml"];

    /// Files named `mcp.json` that match a package's name.
    pub fn strict(package: &PackageId) -> String {
        format!("{} filename:mcp.json", quoted(package.name()))
    }

    /// Files of any name that match a package's name and `mcpServers`. These counts are not
    /// comparable with those of [`strict`].
    pub fn broad(package: &PackageId) -> String {
        format!("{} mcpServers", quoted(package.name()))
    }

    /// The searches whose totals add up to a library's dependents. Each names one file, since
    /// `OR` is undocumented there.
    ///
    /// ```
    /// # use tooltally_core::Library;
    /// # use tooltally_signals::github::queries::dependents;
    /// let skills = Library::new("anthropics/skills".parse()?);
    /// assert_eq!(dependents(&skills), [r#""anthropics/skills" filename:mcp.json"#]);
    /// # Ok::<(), tooltally_core::IdError>(())
    /// ```
    pub fn dependents(library: &Library) -> Vec<String> {
        let files = if library.holds_skills() { &["mcp.json"][..] } else { &MANIFESTS };
        let term = quoted(&library.search_term());
        files.iter().map(|file| format!("{term} filename:{file}")).collect()
    }

    /// The search ignores quotation marks and backslashes, so spaces can stand in for them.
    fn quoted(name: &str) -> String {
        format!("\"{}\"", name.replace(|c: char| c == '"' || c == '\\' || c.is_control(), " "))
    }
}

/// One page of a search.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Found<T> {
    /// How many results GitHub says there are, reachable or not.
    pub total: u64,
    /// The public results on this page.
    pub items: Vec<T>,
    /// How many results on this page were left out for being private.
    pub private: u64,
    /// The number of the next page, if there is one within reach.
    pub next: Option<u64>,
}

/// How many files match a search.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Total {
    /// Files, not repositories. Longer names match too.
    pub files: u64,
    /// Whether it is too rough for a difference to mean anything.
    pub estimate: bool,
}

/// An agent's public pull requests that were opened in one span of days.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PullRequests {
    /// All of them.
    pub opened: u64,
    /// Those that are not drafts, which some agents open first.
    pub ready: u64,
    /// Those that were merged.
    pub merged: u64,
}

#[derive(Deserialize)]
struct Body<T> {
    total_count: u64,
    #[serde(default)]
    incomplete_results: bool,
    #[serde(default = "Vec::new")]
    items: Vec<T>,
}

#[derive(Deserialize)]
struct RepositoryItem {
    full_name: String,
    #[serde(default)]
    private: bool,
    description: Option<String>,
    homepage: Option<String>,
    #[serde(default)]
    topics: Vec<String>,
    #[serde(default)]
    archived: bool,
    stargazers_count: Option<u64>,
    created_at: Option<Timestamp>,
    pushed_at: Option<Timestamp>,
}

#[derive(Deserialize)]
struct CodeItem {
    path: String,
    sha: String,
    repository: CodeRepository,
}

#[derive(Deserialize)]
struct CodeRepository {
    id: i64,
    full_name: String,
    #[serde(default)]
    private: bool,
    owner: Owner,
}

#[derive(Deserialize)]
struct Owner {
    id: i64,
}

/// A page of the repositories that match a query, counting from 1.
pub async fn search_repositories(http: &Http, query: &str, page: u64) -> Result<Found<Listing>> {
    let request = super::request(["search", "repositories"]).quota("search").query("q", query);
    paged(http, request, page, |item: &RepositoryItem| item.private, listing).await
}

/// A page of the files that match a query, counting from 1. It needs a token.
pub async fn search_code(http: &Http, query: &str, page: u64) -> Result<Found<CodeFile>> {
    let request = super::request(["search", "code"]).quota("code").query("q", query);
    let file = |CodeItem { path, sha, repository }| {
        Some(CodeFile {
            repository: repository.full_name.parse().ok()?,
            repository_number: repository.id,
            owner_number: repository.owner.id,
            path,
            blob: sha,
        })
    };
    paged(http, request, page, |item: &CodeItem| item.repository.private, file).await
}

/// How many public files match a query. It needs a token.
pub async fn code_count(http: &Http, query: &str) -> Result<Total> {
    let Found { total, private, next, .. } = search_code(http, query, 1).await?;
    // Later pages may hold more of the token's own private files.
    let estimate = total > RESULT_CAP || private > 0 && next.is_some();
    Ok(Total { files: total.saturating_sub(private), estimate })
}

/// Counts the pull requests that a qualifier such as `head:codex/` finds, in three requests.
pub async fn pull_requests(http: &Http, qualifier: &str, days: &Days) -> Result<PullRequests> {
    let count = |state: &str| {
        let (first, last) = (days.start(), days.end());
        let request = (super::request(["search", "issues"]).quota("search"))
            .query("q", format_args!("is:pr is:public {qualifier} created:{first}..{last}{state}"))
            .query("per_page", 1)
            .query("advanced_search", true);
        async move { Ok(search::<IgnoredAny>(http, request).await?.total_count) }
    };
    // Narrowest first, so that activity between the requests cannot make `merged` exceed `opened`.
    Ok(PullRequests {
        merged: count(" is:merged").await?,
        ready: count(" -is:draft").await?,
        opened: count("").await?,
    })
}

async fn paged<I: DeserializeOwned, T>(
    http: &Http,
    request: Request,
    page: u64,
    is_private: impl Fn(&I) -> bool,
    read: impl Fn(I) -> Option<T>,
) -> Result<Found<T>> {
    let body = search::<Value>(http, request.query("per_page", PAGE).query("page", page)).await?;
    let has_more =
        !body.items.is_empty() && page.saturating_mul(PAGE) < body.total_count.min(RESULT_CAP);
    // Skip an item that does not parse, and keep the rest of the page.
    let items = body.items.into_iter().filter_map(|item| I::deserialize(item).ok());
    let (private, public): (Vec<_>, Vec<_>) = items.partition(is_private);
    Ok(Found {
        total: body.total_count,
        items: public.into_iter().filter_map(read).collect(),
        private: private.len() as u64,
        next: has_more.then(|| page + 1),
    })
}

async fn search<T: DeserializeOwned>(http: &Http, request: Request) -> Result<Body<T>> {
    http.send(&SERVICE, request.page_of_records(), |response| match response.json::<Body<T>>()? {
        Body { incomplete_results: true, .. } => Err(Problem::Incomplete("its search timed out")),
        body => Ok(body),
    })
    .await
}

fn listing(item: RepositoryItem) -> Option<Listing> {
    let repository: RepositoryId = item.full_name.parse().ok()?;
    Some(Listing {
        status: if item.archived { ListingStatus::Deprecated } else { ListingStatus::Active },
        description: item.description,
        website: item.homepage.filter(|page| !page.is_empty()),
        keywords: item.topics,
        published_at: item.created_at,
        updated_at: item.pushed_at,
        popularity_hint: item.stargazers_count,
        repository: Some(repository),
        ..Listing::new(ListingSource::Github, item.full_name.to_lowercase())
    })
}
