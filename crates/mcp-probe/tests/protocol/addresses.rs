//! The address policy. Every address here is a mock's own, on loopback.

use tooltally_core::{Outcome, Reason};
use tooltally_mcp_probe::http::{AddressPolicy, Client, Remote};

use crate::mock::site::{Request, Response, Site};
use crate::web::with_sessions;
use crate::{PATIENT, assert_lists, assert_reason};

#[tokio::test]
async fn a_discovered_url_reaches_no_private_address_in_any_spelling() {
    let site = Site::start(with_sessions()).await;
    let port = site.url.port().unwrap();
    let client = Client::default();
    for host in ["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "localhost"] {
        let url = format!("http://{host}:{port}/mcp").parse().unwrap();
        let seen = client.probe(&Remote::discovered(url), &PATIENT).await;
        assert_reason(&seen, Reason::PrivateAddress, "not a public address");
        assert_eq!(seen.outcome(), Outcome::Skipped);
    }
    assert!(site.requests().is_empty());
}

#[tokio::test]
async fn a_typed_or_allowed_url_does_and_lends_no_connection() {
    let mut site = Site::start(with_sessions()).await;
    site.url.set_host(Some("localhost")).unwrap();
    let client = Client::default();
    let typed = Remote::typed(site.url.clone());
    let allowed = Remote { policy: AddressPolicy::AllowPrivate, ..typed.clone() };
    let discovered = Remote::discovered(site.url);
    let (typed, allowed, discovered) = tokio::join!(
        client.probe(&typed, &PATIENT),
        client.probe(&allowed, &PATIENT),
        client.probe(&discovered, &PATIENT),
    );
    assert_lists(&typed, &["high_tide"]);
    assert_lists(&allowed, &["high_tide"]);
    assert_reason(&discovered, Reason::PrivateAddress, "");
}

#[tokio::test]
async fn a_server_cannot_send_us_outside_http() {
    let redirecting = Site::start(|_: &Request| Response::redirect(307, "data:,hello")).await;
    let naming = Site::start(|request: &Request| match &*request.method {
        "GET" => {
            Response::status(200).body("text/event-stream", "event: endpoint\ndata: data:,\n\n")
        }
        _ => Response::status(405),
    });
    for site in [redirecting, naming.await] {
        assert_reason(&site.probe(&PATIENT).await, Reason::BadRedirect, "not an HTTP URL");
    }
}
