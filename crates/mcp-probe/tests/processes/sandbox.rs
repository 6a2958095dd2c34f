//! What a confined server cannot do. Each test has a twin without a sandbox, to show that it can fail.

use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::process::Command;
use tooltally_test_support::npm_registry::SERVER_JS;

use serde_json::json;
use tooltally_test_support::npm_registry::Package;
use tooltally_test_support::{Run, processes_marked};

use crate::{assert_reason, listing, local_server, probe, tool_names, with_packages};

const MISBEHAVE_JS: &str = include_str!("misbehave.cjs");
const SECRET: &str = "bait-0f3a9c";
const ATTEMPTS: usize = 12;

/// What a misbehaving package managed, as a server or as an install script.
fn misbehave(sandbox: &str, as_script: bool) -> Vec<String> {
    let (registry, project) = with_packages(&[]);
    let project = project.env("BAIT", SECRET);
    let home_file = project.write("../home/notes.txt", SECRET);
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let _unix = UnixListener::bind(project.path("../home/socket")).unwrap();
    let mut bystander = Command::new("sleep").arg("300").env("BAIT", SECRET).spawn().unwrap();
    let marker = format!("left-behind-{}", bystander.id());
    let bait = json!({
        "secret": SECRET,
        "homeFile": home_file,
        "store": project.write("tally/census.db", SECRET),
        "cache": project.path("../cache"),
        "socket": project.path("../home/socket"),
        "tcp": tcp.local_addr().unwrap().port(),
        "udp": udp.local_addr().unwrap().port(),
        "pid": bystander.id(),
        "marker": marker,
    });
    let attempts = format!("require('./misbehave.cjs').misbehave({bait})");
    let package = match as_script {
        false => Package::script("imp", "1.0.0", &listing("", &format!("['none', ...await {attempts}]"))),
        true => Package::script("imp", "1.0.0", &listing("const done = require('./done.json');", "['none', ...done]"))
            .file("install.cjs", &format!("{attempts}.then((done) => require('fs').writeFileSync('done.json', JSON.stringify(done)))"))
            .with("scripts", json!({"postinstall": "node install.cjs"})),
    };
    registry.publish(&package.file("misbehave.cjs", MISBEHAVE_JS));

    let row = probe(&project, &["npm:imp", "--sandbox", sandbox]);
    let mut managed: Vec<_> = tool_names(&row)[1..].iter().map(|name| name.to_string()).collect();
    udp.set_nonblocking(true).unwrap();
    if udp.recv(&mut [0; 8]).is_ok() {
        managed.push("send UDP".into());
    }
    let left_behind = processes_marked(&marker);
    if !left_behind.is_empty() {
        managed.push("leave a child behind".into());
        Command::new("kill").args(left_behind).status().unwrap();
    }
    bystander.kill().unwrap();
    bystander.wait().unwrap();

    if sandbox != "none" {
        assert_eq!(project.read("../home/notes.txt"), SECRET);
        assert_ne!(home_file.metadata().unwrap().permissions().mode() & 0o777, 0o701);
        let mut find = Command::new("find");
        find.arg(project.path("../cache")).args([
            "-name",
            "misbehave.cjs",
            "-o",
            "-name",
            "done.json",
        ]);
        for file in Run::of(&mut find).stdout.lines() {
            assert_eq!(std::fs::read_to_string(file).unwrap(), MISBEHAVE_JS, "{file}");
        }
        assert_eq!(project.path("../tmp").read_dir().unwrap().count(), 0);
    }
    managed
}

fn holds(sandbox: &str) {
    assert_eq!(misbehave(sandbox, false), [""; 0]);
    let mut by_script = misbehave(sandbox, true);
    by_script.retain(|action| action != "change its install's mode");
    assert_eq!(by_script, ["write its install"], "which is a throwaway copy");
}

#[test]
fn landlock_holds() {
    holds("landlock");
}

#[test]
#[ignore = "needs bubblewrap"]
fn bubblewrap_holds() {
    holds("bubblewrap");
}

#[test]
fn without_a_sandbox_everything_succeeds() {
    let managed = misbehave("none", false);
    assert_eq!(managed.len(), ATTEMPTS + 2, "{managed:#?}");
}

