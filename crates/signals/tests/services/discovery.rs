//! The three sources of listings.

use std::collections::HashMap;

use serde_json::{Value, json};
use tooltally_census::ListingSource::{Github, Npm, Registry};
use tooltally_census::{ListingStatus, RegistryRecord};
use tooltally_test_support::services::{Package, Repository, html, record};

use crate::{Census, corpus};

fn names(census: &Census) -> Vec<String> {
    census.store.listings().unwrap().into_iter().map(|listing| listing.name).collect()
}

fn fail_after(census: &Census, mut answers: usize) {
    census.services.fault(move |_| {
        let is_down = answers == 0;
        answers = answers.saturating_sub(1);
        is_down.then(|| html(500))
    });
}

fn servers(count: usize) -> Vec<Value> {
    let server = |n: usize| {
        record(
            &format!("a/s{n}"),
            &format!("npm:s{n}"),
            None,
            "active",
            &format!("2026-{:02}-01T00:00:00Z", 1 + n.min(1)),
        )
    };
    (0..count).map(server).collect()
}

#[tokio::test]
async fn the_registry_is_read_once_and_then_only_its_changes() {
    let census = Census::new().await;
    census.services.world().registry = servers(250);
    census.services.world().registry.push(record(
        "a/last",
        "npm:last",
        None,
        "active",
        "2026-12-01T00:00:00Z",
    ));
    assert_eq!(census.discover(Registry).await.reached, 251);
    census.services.pass(1);
    census.services.world().registry[0] =
        record("a/s0", "npm:s0", None, "deleted", "2027-01-04T09:00:00Z");
    census.services.world().registry[1] =
        record("a/s1", "npm:s1", None, "quarantined", "2027-01-04T09:00:00Z");
    assert_eq!(census.discover(Registry).await.reached, 251);
    assert_eq!(census.services.count("mcp-registry"), 1);
    let catalogue = census.store.catalogue(&[], &[]).unwrap();
    let runnable: Vec<_> = catalogue
        .targets()
        .into_iter()
        .filter(|t| t.skip.is_none())
        .map(|t| t.id.as_str())
        .collect();
    assert!(
        runnable.len() == 249 && !runnable.contains(&"npm:s0") && !runnable.contains(&"npm:s1")
    );
}

#[tokio::test]
async fn a_registry_crawl_that_fails_resumes_at_its_page() {
    let census = Census::new().await;
    census.services.world().registry = servers(350);
    fail_after(&census, 2);
    let crawl = census.discover(Registry).await;
    assert_eq!(
        (crawl.reached, crawl.problem.as_deref()),
        (200, Some("Official MCP registry answered HTTP 500"))
    );
    assert_eq!(census.store.crawls().unwrap(), [crawl]);
    census.services.pass(1);
    assert_eq!(census.discover(Registry).await.reached, 350);
    assert_eq!(census.services.count("mcp-registry"), 2);
}

#[tokio::test]
async fn old_spellings_are_read_and_a_circle_of_pages_ends() {
    let census = Census::new().await;
    let old = json!({"servers": [7, {"name": "a/old", "status": "active", "version_detail": {"version": "1"},
        "packages": [{"registry_name": "npm", "name": "old"}]}], "metadata": {"next_cursor": "again"}});
    census
        .services
        .fault(move |_| Some(tooltally_test_support::services::with_json(200, old.clone())));
    assert!(census.discover(Registry).await.problem.unwrap().contains("circle"));
    assert_eq!(census.store.listings().unwrap()[0].packages[0].id.name(), "old");
}

