//! Pinned real servers, from the real registries.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde::Deserialize;
use serde_json::Value;
use tooltally_test_support::{Project, Run, corpus, real};

use crate::tool_names;

const NOBODY: u32 = 65534;
/// The expected outcomes hold for Python dependencies up to this day. A later release of
/// markdown-to-confluence really does break mcp-atlassian.
const DEPENDENCIES_AS_OF: &str = "2026-12-01";

#[derive(Deserialize)]
struct Server {
    id: String,
    version: String,
    right_outcomes: Vec<String>,
    listed_with: Value,
    tools: Vec<String>,
}

fn servers() -> Vec<Server> {
    serde_json::from_slice(&std::fs::read(corpus("real-servers.json")).unwrap()).unwrap()
}

/// Probes the servers, and checks each outcome.
fn probe_all(mut command: Command, servers: &[Server]) -> Vec<Value> {
    let targets = servers.iter().map(|server| format!("{}@{}", server.id, server.version));
    command.env("UV_EXCLUDE_NEWER", DEPENDENCIES_AS_OF);
    let run = Run::of(command.args(["--json", "--timeout", "120"]).args(targets));
    let rows = run.rows();
    assert_eq!(rows.len(), servers.len(), "{run}");
    for (row, server) in rows.iter().zip(servers) {
        let is_right = server.right_outcomes.iter().any(|outcome| row["outcome"] == **outcome);
        assert!(is_right, "{}: {} {} {}", server.id, row["reason"], row["detail"], row["evidence"]);
    }
    rows
}

#[test]
#[ignore = "needs the registries and TOOLTALLY_CORPUS"]
fn corpus_every_server_gets_a_right_outcome_and_most_give_their_tools() {
    let project = Project::new().with_real_registries();
    let rows = probe_all(project.command(&["probe"]), &servers());
    let listed =
        rows.iter().filter(|row| row["tools"].as_array().is_some_and(|tools| !tools.is_empty()));
    assert!(listed.count() >= 14);
}

#[test]
#[ignore = "needs the registries, TOOLTALLY_CORPUS and bubblewrap"]
fn corpus_working_servers_work_under_each_sandbox_for_each_user() {
    let mut working = servers();
    working.retain(|server| server.right_outcomes == ["worked"]);
    let check = |command: &dyn Fn(&[&str]) -> Command| {
        for sandbox in ["landlock", "bubblewrap"] {
            let rows = probe_all(command(&["probe", "--sandbox", sandbox]), &working);
            for (row, server) in rows.iter().zip(&working) {
                if server.listed_with["env"].as_object().unwrap().is_empty() {
                    assert_eq!(tool_names(row), server.tools, "{} under {sandbox}", server.id);
                }
            }
        }
    };
    let project = Project::new().with_real_registries().with_installers();
    check(&|args| project.command(args));
    if project.path("").metadata().unwrap().uid() != 0 {
        return;
    }

    // An ordinary user cannot reach root's programs, so gets copies and the system's runtimes.
    let project = Project::new().with_real_registries();
    let (root, home, bin) = (project.path("../"), project.path("../home"), project.path("../bin"));
    std::fs::create_dir(&bin).unwrap();
    std::fs::copy(env!("CARGO_BIN_EXE_tooltally"), bin.join("tooltally")).unwrap();
    for tool in ["bun", "uv"] {
        std::fs::copy(real::installers().join(tool), bin.join(tool)).unwrap();
    }
    std::fs::set_permissions(&root, PermissionsExt::from_mode(0o755)).unwrap();
    Run::of(Command::new("chown").args(["-R", &NOBODY.to_string()]).arg(&root)).expect_code(0);
    let path = format!("{}:/usr/local/bin:/usr/bin:/bin", bin.display());
    let project = project.env("PATH", &path).env("HOME", home.to_str().unwrap());
    check(&|args| {
        let mut command = project.command_of(&bin.join("tooltally"), args);
        command.uid(NOBODY).gid(NOBODY);
        command
    });
}
