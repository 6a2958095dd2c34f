//! Pages, entries, and a result for each list.

use serde_json::{Value, json};
use tooltally_core::{ListResult, Observation, Reason};

use crate::mock::{Act, Server, Wire, say, tool};
use crate::{PATIENT, assert_lists, assert_reason, assert_warns, names, within};

/// Lists `(the cursor asked with, tools, the next cursor)`, and refuses other cursors.
fn paged(pages: Vec<(Value, &'static [&'static str], Option<Value>)>) -> Server {
    Server::older().on("tools/list", move |call| {
        let Some((_, tools, next)) = pages.iter().find(|page| page.0 == *call.param("cursor"))
        else {
            return call.error(-32602, "Invalid cursor");
        };
        let mut page = json!({"tools": tools.iter().map(|name| tool(name)).collect::<Value>()});
        if let Some(next) = next {
            page["nextCursor"] = next.clone();
        }
        call.result(page)
    })
}

fn listing(tools: String) -> Server {
    Server::older().on("tools/list", move |call| call.result(format!(r#"{{"tools":{tools}}}"#)))
}

fn with_every_list() -> Server {
    let all = json!({"tools": {}, "resources": {}, "prompts": {}});
    Server::older()
        .on("initialize", move |call| call.greet("2025-06-18", all.clone()))
        .on("resources/list", |call| call.result(r#"{"resources":[{"uri":"a:b","name":"b"}]}"#))
        .on("prompts/list", |call| call.result(r#"{"prompts":[{"name":"plan"}]}"#))
}

async fn on_every_wire(server: Server, check: impl Fn(Observation)) {
    for wire in Wire::ALL {
        check(wire.probe(&server, &PATIENT).await);
    }
}

#[tokio::test]
async fn pages_are_followed_even_through_an_empty_one() {
    let odd = json!("a\"b\\é");
    let pages = paged(vec![
        (json!(null), &["a", "b"], Some(odd.clone())),
        (odd, &[], Some(json!("3"))),
        (json!("3"), &["b", "c"], None),
    ]);
    on_every_wire(pages, |seen| assert_lists(&seen, &["a", "b", "c"])).await;
}

#[tokio::test]
async fn stateless_pages_carry_their_cursor_beside_the_revision() {
    let server = Server::stateless().on("tools/list", |call| match call.param("cursor").as_str() {
        _ if !call.is_stateless() => Act::Quit,
        None => call.result(json!({"tools": [tool("a")], "nextCursor": "2"})),
        Some(_) => call.result(json!({"tools": [tool("b")]})),
    });
    for wire in Wire::CURRENT {
        assert_lists(&wire.probe(&server, &PATIENT).await, &["a", "b"]);
    }
}

#[tokio::test]
async fn an_empty_cursor_may_lead_to_another_page() {
    let pages = paged(vec![(json!(null), &["a"], Some(json!(""))), (json!(""), &["b"], None)]);
    on_every_wire(pages, |seen| {
        assert_lists(&seen, &["a", "b"]);
        assert_eq!(seen.warnings, [""; 0]);
    })
    .await;
}

#[tokio::test]
async fn an_empty_cursor_may_mean_done() {
    let first = (json!(null), &["a"][..], Some(json!("")));
    let starts_again = (json!(""), &["a"][..], Some(json!("")));
    for pages in [vec![first.clone(), starts_again], vec![first]] {
        on_every_wire(paged(pages), |seen| {
            assert_lists(&seen, &["a"]);
            assert_warns(&seen, "an empty `nextCursor`");
        })
        .await;
    }
}

#[tokio::test]
async fn a_null_cursor_ends_the_list_with_a_warning() {
    on_every_wire(paged(vec![(json!(null), &["a"], Some(json!(null)))]), |seen| {
        assert_lists(&seen, &["a"]);
        assert_warns(&seen, "strict clients reject");
    })
    .await;
}

#[tokio::test]
async fn a_page_that_fails_or_comes_round_again_keeps_those_before_it() {
    let first = (json!(null), &["a"][..], Some(json!("2")));
    let circle = (json!("2"), &[][..], Some(json!("2")));
    for (pages, words) in [(vec![first.clone(), circle], "circle"), (vec![first], "Invalid")] {
        on_every_wire(paged(pages), |seen| {
            assert_reason(&seen, Reason::ListCutShort, words);
            assert_eq!(names(&seen), ["a"]);
            assert_eq!(seen.whole_tools(), None);
        })
        .await;
    }
}

#[tokio::test]
async fn entries_are_kept_verbatim_and_bad_ones_flagged() {
    let entries = [
        r#"{"z": 1.50,"name":"good","inputSchema":{"type":"object"},"execution":null}"#,
        r#"{"name":"schemaless"}"#,
        r#"{"name":"wordless","description":7,"inputSchema":{"type":"object"}}"#,
        r#"{"name":"good","inputSchema":{"type":"object"}}"#,
        "42",
    ];
    on_every_wire(listing(format!("[{}]", entries.join(","))), |seen| {
        assert_reason(&seen, Reason::Listed, "");
        let kept: Vec<_> = seen.tools.as_ref().unwrap().items().iter().map(|i| i.json()).collect();
        assert_eq!(kept, entries);
        assert_eq!(
            seen.warnings,
            [
                "tools/list: 1 entry named like an earlier one: `good`",
                "tools/list: 1 entry other than an object with distinct members",
                "tools/list: 1 entry with a `description` that is not a string: `wordless`",
                "tools/list: 1 entry without an `inputSchema` of type `object`: `schemaless`",
            ]
        );
    })
    .await;
}

#[tokio::test]
async fn an_empty_list_is_a_list() {
    on_every_wire(listing("[]".into()), |seen| assert!(seen.tools.unwrap().is_empty())).await;
}

#[tokio::test]
async fn a_failed_tool_list_is_partial_and_spares_the_others() {
    let server = with_every_list().on("tools/list", |call| call.error(-32603, "No database"));
    on_every_wire(server, |seen| {
        assert_reason(&seen, Reason::ListFailed, "tools/list: No database");
        assert_eq!((seen.tools, seen.prompts.unwrap().len()), (None, 1));
    })
    .await;
}

#[tokio::test]
async fn unsupported_templates_cost_only_that_list() {
    on_every_wire(with_every_list(), |seen| {
        assert_lists(&seen, &["high_tide"]);
        assert_eq!(seen.lists.resource_templates, ListResult::Unsupported);
        assert_eq!((seen.resources.unwrap().len(), seen.prompts.unwrap().len()), (1, 1));
    })
    .await;
}

#[tokio::test]
async fn another_list_that_hangs_or_kills_the_server_spares_the_tools() {
    for act in [(|| Act::Ignore) as fn() -> Act, || Act::Quit] {
        let server = with_every_list().on("resources/list", move |_| act());
        let options = within(12);
        let probes = Wire::ALL.map(|wire| wire.probe(&server, &options));
        for seen in futures_util::future::join_all(probes).await {
            assert_lists(&seen, &["high_tide"]);
            assert_eq!(seen.lists.resources, ListResult::Failed);
            assert_warns(&seen, "resources/list: ");
        }
    }
}

#[tokio::test]
async fn an_answer_may_come_in_a_batch() {
    let server = Server::speaking("2025-03-26").on("tools/list", |call| {
        let log = json!({"jsonrpc": "2.0", "method": "notifications/message"});
        say(format!("[{log},{}]", call.result_json(json!({"tools": [tool("a")]}))))
    });
    on_every_wire(server, |seen| assert_lists(&seen, &["a"])).await;
}

#[tokio::test]
async fn two_thousand_tools_in_ten_megabytes_are_listed() {
    let words = "Reads the tide at a harbour. ".repeat(180);
    let entry = |n| {
        format!(r#"{{"name":"t{n}","description":"{words}","inputSchema":{{"type":"object"}}}}"#)
    };
    let tools = format!("[{}]", (0..2000).map(entry).collect::<Vec<_>>().join(","));
    assert!(tools.len() > 10_000_000);
    on_every_wire(listing(tools), |seen| {
        assert_reason(&seen, Reason::Listed, "");
        assert_eq!(seen.tools.unwrap().len(), 2000);
    })
    .await;
}

#[tokio::test]
async fn two_thousand_pages_are_listed() {
    let server = Server::older().on("tools/list", |call| {
        let page: usize = call.param("cursor").as_str().map_or(1, |page| page.parse().unwrap());
        let next = (page < 2000).then(|| (page + 1).to_string());
        call.result(json!({"tools": [tool(&format!("t{page}"))], "nextCursor": next}))
    });
    let seen = Wire::Stdio.probe(&server, &PATIENT).await;
    assert_eq!(seen.whole_tools().unwrap().len(), 2000);
}
