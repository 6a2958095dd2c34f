//! Pacing, limits and secrets.

use std::time::{Duration, Instant};

use serde_json::json;
use tooltally_census::Source;
use tooltally_net::registry::{NpmRegistry, NpmSettings};
use tooltally_signals::{Problem, docker_hub, github, npm_registry, open_vsx, tranco};
use tooltally_test_support::services::{Reply, Services, TOKEN, html};

use crate::Census;

async fn problem(census: &Census) -> Problem {
    open_vsx::extension(&census.http(), "acme.bot").await.unwrap_err().problem
}

#[tokio::test]
async fn the_token_goes_to_github_alone_and_the_contact_to_all() {
    let mut census = Census::of_everything().await;
    census.config.contact = Some("ops@example.org\n".into());
    census.collect().await;
    for asked in census.services.asked("") {
        assert_eq!(format!("{asked:?}").contains(TOKEN), asked.service == "github", "{asked:?}");
        assert!(asked.headers["user-agent"].ends_with(" (ops@example.org)"));
    }
    assert!(!format!("{:?}", census.http()).contains(TOKEN));
}

#[tokio::test]
async fn a_redirect_away_from_github_drops_the_token() {
    let (census, elsewhere) = (Census::new().await, Services::start(crate::TODAY).await);
    let id = "acme/bot".parse().unwrap();
    for to in [format!("{}/github/repos/acme/bot", elsewhere.url()), "/github-not/x".into()] {
        census.services.fault(move |asked| {
            asked.is("github/").then(|| Reply::new(307).insert_header("location", &to))
        });
        github::repository(&census.http(), &id).await.unwrap();
    }
    let followed = [elsewhere.asked(""), census.services.asked("github-not")].concat();
    assert!(
        followed.len() == 2
            && followed.iter().all(|asked| !asked.headers.contains_key("authorization"))
    );
}

#[tokio::test]
async fn an_answer_that_echoes_the_token_does_not_put_it_in_an_error() {
    let census = Census::new().await;
    for status in [200, 403, 500] {
        census.services.fault(move |asked| {
            let echo = &asked.headers["authorization"];
            Some(tooltally_test_support::services::with_json(
                status,
                json!({"message": echo, "total_count": echo}),
            ))
        });
        let error = github::code_count(&census.http(), "a").await.unwrap_err();
        assert!(!format!("{error} {error:?}").contains(TOKEN));
    }
}

#[tokio::test]
async fn each_npm_package_goes_to_its_own_registry_with_its_own_credentials() {
    let mut census = Census::new().await;
    let registry = census.config.endpoints.named.remove(&Source::NpmRegistry).unwrap();
    let id = "npm:@corp/tool".parse().unwrap();
    assert_eq!(
        npm_registry::latest(&census.http(), &id, None).await.unwrap_err().problem,
        Problem::NoAddress
    );
    let place = registry.as_str().replace("http:", "");
    let npmrc = format!("@corp:registry={registry}\n{place}:_authToken=corp");
    let default = registry.as_str().replace("127.0.0.1", "localhost").parse().unwrap();
    census.config.npm =
        Some(NpmRegistry::new("test", NpmSettings::new(default).with_npmrc(&npmrc)));
    npm_registry::latest(&census.http(), &id, None).await.unwrap();
    npm_registry::search(&census.http(), &["a"], 0).await.unwrap();
    let sent = census
        .services
        .asked("")
        .into_iter()
        .map(|mut a| (a.path.remove(0), a.headers.remove("authorization")));
    assert_eq!(
        Vec::from_iter(sent),
        [("@corp/tool".into(), Some("Bearer corp".into())), ("-".into(), None)]
    );
}

