//! Every signal of the published methods, and the places where those are wrong about a service.

use jiff::ToSpan;
use serde_json::json;
use tooltally_census::{Library, ReadingState, Signal, Source};
use tooltally_test_support::services::{Package, Repository, html};

use crate::{Census, TODAY, sum};

const PRODUCT: &str = "product:acme-bot";

#[tokio::test]
async fn one_collection_fills_every_signal() {
    let census = Census::of_everything().await;
    assert_eq!(census.collect().await.gaps(), [""; 0]);
    let mut lines = Vec::new();
    for &signal in Signal::ALL {
        let subjects = ["npm:tides", "pypi:acme-bot", "repo:acme/bot", PRODUCT].into_iter();
        let all: Vec<_> = subjects.filter_map(|subject| census.find(subject, signal)).collect();
        assert!(!all.is_empty(), "{signal}");
        lines.extend(all.iter().map(|series| {
            let last = series.last.unwrap();
            let (days, source, query) = (series.points.len(), series.source, &series.query);
            format!(
                "{signal} = {} on {}, of {days} days, from {source}: {query}",
                last.value, last.day
            )
        }));
    }
    insta::assert_snapshot!(lines.join("\n"));
}

#[tokio::test]
async fn texts_and_facts_are_kept_beside_the_numbers() {
    let census = Census::of_everything().await;
    census.collect().await;
    let Census { store, .. } = &census;
    let tags = |name: &str| {
        let releases = store.releases(&name.parse().unwrap()).unwrap();
        Vec::from_iter(
            releases.into_iter().map(|release| format!("{} {}", release.tag, release.notes)),
        )
    };
    assert_eq!(tags("acme/bot"), ["v2 Faster.", "v1 First."]);
    assert_eq!(tags("acme/tides"), ["v2 Faster."], "its repository came from its metadata");
    let readme = |subject: &str| store.readme(&subject.parse().unwrap()).unwrap().unwrap();
    assert_eq!(
        [readme("npm:tides"), readme("repo:acme/tides")],
        ["# tides", "Run `npx -y tides`."]
    );
    assert_eq!(
        store.readme_starts().unwrap()[&"acme/tides".parse().unwrap()],
        ["npm:tides".parse().unwrap()]
    );
    assert_eq!(
        store.package_facts().unwrap()[&"npm:tides".parse().unwrap()].licence.as_deref(),
        Some("MIT")
    );
    let [skill] = &store.skill_files(&"acme/skills".parse().unwrap()).unwrap()[..] else {
        panic!()
    };
    assert_eq!((skill.path.as_str(), skill.text.as_str()), ("pdf/SKILL.md", "Fill in forms."));
}

#[tokio::test]
async fn without_a_token_all_that_is_anonymous_works_and_the_summary_says_what_is_lacking() {
    let mut census = Census::of_everything().await;
    let token = census.config.github_token.take();
    insta::assert_snapshot!(census.collect().await.gaps().join("\n"), @"GITHUB_TOKEN is not set; a token would add config counts, dependents and recent commits, and lift GitHub's limit of 60 requests an hour");
    let subjects = ["npm:tides", "repo:acme/bot", PRODUCT];
    let lacking = |census: &Census| {
        let lacks = |signal: &Signal| {
            subjects.iter().all(|subject| census.last(subject, *signal).is_none())
        };
        Vec::from_iter(Signal::ALL.iter().copied().filter(lacks))
    };
    use Signal::*;
    assert_eq!(lacking(&census), [ConfigCount, ConfigCountBroad, Dependents, Commits30d]);
    assert!(census.store.readme(&"repo:acme/tides".parse().unwrap()).unwrap().is_some());
    assert_eq!(census.store.skill_repositories().unwrap().len(), 1);
    assert_eq!(census.series("repo:acme/bot", OpenIssues).query, "acme/bot, with pull requests");

    census.config.github_token = token;
    census.collect().await;
    assert_eq!(lacking(&census), []);
}

fn users(census: &Census, count: usize, path: &str, text: &str) {
    let mut world = census.services.world();
    let before = world.repositories.len();
    let users = (before..before + count)
        .map(|n| (format!("user{n}/app"), Repository::new(0).file(path, text)));
    world.repositories.extend(users);
}

