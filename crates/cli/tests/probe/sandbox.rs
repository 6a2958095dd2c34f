//! The flags that widen a sandbox, and what a signal leaves behind.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use tooltally_test_support::{Project, eventually, processes_marked};

use crate::{assert_reason, listing, local_server, probe};

/// Starts a probe of a server that never answers and that has a detached child.
fn hanging_probe(project: &Project, sandbox: &str) -> (Child, String) {
    let marker = format!("lingers-{}", project.path("").display().to_string().replace('/', "_"));
    let linger = "setInterval(() => {}, 1e3)";
    let spawn = format!(
        "require('child_process').spawn(process.execPath, ['-e', '{linger}', '{marker}'], {{detached: true}})"
    );
    project.write("main.cjs", format!("{spawn}; {linger}"));
    let mut command = project.command(&[
        "probe",
        "--timeout",
        "600",
        "--sandbox",
        sandbox,
        "--",
        "node",
        "main.cjs",
    ]);
    let child = command.stderr(Stdio::null()).spawn().unwrap();
    eventually("the server has a child", || !processes_marked(&marker).is_empty());
    (child, marker)
}

fn nothing_outlives_a_signal(sandbox: &str) {
    for (signal, status) in [("-KILL", None), ("-INT", Some(130))] {
        let project = Project::new();
        let (mut child, marker) = hanging_probe(&project, sandbox);
        Command::new("kill").args([signal, &child.id().to_string()]).status().unwrap();
        assert_eq!(child.wait().unwrap().code(), status);
        eventually("the child is gone", || processes_marked(&marker).is_empty());
        eventually("the scratch folder is gone", || {
            project.path("../tmp").read_dir().unwrap().count() == 0
        });
    }
}

#[test]
fn nothing_outlives_a_signal_under_landlock() {
    nothing_outlives_a_signal("landlock");
}

#[test]
#[ignore = "needs bubblewrap"]
fn nothing_outlives_a_signal_under_bubblewrap() {
    nothing_outlives_a_signal("bubblewrap");
}

#[test]
fn a_refusal_is_our_error_and_the_hint_mends_it() {
    let project = local_server("");
    let data = project.write("../home/data/tides.json", "{}").display().to_string();
    project.write("main.cjs", listing(&format!("require('fs').readFileSync({data:?});"), "['a']"));
    let refused = probe(&project, &["--", "node", "main.cjs"]);
    assert_reason(&refused, "sandbox_refused");
    assert_eq!(refused["hint"], format!("let it read that path with `--allow-read {data}`"));
    assert_reason(&probe(&project, &["--allow-read", &data, "--", "node", "main.cjs"]), "listed");
}

#[test]
fn the_network_is_off_unless_asked_for() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect =
        format!("require('net').connect({}, '127.0.0.1')", listener.local_addr().unwrap().port());
    let project =
        local_server(&format!("{connect}.on('connect', () => {{ {} }});", listing("", "['a']")));
    assert_reason(&probe(&project, &["--", "node", "main.cjs"]), "needs_network");
    assert_reason(&probe(&project, &["--network", "--", "node", "main.cjs"]), "listed");
}
