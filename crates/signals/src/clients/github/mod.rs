//! GitHub: repositories and their files, and searches of repositories, code and pull requests.
//!
//! Code search and the calls that take many repositories need a token. A private repository that
//! the token can see counts as not found.

mod files;
mod graphql;
mod repositories;
mod search;

use std::time::Duration;

use tooltally_core::{Measure, Signal};
use tooltally_net::{Request, Response, wait_in_header};

use super::known_npm;
use crate::daily::{total, week_before};
use crate::http::{
    Measured, Measurer, OnlineCheck, ProductSignals, Service, SlowDown, until_refill,
};
use crate::{RepositoryId, Source, days_before};
pub use files::{FILE_BATCH, Tree, blob, blobs, readme, readmes, skill_files};
pub use repositories::{BATCH, Repository, releases, repositories, repository, star_history};
pub use search::{
    Found, PullRequests, RESULT_CAP, Total, code_count, pull_requests, queries, search_code,
    search_repositories,
};
pub use tooltally_core::CodeFile;

const MAX_WAIT: Duration = Duration::from_secs(24 * 3600);

pub(crate) static SERVICE: Service = Service {
    pace: |http, quota| match quota {
        "search" if http.has_token() => 2100,
        "search" | "code" => 6100,
        "graphql" => 500,
        _ => 100,
    },
    slow_down,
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

/// A request under `/repos/OWNER/NAME`. A repository on another host gets an empty owner, so that
/// the request fails with `BadName`.
fn about(repository: &RepositoryId, rest: &[&str]) -> Request {
    let owner = if repository.is_on_github() { repository.owner() } else { "" };
    request(["repos", owner, repository.name()].into_iter().chain(rest.iter().copied()))
}

fn cline() -> RepositoryId {
    "cline/cline".parse().expect("it is a valid name")
}

/// Recognises GitHub's rate-limit responses.
fn slow_down(response: &Response) -> Option<SlowDown> {
    let opening = response.opening();
    // GraphQL reports an exhausted quota with status 200 and no data.
    let is_spent = response.status == 200
        && opening.contains("\"RATE_LIMIT")
        && serde_json::from_slice::<serde_json::Value>(&response.body)
            .is_ok_and(|body| body["data"].is_null() && body["errors"].is_array());
    if !is_spent && !matches!(response.status, 403 | 429) {
        return None;
    }
    let in_message = || {
        let seconds = opening.split_once("try again in ")?.1.split_once('s')?.0;
        Duration::try_from_secs_f64(seconds.parse().ok()?).ok().map(|wait| wait.min(MAX_WAIT))
    };
    let stated = wait_in_header(&response.headers, "retry-after").or(until_refill(response));
    let is_limit =
        is_spent || response.status == 429 || opening.to_lowercase().contains("rate limit");
    stated.or_else(in_message).map(SlowDown::For).or(is_limit.then_some(SlowDown::Guess(120)))
}