#[tokio::test]
async fn totals_above_a_thousand_are_estimates_and_private_files_are_left_out() {
    let mut census = Census::new().await;
    census.track(["npm:big", "npm:small"]);
    users(&census, 1001, "mcp.json", "big");
    users(&census, 3, "mcp.json", "small");
    let private = Repository { private: true, ..Repository::new(0).file("mcp.json", "small") };
    census.services.world().repositories.insert("us/secret".into(), private);
    census.collect().await;
    let last =
        |subject| census.series(subject, Signal::ConfigCount).last.map(|p| (p.value, p.estimate));
    assert_eq!([last("npm:big"), last("npm:small")], [Some((1008, true)), Some((3, false))]);
}

#[tokio::test]
async fn a_strict_zero_stays_zero_beside_the_broad_count() {
    let mut census = Census::new().await;
    census.track(["npm:tides"]);
    users(&census, 4, "notes.md", "mcpServers: tides");
    census.collect().await;
    assert_eq!(census.last("npm:tides", Signal::ConfigCount), Some(0));
    assert_eq!(census.last("npm:tides", Signal::ConfigCountBroad), Some(4));
}

#[tokio::test]
async fn dependents_are_searched_one_manifest_at_a_time_and_by_path_for_generic_names() {
    let mut census = Census::new().await;
    census.options.libraries = ["a/langgraph", "vercel/ai", "acme/skills"]
        .map(|name| Library::new(name.parse().unwrap()))
        .into();
    users(&census, 2, "package.json", "langgraph, rain");
    users(&census, 3, "api/pyproject.toml", "langgraph, vercel/ai");
    users(&census, 1, "mcp.json", "acme/skills, langgraph");
    census.collect().await;
    let counts = ["repo:a/langgraph", "repo:vercel/ai", "repo:acme/skills"]
        .map(|s| census.last(s, Signal::Dependents));
    assert_eq!(counts, [Some(5), Some(3), Some(1)]);
}

#[tokio::test]
async fn a_search_that_timed_out_is_retried_and_then_incomplete() {
    let mut census = Census::new().await;
    census.track(["npm:tides"]);
    let partial = json!({"total_count": 7, "incomplete_results": true, "items": []});
    census.services.fault(move |asked| {
        asked
            .param("q")
            .contains("filename:")
            .then(|| tooltally_test_support::services::with_json(200, partial.clone()))
    });
    census.collect().await;
    let series = census.series("npm:tides", Signal::ConfigCount);
    assert_eq!((series.state, series.last), (ReadingState::Incomplete, None));
    assert_eq!(census.services.count("github/search/code"), 3 + 1);
}

#[tokio::test]
async fn an_outage_of_some_packages_only_is_found_in_their_own_series() {
    let mut census = Census::new().await;
    let hole = TODAY - 34.days();
    census
        .services
        .world()
        .npm
        .insert("unlucky".into(), Package::new(move |day| 900 * u64::from(day != hole)));
    census.track(["npm:unlucky"]);
    // The hole passes through the start of the days that are fetched again.
    for _ in 0..5 {
        census.collect().await;
        assert_eq!(census.on("npm:unlucky", hole), None);
        census.services.pass(1);
    }
}

#[tokio::test]
async fn a_product_gets_18_months_once_even_if_it_was_a_server_before() {
    let mut census = Census::of_everything().await;
    let products = std::mem::take(&mut census.options.products);
    census.track(["npm:acme-bot", "pypi:acme-bot"]);
    census.collect().await;
    let lengths = |census: &Census| {
        ["npm:acme-bot", "pypi:acme-bot"].map(|s| census.series(s, Signal::Downloads).points.len())
    };
    assert_eq!(lengths(&census), [120; 2]);
    census.options.products = products;
    census.collect().await;
    assert_eq!(lengths(&census), [546; 2]);
    census.services.pass(1);
    census.collect().await;
    assert_eq!(lengths(&census), [547; 2]);
    assert!(
        census
            .services
            .asked("npm-downloads")
            .iter()
            .all(|asked| asked.path[2].starts_with("2026-11"))
    );
}

