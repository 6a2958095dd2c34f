//! Diagnosis, and the tries that follow a start which gave no list.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use tooltally_test_support::npm_registry::Package;

use crate::{assert_reason, listing, probe, tool_names, with_packages};

const QUIT: &str = "const quit = (why) => { console.error(why); process.exit(1); };";

fn package(before: &str) -> Package {
    Package::script("tides", "1.0.0", &listing(&format!("{QUIT}\n{before}"), "['a']"))
}

fn seen(package: Package) -> Value {
    let (_registry, project) = with_packages(&[package]);
    probe(&project, &["npm:tides"])
}

#[track_caller]
fn assert_listed_by_guessing(row: &Value, reason: &str, args: &[&str], variables: &[&str]) {
    assert_reason(row, reason);
    assert_eq!(tool_names(row), ["a"]);
    assert_eq!(
        row["conditions"],
        json!({"args": args, "variables": variables, "network": false, "guessed": true})
    );
}

#[test]
fn variables_are_supplied_as_they_are_asked_for() {
    let row = seen(package(
        "process.env.TIDES_KEY || quit('TIDES_KEY is required');
         process.env.TIDES_KEY.startsWith('td_') || quit('Invalid key: it must start with \"td_\".');
         new URL(process.env.TIDES_URL ?? quit('Please set TIDES_URL'));",
    ));
    assert_listed_by_guessing(&row, "needs_variable", &[], &["TIDES_KEY", "TIDES_URL"]);
    assert_eq!(row["evidence"]["variables"], json!(["TIDES_KEY"]));
}

#[test]
fn a_crash_that_a_documented_variable_mends_is_not_held_against_the_server() {
    let row = seen(
        package("process.env.TIDES_KEY.trim();").file("README.md", "Set `TIDES_KEY` (required)."),
    );
    assert_listed_by_guessing(&row, "needs_variable", &[], &["TIDES_KEY"]);
}

#[test]
fn a_documented_subcommand_is_tried() {
    let usage = package("process.argv[2] === 'harbour' || quit('Usage: tides COMMAND');");
    let row = seen(usage.file("README.md", "```sh\nnpx -y tides harbour\n```"));
    assert_listed_by_guessing(&row, "needs_argument", &["harbour"], &[]);
}

#[test]
fn a_server_that_lists_nothing_until_configured_still_worked() {
    let script = listing("", "process.env.TIDES_TOKEN ? ['a'] : []");
    let row = seen(
        Package::script("tides", "1.0.0", &script)
            .file("README.md", "```sh\nTIDES_TOKEN=... npx tides\n```"),
    );
    assert_listed_by_guessing(&row, "listed", &[], &["TIDES_TOKEN"]);
}

#[test]
fn the_server_is_found_among_several_programs() {
    let two = package("").file("cli.cjs", "#!/usr/bin/env node\nconsole.log('High tide at noon.')");
    let row = seen(two.with("bin", json!({"tides": "cli.cjs", "tides-mcp": "main.cjs"})));
    assert_eq!((&row["outcome"], tool_names(&row)), (&json!("needs_config"), vec!["a"]));
    assert!(row["hint"].as_str().unwrap().contains("`tides-mcp`"), "{row}");
}

#[test]
fn install_scripts_set_the_outcome() {
    let with_script = |script: &str| {
        let package = package("require('./built.json');").file("install.cjs", script);
        seen(package.with("scripts", json!({"install": "node install.cjs"})))
    };
    let built = with_script("require('fs').writeFileSync('built.json', '1')");
    assert_reason(&built, "listed");
    assert_eq!(
        (&built["evidence"]["install_scripts"], &built["conditions"]["guessed"]),
        (&json!(true), &json!(false))
    );
    assert_reason(&with_script("require('net').connect(9, '127.0.0.1')"), "needs_network");
    assert_reason(&with_script("throw new Error('no such harbour')"), "install_script_failed");
}

#[test]
fn a_program_that_its_script_makes_executable_runs_under_landlock() {
    let make = "fs.writeFileSync('engine', '#!/bin/sh\\n'); fs.chmodSync('engine', 0o755); child_process.execFileSync('./engine')";
    let package = package("require('child_process').execFileSync(__dirname + '/engine');");
    let (_registry, project) =
        with_packages(
            &[package.with("scripts", json!({"install": format!("node -e \"{make}\"")}))],
        );
    let sandbox = if cfg!(target_os = "linux") { "landlock" } else { "auto" };
    assert_reason(&probe(&project, &["npm:tides", "--sandbox", sandbox]), "listed");
}

#[test]
fn a_newer_node_is_used_when_the_machine_has_one_and_named_when_not() {
    let picky =
        package("process.env.NEWER || [].shuffle();").with("engines", json!({"node": ">=97.1"}));
    let (_registry, project) = with_packages(&[picky]);
    let project = project.without("NVM_DIR");
    let row = probe(&project, &["npm:tides"]);
    assert_reason(&row, "needs_newer_runtime");
    assert!(row["hint"].as_str().unwrap().starts_with("install Node 97.1 or later"), "{row}");

    // A compiled stand-in, as a script would be taken for a version manager's shim.
    let source = r#"use std::os::unix::process::CommandExt;
        fn main() {
            if std::env::args().any(|arg| arg == "--version") { return println!("v99.0.0"); }
            let real = std::env::current_exe().unwrap().with_file_name("real");
            panic!("{}", std::process::Command::new(real).args(std::env::args().skip(1)).env("NEWER", "1").exec());
        }"#;
    let source = project.write("../home/.nvm/versions/node/v99.0.0/bin/node.rs", source);
    let (node, real) = (source.with_file_name("node"), source.with_file_name("real"));
    assert!(
        std::process::Command::new("rustc")
            .arg(&source)
            .arg("-o")
            .arg(&node)
            .status()
            .unwrap()
            .success()
    );
    let ours = tooltally_test_support::Run::of(
        std::process::Command::new("node").args(["-p", "process.execPath"]),
    );
    std::fs::copy(ours.stdout.trim(), &real).unwrap();
    std::fs::set_permissions(real, PermissionsExt::from_mode(0o755)).unwrap();
    assert_reason(&probe(&project, &["npm:tides"]), "listed");
}

#[test]
fn each_kind_of_failure_is_told_apart() {
    let project = tooltally_test_support::Project::new();
    for (script, reason) in [
        ("null.length", "crashed"),
        ("require('tide-tables')", "missing_module"),
        ("require('./build/Release/tides.node')", "missing_native_module"),
        ("require('node:tides')", "needs_newer_runtime"),
        ("require('fs').readFileSync(process.env.HOME + '/.tides/credentials.json')", "needs_file"),
        ("require('child_process').execFileSync('tide-gauge')", "needs_program"),
        ("console.log('High tide at noon.')", "not_mcp"),
        ("", "exited"),
        (
            "require('http').createServer().listen(3000, () => console.log('Listening on port 3000'))",
            "serves_http",
        ),
    ] {
        project.write("main.cjs", script);
        let row = probe(&project, &["--", "node", "main.cjs"]);
        assert_reason(&row, reason);
        assert!(row["hint"].is_string() && row["evidence"]["program"] == "node", "{row}");
    }
    project.write("main.cjs", "setInterval(() => {}, 1e3)");
    let silent = |flags: &[&str]| {
        probe(&project, &[flags, &["--timeout", "1", "--", "node", "main.cjs"]].concat())
    };
    assert_reason(&silent(&[]), "silent_offline");
    assert_reason(&silent(&["--network"]), "silent");
}
