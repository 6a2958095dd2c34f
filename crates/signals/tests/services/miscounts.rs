//! Miscounts that other tools have shipped.

use jiff::{ToSpan, civil::date};
use tooltally_census::{Library, ListingSource, ReadingState, Signal, Source};
use tooltally_signals::{Problem, npm_downloads};
use tooltally_test_support::services::{Package, Reply, Repository, html};

use crate::{Census, TODAY, sum};

#[tokio::test]
async fn a_refused_fetch_is_unknown_and_keeps_the_last_dated_figure() {
    let mut census = Census::new().await;
    census.services.world().pypi.insert("amazon".into(), Package::steady(300_000));
    census.track(["pypi:amazon"]);
    census.config.disabled.insert(Source::Clickpy);
    census.collect().await;
    census.services.pass(1);
    census.services.fault(|asked| asked.is("pypistats").then(|| html(429)));
    let summary = census.collect().await;

    let series = census.series("pypi:amazon", Signal::Downloads);
    assert_eq!((series.state, series.checked), (ReadingState::Failed, TODAY + 1.day()));
    assert_eq!(series.last.map(|last| (last.day, last.value)), Some((TODAY - 1.day(), 270_000)));
    assert_eq!(summary.gaps(), ["pypistats is limiting our requests: PyPI downloads (1)"]);
}

async fn fifty_seven_packages() -> Census {
    let mut census = Census::new().await;
    for number in 0..57 {
        census.services.world().npm.insert(format!("@t/p{number}"), Package::steady(1));
        census.track([format!("npm:@t/p{number}")]);
    }
    census
}

#[tokio::test]
async fn throttling_part_way_is_waited_out() {
    let census = fifty_seven_packages().await;
    let mut requests = 0;
    census.services.fault(move |asked| {
        requests += usize::from(asked.is("npm-downloads"));
        let is_refused = asked.is("npm-downloads") && (41..45).contains(&requests);
        is_refused.then(|| Reply::new(429).set_body_string("error code: 1015"))
    });
    assert_eq!(census.collect().await.gaps(), [""; 0]);
    assert_eq!(
        census.store.weekly_downloads(TODAY).unwrap().into_values().collect::<Vec<_>>(),
        [7; 57]
    );
}

#[tokio::test]
async fn throttling_that_lasts_fails_visibly() {
    let census = fifty_seven_packages().await;
    let mut requests = 0;
    census.services.fault(move |asked| {
        requests += usize::from(asked.is("npm-downloads"));
        (asked.is("npm-downloads") && requests > 41).then(|| html(429))
    });
    let summary = census.collect().await;
    let [(error, 17)] = summary.failures().collect::<Vec<_>>()[..] else { panic!("{summary:?}") };
    assert!(matches!(error.problem, Problem::RateLimited { .. }));
    assert_eq!(census.store.weekly_downloads(TODAY).unwrap().len(), 40);
    assert!(census.services.count("npm-downloads") < 50, "it stops asking");
}

#[tokio::test]
async fn a_span_over_18_months_is_not_silently_shortened() {
    let census = Census::new().await;
    let days = date(2015, 1, 10)..=date(2017, 11, 20);
    let daily = npm_downloads::daily(&census.http(), &"npm:acme-bot".parse().unwrap(), &days).await;
    let daily = daily.unwrap().unwrap();
    assert_eq!((daily[0].0, daily.len()), (*days.start(), 1046));
    assert!(daily.iter().all(|(_, count)| *count == Some(100)));
}

#[tokio::test]
async fn days_that_npm_lost_are_missing_until_it_fills_them() {
    let mut census = Census::new().await;
    let (lost, quiet_day) = (TODAY - 10.days(), TODAY - 11.days());
    let quiet = Package::new(move |day| u64::from(day != quiet_day));
    census.services.world().npm.insert("quiet".into(), quiet);
    census.services.world().npm_lost.insert(lost);
    census.track(["npm:acme-bot", "npm:quiet"]);
    census.collect().await;
    assert_eq!([census.on("npm:acme-bot", lost), census.on("npm:quiet", lost)], [None; 2]);
    assert_eq!(census.on("npm:quiet", quiet_day), Some(0));

    census.services.pass(1);
    census.services.world().npm_lost.clear();
    census.collect().await;
    assert_eq!(
        [census.on("npm:acme-bot", lost), census.on("npm:quiet", lost)],
        [Some(100), Some(1)]
    );
}

#[tokio::test]
async fn a_new_package_is_counted_by_explicit_dates_while_npm_lags() {
    let mut census = Census::new().await;
    let launch = TODAY - 3.days();
    census
        .services
        .world()
        .npm
        .insert("stroq".into(), Package::new(move |day| 63 * u64::from(day == launch)));
    census.services.world().npm_lost.insert(TODAY - 1.day());
    census.track(["npm:stroq"]);
    census.collect().await;
    let series = census.series("npm:stroq", Signal::Downloads);
    assert_eq!((sum(&series), series.last.unwrap().day), (63, TODAY - 2.days()));
    assert!(
        census
            .services
            .asked("npm-downloads")
            .iter()
            .all(|asked| asked.path[2].ends_with(":2027-01-03"))
    );
}

#[tokio::test]
async fn a_stalled_clickpy_ends_the_series_on_its_last_loaded_day() {
    let mut census = Census::new().await;
    census
        .services
        .world()
        .clickpy_lost
        .extend((1..=10).chain([20]).map(|back| TODAY - back.days()));
    census.track(["pypi:acme-bot"]);
    census.collect().await;
    let last = census.series("pypi:acme-bot", Signal::Downloads).last.unwrap();
    assert_eq!((last.day, last.value), (TODAY - 11.days(), 50));
    assert_eq!(census.on("pypi:acme-bot", TODAY - 20.days()), None);
}

#[tokio::test]
async fn watchers_are_subscribers_and_stars_are_never_the_empty_connection() {
    for has_token in [true, false] {
        let mut census = Census::new().await;
        census.config.github_token.take_if(|_| !has_token);
        let popular = Repository { watchers: 1752, ..Repository::new(92_500) };
        census.services.world().repositories.insert("a/popular".into(), popular);
        census.options.libraries.push(Library::new("a/popular".parse().unwrap()));
        census.collect().await;
        assert_eq!(census.last("repo:a/popular", Signal::Watchers), Some(1752));
        assert_eq!(census.last("repo:a/popular", Signal::Stars), Some(92_500));
    }
}

#[tokio::test]
async fn a_keyword_search_is_read_past_its_first_page() {
    let census = Census::new().await;
    let plugins =
        (0..301).map(|n| (format!("plugin-{n}"), Package::steady(1).keywords(&["mcp-server"])));
    census.services.world().npm.extend(plugins);
    let crawl = census.discover(ListingSource::Npm).await;
    assert_eq!((crawl.reached, crawl.total, crawl.problem), (301, Some(301), None));
}
