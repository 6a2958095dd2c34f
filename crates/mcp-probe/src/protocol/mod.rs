//! The listing half of the Model Context Protocol, in every published revision.
//!
//! One conversation (`handshake`, then `lists`) runs over any `Channel`. No tool is ever called.

// Some items serve only one transport, and are unused without its feature.
#![cfg_attr(not(all(feature = "http", feature = "stdio")), allow(dead_code))]

pub(crate) mod budget;
pub(crate) mod channel;
pub(crate) mod conversation;
mod excerpt;
pub(crate) mod handshake;
mod items;
pub mod limits;
mod lists;
pub(crate) mod message;
mod options;
mod session;
#[cfg(feature = "stdio")]
pub mod stdio;

pub(crate) use excerpt::Excerpt;
pub use options::{Options, Revision, UnknownRevision};
