//! The traps of single services, and names that must stay data.

use serde_json::{Value, json};
use tooltally_census::Library;
use tooltally_signals::*;
use tooltally_test_support::services::{Package, Reply, Repository};

use crate::{Census, TODAY};

#[tokio::test]
async fn batches_are_matched_by_name_and_unknown_ones_are_absent() {
    let census = Census::new().await;
    let ids = ["a.x", "a.missing", "a.xyz"].map(String::from);
    let found = vs_marketplace::extensions(&census.http(), &ids).await.unwrap();
    assert_eq!(
        Vec::from_iter(found.iter().map(|e| e.and_then(|e| e.installs))),
        [Some(400), None, Some(1200)]
    );
    let apps = app_store::apps(&census.http(), &[404, 111]).await.unwrap();
    assert_eq!(Vec::from_iter(apps.iter().map(Option::is_some)), [false, true]);
    assert_eq!(census.services.asked("app-store")[0].param("id"), "111,404");
}

#[tokio::test]
async fn docker_falls_back_from_its_deprecated_route() {
    let census = Census::new().await;
    census.services.fault(|asked| {
        asked.is("docker-hub/v2/repositories").then(|| tooltally_test_support::services::html(410))
    });
    assert_eq!(docker_hub::pulls(&census.http(), "_/redis:7").await, Ok(Some(5_100_000_000)));
    assert_eq!(census.services.count("docker-hub/v2/namespaces/library/repositories/redis"), 1);
    census.services.fault(|asked| {
        asked.is("docker-hub/v2/namespaces").then(|| tooltally_test_support::services::html(401))
    });
    assert_eq!(docker_hub::pulls(&census.http(), "acme/missing").await, Ok(None));
}

#[tokio::test]
async fn an_article_is_followed_through_a_move_but_not_into_a_section() {
    let census = Census::new().await;
    let views = async |title: &str| {
        let daily =
            wikipedia::article_views(&census.http(), &[title.into()], &days_before(TODAY, 1)).await;
        daily.unwrap().map(|daily| daily[0].1.unwrap())
    };
    assert_eq!(
        [views("Acme Bot").await, views("Acme Mini").await, views("A missing").await],
        [Some(330), None, None]
    );
}

#[tokio::test]
async fn the_registrys_total_is_never_taken_for_a_packages() {
    let census = Census::new().await;
    let total =
        json!({"package": "", "downloads": [{"day": "2027-01-03", "downloads": 9_000_000_000u64}]});
    census
        .services
        .fault(move |_| Some(tooltally_test_support::services::with_json(200, total.clone())));
    let answer =
        npm_downloads::daily(&census.http(), &"npm:a".parse().unwrap(), &days_before(TODAY, 1))
            .await;
    assert!(matches!(answer.unwrap_err().problem, Problem::Malformed(_)));
}

#[tokio::test]
async fn clickhouse_errors_count_even_after_rows_with_status_200() {
    let census = Census::new().await;
    let ask = async |status, body: &'static str| {
        census.services.fault(move |_| Some(Reply::new(status).set_body_string(body)));
        let (http, days) = (census.http(), days_before(TODAY, 2));
        let mentions = hacker_news::mentions(&http, &[&["a".into()]], &days).await;
        (
            mentions.unwrap_err().problem,
            clickpy::daily(&http, &[&"pypi:a".parse().unwrap()], &days).await.unwrap_err().problem,
        )
    };
    let broken =
        ask(200, "{\"day\":\"2027-01-02\",\"m0\":1}\nCode: 241. DB::Exception: Memory").await;
    assert!(matches!(broken, (Problem::Incomplete(_), Problem::Incomplete(_))), "{broken:?}");
    assert_eq!(
        ask(200, "{\"day\":\"2027-01-02\",\"m0\":1}\n").await.0,
        Problem::Incomplete("some days are missing")
    );
    assert!(matches!(
        ask(500, "Code: 158. DB::Exception: Limit for rows").await.1,
        Problem::Batch(_)
    ));
    assert!(matches!(
        ask(500, "Code: 201. DB::Exception: Quota").await.1,
        Problem::RateLimited { .. }
    ));
}

