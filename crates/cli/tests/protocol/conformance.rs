//! The scenarios of the official conformance suite that need neither tool calls nor OAuth.

use std::path::Path;

use serde_json::Value;
use tooltally_test_support::{Project, Run};

const SUITE: &str = "node_modules/@modelcontextprotocol/conformance/dist/index.js";

/// Runs a scenario, and returns the names of the checks that passed. No check may fail or warn.
///
/// The suite exits with 0 when it skips a scenario, so only `checks.json` is believed.
fn passed(scenario: &str, revision: &str, flags: &str) -> Vec<String> {
    let folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    let suite = folders.map(|folder| folder.join(SUITE)).find(|path| path.exists());
    let node = std::env::var("TOOLTALLY_NODE22").unwrap_or("node".into());
    let project = Project::new().env("TOOLTALLY", env!("CARGO_BIN_EXE_tooltally"));
    // The suite's mocks listen on every interface, so they get a network of their own.
    let confined = ["--dev-bind", "/", "/", "--unshare-net", "--die-with-parent", &node];
    let mut command = project.command_of(Path::new("bwrap"), &confined);
    command
        .arg(suite.expect("run `npm ci`"))
        .args(["client", "--scenario", scenario, "--spec-version", revision])
        .args(["--command", &format!(r#""$TOOLTALLY" probe {flags}"#), "--output-dir", "results"]);
    Run::of(&mut command).expect_code(0);

    let results = project.path("results").read_dir().unwrap().next().unwrap().unwrap().path();
    let checks = std::fs::read(results.join("checks.json")).unwrap();
    let mut names = Vec::new();
    for check in serde_json::from_slice::<Vec<Value>>(&checks).unwrap() {
        match check["status"].as_str() {
            Some("SUCCESS") => names.push(check["name"].as_str().unwrap().to_owned()),
            Some("INFO" | "SKIPPED") => {}
            _ => panic!("{check:#}"),
        }
    }
    names.sort_unstable();
    names
}

#[test]
#[ignore = "needs `npm ci`, bubblewrap, and Node 22 as `node` or TOOLTALLY_NODE22"]
fn initialize() {
    for (revision, flags) in [("2025-11-25", ""), ("2025-06-18", "--protocol 2025-06-18")] {
        assert_eq!(passed("initialize", revision, flags), ["MCPClientInitialization"]);
    }
}

#[test]
#[ignore = "needs `npm ci`, bubblewrap, and Node 22 as `node` or TOOLTALLY_NODE22"]
fn request_metadata() {
    assert_eq!(
        passed("request-metadata", "2026-07-28", ""),
        [
            "ClientPopulatesMeta",
            "ClientRetrySupportedVersion",
            "ClientSendsClientInfo",
            "ClientSendsVersionHeader",
            "ClientVersionHeaderMatchesMeta",
        ]
    );
}

#[test]
#[ignore = "needs `npm ci`, bubblewrap, and Node 22 as `node` or TOOLTALLY_NODE22"]
fn http_standard_headers() {
    assert_eq!(
        passed("http-standard-headers", "2026-07-28", ""),
        ["prompts", "resources", "resources_templates", "tools"]
            .map(|list| format!("ClientMcpMethodHeader_{list}_list"))
    );
}

#[test]
#[ignore = "needs `npm ci`, bubblewrap, and Node 22 as `node` or TOOLTALLY_NODE22"]
fn json_schema_ref_no_deref() {
    assert_eq!(passed("json-schema-ref-no-deref", "2026-07-28", ""), ["NoNetworkRefDereference"]);
}