#[tokio::test]
async fn pypistats_stands_in_for_clickpy_and_is_never_spliced_with_it() {
    let mut census = Census::new().await;
    census.track(["pypi:acme-bot"]);
    census.collect().await;
    census.services.pass(1);
    census.services.fault(|asked| asked.is("clickpy").then(|| html(500)));
    assert_eq!(census.collect().await.gaps(), [""; 0]);
    let series = census.series("pypi:acme-bot", Signal::Downloads);
    assert_eq!(
        (series.source, series.points.len(), sum(&series)),
        (Source::Pypistats, 180, 180 * 45)
    );
    census.services.pass(1);
    census.collect().await;
    let series = census.series("pypi:acme-bot", Signal::Downloads);
    assert_eq!((series.source, sum(&series)), (Source::Clickpy, 122 * 50));
}

#[tokio::test]
async fn star_growth_comes_from_history_on_the_first_day_without_its_future_zeros() {
    let census = Census::of_everything().await;
    census.collect().await;
    let gained = census.series("repo:acme/bot", Signal::StarsGained);
    assert_eq!(gained.last.unwrap().day, TODAY - 1.day());
    assert!(gained.points.len() > 200 && gained.points.iter().all(|point| point.value == 2));
}

#[tokio::test]
async fn renamed_repositories_are_followed_and_private_ones_are_not_found() {
    for has_token in [true, false] {
        let mut census = Census::new().await;
        census.config.github_token.take_if(|_| !has_token);
        let secret = Repository { private: true, ..Repository::new(3).file("SKILL.md", "Ours.") };
        census.services.world().repositories.insert("us/skills".into(), secret);
        census.services.world().renames.insert("old/bot".into(), "acme/bot".into());
        census.options.libraries =
            ["old/bot", "us/skills"].map(|name| Library::new(name.parse().unwrap())).into();
        census.collect().await;
        assert_eq!(census.last("repo:old/bot", Signal::Stars), Some(5000));
        let facts = census.store.repository_facts(&"old/bot".parse().unwrap()).unwrap().unwrap();
        assert_eq!(facts.renamed_to, "acme/bot".parse().ok());
        assert_eq!(census.series("repo:us/skills", Signal::Stars).state, ReadingState::NotFound);
        assert!(census.store.skill_repositories().unwrap().is_empty());
        assert!(census.store.releases(&"us/skills".parse().unwrap()).unwrap().is_empty());
    }
}

#[tokio::test]
async fn a_sum_that_loses_a_part_starts_another_series() {
    let mut census = Census::of_everything().await;
    census.options.products[0].openvsx.push("acme.extra".into());
    census.collect().await;
    assert_eq!(census.last(PRODUCT, Signal::OpenvsxDownloads), Some(10_800));
    for (status, state, figures) in
        [(500, ReadingState::Failed, 10_800), (404, ReadingState::Value, 5400)]
    {
        census.services.pass(1);
        census.services.fault(move |asked| {
            asked
                .is("open-vsx/api/acme/extra")
                .then(|| tooltally_test_support::services::with_json(status, json!({})))
        });
        census.collect().await;
        let series = census.series(PRODUCT, Signal::OpenvsxDownloads);
        assert_eq!((series.state, sum(&series)), (state, figures));
    }
}

#[tokio::test]
async fn a_full_status_page_gives_a_floor_until_stored_history_bridges_it() {
    let census = Census::of_everything().await;
    let add_day = |back: i32| {
        let mut world = census.services.world();
        let day = world.today - back.days();
        for hour in 10..15 {
            let at = format!("{day}T{hour}:00:00.000Z");
            world.incidents.insert(
                0,
                json!({"id": at, "name": "Errors", "impact": "minor", "created_at": at}),
            );
        }
    };
    (1..=20).rev().for_each(add_day);
    let mut seen = Vec::new();
    for _ in 0..5 {
        census.collect().await;
        seen.extend(
            census.series(PRODUCT, Signal::Incidents30d).last.map(|p| (p.value, p.estimate)),
        );
        census.services.pass(7);
        (1..=7).rev().for_each(add_day);
    }
    assert_eq!(seen, [(50, true), (85, true), (120, true), (150, false), (150, false)]);
}
