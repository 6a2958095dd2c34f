//! The protocol as the command speaks it.

mod conformance;

use serde_json::json;
use tooltally_census::text::is_hidden;
use tooltally_test_support::Project;
use wiremock::{Mock, MockServer, ResponseTemplate, matchers::any};

#[test]
fn a_process_that_discover_kills_is_started_again() {
    let project = Project::new();
    project.write("server.cjs", tooltally_test_support::npm_registry::SERVER_JS);
    project.write(
        "main.cjs",
        "process.stdin.on('data', (bytes) => bytes.includes('server/discover') && process.exit(1));
         require('./server.cjs').serve(() => [{name: 'high_tide', inputSchema: {type: 'object'}}]);",
    );
    let args =
        ["probe", "--json", "--timeout", "120", "--sandbox", "none", "--", "node", "main.cjs"];
    let row = project.run(&args).expect_code(0).row();
    assert_eq!(row["tools"][0]["name"], "high_tide");
    assert_eq!(row["protocol"], "2025-06-18");
}

#[tokio::test]
async fn a_remote_servers_escape_sequences_never_reach_the_terminal() {
    const ESCAPES: &str = "\u{1b}]0;title\u{7}\u{9b}2J";
    let server = MockServer::start().await;
    let answer = |request: &wiremock::Request| {
        if request.url.path() == "/broken" {
            return ResponseTemplate::new(500).set_body_string(ESCAPES);
        }
        // One result that serves as both the handshake and the list.
        let result = json!({
            "protocolVersion": ESCAPES,
            "capabilities": {"tools": {}},
            "tools": [{"name": ESCAPES, "description": ESCAPES}],
        });
        let id = &request.body_json::<serde_json::Value>().unwrap_or_default()["id"];
        ResponseTemplate::new(200)
            .set_body_json(json!({"jsonrpc": "2.0", "id": id, "result": result}))
    };
    Mock::given(any()).respond_with(answer).mount(&server).await;

    for (path, code) in [("mcp", 0), ("broken", 1)] {
        for flag in ["--verbose", "--json"] {
            let url = format!("{}/{path}", server.uri());
            let shown = Project::new().run(&["probe", flag, &url]).expect_code(code).to_string();
            assert!(shown.contains("]0;title"), "{shown:?}");
            assert!(!shown.contains(|c| is_hidden(c) && c != '\n'), "{shown:?}");
        }
    }
}
