//! `tooltally probe`, `diff`, `lock`, `check` and `doctor`, with real processes.

mod command;
mod configs;
mod diff;
mod locking;
#[cfg(target_os = "linux")]
mod memory;
#[cfg(target_os = "linux")]
mod private_files;
mod real_servers;
#[cfg(target_os = "linux")]
mod sandbox;
mod secrets;

use serde_json::Value;
use tooltally_test_support::Project;
use tooltally_test_support::probing::{
    assert_reason, listing, local_server, tool_names, with_packages,
};

/// The result for one target, with time enough for a busy machine.
#[track_caller]
fn probe(project: &Project, args: &[&str]) -> Value {
    project.run(&[&["probe", "--json", "--timeout", "120"], args].concat()).row()
}
