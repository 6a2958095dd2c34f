//! Streamable HTTP and HTTP+SSE: headers, sessions, event streams and redirects.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::stream::{self, StreamExt};
use serde_json::json;
use tooltally_core::{Reason, Transport};
use tooltally_mcp_probe::http::{Client, Config, Remote};

use crate::mock::site::{Handler, Request, Response, Site};
use crate::mock::{Server, Wire, sse, streamable, tool};
use crate::{PATIENT, assert_lists, assert_reason, assert_warns, within};

const EVENTS: &str = "text/event-stream";

/// An older server that insists on its session.
pub(crate) fn with_sessions() -> impl Handler {
    let serve = streamable(Server::older(), Wire::Json);
    move |request: &Request| match (request.call.method(), request.header("mcp-session-id")) {
        ("initialize", None) => serve(request).header("mcp-session-id", "s1"),
        (_, Some("s1")) => serve(request),
        _ => Response::status(400).body("text/plain", "No valid session"),
    }
}

/// The same, but for what it does on `tools/list`.
fn listing_with(list: impl Handler) -> impl Handler {
    let serve = with_sessions();
    move |request: &Request| match request.call.method() {
        "tools/list" => list(request),
        _ => serve(request),
    }
}

fn answer(request: &Request) -> String {
    request.call.result_json(json!({"tools": [tool("a")]}))
}

fn transcript(site: &Site) -> String {
    let line = |request: &Request| {
        let headers = ["mcp-protocol-version", "mcp-method", "mcp-session-id"]
            .map(|name| request.header(name).unwrap_or("-"));
        format!("{} {} [{}]\n", request.method, request.call.method(), headers.join(" "))
    };
    site.requests().iter().map(line).collect()
}

