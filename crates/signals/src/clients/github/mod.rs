//! GitHub: repositories and their files, and searches of repositories, code and pull requests.
//!
//! Code search and the calls that take many repositories need a token. A private repository that
//! the token can see counts as not found.

mod files;
mod graphql;
mod repositories;
mod search;
mod slow_down;

use tooltally_core::{Measure, Signal};
use tooltally_net::Request;

use super::known_npm;
use crate::daily::{total, week_before};
use crate::http::{Measured, Measurer, OnlineCheck, ProductSignals, Service};
use crate::{RepositoryId, Source, days_before};
pub use files::{FILE_BATCH, Tree, blob, blobs, readme, readmes, skill_files};
pub use repositories::{BATCH, Repository, releases, repositories, repository, star_history};
pub use search::{
    CodeFile, Found, PullRequests, RESULT_CAP, Total, code_count, pull_requests, queries,
    search_code, search_repositories,
};

pub(crate) static SERVICE: Service = Service {
    pace: |http, quota| match quota {
        "search" if http.has_token() => 2100,
        "search" | "code" => 6100,
        "graphql" => 500,
        _ => 100,
    },
    slow_down: slow_down::asked,
    products: &[ProductSignals {
        name: "pull requests",
        signals: &[Signal::PullRequests, Signal::PullRequestsReady, Signal::PullRequestsMerged],
        query: |product| product.pull_requests.clone().unwrap_or_default(),
        measure: Measurer::One(|http, product, today| {
            Box::pin(async move {
                let qualifier = product.pull_requests.as_deref().unwrap_or_default();
                let PullRequests { opened, ready, merged } =
                    pull_requests(http, qualifier, &days_before(today, 30)).await?;
                Ok(Measured::new([opened, ready, merged].map(|count| Some(Measure::Value(count)))))
            })
        }),
    }],
    checks: &[
        OnlineCheck("", "stars of cline/cline", |http, _| {
            Box::pin(async move { Ok(repository(http, &cline()).await?.map(|found| found.stars)) })
        }),
        OnlineCheck(" GraphQL", "watchers of cline/cline", |http, now| {
            Box::pin(async move {
                Ok(repositories(http, &[&cline()], now).await?.remove(0)?.and_then(|r| r.watchers))
            })
        }),
        OnlineCheck(" star history", "stars gained by cline/cline in a week", |http, now| {
            Box::pin(
                async move { star_history(http, &cline(), &week_before(now)).await.map(total) },
            )
        }),
        OnlineCheck(" search", "repositories with the topic mcp-server", |http, _| {
            Box::pin(async move {
                Ok(Some(search_repositories(http, "topic:mcp-server", 1).await?.total))
            })
        }),
        OnlineCheck(" code search", "config files that name @playwright/mcp", |http, _| {
            Box::pin(async move {
                Ok(Some(code_count(http, &queries::strict(&known_npm())).await?.files))
            })
        }),
    ],
    ..Service::new(Source::Github, "https://api.github.com")
};

fn request<'a>(path: impl IntoIterator<Item = &'a str>) -> Request {
    Request::new(path)
        .header("accept", "application/vnd.github+json")
        .header("x-github-api-version", "2022-11-28")
}

/// A request for something of a repository's. One on another host gets no name, and is refused.
fn about(repository: &RepositoryId, rest: &[&str]) -> Request {
    let owner = if repository.is_on_github() { repository.owner() } else { "" };
    request(["repos", owner, repository.name()].into_iter().chain(rest.iter().copied()))
}

fn cline() -> RepositoryId {
    "cline/cline".parse().expect("it is a valid name")
}
