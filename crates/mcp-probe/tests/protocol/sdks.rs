//! Servers built on the official SDKs, over each transport that they offer.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tooltally_core::{Observation, Transport};
use tooltally_mcp_probe::http::{Client, Remote};
use tooltally_mcp_probe::protocol::stdio::{Opening, exchange};
use tooltally_mcp_probe::{Options, Revision};

use crate::{PATIENT, assert_lists};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/sdks").join(name)
}

fn start(program: &[PathBuf], mode: &str) -> Child {
    let mut command = Command::new(&program[0]);
    command.args(&program[1..]).arg(mode).stdin(Stdio::piped()).stdout(Stdio::piped());
    command.kill_on_drop(true).spawn().unwrap()
}

async fn over_stdio(program: &[PathBuf], options: &Options) -> Observation {
    let mut opening = Opening::default();
    loop {
        let mut server = start(program, "stdio");
        let (stdout, stdin) = (server.stdout.take().unwrap(), server.stdin.take().unwrap());
        let done = exchange(stdout, stdin, options, opening).await;
        match done.restart_with {
            Some(next) => opening = next,
            None => return done.observation,
        }
    }
}

/// Probes a server in each of its modes, in its `newest` revision and pinned to older ones.
async fn check(program: &[PathBuf], modes: &[&str], newest: Revision) {
    let check = |seen: Observation, transport, options: &Options| {
        assert_lists(&seen, &["high_tide"]);
        assert_eq!(seen.warnings, [""; 0]);
        assert_eq!((seen.resources.unwrap().len(), seen.prompts.unwrap().len()), (1, 1));
        let handshake = seen.handshake.unwrap();
        assert_eq!(handshake.transport, transport);
        assert_eq!(handshake.server_info["name"], "tides");
        match options.protocol {
            Some(pinned) => assert_eq!(seen.protocol.unwrap(), pinned.as_str()),
            // A server that is slow to answer `server/discover` may answer `initialize` first.
            None => assert!(seen.protocol.unwrap().as_str() >= "2025-11-25"),
        }
    };
    let pins = Revision::ALL.into_iter().filter(|revision| *revision <= newest).map(Some);
    let every: Vec<_> =
        pins.chain([None]).map(|protocol| Options { protocol, ..PATIENT }).collect();

    // Each is a new process, so only the two ends are tried.
    for options in [every[0], PATIENT] {
        println!("over stdio, {:?}", options.protocol);
        check(over_stdio(program, &options).await, Transport::Stdio, &options);
    }
    for &mode in modes {
        let mut server = start(program, mode);
        let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let remote = Remote::typed(lines.next_line().await.unwrap().unwrap().parse().unwrap());
        let transport = if mode == "sse" { Transport::Sse } else { Transport::StreamableHttp };
        for options in &every {
            println!("as {mode}, {:?}", options.protocol);
            if mode != "sse" || !options.protocol.is_some_and(Revision::is_stateless) {
                check(Client::default().probe(&remote, options).await, transport, options);
            }
        }
    }
}

#[tokio::test]
#[ignore = "needs `npm ci`"]
async fn typescript() {
    let program = ["node".into(), fixture("server.js")];
    check(&program, &["events", "json", "sse"], Revision::V2025_11_25).await;
}

#[tokio::test]
#[ignore = "needs requirements-dev.txt installed in .venv"]
async fn python() {
    let folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    let python = folders.map(|folder| folder.join(".venv/bin/python")).find(|path| path.exists());
    let program = [python.expect("there is no .venv"), fixture("server.py")];
    check(&program, &["events", "json", "sse"], Revision::V2026_07_28).await;
}

#[tokio::test]
#[ignore = "builds rmcp"]
async fn rmcp() {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("rmcp");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--locked", "--target-dir"]).arg(&target);
    assert!(cargo.current_dir(fixture("rmcp")).status().await.unwrap().success());
    check(&[target.join("debug/rmcp-server")], &["events", "json"], Revision::V2026_07_28).await;
}
