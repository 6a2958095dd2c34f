//! Whatever a server sends ends as that server's result, at a limit or at the deadline.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};

use flate2::{Compression, write::GzEncoder};
use futures_util::future::join_all;
use serde_json::json;
use tooltally_core::{Observation, Reason, text::is_hidden};
use tooltally_mcp_probe::protocol::limits;

use crate::mock::site::{Request, Response, Site};
use crate::mock::{Act, Server, Wire, drip, endless, tool};
use crate::{PATIENT, assert_lists, assert_reason, assert_warns, names, within};

#[tokio::test]
async fn an_endless_line_body_or_event_stops_at_the_limit() {
    let server = Server::older().on("tools/list", |_| Act::Ramble(endless(r#"{"a":""#, "a")));
    for wire in Wire::ALL {
        assert_reason(&wire.probe(&server, &PATIENT).await, Reason::ListFailed, "limit of 32 MiB");
    }
}

#[tokio::test]
async fn endless_messages_stop_at_the_limit() {
    let log =
        json!({"jsonrpc": "2.0", "method": "notifications/message", "params": "a".repeat(9000)});
    let server = Server::older().on("tools/list", move |_| Act::Repeat(log.to_string()));
    for wire in [Wire::Stdio, Wire::Events, Wire::Sse] {
        assert_reason(&wire.probe(&server, &PATIENT).await, Reason::ListFailed, "limit of 64 MiB");
    }
}

#[tokio::test]
async fn endless_output_stops_at_the_limit_and_leaves_an_excerpt() {
    for line in ["log ".repeat(200), " ".repeat(800)] {
        let server = Server::new(move |_| Act::Repeat(line.clone()));
        let seen = Wire::Stdio.probe(&server, &PATIENT).await;
        assert_reason(&seen, Reason::OverLimit, "limit of 8 MiB");
        assert!(seen.evidence.stdout.len() < 9000);
    }
}

#[tokio::test]
async fn a_flood_of_pings_does_not_hold_off_the_deadline() {
    let ping = json!({"jsonrpc": "2.0", "id": "p", "method": "ping"});
    let (server, options) = (Server::new(move |_| Act::Repeat(ping.to_string())), within(1));
    for wire in [Wire::Stdio, Wire::Events] {
        let seen = wire.probe(&server, &options).await;
        // An optimised build reaches the limit first.
        assert!(matches!(seen.reason, Reason::Silent | Reason::OverLimit), "{seen:?}");
    }
}

#[tokio::test]
async fn endless_pages_stop_at_a_limit_and_are_kept() {
    for (size, kept, words) in [(1, limits::PAGES, "pages"), (7000, limits::ITEMS, "entries")] {
        let count = AtomicUsize::new(0);
        let server = Server::older().on("tools/list", move |call| {
            let first = count.fetch_add(size, Ordering::Relaxed);
            let tools: Vec<_> =
                (first..first + size).map(|n| format!(r#"{{"name":"t{n}"}}"#)).collect();
            call.result(format!(r#"{{"tools":[{}],"nextCursor":"{first}"}}"#, tools.join(",")))
        });
        let seen = Wire::Stdio.probe(&server, &PATIENT).await;
        assert_reason(&seen, Reason::ListCutShort, words);
        assert_eq!(seen.tools.unwrap().len(), kept);
    }
}

#[tokio::test]
async fn deep_nesting_costs_only_the_entry_and_the_result_reads_back() {
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let greeting = format!(r#"{{"protocolVersion":"2025-06-18","capabilities":{deep}}}"#);
    let list = format!(r#"{{"tools":[{{"name":"deep","inputSchema":{deep}}},{}]}}"#, tool("flat"));
    let server = Server::older()
        .on("initialize", move |call| call.result(&greeting))
        .on("tools/list", move |call| call.result(&list));
    for wire in Wire::ALL {
        let seen = wire.probe(&server, &PATIENT).await;
        assert_reason(&seen, Reason::ListCutShort, "100 levels");
        assert_eq!(names(&seen), ["flat"]);
        let json = serde_json::to_string(&seen).unwrap();
        assert_eq!(serde_json::from_str::<Observation>(&json).unwrap(), seen);
    }
}

#[tokio::test]
async fn a_compression_bomb_stops_at_the_limit() {
    // A flushed block can be repeated as it is, so this inflates to 4 GiB.
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    let mut block = || {
        encoder.write_all(&[b'a'; 1 << 20]).and_then(|()| encoder.flush()).unwrap();
        std::mem::take(encoder.get_mut())
    };
    let (first, next) = (block(), block());
    let bomb = [first, next.repeat(4095)].concat();
    for media_type in ["application/json", "text/event-stream"] {
        let bomb = bomb.clone();
        let site = Site::start(move |request: &Request| match request.call.method() {
            "initialize" => Response::status(200)
                .header("content-encoding", "gzip")
                .body(media_type, bomb.clone()),
            _ => Response::status(400),
        });
        assert_reason(&site.await.probe(&PATIENT).await, Reason::OverLimit, "MiB");
    }
}

#[tokio::test]
async fn invalid_utf8_is_replaced() {
    let server = Server::older().on("tools/list", |call| {
        let json = call.result_json(json!({"tools": [tool("caf~")]}));
        Act::Say(vec![json.bytes().map(|byte| if byte == b'~' { 0xe9 } else { byte }).collect()])
    });
    for wire in Wire::ALL {
        let seen = wire.probe(&server, &PATIENT).await;
        assert_lists(&seen, &["caf\u{fffd}"]);
        // The standard for events has the bytes replaced before any client sees them.
        if matches!(wire, Wire::Stdio | Wire::Json) {
            assert_warns(&seen, "not valid UTF-8");
        }
    }
}

#[tokio::test]
async fn a_drip_fed_reply_ends_at_the_deadline() {
    let options = within(3);
    let handshake = Server::new(|_| Act::Ramble(drip("{")));
    let list = Server::older().on("tools/list", |_| Act::Ramble(drip("{")));
    for (server, reason) in [(handshake, Reason::Silent), (list, Reason::ListFailed)] {
        for seen in join_all(Wire::ALL.map(|wire| wire.probe(&server, &options))).await {
            assert_reason(&seen, reason, "no answer");
        }
    }
}

#[tokio::test]
async fn an_error_status_stands_though_its_body_never_ends() {
    for body in [(|| drip("{")) as fn() -> _, || endless("{", " ")] {
        let site =
            Site::start(move |_: &Request| Response::status(401).chunks("text/plain", body()));
        let seen = site.await.probe(&within(8)).await;
        assert_reason(&seen, Reason::NeedsCredentials, "401");
        assert!(seen.evidence.http_body.len() < 9000);
    }
}

#[tokio::test]
async fn a_redirect_loop_is_cut() {
    let site = Site::start(|_: &Request| Response::redirect(307, "/mcp")).await;
    assert_reason(&site.probe(&PATIENT).await, Reason::BadRedirect, "more than 10");
    assert_eq!(site.requests().len(), limits::REDIRECTS + 1);
}

#[tokio::test]
async fn details_and_warnings_spell_out_escape_sequences() {
    const ESCAPES: &str = "\u{1b}]0;title\u{7}\u{9b}2J\u{202e}";
    let refusing = Server::new(|call| call.error(-32603, ESCAPES));
    let listing = Server::speaking(ESCAPES).on("tools/list", |call| {
        Act::Say(vec![ESCAPES.into(), call.result_json(json!({"tools": [tool(ESCAPES)]})).into()])
    });
    let site = Site::start(|_: &Request| Response::status(500).body("text/plain", ESCAPES)).await;
    let mut results = vec![site.probe(&PATIENT).await];
    for wire in Wire::ALL {
        results.push(wire.probe(&refusing, &PATIENT).await);
        results.push(wire.probe(&listing, &PATIENT).await);
    }
    for seen in results {
        let shown: String =
            seen.detail.into_iter().chain(seen.protocol).chain(seen.warnings).collect();
        assert!(shown.contains("<U+001B>") && !shown.contains(is_hidden), "{shown:?}");
    }
}
