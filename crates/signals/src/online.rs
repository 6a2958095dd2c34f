//! One real request for each client, to see whether it and its service still agree.

use futures_util::future::{BoxFuture, FutureExt, join_all};
use jiff::Timestamp;
use tooltally_core::utc_day;

use crate::error::Result;
use crate::{
    Config, Daily, FetchError, Fetched, Http, Listed, PackageId, Problem, RepositoryId, Source,
    app_store, clickpy, days_before, docker_hub, github, hacker_news, homebrew, jetbrains,
    mcp_registry, npm_downloads, npm_registry, open_vsx, pypistats, python_index, status_pages,
    tranco, vs_marketplace, wikipedia, wordpress,
};

/// How one client fared.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Check {
    /// The service's key, and for a service with several APIs, which one.
    pub name: String,
    /// What was asked for and the figure that came back, or why none did.
    pub result: Result<String, FetchError>,
}

/// Asks each service that is not disabled about something well known, side by side, with no retries.
pub async fn check(config: Config, now: Timestamp) -> Vec<Check> {
    let http = &Http::new(Config { retry: false, ..config });
    let week = &days_before(utc_day(now), 7);
    let (Ok(npm), Ok(pypi), Ok(repository)) = (
        &"npm:@playwright/mcp".parse::<PackageId>(),
        &"pypi:mcp-server-git".parse::<PackageId>(),
        &"cline/cline".parse::<RepositoryId>(),
    ) else {
        unreachable!("these names are valid");
    };
    let extension = "saoudrizwan.claude-dev";
    let mut checks: Vec<BoxFuture<'_, Check>> = Vec::new();
    macro_rules! check {
        ($service:ident $api:literal, $what:literal, $figure:expr) => {
            if !http.config().disabled.contains(&Source::$service) {
                checks.push(one(Source::$service, $api, $what, async move { Ok($figure) }).boxed());
            }
        };
    }
    check!(McpRegistry "", "records on the first page",
        Some(mcp_registry::page(http, None, None).await?.records.iter().flatten().count() as u64));
    check!(Github "", "stars of cline/cline",
        github::repository(http, repository).await?.map(|found| found.stars));
    check!(Github " GraphQL", "watchers of cline/cline",
        github::repositories(http, &[repository], now).await?.remove(0)?.and_then(|r| r.watchers));
    check!(Github " star history", "stars gained by cline/cline in a week",
        sum(github::star_history(http, repository, week).await?));
    check!(Github " search", "repositories with the topic mcp-server",
        Some(github::search_repositories(http, "topic:mcp-server", 1).await?.total));
    check!(Github " code search", "config files that name @playwright/mcp",
        Some(github::code_count(http, &github::queries::strict(npm)).await?.files));
    check!(NpmDownloads "", "downloads of @playwright/mcp in a week",
        sum(npm_downloads::daily(http, npm, week).await?));
    check!(NpmRegistry " search", "packages with the keyword mcp-server",
        Some(npm_registry::search(http, &["mcp-server"], 0).await?.total));
    check!(NpmRegistry "", "release of @playwright/mcp",
        one_release(&npm_registry::latest(http, npm, None).await?));
    check!(PythonIndex "", "release of mcp-server-git",
        one_release(&python_index::latest(http, pypi, None).await?));
    check!(Clickpy "", "downloads of mcp-server-git in a week",
        sum(clickpy::daily(http, &[pypi], week).await?.remove(0)));
    check!(Pypistats "", "downloads of mcp-server-git in 180 days",
        sum(pypistats::daily(http, pypi).await?));
    check!(VsMarketplace "", "installs of Cline",
        installs(vs_marketplace::extensions(http, &[extension.into()]).await?.remove(0)));
    check!(OpenVsx "", "downloads of Cline", installs(open_vsx::extension(http, extension).await?));
    check!(Jetbrains "", "downloads of Cline", jetbrains::downloads(http, 28247).await?);
    check!(Wordpress "", "installs of AI Engine", installs(wordpress::plugin(http, "ai-engine").await?));
    check!(AppStore "", "ratings of Manus",
        app_store::apps(http, &[6740909540]).await?[0].and_then(|app| Some(app.rating?.count)));
    check!(Homebrew "", "installs of aider in 30 days",
        homebrew::installs(http, homebrew::Kind::Formula, 30).await?.of("aider"));
    check!(DockerHub "", "pulls of n8nio/n8n", docker_hub::pulls(http, "n8nio/n8n").await?);
    check!(HackerNews "", "mentions of Claude Code in a week",
        sum(hacker_news::mentions(http, &[&["Claude Code".into()]], week).await?.pop()));
    check!(Wikimedia "", "views of LangChain in a week",
        wikipedia::title_views(http, "LangChain", week).await?.into_values().reduce(u64::saturating_add));
    check!(Wikipedia "", "article titled LangChain",
        wikipedia::current_title(http, "LangChain").await?.map(|_| 1));
    check!(Tranco "", "is the rank of cursor.com",
        tranco::ranks(http, "cursor.com").await?.and_then(|ranks| ranks.last()?.1));
    check!(StatusPages "", "incidents on GitHub's page",
        status_pages::page(http, "www.githubstatus.com").await?.map(|p| p.incidents(&[]).len() as u64));
    join_all(checks).await
}

async fn one(
    service: Source,
    api: &str,
    what: &str,
    figure: impl Future<Output = Result<Option<u64>>>,
) -> Check {
    let missing =
        || Problem::Malformed("\"not found\" for something well known".into()).of(service);
    let result =
        figure.await.and_then(|figure| Ok(format!("{} {what}", figure.ok_or_else(missing)?)));
    Check { name: format!("{service}{api}"), result }
}

fn sum(daily: Option<Daily>) -> Option<u64> {
    daily?.into_iter().filter_map(|(_, count)| count).reduce(u64::saturating_add)
}

fn installs(listed: Option<Listed>) -> Option<u64> {
    listed?.installs
}

fn one_release<T>(fetched: &Fetched<T>) -> Option<u64> {
    matches!(fetched, Fetched::New { .. }).then_some(1)
}