#[tokio::test]
async fn a_shared_status_page_is_filtered_by_component_where_it_can_be() {
    let census = Census::new().await;
    let incident = |id, components: Value| json!({"id": id, "name": "Errors", "created_at": "2027-01-01T00:00:00Z", "components": components});
    census.services.world().incidents = vec![
        incident("ours", json!([{"name": "CLI"}])),
        incident("theirs", json!([{"name": "Web"}])),
        incident("unsaid", Value::Null),
    ];
    let page = status_pages::page(&census.http(), "status.acme.dev").await.unwrap().unwrap();
    assert_eq!(
        Vec::from_iter(page.incidents(&["cli".into()]).into_iter().map(|i| i.id)),
        ["ours", "unsaid"]
    );
}

#[tokio::test]
async fn names_stay_data_in_addresses_searches_and_sql() {
    let census = Census::new().await;
    let (http, days) = (census.http(), days_before(TODAY, 1));
    wikipedia::title_views(&http, "AC/DC? 100% #1", &days).await.unwrap();
    assert_eq!(census.services.asked("wikimedia")[0].path[8], "AC/DC?_100%_#1");
    wordpress::plugin(&http, "A&action=x").await.unwrap();
    assert_eq!(census.services.asked("wordpress")[0].param("request[slug]"), "a&action=x");
    assert_eq!(open_vsx::extension(&http, "a...").await.unwrap_err().problem, Problem::BadName);
    assert_eq!(
        npm_registry::search(&http, &["a not:b"], 0).await.unwrap_err().problem,
        Problem::BadName
    );
    let elsewhere = "https://gitlab.com/acme/bot".parse().unwrap();
    assert_eq!(github::repository(&http, &elsewhere).await.unwrap_err().problem, Problem::BadName);

    hacker_news::mentions(&http, &[&[r"O'Neil \ C++".into(), "é".into()]], &days).await.unwrap();
    let sql = census.services.asked("hacker-news")[0].param("query").to_owned();
    assert!(
        sql.contains(r"'(?i)\\bO\\x{27}Neil \\x{5c} C\\x{2b}\\x{2b}|\\x{e9}')) AS m0"),
        "{sql}"
    );
    let library =
        Library { package: Some(r#"a" OR "b"#.into()), ..Library::new("a/b".parse().unwrap()) };
    assert_eq!(github::queries::dependents(&library)[0], r#""a  OR  b" filename:package.json"#);
    github::blobs(&http, &[(&"acme/bot".parse().unwrap(), "\"){viewer")]).await.unwrap();
    let body: Value =
        serde_json::from_str(&census.services.asked("github/graphql")[0].body).unwrap();
    assert!(
        !body["query"].to_string().contains("viewer")
            && !body["query"].to_string().contains("acme")
    );
}

#[tokio::test]
async fn the_online_check_takes_one_request_for_each_client() {
    let census = Census::new().await;
    census.services.world().npm.insert("@playwright/mcp".into(), Package::steady(1));
    census.services.world().pypi.insert("mcp-server-git".into(), Package::steady(1));
    census.services.world().repositories.insert("cline/cline".into(), Repository::new(1));
    census
        .services
        .fault(|asked| asked.is("tranco").then(|| tooltally_test_support::services::html(500)));
    let checks = online::check(census.config.clone(), census.options.now).await;
    assert_eq!(census.services.count(""), checks.len());
    assert!(Source::ALL.iter().all(|service| census.services.count(&format!("{service}/")) > 0));
    let failed = checks.iter().filter(|check| check.result.is_err());
    assert_eq!(Vec::from_iter(failed.map(|check| &check.name)), ["tranco"]);
}
