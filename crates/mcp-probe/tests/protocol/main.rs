//! The conversation and its transports, against mocks and real SDK servers on loopback.

mod access;
mod addresses;
mod bad_input;
mod handshake;
mod lists;
mod mock;
mod sdks;
mod stdio;
mod tls;
mod web;

use std::time::Duration;

use tooltally_core::{Observation, Reason};
use tooltally_mcp_probe::Options;

/// For probes that should end by themselves, even on a loaded machine.
const PATIENT: Options = within(240);

const fn within(seconds: u64) -> Options {
    Options { timeout: Duration::from_secs(seconds), protocol: None }
}

fn names(seen: &Observation) -> Vec<String> {
    seen.tools.iter().flat_map(|set| set.tools()).map(|tool| tool.name().to_owned()).collect()
}

#[track_caller]
fn assert_lists(seen: &Observation, expected: &[&str]) {
    assert_reason(seen, Reason::Listed, "");
    assert_eq!(names(seen), expected);
}

/// Checks the reason, and that the detail holds these words.
#[track_caller]
fn assert_reason(seen: &Observation, reason: Reason, words: &str) {
    let detail = seen.detail.as_deref().unwrap_or_default();
    assert!(seen.reason == reason && detail.contains(words), "{}: {detail}", seen.reason);
}

#[track_caller]
fn assert_warns(seen: &Observation, words: &str) {
    assert!(seen.warnings.iter().any(|warning| warning.contains(words)), "{:?}", seen.warnings);
}
