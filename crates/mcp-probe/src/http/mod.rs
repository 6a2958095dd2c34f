//! Probing remote servers, over Streamable HTTP or the older HTTP+SSE.

mod address;
mod body;
mod client;
mod events;
mod hosts;
mod link;
mod oauth;
mod pools;
mod refusal;
mod remote;
mod routes;
mod sse;
mod streamable;

pub use address::{AddressPolicy, is_public};
pub use client::{Client, Config};
pub use hosts::HostLimits;
pub use remote::Remote;
