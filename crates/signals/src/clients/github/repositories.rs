//! A repository's counts, facts, releases and star history.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp, ToSpan};
use serde::Deserialize;
use tooltally_core::{RepositoryFacts, RepositoryRelease, utc_day};
use tooltally_net::Response;

use super::{SERVICE, about, graphql::Query};
use crate::{Daily, Days, Fetched, Http, RepositoryId, Result};

/// The most repositories that one call of [`repositories`] should ask about.
pub const BATCH: usize = 100;

const NOTES_CHARS: usize = 2000;

// `stargazers{totalCount}` silently gives 0 for other people's repositories.
const FIELDS: &str = "fragment F on Repository{databaseId nameWithOwner description isPrivate \
    stargazerCount forkCount watchers{totalCount} issues(states:OPEN){totalCount} \
    createdAt pushedAt isArchived isFork licenseInfo{spdxId} \
    latestRelease{tagName publishedAt description} \
    defaultBranchRef{target{... on Commit{history(since:$since){totalCount}}}}}";

/// What GitHub says about a repository. A figure that it did not give is `None`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Repository {
    /// Its description, licence, dates and flags.
    pub facts: RepositoryFacts,
    /// Its stars.
    pub stars: u64,
    /// Its forks.
    pub forks: Option<u64>,
    /// The people who subscribe to it.
    pub watchers: Option<u64>,
    /// Its open issues. From [`repository`], open pull requests are included.
    pub open_issues: Option<u64>,
    /// Commits to its default branch since the given moment. Only [`repositories`] gives it.
    pub recent_commits: Option<u64>,
    /// Its latest stable release. Only [`repositories`] gives it.
    pub latest_release: Option<RepositoryRelease>,
}

/// The fields that both APIs give, under their GraphQL names with REST aliases.
#[derive(Deserialize)]
struct Node {
    #[serde(rename = "databaseId", alias = "id")]
    id: Option<u64>,
    #[serde(rename = "nameWithOwner", alias = "full_name")]
    name: Option<String>,
    description: Option<String>,
    #[serde(rename = "isPrivate", alias = "private", default)]
    private: bool,
    #[serde(rename = "stargazerCount", alias = "stargazers_count")]
    stars: u64,
    #[serde(rename = "forkCount", alias = "forks_count")]
    forks: Option<u64>,
    #[serde(rename = "createdAt", alias = "created_at")]
    created_at: Option<Timestamp>,
    #[serde(rename = "pushedAt", alias = "pushed_at")]
    pushed_at: Option<Timestamp>,
    #[serde(rename = "isArchived", alias = "archived", default)]
    archived: bool,
    #[serde(rename = "isFork", alias = "fork", default)]
    fork: bool,
    #[serde(rename = "licenseInfo", alias = "license")]
    licence: Option<Licence>,
}

