//! Installing, confining and starting real processes, through the program in `tests/driver`.

mod cache;
mod diagnosis;
mod npm;
mod python;
#[cfg(target_os = "linux")]
mod sandbox;
mod second_try;

use serde_json::Value;
use tooltally_test_support::Project;
use tooltally_test_support::probing::{
    assert_reason, listing, local_server, tool_names, with_packages,
};

/// The result for one target.
#[track_caller]
fn probe(project: &Project, args: &[&str]) -> Value {
    project.run(&[&["probe"], args].concat()).row()
}
