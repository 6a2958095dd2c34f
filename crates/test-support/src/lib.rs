//! Loopback mocks and throwaway projects for tooltally's tests and benchmarks.
#![allow(missing_docs, clippy::new_without_default, reason = "this crate is not published")]

mod corpus;
mod loopback;
pub mod npm_registry;
pub mod probing;
mod project;
pub mod python_index;
pub mod real;
pub mod remotes;
pub mod secrets;
pub mod services;
pub mod source;

pub use corpus::corpus;
pub use loopback::serve;
pub use project::*;
