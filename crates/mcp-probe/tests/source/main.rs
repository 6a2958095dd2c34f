//! Reading tools from source, against a loopback registry and against real packages.

mod bad_input;
mod real;
mod styles;

use tooltally_test_support::{probing::tool_names as names, source::Setup};