#[tokio::test]
#[ignore = "needs TOOLTALLY_CORPUS"]
async fn corpus_every_real_record_is_read() {
    let census = Census::new().await;
    let lines = corpus("registry/servers.jsonl");
    let records: Vec<Value> =
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let mut latest = HashMap::new();
    for record in &records {
        let RegistryRecord { listing, is_latest } = RegistryRecord::read(record).unwrap();
        let known = latest.entry(listing.name.clone()).or_insert(None);
        *known = is_latest.then_some(listing).or(known.take());
    }
    census.services.world().registry = records;
    assert_eq!(census.discover(Registry).await.problem, None);
    let listings = census.store.listings().unwrap();
    assert_eq!(listings.len(), latest.len());
    for listing in &listings {
        assert!(
            latest[&listing.name].as_ref().is_none_or(|latest| latest == listing),
            "{}",
            listing.name
        );
    }
    assert!(listings.iter().any(|listing| listing.status == ListingStatus::Active));
}

fn tag(census: &Census, count: i64) {
    let tagged = |n: i64| Repository {
        tagged: true,
        created: 1_735_000_000 + n * 20_011,
        ..Repository::new(1)
    };
    census.services.world().repositories.extend((0..count).map(|n| (format!("u/r{n}"), tagged(n))));
}

#[tokio::test]
async fn the_topic_is_read_past_its_cap_resuming_after_a_failure() {
    let census = Census::new().await;
    tag(&census, 2300);
    fail_after(&census, 15);
    let crawl = census.discover(Github).await;
    assert!(crawl.problem.is_some() && crawl.reached < 2300, "{crawl:?}");
    let answered: Vec<_> =
        census.services.asked("github").into_iter().take(15).skip(1).map(|a| a.query).collect();
    census.services.pass(1);
    let crawl = census.discover(Github).await;
    assert_eq!((crawl.reached, crawl.total, crawl.problem), (2300, Some(2300), None));
    assert!(census.services.asked("github").iter().all(|asked| !answered.contains(&asked.query)));

    census.services.pass(1);
    census.services.world().repositories.remove("u/r7");
    let new = Repository { tagged: true, created: 1_799_100_000, ..Repository::new(1) };
    census.services.world().repositories.insert("u/new".into(), new);
    assert_eq!(census.discover(Github).await.reached, 2301);
    assert_eq!(
        census.services.count("github"),
        2,
        "between full crawls it asks for the young only"
    );
    census.services.pass(7);
    assert_eq!(census.discover(Github).await.reached, 2300);
}

#[tokio::test]
async fn only_a_whole_crawl_removes_listings() {
    let census = Census::new().await;
    tag(&census, 250);
    census.services.world().repositories.get_mut("u/r1").unwrap().private = true;
    assert_eq!(census.discover(Github).await.reached, 249);
    census.services.pass(1);
    census.services.world().repositories.remove("u/r0");
    fail_after(&census, 1);
    assert_eq!(census.discover(Github).await.reached, 249);
    census.services.pass(1);
    census.services.fault(|_| {
        Some(tooltally_test_support::services::with_json(
            200,
            json!({"total_count": 0, "items": []}),
        ))
    });
    assert_eq!(census.discover(Github).await.reached, 249, "an empty answer is a bad day");
    census.services.pass(1);
    assert_eq!(census.discover(Github).await.reached, 248);
    assert!(!names(&census).contains(&"u/r0".to_owned()));
}

#[tokio::test]
async fn the_keyword_is_read_past_its_cap_with_its_coverage() {
    let census = Census::new().await;
    let packages = (0..5600).map(|n| {
        let other = match n {
            5590.. => "a b, c",
            _ if n % 2 == 0 => "claude",
            _ => "ai",
        };
        (format!("p{n:04}"), Package::steady(1).keywords(&["mcp-server", other]))
    });
    census.services.world().npm.extend(packages);
    let mut requests = 0;
    census.services.fault(move |_| {
        requests += 1;
        match requests {
            3 => Some(html(200)),
            11 => Some(html(429).insert_header("retry-after", "0")),
            _ => None,
        }
    });
    let crawl = census.discover(Npm).await;
    assert_eq!((crawl.reached, crawl.total, crawl.problem), (5590, Some(5600), None));
    census.services.pass(1);
    assert_eq!(census.discover(Npm).await.reached, 5590, "what is out of reach today stays");
    assert_eq!(census.services.count("npm-registry"), 21);
}