#[derive(Deserialize)]
struct Licence {
    #[serde(rename = "spdxId", alias = "spdx_id")]
    id: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct GraphNode {
    #[serde(flatten)]
    node: Node,
    watchers: Option<Connection>,
    issues: Option<Connection>,
    latest_release: Option<ReleaseNode>,
    #[serde(default)]
    default_branch_ref: serde_json::Value,
}

#[derive(Deserialize)]
struct Connection {
    #[serde(rename = "totalCount")]
    total: u64,
}

/// In the REST API, `watchers` and `watchers_count` repeat the star count, so they are not read.
#[derive(Deserialize)]
struct RestNode {
    #[serde(flatten)]
    node: Node,
    subscribers_count: Option<u64>,
    open_issues_count: Option<u64>,
}

#[derive(Deserialize)]
struct ReleaseNode {
    #[serde(rename = "tagName", alias = "tag_name")]
    tag: String,
    #[serde(rename = "publishedAt", alias = "published_at")]
    published_at: Option<Timestamp>,
    #[serde(rename = "description", alias = "body")]
    notes: Option<String>,
    #[serde(default)]
    draft: bool,
    #[serde(default)]
    prerelease: bool,
}

#[derive(Deserialize)]
struct Week {
    week: i64,
    days: [u64; 7],
}

/// Up to [`BATCH`] repositories in one request, in the order given. It needs a token.
///
/// # Errors
///
/// [`Problem::Batch`](crate::Problem::Batch) if GitHub finds the query too heavy.
pub async fn repositories(
    http: &Http,
    ids: &[&RepositoryId],
    commits_since: Timestamp,
) -> Result<Vec<Result<Option<Repository>>>> {
    let mut query = Query::default();
    query.variable("since", "GitTimestamp", &format!("{commits_since:.0}"));
    ids.iter().for_each(|id| query.select(id, "...F"));
    let nodes = query.send::<GraphNode>(http, FIELDS).await?;
    let read = |id, found: GraphNode| {
        Some(Repository {
            watchers: found.watchers.map(|all| all.total),
            open_issues: found.issues.map(|all| all.total),
            recent_commits: found.default_branch_ref["target"]["history"]["totalCount"].as_u64(),
            latest_release: found.latest_release.and_then(ReleaseNode::stable),
            ..found.node.public(id)?
        })
    };
    Ok(ids.iter().zip(nodes).map(|(id, node)| Ok(node?.and_then(|node| read(id, node)))).collect())
}

/// One repository, with or without a token.
pub async fn repository(http: &Http, id: &RepositoryId) -> Result<Option<Repository>> {
    let found: Option<RestNode> =
        http.send(&SERVICE, about(id, &[]), Response::json_if_found).await?;
    Ok(found.and_then(|found| {
        let (watchers, open_issues) = (found.subscribers_count, found.open_issues_count);
        Some(Repository { watchers, open_issues, ..found.node.public(id)? })
    }))
}

/// The stable ones among a repository's last 50 releases.
pub async fn releases(
    http: &Http,
    id: &RepositoryId,
    etag: Option<&str>,
) -> Result<Fetched<Vec<RepositoryRelease>>> {
    let request = about(id, &["releases"]).query("per_page", 50).limit(64 << 20);
    let read = |response: &Response| {
        let all: Option<Vec<ReleaseNode>> = response.json_if_found()?;
        Ok(all.map(|all| all.into_iter().filter_map(ReleaseNode::stable).collect()))
    };
    http.send(&SERVICE, request.unless_unchanged(etag), |response| response.fetched(read)).await
}

/// The stars gained on each of those `days` that are in the last 30 weeks. They need not add up to
/// the repository's count, and GitHub's days need not be UTC.
pub async fn star_history(http: &Http, id: &RepositoryId, days: &Days) -> Result<Option<Daily>> {
    let request = about(id, &["stargazers", "history"]).query("per_page", 30).query("page", 1);
    let weeks: Option<Vec<Week>> = http.send(&SERVICE, request, Response::json_if_found).await?;
    let mut gained = BTreeMap::new();
    for week in weeks.iter().flatten() {
        // Twelve hours after the week's start is Sunday in UTC, whatever time zone GitHub uses.
        let noon = Timestamp::from_second(week.week)
            .and_then(|at| at.checked_add(SignedDuration::from_hours(12)));
        let dated = noon.into_iter().flat_map(|noon| utc_day(noon).series(1.day())).zip(week.days);
        // The rest of the present week is filled with zeros.
        gained.extend(dated.filter(|(day, _)| days.contains(day)).map(|(day, n)| (day, Some(n))));
    }
    Ok((!gained.is_empty()).then(|| gained.into_iter().collect()))
}

impl Node {
    fn public(self, asked: &RepositoryId) -> Option<Repository> {
        let name = self.name.and_then(|name| name.parse().ok());
        let facts = RepositoryFacts {
            github_id: self.id,
            renamed_to: name.filter(|name| name != asked),
            description: self.description,
            licence: self.licence.and_then(|licence| licence.id).filter(|id| id != "NOASSERTION"),
            created_at: self.created_at,
            pushed_at: self.pushed_at,
            archived: self.archived,
            fork: self.fork,
        };
        (!self.private).then_some(Repository {
            facts,
            stars: self.stars,
            forks: self.forks,
            watchers: None,
            open_issues: None,
            recent_commits: None,
            latest_release: None,
        })
    }
}

impl ReleaseNode {
    fn stable(self) -> Option<RepositoryRelease> {
        let published_at = self.published_at.filter(|_| !self.draft && !self.prerelease)?;
        let notes = self.notes.unwrap_or_default().chars().take(NOTES_CHARS).collect();
        Some(RepositoryRelease { tag: self.tag, published_at, notes })
    }
}
