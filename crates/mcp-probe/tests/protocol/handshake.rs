//! Agreeing on a revision, whatever a server makes of the other era.

use serde_json::json;
use tooltally_core::{ListResult, Reason};
use tooltally_mcp_probe::{Options, Revision};

use crate::mock::{Act, Call, STATELESS, Server, Wire, say};
use crate::{PATIENT, assert_lists, assert_reason, assert_warns, within};

/// Speaks the stateless revision and whichever other is asked for.
fn of_both_eras() -> Server {
    Server::new(|call| match call.method() {
        _ if call.is_stateless() => Server::stateless().act(call),
        "initialize" => {
            call.greet(call.param("protocolVersion").as_str().unwrap(), json!({"tools": {}}))
        }
        _ => Server::older().act(call),
    })
}

#[tokio::test]
async fn every_revision_is_listed_on_each_of_its_transports() {
    for revision in Revision::ALL {
        let (server, wires) = match revision.is_stateless() {
            true => (Server::stateless(), &Wire::CURRENT[..]),
            false => (Server::speaking(revision.as_str()), &Wire::ALL[..]),
        };
        for wire in wires {
            let seen = wire.probe(&server, &PATIENT).await;
            assert_lists(&seen, &["high_tide"]);
            assert_eq!(seen.protocol.as_deref(), Some(revision.as_str()));
            assert_eq!(seen.warnings, [""; 0]);
            assert!(seen.timings.handshake_ms.is_some() && seen.timings.list_ms.is_some());
            let handshake = seen.handshake.unwrap();
            assert_eq!(handshake.transport, wire.transport());
            assert_eq!(handshake.server_info, json!({"name": "tides", "version": "1"}));
            assert_eq!(handshake.instructions.unwrap(), "Ask about tides.");
            assert_eq!(handshake.capabilities, json!({"tools": {}}));
            assert_eq!(handshake.revisions, [revision.as_str()]);
        }
    }
}

#[tokio::test]
async fn the_newest_revision_is_used_unless_one_is_pinned() {
    for wire in Wire::CURRENT {
        assert_eq!(wire.probe(&of_both_eras(), &PATIENT).await.protocol.unwrap(), STATELESS);
        for revision in Revision::ALL {
            let pinned = Options { protocol: Some(revision), ..PATIENT };
            let seen = wire.probe(&of_both_eras(), &pinned).await;
            assert_eq!(seen.protocol.unwrap(), revision.as_str());
        }
    }
}

#[tokio::test]
async fn a_pinned_era_has_no_fall_back() {
    for wire in Wire::CURRENT {
        for (server, revision) in
            [(Server::older(), Revision::V2026_07_28), (Server::stateless(), Revision::V2025_06_18)]
        {
            let seen = wire.probe(&server, &Options { protocol: Some(revision), ..PATIENT }).await;
            assert_reason(&seen, Reason::HandshakeRefused, "(error -32");
        }
    }
}

/// The time-out is minutes long, so a server that paid it would not be listed.
#[tokio::test]
async fn an_older_server_is_listed_whatever_it_makes_of_discover() {
    let reactions: [fn(&Call) -> Act; 11] = [
        |_| Act::Ignore,
        |_| Act::Quit,
        |_| say("Unknown request"),
        |call| call.result("{}"),
        |call| call.result("null"),
        |call| call.result(json!({"supportedVersions": ["2025-06-18"]})),
        |call| call.greet("2025-06-18", json!({})),
        |call| call.error(-32020, "Header mismatch"),
        |call| call.error(-32603, "Missing API key"),
        |call| call.error_with(json!({"code": -32022, "data": {"supported": ["2025-06-18"]}})),
        |_| say(json!({"jsonrpc": "2.0", "id": null, "error": {"code": -32600}})),
    ];
    for reaction in reactions {
        for wire in Wire::CURRENT {
            let seen = wire.probe(&Server::older().on("server/discover", reaction), &PATIENT).await;
            assert_lists(&seen, &["high_tide"]);
            assert_eq!(seen.protocol.unwrap(), "2025-06-18");
            assert!(seen.timings.handshake_ms.unwrap() < 60_000);
        }
    }
}

#[tokio::test]
async fn a_stateless_listing_that_fails_is_repeated_in_the_older_era() {
    let server = of_both_eras().on("tools/list", |call| match call.is_stateless() {
        true => call.error(-32002, "Not initialized"),
        false => Server::older().act(call),
    });
    for wire in Wire::CURRENT {
        let seen = wire.probe(&server, &PATIENT).await;
        assert_lists(&seen, &["high_tide"]);
        assert_warns(&seen, "failed in revision 2026-07-28: Not initialized");
        assert_eq!(seen.handshake.unwrap().revisions, ["2025-11-25", STATELESS]);
    }
}

#[tokio::test]
async fn a_revision_that_is_refused_is_followed_by_an_older_one() {
    for data in [json!({"supported": ["2024-11-05"]}), json!(null)] {
        let server = Server::older().on("initialize", move |call| {
            match call.param("protocolVersion") == "2024-11-05" {
                true => call.greet("2024-11-05", json!({"tools": {}})),
                false => call.error_with(
                    json!({"code": -32602, "message": "Unsupported protocol version", "data": data}),
                ),
            }
        });
        for wire in Wire::ALL {
            assert_lists(&wire.probe(&server, &PATIENT).await, &["high_tide"]);
        }
    }
}

#[tokio::test]
async fn a_refusal_is_quoted_from_the_era_that_the_server_speaks() {
    let older = Server::older().on("initialize", |call| call.error(-32603, "No database"));
    let newer = Server::stateless().on("server/discover", |call| call.error(-32603, "No database"));
    for wire in Wire::CURRENT {
        for server in [&older, &newer] {
            let seen = wire.probe(server, &PATIENT).await;
            assert_reason(&seen, Reason::HandshakeRefused, "No database");
        }
    }
}

#[tokio::test]
async fn a_sloppy_handshake_costs_warnings() {
    let server = Server::older()
        .on("initialize", |call| call.result(json!({"protocolVersion": "2024-10-07"})));
    for wire in Wire::ALL {
        let seen = wire.probe(&server, &PATIENT).await;
        assert_lists(&seen, &["high_tide"]);
        for words in ["`capabilities`", "`serverInfo.name`", "revision 2024-10-07"] {
            assert_warns(&seen, words);
        }
    }
}

#[tokio::test]
async fn a_server_that_declares_no_tools_is_not_asked_for_them() {
    let server = Server::older()
        .on("initialize", |call| call.greet("2025-06-18", json!({})))
        .on("tools/list", |_| Act::Quit);
    for wire in Wire::ALL {
        let seen = wire.probe(&server, &PATIENT).await;
        assert_reason(&seen, Reason::NoTools, "");
        assert_eq!((seen.tools, seen.lists.tools), (None, ListResult::NotDeclared));
    }
}

#[tokio::test]
async fn silence_ends_at_the_deadline() {
    for wire in Wire::CURRENT {
        let seen = wire.probe(&Server::new(|_| Act::Ignore), &within(1)).await;
        assert_reason(&seen, Reason::Silent, "in 1s");
    }
}

#[tokio::test]
async fn an_echo_is_not_a_server() {
    for wire in [Wire::Stdio, Wire::Json, Wire::Sse] {
        let seen = wire.probe(&Server::new(|call| say(&call.0)), &PATIENT).await;
        assert_reason(&seen, Reason::NotMcp, "");
    }
}
