//! What a confined local command can read of the user's files and processes.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use serde_json::json;
use tooltally_test_support::{Project, Run, npm_registry::SERVER_JS};

use crate::{assert_reason, configs::write_config, listing, probe, tool_names};

const PRIVATE: [&str; 16] = [
    ".mcp.json.bak",
    "keys/id_rsa_work",
    ".env.local",
    ".envrc",
    ".dev.vars",
    ".pypirc",
    "server/.env",
    "packages/api/.npmrc",
    "packages/api/.mcp.json",
    "packages/api/.cursor/mcp.json",
    "vendor/tides/.git/config",
    ".git/modules/tides/config",
    "ops/census/census.db",
    "ops/census/tooltally.toml",
    "conf/variables",
    "linked/real",
];
const PUBLIC: [&str; 4] = ["notes.txt", "server/config", "tools/.env/pyvenv.cfg", ".git/HEAD"];

/// A server that lists those of `files` that it can read.
fn reader(project: &Project, files: &[&str]) -> String {
    let paths: Vec<_> = files.iter().map(|file| (file, project.write(file, "text"))).collect();
    let can_read =
        "([, path]) => { try { return require('fs').readFileSync(path).length } catch {} }";
    listing("", &format!("['none', ...{}.filter({can_read}).map(([name]) => name)]", json!(paths)))
}

fn readable(project: &Project, args: &[&str]) -> Vec<String> {
    tool_names(&probe(project, args))[1..].iter().map(|name| name.to_string()).collect()
}

fn credentials_are_hidden_at_any_depth(sandbox: &str) {
    let project = Project::new();
    project.write("server.cjs", SERVER_JS);
    project.write("main.cjs", reader(&project, &[&PRIVATE[..], &PUBLIC].concat()));
    symlink("real", project.path("linked/.env")).unwrap();
    let entry =
        json!({"command": "node", "args": ["../main.cjs"], "cwd": "conf", "envFile": "variables"});
    write_config(&project, json!({"ours": entry}));
    assert_eq!(readable(&project, &["--sandbox", sandbox]), PUBLIC);
    assert_eq!(readable(&project, &["--sandbox", "none"]).len(), PRIVATE.len() + PUBLIC.len());

    let typed = ["--sandbox", sandbox, "--", "node", "main.cjs"];
    assert_eq!(readable(&project, &typed), PUBLIC);

    symlink(project.path(""), project.path("../alias")).unwrap();
    let allowed = ["--sandbox", sandbox, "--allow-read", "server/.env", "--allow-read", "../alias"];
    assert_eq!(readable(&project, &allowed), [&["server/.env"], &PUBLIC[..]].concat());

    // More than fit in a command line or an environment variable.
    (0..3000).for_each(|n| drop(project.write(&format!("packages/number-{n}/.env"), "text")));
    assert_eq!(readable(&project, &["--sandbox", sandbox]), PUBLIC);
}

fn a_program_elsewhere_shows_only_itself(sandbox: &str) {
    let project = Project::new();
    let files = [
        "../home/tools/srv/.env",
        "../home/bin/backup",
        "../home/lib/notes",
        "../home/tools/srv/data",
    ];
    project.write("../home/tools/srv/package.json", "{}");
    project.write("../home/tools/srv/server.cjs", SERVER_JS);
    let script = format!("#!/usr/bin/env node\n{}", reader(&project, &files));
    let script = project.write("../home/tools/srv/index.js", script);
    std::fs::set_permissions(&script, PermissionsExt::from_mode(0o755)).unwrap();
    let link = project.path("../home/bin/srv");
    symlink(&script, &link).unwrap();
    for command in [&["node", script.to_str().unwrap()][..], &[link.to_str().unwrap()]] {
        assert_eq!(
            readable(&project, &[&["--sandbox", sandbox, "--"], command].concat()),
            files[3..]
        );
    }
}

