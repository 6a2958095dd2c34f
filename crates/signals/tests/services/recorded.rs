//! Answers that the live services once gave, replayed.

use jiff::civil::date;
use serde_json::Value;
use tooltally_signals::*;
use tooltally_test_support::services::Reply;

use crate::{Census, corpus};

/// Gives a client whose every request is answered with a recorded body.
fn replay(census: &Census, status: u16, file: &str) -> Http {
    let body = corpus(&format!("responses/{file}"));
    census.services.fault(move |_| Some(Reply::new(status).set_body_string(&body)));
    Http::new(Config { retry: false, ..census.config.clone() })
}

/// The same for recorded exchanges with GitHub, which have their status and headers.
fn replay_github(census: &Census, file: &str) -> Http {
    let recorded: Value =
        serde_json::from_str(&corpus(&format!("responses/github/{file}.json"))).unwrap();
    let mut exchanges = recorded.as_array().cloned().unwrap_or(vec![recorded]).into_iter();
    census.services.fault(move |_| {
        let exchange = exchanges.next()?;
        let mut reply = Reply::new(exchange["status"].as_u64()? as u16);
        for (name, value) in exchange["headers"].as_object()? {
            // A redirect must stay with the mock.
            reply = reply.insert_header(
                name.as_str(),
                if name == "location" { "/github/moved" } else { value.as_str().unwrap_or("1") },
            );
        }
        Some(if exchange["body"].is_null() {
            reply
        } else {
            reply.set_body_json(&exchange["body"])
        })
    });
    Http::new(Config { retry: false, ..census.config.clone() })
}

#[tokio::test]
#[ignore = "needs TOOLTALLY_CORPUS"]
async fn corpus_github_answers() {
    let census = Census::new().await;
    let http = |file| replay_github(&census, file);
    let id: RepositoryId = "protoncoin/protoncoin".parse().unwrap();
    let moved = github::repository(&http("repo-renamed-301-then-200"), &id).await.unwrap().unwrap();
    assert_eq!(moved.facts.renamed_to, "owner1/protoncoin".parse().ok());
    assert_eq!(moved.facts.github_id, Some(112_116_543));
    assert_eq!(
        github::releases(&http("repo-304"), &id, Some("\"1\"")).await,
        Ok(Fetched::Unchanged)
    );
    for limited in ["primary-limit-403", "secondary-limit-403"] {
        let problem = github::repository(&http(limited), &id).await.unwrap_err().problem;
        assert!(matches!(problem, Problem::RateLimited { .. }), "{limited}");
    }
    let partial = github::code_count(&http("search-code-incomplete"), "q").await;
    assert!(matches!(partial.unwrap_err().problem, Problem::Incomplete(_)));
    let files = github::search_code(&http("search-code-text-match"), "q", 1).await.unwrap();
    assert_eq!(files.items[0].blob.len(), 40);
    assert_eq!(github::search_repositories(&http("search-empty"), "q", 1).await.unwrap().total, 0);
    let found = github::search_repositories(&http("search-repositories"), "q", 1).await.unwrap();
    assert!(found.items[0].repository.is_some() && found.next.is_some());
    let other_alias =
        github::repositories(&http("graphql-not-found"), &[&id], census.options.now).await;
    assert!(other_alias.unwrap()[0].is_err());
    let days = days_before(crate::TODAY, 30);
    assert_eq!(
        github::pull_requests(&http("search-issues"), "head:a/", &days).await.unwrap().merged,
        2
    );
}

