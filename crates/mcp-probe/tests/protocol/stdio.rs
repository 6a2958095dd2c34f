//! What only a process can do: log to stdout, start slowly, and die of a question.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::json;
use tokio::io::AsyncWriteExt;
use tooltally_core::Reason;
use tooltally_mcp_probe::protocol::stdio::Opening;

use crate::mock::pipes::{serve, start, start_with};
use crate::mock::{Act, Server, Wire, tool};
use crate::{PATIENT, assert_lists, assert_reason, assert_warns};

#[tokio::test]
async fn logs_on_stdout_are_skipped_and_sampled() {
    let server = Server::older().on("tools/list", |call| {
        let answer = call.result_json(json!({"tools": [tool("a")]}));
        let lines = ["Ready", r#"{"level":"info","id":3,"msg":"up"}"#, &format!("> {answer}\r")];
        Act::Say(lines.map(Into::into).into())
    });
    let seen = Wire::Stdio.probe(&server, &PATIENT).await;
    assert_lists(&seen, &["a"]);
    assert_warns(&seen, "breaks strict clients: Ready");
    assert_eq!(seen.evidence.stdout, "Ready\n{\"level\":\"info\",\"id\":3,\"msg\":\"up\"}\n> ");
}

#[tokio::test]
async fn a_server_that_exits_on_discover_is_restarted_with_initialize() {
    let server = Server::older().on("server/discover", |_| Act::Quit);
    let first = start(&server, &PATIENT, Opening::Discover).await;
    assert_eq!(first.restart_with, Some(Opening::Initialize));
    let second = start(&server, &PATIENT, Opening::Initialize).await;
    assert_lists(&second.observation, &["high_tide"]);
    assert_eq!(second.restart_with, None);
}

#[tokio::test]
async fn a_server_that_discover_leaves_deaf_is_restarted_without_a_time_out() {
    let deaf = AtomicBool::new(false);
    let server = Server::new(move |call| {
        deaf.fetch_or(call.method() == "server/discover", Ordering::Relaxed);
        if deaf.load(Ordering::Relaxed) { Act::Ignore } else { Server::older().act(call) }
    });
    let first = start(&server, &PATIENT, Opening::Discover);
    let first = tokio::time::timeout(PATIENT.timeout / 4, first).await.unwrap();
    assert_eq!(first.restart_with, Some(Opening::Initialize));
}

#[tokio::test]
async fn a_slow_stateless_server_that_initialize_kills_is_asked_without_it() {
    let server = Server::stateless().on("initialize", |_| Act::Quit);
    let slow = |input: tokio::net::unix::pipe::Receiver, output| async {
        // It reads at once, and answers only after `initialize` has been sent as well.
        let (mut relay, relayed) = tokio::net::unix::pipe::pipe().unwrap();
        let mut lines = tokio::io::AsyncBufReadExt::lines(tokio::io::BufReader::new(input));
        for _ in 0..2 {
            let line = lines.next_line().await.unwrap().unwrap();
            relay.write_all(format!("{line}\n").as_bytes()).await.unwrap();
        }
        serve(server, relayed, output).await;
    };
    let first = start_with(slow, &PATIENT, Opening::Discover).await;
    assert_eq!(first.restart_with, Some(Opening::DiscoverOnly));
}

#[tokio::test]
async fn a_slow_start_is_waited_for_and_not_restarted() {
    let slow = |input, output| async {
        tokio::time::sleep(Duration::from_secs(3)).await;
        serve(Server::stateless(), input, output).await;
    };
    let first = start_with(slow, &PATIENT, Opening::Discover).await;
    assert_lists(&first.observation, &["high_tide"]);
    assert_eq!(first.restart_with, None);
}

#[tokio::test]
async fn a_server_that_ends_without_reading_is_not_restarted() {
    let usage = |_input, mut output: tokio::net::unix::pipe::Sender| async move {
        output.write_all(b"usage: tides HARBOUR").await.unwrap();
    };
    let first = start_with(usage, &PATIENT, Opening::Discover).await;
    assert_reason(&first.observation, Reason::Exited, "");
    assert_eq!(first.observation.evidence.stdout, "usage: tides HARBOUR");
    assert_eq!(first.restart_with, None);
}