#[tokio::test]
async fn requests_to_one_service_are_spaced_out_even_when_made_together() {
    let mut census = Census::new().await;
    census.config.paces.insert(Source::Tranco, Duration::from_millis(100));
    let (http, started) = (census.http(), Instant::now());
    futures_util::future::try_join_all((0..4).map(|_| tranco::ranks(&http, "acme.dev")))
        .await
        .unwrap();
    assert!(started.elapsed() >= Duration::from_millis(300));
}

#[tokio::test]
async fn a_short_wait_is_honoured_and_a_long_one_fails_without_more_requests() {
    let census = Census::new().await;
    let mut waits = ["0.3", "", "3600"].into_iter();
    census.services.fault(move |_| {
        waits
            .next()
            .filter(|w| !w.is_empty())
            .map(|wait| html(429).insert_header("retry-after", wait))
    });
    let (http, started) = (census.http(), Instant::now());
    assert!(docker_hub::pulls(&http, "acme/bot").await.unwrap().is_some());
    assert!(started.elapsed() >= Duration::from_millis(300));
    for _ in 0..2 {
        let wait = Duration::from_secs(3600);
        assert_eq!(
            docker_hub::pulls(&http, "acme/bot").await.unwrap_err().problem,
            Problem::RateLimited { wait }
        );
    }
    assert_eq!(census.services.count(""), 3);
}

#[tokio::test]
async fn a_quota_that_an_answer_used_up_is_not_drawn_on_again_but_others_are() {
    let census = Census::new().await;
    census.services.fault(|asked| {
        let last = tooltally_test_support::services::with_json(200, json!({"stargazers_count": 1}))
            .insert_header("x-ratelimit-remaining", "0");
        asked.is("github/repos").then(|| last.insert_header("x-ratelimit-reset", "99999999999"))
    });
    let (http, id) = (census.http(), "a/b".parse().unwrap());
    assert!(github::repository(&http, &id).await.is_ok());
    assert!(github::repository(&http, &id).await.is_err());
    assert!(github::code_count(&http, "a").await.is_ok());
    assert_eq!(census.services.count(""), 2);
}

#[tokio::test]
async fn retries_time_size_and_redirects_are_bounded() {
    let mut census = Census::new().await;
    census.services.fault(|_| Some(html(502)));
    assert_eq!((problem(&census).await, census.services.count("")), (Problem::Status(502), 3));
    census.services.fault(|_| Some(Reply::new(200).set_body_bytes(vec![b' '; 17 << 20])));
    assert_eq!(problem(&census).await, Problem::TooLarge(16 << 20));
    census.services.fault(|_| Some(Reply::new(302).insert_header("location", "again")));
    assert_eq!(problem(&census).await, Problem::Interrupted("too many redirects".into()));
    census.services.fault(|_| Some(html(200).set_delay(Duration::from_secs(3600))));
    census.config.timeout = Duration::from_millis(30);
    assert_eq!(problem(&census).await, Problem::TimedOut);
}

#[test]
fn a_collection_can_be_spawned() {
    fn spawnable(_: impl Future + Send) {}
    let (http, store) = (
        tooltally_signals::Http::new(Default::default()),
        tooltally_census::store::Store::in_memory().unwrap(),
    );
    let options = tooltally_signals::collect::Options::new(jiff::Timestamp::UNIX_EPOCH);
    spawnable(tooltally_signals::collect::collect(&http, &store, &options, &|_| ()));
    spawnable(tooltally_signals::discover::discover(
        &http,
        &store,
        &[],
        options.now,
        options.budget,
    ));
    assert_eq!(http.answers(), 0, "nothing is asked until it is polled");
}

#[tokio::test]
async fn an_endpoint_on_loopback_is_paced_when_that_is_asked_for() {
    let mut census = Census::new().await;
    census.config.paces.clear();
    census.config.pace_loopback = true;
    let (http, started) = (census.http(), Instant::now());
    for _ in 0..2 {
        tranco::ranks(&http, "acme.dev").await.unwrap();
    }
    assert!(started.elapsed() >= Duration::from_millis(1100));
}
