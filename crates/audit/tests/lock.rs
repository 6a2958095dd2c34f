//! Lock files.

use tooltally_audit::lock::{LockFile, ToolListing};
use tooltally_core::{Conditions, ToolSet};

#[test]
fn a_token_that_the_first_release_left_in_a_pin_is_no_change() {
    let (tools, conditions) = (ToolSet::EMPTY, Conditions::default());
    let listed = |server| ToolListing {
        server,
        version: None,
        tools: &tools,
        conditions: &conditions,
        credentials: false,
    };
    let mut lock = LockFile::default();
    lock.pin("a", &listed(Some("https://a.example/mcp?Zk39dkA83jfLq02mXy77=")));
    assert!(lock.servers["a"].compare(&listed(Some("https://a.example/mcp"))).is_empty());
    let moved = lock.servers["a"].compare(&listed(Some("https://b.example/mcp"))).conditions;
    assert_eq!(moved, ["it was https://a.example/mcp, and is now https://b.example/mcp"]);
}