#[tokio::test]
async fn each_era_gets_its_own_headers() {
    let older = Site::start(with_sessions()).await;
    assert_lists(&older.probe(&PATIENT).await, &["high_tide"]);
    insta::assert_snapshot!(transcript(&older), @r"
    POST server/discover [2026-07-28 server/discover -]
    POST initialize [- - -]
    POST notifications/initialized [2025-06-18 - s1]
    POST tools/list [2025-06-18 - s1]
    DELETE  [2025-06-18 - s1]
    ");

    let newer = Site::start(streamable(Server::stateless(), Wire::Json)).await;
    assert_lists(&newer.probe(&PATIENT).await, &["high_tide"]);
    insta::assert_snapshot!(transcript(&newer), @r"
    POST server/discover [2026-07-28 server/discover -]
    POST tools/list [2026-07-28 tools/list -]
    ");
}

#[tokio::test]
async fn every_request_says_who_is_asking_and_names_no_origin() {
    let site = Site::start(sse(Server::older())).await;
    let contact = Some("ops@example.org\r\nX: y".into());
    let client = Client::new(Config { contact, ..Config::default() });
    assert_lists(&client.probe(&Remote::typed(site.url.clone()), &PATIENT).await, &["high_tide"]);
    let expected = concat!("tooltally/", env!("CARGO_PKG_VERSION"), " (ops@example.org??X: y)");
    for request in site.requests() {
        assert_eq!(
            (request.header("user-agent"), request.header("origin")),
            (Some(expected), None)
        );
    }
}

#[tokio::test]
async fn no_connection_outlasts_the_probes_of_its_host() {
    let site = Site::start(with_sessions()).await;
    let (client, remote) = (Client::default(), Remote::typed(site.url.clone()));
    client.probe(&remote, &PATIENT).await;
    let first = site.requests();
    client.probe(&remote, &PATIENT).await;
    let last_of_first = first.iter().map(|request| request.connection).max().unwrap();
    assert!(last_of_first + 1 < first.len(), "no connection was used twice");
    assert!(
        site.requests()[first.len()..].iter().all(|request| request.connection > last_of_first)
    );
}

#[tokio::test]
async fn any_status_for_discover_leads_to_initialize() {
    for status in [202, 400, 401, 403, 404, 405, 406, 415, 500, 502] {
        let serve = with_sessions();
        let site = Site::start(move |request: &Request| match request.call.method() {
            "server/discover" => Response::status(status),
            _ => serve(request),
        });
        assert_lists(&site.await.probe(&PATIENT).await, &["high_tide"]);
    }
}

#[tokio::test]
async fn an_sse_server_is_listed_whatever_it_makes_of_a_post() {
    let reactions: [fn() -> Response; 8] = [
        || Response::status(405),
        || Response::status(404).body("text/html", "<pre>Cannot POST</pre>"),
        || Response::status(403).body("text/html", "<p>CSRF check failed"),
        || Response::status(500),
        || Response::status(200).body(EVENTS, "event: endpoint\ndata: /elsewhere\n\n"),
        || {
            Response::status(400)
                .json(json!({"jsonrpc": "2.0", "error": {"message": "No session"}}))
        },
        || Response::raw(""),
        Response::never,
    ];
    for reaction in reactions {
        let serve = sse(Server::speaking("2024-11-05"));
        let site = Site::start(move |request: &Request| match (&*request.method, &*request.path) {
            ("POST", "/mcp") => reaction(),
            _ => serve(request),
        });
        let seen = site.await.probe(&PATIENT).await;
        assert_lists(&seen, &["high_tide"]);
        assert_eq!(seen.handshake.unwrap().transport, Transport::Sse);
    }
}

#[tokio::test]
async fn events_are_read_by_the_standard_however_they_are_cut() {
    for layout in [
        "id: 1\nevent: message\ndata:{,}\n\n",
        "\u{feff}: comment\r\nunknown: x\r\ndata: {\r\ndata: ,}\r\n\r\n",
        "id: 1\ndata:\n\nretry: 10\n\ndata: not JSON\n\ndata: {,}\r\r",
        "data: {,}",
    ] {
        let site = Site::start(listing_with(move |request: &Request| {
            let json = answer(request);
            let text = layout.replace(',', &json[1..json.len() - 1]);
            let bytes = stream::iter(text.into_bytes()).map(|byte| vec![byte]);
            Response::status(200).chunks("Text/Event-Stream; charset=utf-8", bytes.boxed())
        }));
        assert_lists(&site.await.probe(&PATIENT).await, &["a"]);
    }
}

#[tokio::test]
async fn a_stream_that_stays_open_is_left_at_the_answer() {
    let site = Site::start(listing_with(|request: &Request| {
        let event = stream::iter([format!("data: {}\n\n", answer(request)).into()]);
        Response::status(200).chunks(EVENTS, event.chain(stream::pending()).boxed())
    }));
    assert_lists(&site.await.probe(&PATIENT).await, &["a"]);
}

#[tokio::test]
async fn a_stream_that_closes_early_is_resumed() {
    for priming in ["id: e7\nretry: 10\ndata:\n\n", "id: e7\n\n"] {
        let (serve, owed) = (with_sessions(), Mutex::new(String::new()));
        let site = Site::start(move |request: &Request| {
            if request.call.method() == "tools/list" {
                *owed.lock().unwrap() = format!("id: e8\ndata: {}\n\n", answer(request));
                Response::status(200).body(EVENTS, priming)
            } else if request.header("last-event-id") == Some("e7") {
                Response::status(200).body(EVENTS, owed.lock().unwrap().clone())
            } else {
                serve(request)
            }
        });
        assert_lists(&site.await.probe(&PATIENT).await, &["a"]);
    }
}

#[tokio::test]
async fn requests_from_the_server_are_answered_in_the_middle_of_a_stream() {
    let (replies, awaited) = tokio::sync::watch::channel(Vec::new());
    let (serve, heard) = (with_sessions(), awaited.clone());
    let site = Site::start(move |request: &Request| {
        if request.call.method() == "tools/list" {
            let ask = |id, method| {
                format!("data: {}\n\n", json!({"jsonrpc": "2.0", "id": id, "method": method}))
            };
            let asks = ask(request.call.0["id"].clone(), "ping") + &ask(json!("r"), "roots/list");
            let (mut awaited, last) = (awaited.clone(), format!("data: {}\n\n", answer(request)));
            let last = stream::once(async move {
                awaited.wait_for(|replies| replies.len() == 2).await.unwrap();
                last.into()
            });
            return Response::status(200)
                .chunks(EVENTS, stream::iter([asks.into()]).chain(last).boxed());
        } else if request.method == "POST" && request.call.method().is_empty() {
            replies.send_modify(|replies| replies.push(request.call.0.clone()));
        }
        serve(request)
    });
    assert_lists(&site.await.probe(&PATIENT).await, &["a"]);
    let heard = heard.borrow();
    assert_eq!((&heard[0]["result"], &heard[1]["error"]["code"]), (&json!({}), &json!(-32601)));
}

#[tokio::test]
async fn an_expired_session_is_begun_again() {
    let asked = AtomicUsize::new(0);
    let site = Site::start(listing_with(move |request: &Request| {
        match asked.fetch_add(1, Ordering::Relaxed) {
            0 => Response::status(404),
            _ => Response::status(200).json(answer(request)),
        }
    }));
    assert_lists(&site.await.probe(&PATIENT).await, &["a"]);
}

#[tokio::test]
async fn a_redirect_repeats_the_post_with_its_headers() {
    for status in [301, 302, 307, 308] {
        let serve = with_sessions();
        let site = Site::start(move |request: &Request| match &*request.path {
            "/mcp/" => serve(request),
            _ => Response::redirect(status, "/mcp/"),
        });
        assert_lists(&site.await.probe(&PATIENT).await, &["high_tide"]);
    }
}

#[tokio::test]
async fn a_url_is_used_as_written() {
    let mut site = Site::start(with_sessions()).await;
    site.url = site.url.join("/a%2Fb/mcp/?z=1&a=b+c").unwrap();
    assert_lists(&site.probe(&PATIENT).await, &["high_tide"]);
    assert!(site.requests().iter().all(|request| request.path == "/a%2Fb/mcp/?z=1&a=b+c"));
}

#[tokio::test]
async fn a_result_counts_whatever_its_status_or_media_type() {
    for (status, media_type, words) in
        [(500, "application/json", "error status"), (200, "text/plain", "`Content-Type`")]
    {
        let site = Site::start(listing_with(move |request: &Request| {
            Response::status(status).body(media_type, answer(request))
        }));
        let seen = site.await.probe(&PATIENT).await;
        assert_lists(&seen, &["a"]);
        assert_warns(&seen, words);
    }
}

#[tokio::test]
async fn what_is_not_a_server_is_told_apart() {
    let cases: [(fn() -> Response, _, _); 6] = [
        (|| Response::status(200).body("text/html", "<h1>Hello"), Reason::NotMcp, "a web page"),
        (|| Response::status(200).json(json!({"ok": true})), Reason::NotMcp, r#"{"ok":true}"#),
        (|| Response::raw("SSH-2.0-OpenSSH\r\n"), Reason::NotMcp, ""),
        (|| Response::status(404), Reason::HttpStatus, "404"),
        (
            || Response::status(502).body("text/plain", "no upstream"),
            Reason::HttpStatus,
            "upstream",
        ),
        (|| Response::raw(""), Reason::Unreachable, "closed"),
    ];
    for (response, reason, words) in cases {
        let site = Site::start(move |_: &Request| response()).await;
        assert_reason(&site.probe(&PATIENT).await, reason, words);
    }
}

#[tokio::test]
async fn a_refused_connection_is_unreachable() {
    // Bound but not listening, so that no other test can take the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}/", socket.local_addr().unwrap()).parse().unwrap();
    let seen = Client::default().probe(&Remote::typed(url), &within(30)).await;
    assert_reason(&seen, Reason::Unreachable, "refused");
}
