//! Servers that turn the caller away, and how hard one host is pressed.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde_json::json;
use tooltally_core::{Outcome, Reason};
use tooltally_mcp_probe::http::{Client, Config, HostLimits, Remote};

use crate::mock::site::{Request, Response, Site};
use crate::mock::{Server, Wire, sse, streamable};
use crate::web::with_sessions;
use crate::{PATIENT, assert_lists, assert_reason, assert_warns, within};

fn limited(host_limits: HostLimits) -> Client {
    Client::new(Config { host_limits, ..Config::default() })
}

#[tokio::test]
async fn a_401_needs_credentials_and_brings_its_oauth_metadata() {
    let metadata = json!({"resource": "/mcp", "authorization_servers": ["https://id.example"]});
    for (challenge, path) in [
        (r#"Bearer resource_metadata="/named""#, "/named"),
        ("Bearer", "/.well-known/oauth-protected-resource/mcp"),
        ("Bearer", "/.well-known/oauth-protected-resource"),
    ] {
        let document = metadata.clone();
        let site = Site::start(move |request: &Request| match request.path == path {
            true => Response::status(200).json(&document),
            false => Response::status(401).header("www-authenticate", challenge),
        });
        let seen = site.await.probe(&PATIENT).await;
        assert_reason(&seen, Reason::NeedsCredentials, "401");
        assert_eq!((seen.evidence.http_status, seen.tools), (Some(401), None));
        assert_eq!(seen.evidence.oauth.as_ref(), Some(&metadata));
    }
}

#[tokio::test]
async fn no_way_of_turning_us_away_counts_against_a_server() {
    use Reason::{Blocked, NeedsCredentials};
    type Refusal = fn(&Request) -> Response;
    let cases: [(Refusal, _); 7] = [
        (|_| Response::status(401), NeedsCredentials),
        (|_| Response::status(403).json(json!({"error": "insufficient_scope"})), NeedsCredentials),
        (|_| Response::status(403).body("text/html", "<h1>Access denied"), Blocked),
        (|_| Response::status(503).header("cf-mitigated", "challenge"), Blocked),
        (|_| Response::status(400).json(json!({"error": "Missing API key"})), NeedsCredentials),
        (
            |request| match &*request.path {
                "/login" => Response::status(200).body("text/html", "<form>"),
                _ => Response::redirect(302, "/login"),
            },
            NeedsCredentials,
        ),
        (
            |request| Response::status(if request.method == "GET" { 401 } else { 405 }),
            NeedsCredentials,
        ),
    ];
    for (handler, reason) in cases {
        let seen = Site::start(handler).await.probe(&PATIENT).await;
        assert_reason(&seen, reason, "");
        assert_eq!(seen.outcome(), Outcome::NeedsConfig);
        assert!(seen.evidence.http_status.is_some() && seen.hint.is_some());
    }
}

#[tokio::test]
async fn a_refusal_counts_after_the_handshake_too() {
    for (status, reason) in [(401, Reason::NeedsCredentials), (429, Reason::RateLimited)] {
        let refusing = |serve: Box<dyn crate::mock::site::Handler>| {
            Site::start(move |request: &Request| match request.call.method() {
                "tools/list" => Response::status(status),
                _ => serve(request),
            })
        };
        let older = refusing(Box::new(with_sessions())).await;
        let newer = refusing(Box::new(streamable(Server::stateless(), Wire::Json))).await;
        for site in [older, newer, refusing(Box::new(sse(Server::older()))).await] {
            let seen = site.probe(&PATIENT).await;
            assert_reason(&seen, reason, "tools/list");
            assert!(seen.handshake.is_some());
        }
    }
}

#[tokio::test]
async fn a_429_is_our_error_and_that_host_is_left_alone() {
    let busy = Site::start(|_: &Request| Response::status(429).header("retry-after", 3600)).await;
    let other = Site::start(with_sessions()).await;
    let client = limited(HostLimits::CENSUS);
    for (path, words) in [("/a", "429"), ("/b", "not asked")] {
        let seen = client.probe(&Remote::typed(busy.url.join(path).unwrap()), &PATIENT).await;
        assert_reason(&seen, Reason::RateLimited, words);
        assert_eq!(seen.outcome(), Outcome::Error);
    }
    assert!(busy.requests().iter().all(|request| request.path == "/a"));
    assert_lists(&client.probe(&Remote::typed(other.url), &PATIENT).await, &["high_tide"]);
}

#[tokio::test]
async fn a_host_has_only_so_many_probes_at_once() {
    let (sessions, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let (serve, peak) = (with_sessions(), most.clone());
    let site = Site::start(move |request: &Request| {
        if request.call.method() == "initialize" {
            peak.fetch_max(sessions.fetch_add(1, Ordering::Relaxed) + 1, Ordering::Relaxed);
        } else if request.method == "DELETE" {
            sessions.fetch_sub(1, Ordering::Relaxed);
        }
        serve(request).after(Duration::from_millis(20))
    })
    .await;
    let client = limited(HostLimits { concurrent: 3, ..HostLimits::NONE });
    let remote = Remote::typed(site.url);
    for seen in join_all((0..12).map(|_| client.probe(&remote, &PATIENT))).await {
        assert_lists(&seen, &["high_tide"]);
    }
    assert_eq!(most.load(Ordering::Relaxed), 3);
}

#[tokio::test]
async fn waiting_for_a_turn_is_outside_the_time_out() {
    let site = Site::start(with_sessions()).await;
    let client = limited(HostLimits { interval: Duration::from_secs(5), ..HostLimits::NONE });
    let (remote, options, began) = (Remote::typed(site.url), within(4), Instant::now());
    for seen in join_all((0..2).map(|_| client.probe(&remote, &options))).await {
        assert_lists(&seen, &["high_tide"]);
    }
    assert!(began.elapsed() > options.timeout);
}

#[tokio::test]
async fn headers_go_to_their_own_origin_only() {
    let elsewhere = Site::start(with_sessions()).await;
    let target = elsewhere.url.clone();
    let home = Site::start(move |_: &Request| Response::redirect(307, &target)).await;
    let mut remote = Remote::typed(home.url.clone());
    remote.headers.push(("X-Key".into(), "s3cret-value".into()));
    remote.url.set_password(Some("s3cret-password")).unwrap();
    let seen = Client::default().probe(&remote, &PATIENT).await;
    assert_lists(&seen, &["high_tide"]);
    assert_eq!(seen.conditions.variables, ["X-Key"]);
    for name in ["x-key", "authorization"] {
        assert!(home.requests().iter().all(|request| request.header(name).is_some()));
        assert!(elsewhere.requests().iter().all(|request| request.header(name).is_none()));
    }
}

#[tokio::test]
async fn keys_that_a_server_quotes_are_masked() {
    // At some of these lengths, the cut that keeps the detail short falls inside a key.
    for padding in (0..240).step_by(12) {
        let site = Site::start(move |request: &Request| {
            let key = request.header("authorization").unwrap();
            let quote = format!("{} bad {key} at {}", ".".repeat(padding), request.path);
            Response::status(401).body("text/plain", quote)
        })
        .await;
        let mut remote = Remote::typed(site.url.join("?key=s3cret%2Fin-the-query").unwrap());
        remote.headers.push(("Authorization".into(), "Bearer s3cret-in-the-header".into()));
        let seen = Client::default().probe(&remote, &PATIENT).await;
        assert!(seen.evidence.http_body.ends_with("bad Bearer *** at /mcp?key=***"));
        let shown = format!("{seen:?} {remote:?}");
        assert!(!shown.contains("s3cret"), "{shown}");
    }
}

#[tokio::test]
async fn metadata_at_an_address_that_is_not_http_is_left() {
    let challenge = r#"Bearer resource_metadata="data:application/json,{}""#;
    let site =
        Site::start(move |_: &Request| Response::status(401).header("www-authenticate", challenge));
    let seen = site.await.probe(&PATIENT).await;
    assert_reason(&seen, Reason::NeedsCredentials, "401");
    assert_warns(&seen, "may not be fetched");
}
