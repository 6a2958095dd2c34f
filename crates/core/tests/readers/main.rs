//! Package metadata, READMEs, command lines and client config files.
#![cfg(all(feature = "client-config", feature = "readme"))]

mod client_config;
mod launch;
mod metadata;
mod readme;

use tooltally_test_support::corpus;