#[tokio::test]
#[ignore = "needs TOOLTALLY_CORPUS"]
async fn corpus_registry_answers() {
    let census = Census::new().await;
    let http = |file| replay(&census, 200, file);
    let id = |text: &str| text.parse::<PackageId>().unwrap();
    let days = date(2026, 8, 10)..=date(2026, 9, 10);
    let outages = http("npm-downloads/range-with-outage-days-reshaped.json");
    let daily =
        npm_downloads::daily(&outages, &id("npm:codsen-utils"), &days).await.unwrap().unwrap();
    let lost =
        daily.iter().filter(|day| day.1.is_none()).map(|day| day.0.strftime("%m-%d").to_string());
    assert_eq!(Vec::from_iter(lost), ["08-14", "09-02", "09-03", "09-07", "09-08"]);
    // Answers of other routes are refused, not read as nothing.
    let clamped = http("npm-downloads/point-clamped-to-18-months.json");
    assert!(npm_downloads::daily(&clamped, &id("npm:express"), &days).await.is_err());
    assert!(pypistats::daily(&http("pypistats/recent.json"), &id("pypi:flask")).await.is_err());
    assert!(
        clickpy::daily(&http("clickpy/format-json-reshaped.json"), &[&id("pypi:boto3")], &days)
            .await
            .is_err()
    );

    let page = npm_registry::search(&http("npm-registry/search-keywords.json"), &["framework"], 0)
        .await
        .unwrap();
    assert_eq!(page.listings[0].repository, "vitejs/vite".parse().ok());
    assert_eq!(page.listings[0].popularity_hint, Some(53_689_019));
    let home = |fetched| match fetched {
        Ok(Fetched::<tooltally_census::readers::Release>::New { value, .. }) => value.repository,
        other => panic!("{other:?}"),
    };
    let kit = npm_registry::latest(
        &http("npm-registry/packument-scoped.json"),
        &id("npm:@nuxt/kit"),
        None,
    )
    .await;
    assert_eq!(home(kit), "nuxt/nuxt".parse().ok());
    let flask = python_index::latest(&http("pypi/project.json"), &id("pypi:flask"), None).await;
    assert_eq!(home(flask), "pallets/flask".parse().ok());
}

#[tokio::test]
#[ignore = "needs TOOLTALLY_CORPUS"]
async fn corpus_product_answers() {
    let census = Census::new().await;
    let http = |file| replay(&census, 200, file);
    let ids = ["ms-vscode.live-server".to_owned()];
    let listed =
        vs_marketplace::extensions(&http("vs-marketplace/found.json"), &ids).await.unwrap()[0]
            .unwrap();
    assert_eq!((listed.installs, listed.rating.unwrap().count), (Some(11_966_368), 78));
    assert_eq!(
        vs_marketplace::extensions(&http("vs-marketplace/not-found.json"), &ids).await,
        Ok(vec![None])
    );
    let throttled = vs_marketplace::extensions(&http("vs-marketplace/throttled.json"), &ids).await;
    assert!(matches!(throttled.unwrap_err().problem, Problem::RateLimited { .. }));
    let yaml = open_vsx::extension(&http("open-vsx/extension.json"), "redhat.vscode-yaml").await;
    assert!(yaml.unwrap().unwrap().installs > Some(1_000_000));
    let app = app_store::apps(&http("app-store/lookup-ios.json"), &[6448311069]).await.unwrap()[0]
        .unwrap();
    assert_eq!(app.rating, Some(Rating { stars: 4.82639, count: 11_079_400 }));
    let mac =
        format!("{{\"results\":[{}]}}", corpus("responses/app-store/result-mac-zero-ratings.json"));
    census.services.fault(move |_| Some(Reply::new(200).set_body_string(&mac)));
    assert_eq!(
        app_store::apps(&census.http(), &[1472954003]).await,
        Ok(vec![Some(MarketFigures::default())])
    );
    let brew = homebrew::installs(
        &http("homebrew/install-on-request-30d.json"),
        homebrew::Kind::Formula,
        30,
    )
    .await
    .unwrap();
    assert_eq!(
        [brew.of("node"), brew.of("hashicorp/tap/terraform")],
        [Some(281_421), Some(12_409)]
    );
    assert!(
        docker_hub::pulls(&http("docker-hub/repository-legacy-route.json"), "a/b").await.unwrap()
            > Some(0)
    );
    let ranks = tranco::ranks(&http("tranco/ranks.json"), "chatgpt.com").await.unwrap().unwrap();
    assert_eq!(ranks.last(), Some(&(date(2026, 10, 7), Some(87))));
    assert_eq!(
        tranco::ranks(&http("tranco/ranks-empty.json"), "gemini.google.com").await,
        Ok(None)
    );

    let days = date(2025, 8, 1)..=date(2025, 12, 1);
    let views = async |status, file| {
        wikipedia::title_views(&replay(&census, status, file), "G", &days).await
    };
    assert_eq!(
        views(200, "wikimedia/monthly-after-page-move.json").await.unwrap()[&date(2025, 10, 1)],
        21_600
    );
    assert!(views(404, "wikimedia/404.json").await.unwrap().is_empty());
    assert!(views(429, "wikimedia/429.txt").await.is_err());
    let incidents = async |file| {
        status_pages::page(&http(file), "a.example").await.unwrap().unwrap().incidents(&[])
    };
    let backfilled = incidents("status-pages/incident-io-incidents.json").await;
    assert_eq!(backfilled[0].started_at.to_string(), "2026-07-24T16:34:02Z");
    assert_eq!(incidents("status-pages/statuspage-incidents.json").await.len(), 2);
}
