// The README's example needs `http`.
#![cfg_attr(feature = "http", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "http"), doc = "Asks an MCP server for its tools.")]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "stdio")]
pub mod diagnosis;
#[cfg(feature = "stdio")]
mod files;
#[cfg(any(feature = "source", feature = "stdio"))]
mod helper;
#[cfg(feature = "http")]
pub mod http;
#[cfg(feature = "install")]
pub mod install;
#[cfg(feature = "stdio")]
pub mod launch;
#[cfg(any(feature = "source", feature = "stdio"))]
mod pattern;
#[cfg(feature = "stdio")]
pub mod placeholder;
#[cfg(feature = "install")]
mod prober;
#[cfg(any(feature = "http", feature = "stdio"))]
pub mod protocol;
#[cfg(feature = "stdio")]
mod runtime;
#[cfg(feature = "stdio")]
pub mod sandbox;
#[cfg(feature = "source")]
pub mod source;

#[cfg(any(feature = "source", feature = "stdio"))]
pub use helper::Helper;
#[cfg(feature = "install")]
pub use prober::{Prober, ProberOptions, Request};
#[cfg(any(feature = "http", feature = "stdio"))]
pub use protocol::{Options, Revision};
pub use tooltally_core::{Observation, Outcome, ProbeSettings, Reason, Target};
#[cfg(feature = "registry")]
pub use tooltally_net::registry;

/// Locks a mutex even if it is poisoned. None here guards an invariant that a panic could break.
#[cfg(any(feature = "http", feature = "stdio"))]
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
