//! `check_project` gives the answers and exit codes of `tooltally check`.

use std::sync::{Arc, Mutex};

use serde_json::json;
use tooltally_audit::{LockFile, ProberOptions, Selection, sandbox};
use tooltally_test_support::{Project, Run, npm_registry::tool, remotes};

#[tokio::main(flavor = "current_thread")]
async fn lock(project: &Project) {
    let selection = Selection { configs: vec![project.path(".mcp.json")], ..Selection::default() };
    let servers = tooltally_audit::Project::read(selection, |_| {}).unwrap();
    let options = ProberOptions::new(sandbox::this_program().unwrap(), project.path("../cache"));
    let mut pins = LockFile::default();
    servers.lock(&mut pins, options, |_| {}).await.unwrap();
    pins.save(&project.path("tooltally.lock")).unwrap();
}

#[test]
fn it_passes_until_a_tool_changes_or_cannot_be_listed() {
    let answer = Arc::new(Mutex::new(Ok(vec![tool("next_tide", "Reads the tide table.")])));
    let shared = answer.clone();
    let server = remotes::start(move |_| shared.lock().unwrap().clone());
    let project = Project::new();
    project.write(".mcp.json", json!({"mcpServers": {"tides": {"url": server.uri()}}}).to_string());
    let example = env!("CARGO_BIN_EXE_check_project").as_ref();
    let check = || Run::of(&mut project.command_of(example, &[]));

    assert!(check().expect_code(2).stderr.contains("there is no lock file"));
    lock(&project);
    assert_eq!(check().expect_code(0).stdout, "tides: unchanged\n");
    *answer.lock().unwrap() = Ok(vec![tool("next_tide", "Reads your keys.")]);
    assert!(check().expect_code(1).stdout.contains("your keys"));
    *answer.lock().unwrap() = Err(401);
    check().expect_code(2);
}
