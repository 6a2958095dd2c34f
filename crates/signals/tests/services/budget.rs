//! What is asked for, in which order, and how often.

use std::time::Duration;

use jiff::ToSpan;
use tooltally_census::{ListingSource, Signal, Source};
use tooltally_test_support::services::{Package, Repository, html, record};

use crate::{Census, TODAY};

/// Registry servers, of which higher numbers have more downloads.
async fn listed(names: impl IntoIterator<Item = String>) -> Census {
    let census = Census::new().await;
    for (n, id) in names.into_iter().enumerate() {
        let (mut world, home) = (census.services.world(), format!("u{n}/server"));
        world.registry.push(record(
            &format!("io.github.u{n}/server"),
            &id,
            Some(&home),
            "active",
            "2026-01-01T00:00:00Z",
        ));
        let package = Package::steady(10 + n as u64).from(&home);
        match id.split_once(':').unwrap() {
            ("npm", name) => world.npm.insert(name.into(), package),
            (_, name) => world.pypi.insert(name.into(), package),
        };
        world.repositories.insert(home, Repository::new(1).file("README.md", "# Server"));
    }
    census.discover(ListingSource::Registry).await;
    census.services.pass(0);
    census
}

fn scoped_downloads(census: &Census) -> Vec<String> {
    census
        .services
        .asked("npm-downloads")
        .iter()
        .filter_map(|asked| asked.path.get(4).cloned())
        .collect()
}

/// Collects until the scoped package after the first `count` is asked for, and drops the future.
async fn collect_some(census: &Census, count: usize) {
    let mut seen = 0;
    census.services.fault(move |asked| {
        let is_scoped = asked.is("npm-downloads") && asked.path.len() == 5;
        seen += usize::from(is_scoped);
        (is_scoped && seen > count).then(|| html(200).set_delay(Duration::from_secs(3600)))
    });
    let is_stuck = async {
        while scoped_downloads(census).len() <= count {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::select! {
        summary = census.collect() => panic!("it ended first: {summary:?}"),
        () = is_stuck => {}
    }
}

#[tokio::test]
async fn the_named_come_first_then_the_roster_then_the_stalest() {
    let mut census = listed((0..6).map(|n| format!("npm:@s/p{n}"))).await;
    census.options.nightly = 2;
    census.track(["npm:@s/p0"]);
    census.collect().await;
    let mut days = Vec::new();
    for _ in 0..3 {
        census.services.pass(1);
        collect_some(&census, 4).await;
        days.push(scoped_downloads(&census)[..4].join(" "));
    }
    assert_eq!(days, ["p0 p5 p4 p3", "p0 p5 p2 p1", "p0 p5 p4 p3"]);
}

#[tokio::test]
async fn a_collection_that_was_cut_off_is_continued_without_repeats() {
    let census = listed((0..6).map(|n| format!("npm:@s/p{n}"))).await;
    collect_some(&census, 4).await;
    assert_eq!(census.store.weekly_downloads(TODAY).unwrap().len(), 4);
    census.services.pass(0);
    census.collect().await;
    assert_eq!(scoped_downloads(&census), ["p4", "p5"]);
}

#[tokio::test]
async fn a_spent_budget_says_what_is_left_and_records_no_failure() {
    let mut census = listed((0..3).map(|n| format!("npm:@s/p{n}"))).await;
    census.config.disabled.extend([Source::Github, Source::NpmRegistry]);
    census.config.paces.insert(Source::NpmDownloads, Duration::from_secs(3600));
    census.options.budget = Duration::from_millis(200);
    let summary = census.collect().await;
    assert_eq!(
        summary.gaps(),
        ["the signals budget ran out, and the next run continues: npm downloads (3)"]
    );
    assert_eq!(census.find("npm:@s/p0", Signal::Downloads), None);
}

#[tokio::test]
async fn a_second_run_on_one_day_asks_for_nothing() {
    let census = Census::of_everything().await;
    census.collect().await;
    census.services.pass(0);
    census.collect().await;
    assert_eq!(Vec::from_iter(census.services.asked("").iter().map(|a| (&a.service, &a.path))), []);
}

#[tokio::test]
async fn a_corrected_identifier_is_measured_at_once() {
    let mut census = Census::of_everything().await;
    census.options.products[0].vscode = vec!["acme.missing".into()];
    census.collect().await;
    assert_eq!(census.last("product:acme-bot", Signal::VscodeInstalls), None);
    census.options.products[0].vscode = vec!["acme.bot".into()];
    census.collect().await;
    assert_eq!(census.last("product:acme-bot", Signal::VscodeInstalls), Some(1200));
}

#[tokio::test]
async fn a_steady_day_takes_a_few_batches_and_weekly_work_waits() {
    let ids = (0..330).map(|n| match n % 11 {
        0 => format!("npm:@s/p{n}"),
        1..=7 => format!("npm:p{n}"),
        _ => format!("pypi:p{n}"),
    });
    let mut census = listed(ids).await;
    census.options.nightly = 10;
    assert_eq!(census.collect().await.gaps(), [""; 0]);
    census.services.pass(1);
    census.collect().await;
    let count = |route| census.services.count(route);
    assert_eq!(
        [count("github/graphql"), count("clickpy"), count("npm-downloads")],
        [1 + 4, 1, 1 + 2 + 30]
    );
    assert_eq!([count("github/search"), count("npm-registry"), count("python-index")], [0; 3]);
    assert_eq!(count("github/repos"), 10, "star history is daily for the roster only");

    census.services.pass(6);
    let changed =
        Repository { pushed: 1_799_000_000, ..Repository::new(1).file("README.md", "# New") };
    census.services.world().repositories.insert("u5/server".into(), changed);
    census.collect().await;
    assert_eq!([count("github/search/code"), count("github/graphql")], [2 * 330, 1 + 4 + 1]);
    assert_eq!(census.store.readme(&"repo:u5/server".parse().unwrap()).unwrap().unwrap(), "# New");
    let metadata = census.services.asked("npm-registry");
    assert!(
        metadata.len() == 240
            && metadata.iter().all(|asked| asked.headers.contains_key("if-none-match"))
    );
    assert_eq!(census.store.package_facts().unwrap().len(), 330);
}

#[tokio::test]
async fn metadata_is_fetched_again_when_search_shows_a_new_version() {
    let census = Census::new().await;
    let tagged = Package::steady(1).keywords(&["mcp-server"]);
    census
        .services
        .world()
        .npm
        .extend([("old".into(), tagged.clone()), ("new".into(), tagged.clone())]);
    census.discover(ListingSource::Npm).await;
    census.collect().await;
    census.services.pass(2);
    let released = Package { version: "2.0.0".into(), published: TODAY + 1.day(), ..tagged };
    census.services.world().npm.insert("new".into(), released);
    census.discover(ListingSource::Npm).await;
    census.collect().await;
    assert_eq!(
        [census.services.count("npm-registry/old"), census.services.count("npm-registry/new")],
        [0, 1]
    );
}

#[tokio::test]
async fn only_limits_a_collection_to_those_servers() {
    let mut census = Census::of_everything().await;
    census.track(["npm:other"]);
    census.options.only = vec!["npm:tides".parse().unwrap()];
    census.collect().await;
    assert_eq!(census.last("repo:acme/tides", Signal::Stars), Some(12));
    assert_eq!(census.store.series_of(Signal::Downloads, TODAY).unwrap().len(), 1);
    assert_eq!(census.services.count("homebrew"), 0);
}