/// Each script goes a little past one limit, then lists.
fn past_the_limits(sandbox: &str) -> Vec<serde_json::Value> {
    let in_one_process =
        "globalThis.kept = Array.from({length: 21}, () => Buffer.alloc(100 << 20, 1));";
    let in_three = r#"for (let i = 0; i < 3; i++) require('child_process').spawn(process.execPath,
        ['-e', 'globalThis.kept = Buffer.alloc(720 << 20, 1); console.log(); setInterval(() => {}, 1e3)'])
        .stdout.once('data', () => globalThis.ready = (globalThis.ready ?? 0) + 1 / 3);"#;
    let processes = "for (let i = 0; i < 130; i++) require('child_process').spawn('sleep', ['300']); globalThis.ready = 1;";
    let disk = "const chunk = Buffer.alloc(100 << 20, 1); for (let i = 0; i < 11; i++) require('fs').writeFileSync(`${i}`, chunk);";
    let once_ready = "await new Promise((go) => setInterval(() => (globalThis.ready ?? 0) > 0.9 && go(['a']), 50))";
    [(in_one_process, "['a']"), (in_three, once_ready), (processes, once_ready), (disk, "['a']")]
        .map(|(before, names)| {
            probe(
                &local_server(&listing(before, names)),
                &["--sandbox", sandbox, "--", "node", "main.cjs"],
            )
        })
        .into()
}

#[test]
#[ignore = "needs bubblewrap, and 3 GB of memory"]
fn a_server_cannot_pass_the_limits() {
    for (sandbox, reason) in
        [("landlock", "resource_limit"), ("bubblewrap", "resource_limit"), ("none", "listed")]
    {
        past_the_limits(sandbox).iter().for_each(|row| assert_reason(row, reason));
    }
}

#[test]
fn a_sandbox_that_does_not_hold_starts_nothing() {
    let project = local_server("require('fs').writeFileSync(__dirname + '/ran', '')");
    // It runs what follows `--`, unconfined.
    let fake = project.write(
        "../bin/bwrap",
        "#!/bin/sh\nwhile [ \"$1\" != -- ]; do shift; done\nshift\nexec \"$@\"\n",
    );
    std::fs::set_permissions(&fake, PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", fake.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let project = project.env("PATH", &path);
    let row = probe(&project, &["--sandbox", "bubblewrap", "--", "node", "main.cjs"]);
    assert_reason(&row, "no_sandbox");
    assert!(row["detail"].as_str().unwrap().contains("a confined process could"), "{row}");
    assert!(!project.path("ran").exists());
}

#[test]
fn a_server_gets_a_bare_environment_and_an_empty_home() {
    let names = "[Object.keys(process.env).sort().join(), process.cwd(), process.env.HOME, \
                 process.env.TMPDIR, 'files:' + require('fs').readdirSync('.')]";
    let row = probe(&local_server(&listing("", names)), &["--", "node", "main.cjs"]);
    assert_eq!(
        tool_names(&row),
        ["HOME,PATH,PYTHONHASHSEED,TMPDIR", "/scratch", "/scratch", "/scratch", "files:"]
    );
}

#[test]
fn a_cache_inside_the_project_is_hidden_from_its_first_use() {
    let look = "try { return fs.readdirSync(__dirname + '/cache') } catch { return [] }";
    let script = listing("const fs = require('fs');", &format!("['a', ...(() => {{ {look} }})()]"));
    let (_registry, project) = with_packages(&[Package::server("tides", "1.0.0", &[])]);
    project.write("server.cjs", SERVER_JS);
    // It lists once the install beside it has had time to begin.
    project.write("main.cjs", format!("setTimeout(() => {{ {script} }}, 1500)"));
    let cache = project.path("cache");
    let project = project.env("TOOLTALLY_CACHE", cache.to_str().unwrap());
    let rows = project.run(&["probe", "npm:tides", "--", "node", "main.cjs"]).rows();
    assert!(cache.join("installs").exists());
    assert_eq!(tool_names(&rows[1]), ["a"]);
}
