//! A service in trouble costs its own readings, and nothing else.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::civil::Date;
use serde_json::json;
use tooltally_census::{Library, ReadingState, Series, Signal, Source};
use tooltally_signals::Token;
use tooltally_test_support::services::{Package, Reply, Repository, html};

use crate::Census;

fn all_series(census: &Census) -> Vec<Series> {
    let subjects =
        ["npm:tides", "npm:acme-bot", "pypi:acme-bot", "repo:acme/bot", "product:acme-bot"];
    subjects
        .iter()
        .flat_map(|s| census.store.series(&s.parse().unwrap(), Date::MIN).unwrap())
        .collect()
}

#[tokio::test]
async fn any_bad_answer_from_any_service_keeps_the_last_figure_and_spares_the_others() {
    let replies = [
        html(503),
        html(200),
        html(404),
        html(429),
        Reply::new(200).set_body_string(r#"{"data": {"r0": {"downloads": [1"#),
        Reply::new(200),
        tooltally_test_support::services::with_json(
            200,
            json!({"version": 2, "result": {"count": 0}}),
        ),
    ];
    let mut census = Census::of_everything().await;
    census.config.disabled.insert(Source::Pypistats);
    census.collect().await;
    let services: BTreeSet<_> = all_series(&census).iter().map(|series| series.source).collect();
    assert_eq!(services.len(), 14);
    for (turn, reply) in replies.iter().enumerate() {
        // Every service meets each reply, in one half or the other.
        for half in 0..2 {
            let broken = services.iter().copied().skip(half).step_by(2);
            // Hosts with no such API answer 404 with a web page.
            let broken: Vec<_> =
                broken.filter(|s| turn != 2 || *s != Source::StatusPages).collect();
            let before = all_series(&census);
            census.services.pass(7);
            let (names, reply) = (broken.clone(), reply.clone());
            census.services.fault(move |asked| {
                names.iter().any(|s| s.as_str() == asked.service).then(|| reply.clone())
            });
            let summary = census.collect().await;
            let blamed: BTreeSet<_> = summary.failures().map(|(error, _)| error.service).collect();
            assert_eq!(Vec::from_iter(blamed), broken, "reply {turn}");
            for (before, after) in before.iter().zip(all_series(&census)) {
                if broken.contains(&before.source) {
                    assert!(after.cause.is_some(), "reply {turn}: {after:?}");
                    assert_eq!((after.last, &after.points), (before.last, &before.points));
                } else {
                    assert_eq!(
                        (after.state, after.checked),
                        (ReadingState::Value, census.services.world().today)
                    );
                }
            }
        }
    }
}

#[tokio::test]
async fn with_no_network_the_summary_says_so_in_one_line() {
    let mut census = Census::of_everything().await;
    let closed: url::Url = "http://127.0.0.1:9".parse().unwrap();
    census.config.endpoints.named.values_mut().for_each(|url| *url = closed.clone());
    census.config.endpoints.default = Some(closed);
    let [line] = &census.collect().await.gaps()[..] else { panic!() };
    assert!(line.starts_with("every signal: no service could be reached"), "{line}");
    assert!(
        all_series(&census)
            .iter()
            .all(|series| series.state == ReadingState::Failed && series.last.is_none())
    );
}

#[tokio::test]
async fn a_service_that_is_down_is_not_asked_for_every_subject() {
    let mut census = Census::new().await;
    census.track((0..200).map(|n| format!("npm:@t/p{n}")));
    census.services.fault(|asked| asked.is("npm-downloads").then(|| html(500)));
    census.config.disabled.extend([Source::Github, Source::NpmRegistry]);
    assert_eq!(
        census.collect().await.gaps(),
        ["npm download counts answered HTTP 500: npm downloads (200)"]
    );
    assert_eq!(census.services.count(""), 20);
}

#[tokio::test]
async fn a_rejected_token_is_dropped_and_reported() {
    let mut census = Census::of_everything().await;
    census.config.github_token = Token::new("expired");
    let [line] = &census.collect().await.gaps()[..] else { panic!() };
    assert!(line.starts_with("GitHub rejected GITHUB_TOKEN"), "{line}");
    assert_eq!(census.last("repo:acme/bot", Signal::Stars), Some(5000));
    assert!(census.store.readme(&"repo:acme/tides".parse().unwrap()).unwrap().is_some());
}

#[tokio::test]
async fn one_name_that_a_firewall_refuses_costs_only_itself() {
    let mut census = Census::new().await;
    for name in (0..40).map(|n| format!("p{n}")).chain(["etc-passwd".into()]) {
        census.track([format!("npm:{name}")]);
        census.services.world().npm.insert(name, Package::steady(5));
    }
    census.track(["npm:unknown"]);
    census.services.fault(|asked| {
        (asked.is("npm-downloads") && asked.path[3].contains("passwd")).then(|| html(403))
    });
    assert_eq!(
        census.collect().await.gaps(),
        ["npm download counts answered HTTP 403: npm downloads (1)"]
    );
    assert_eq!(census.store.weekly_downloads(crate::TODAY).unwrap().len(), 40);
    assert_eq!(census.series("npm:unknown", Signal::Downloads).state, ReadingState::NotFound);
}

fn libraries(census: &mut Census, count: u64) {
    for n in 0..count {
        census.services.world().repositories.insert(format!("a/lib{n}"), Repository::new(0));
        census.options.libraries.push(Library::new(format!("a/lib{n}").parse().unwrap()));
    }
}

#[tokio::test]
async fn graphql_batches_shrink_when_github_times_out() {
    let mut census = Census::new().await;
    libraries(&mut census, 200);
    census.services.world().graphql_limit = Some(60);
    assert_eq!(census.collect().await.gaps(), [""; 0]);
    assert_eq!(census.store.series_of(Signal::Stars, Date::MAX).unwrap().len(), 200);
    let counts = census
        .services
        .asked("github/graphql")
        .into_iter()
        .filter(|a| a.body.contains("stargazerCount"));
    assert_eq!(counts.count(), 1 + 4);
}

#[tokio::test]
async fn only_not_found_on_its_own_alias_means_that_a_repository_is_gone() {
    let mut census = Census::new().await;
    libraries(&mut census, 3);
    let partial = json!({"data": {"r0": null, "r1": null, "r2": {"stargazerCount": 9, "watchers": null}}, "errors": [
        {"type": "NOT_FOUND", "path": ["r0"]}, {"type": "NOT_FOUND", "path": ["r1", "issues"]}]});
    census.services.fault(move |asked| {
        asked
            .body
            .contains("stargazerCount")
            .then(|| tooltally_test_support::services::with_json(200, partial.clone()))
    });
    census.collect().await;
    let states = |signal| [0, 1, 2].map(|n| census.series(&format!("repo:a/lib{n}"), signal).state);
    use ReadingState::*;
    assert_eq!(states(Signal::Stars), [NotFound, Value, Value]);
    assert_eq!(states(Signal::Watchers), [NotFound, Value, Incomplete]);
    assert_eq!(
        states(Signal::Commits30d),
        [NotFound, Incomplete, Incomplete],
        "REST stood in for one"
    );
}

#[tokio::test]
async fn a_service_that_hangs_holds_up_no_other() {
    let census = Census::of_everything().await;
    let hang = html(200).set_delay(Duration::from_secs(3600));
    census
        .services
        .fault(move |asked| (asked.is("npm-") || asked.is("python-index")).then(|| hang.clone()));
    let others_are_done = async {
        while [Signal::Stars, Signal::StarsGained, Signal::Dependents]
            .iter()
            .any(|s| census.last("repo:acme/bot", *s).is_none())
            || census.last("product:acme-bot", Signal::Homebrew365d).is_none()
        {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::select! {
        summary = census.collect() => panic!("it ended first: {summary:?}"),
        () = others_are_done => assert_eq!(census.find("npm:tides", Signal::Downloads), None),
    }
}