fn only_its_own_processes_are_shown(sandbox: &str) -> Vec<String> {
    let mut bystander = Command::new("sleep").arg("300.0417").spawn().unwrap();
    let script = "const fs = require('fs');
        const line = (pid) => { try { return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8'); } catch { return ''; } };
        const sees = () => fs.readdirSync('/proc').some((pid) => line(pid).includes('300.' + '0417'));
        if (process.argv[2]) {
            console.log(process.memoryUsage().rss > 0 && line(process.ppid).includes('main.cjs'), sees());
            process.exit();
        }
        const child = require('child_process').execFileSync(process.execPath, [__filename, 'child']);";
    let project = Project::new();
    project.write("server.cjs", SERVER_JS);
    project.write("main.cjs", listing(script, "['none', `${sees()}`, `${child}`.trim()]"));
    let seen = readable(&project, &["--sandbox", sandbox, "--", "node", "main.cjs"]);
    bystander.kill().and_then(|()| bystander.wait()).unwrap();
    seen
}

fn a_server_that_loads_an_env_file_if_there_is_one_works(sandbox: &str) {
    let project = Project::new();
    project.write("server.cjs", SERVER_JS);
    project.write("server/.env", "A=1");
    let load = "const fs = require('fs'), file = __dirname + '/server/.env';";
    let names = "['none', `read:${fs.existsSync(file) ? fs.readFileSync(file) : ''}`]";
    project.write("main.cjs", listing(load, names));
    assert_eq!(readable(&project, &["--sandbox", sandbox, "--", "node", "main.cjs"]), ["read:"]);

    let quits = "try { fs.readFileSync(file); } catch { console.error('no'); process.exit(1); }";
    let asks =
        "if (!process.env.API_KEY) { console.error('API_KEY is required'); process.exit(1); }";
    for (script, outcome) in [("", "worked"), (asks, "needs_config")] {
        project.write("main.cjs", listing(&[load, quits, script].concat(), "['a']"));
        let row = probe(&project, &["--sandbox", sandbox, "--", "node", "main.cjs"]);
        assert_eq!((&row["outcome"], tool_names(&row)), (&json!(outcome), vec!["a"]));
    }
}

#[test]
fn a_plan_is_hidden_whatever_its_name() {
    let project = Project::new();
    project.write("server.cjs", SERVER_JS);
    project.write("main.cjs", reader(&project, &["tonight.json", "other.json"]));
    project.write("tally/tooltally.toml", "[[server]]\nid = 'npm:tides'\nargs = ['s3cret']");
    let mut plan = project.command(&["plan", "--out", "tonight.json"]);
    std::fs::remove_file(project.path("tonight.json")).unwrap();
    Run::of(plan.env("TOOLTALLY_NOW", "2027-01-02T03:00:00Z")).expect_code(0);
    assert_eq!(readable(&project, &["--", "node", "main.cjs"]), ["other.json"]);
}

fn holds(sandbox: &str) {
    a_server_that_loads_an_env_file_if_there_is_one_works(sandbox);
    credentials_are_hidden_at_any_depth(sandbox);
    a_program_elsewhere_shows_only_itself(sandbox);
    assert_eq!(only_its_own_processes_are_shown(sandbox), ["false", "true false"]);
}

#[test]
fn landlock_hides_them() {
    holds("landlock");
    assert_eq!(only_its_own_processes_are_shown("none"), ["true", "true true"]);
}

#[test]
#[ignore = "needs bubblewrap"]
fn bubblewrap_hides_them() {
    holds("bubblewrap");
}

#[test]
fn a_server_that_needs_a_hidden_file_is_not_blamed() {
    let project = Project::new();
    project.write("server.cjs", SERVER_JS);
    let file = project.write("server/.env", "A=1").display().to_string();
    let load = format!("require('fs').readFileSync({file:?}, 'utf8').split('=')[1].trim();");
    project.write("main.cjs", listing(&load, "['a']"));
    let row = probe(&project, &["--", "node", "main.cjs"]);
    assert_reason(&row, "sandbox_refused");
    assert_eq!(row["hint"], format!("let it read that path with `--allow-read {file}`"));
}
