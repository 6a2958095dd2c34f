//! The one HTTP stack for services and package registries.

mod client;
mod clock;
mod problem;
mod request;
mod response;
mod retry;

#[cfg(feature = "registry")]
pub(crate) use client::follow;
pub use client::{Client, Timeouts, user_agent};
pub use problem::Problem;
pub use request::{Authorization, Request};
pub use response::{Fetched, Response};
pub use retry::{Failure, retry, wait_in_header};
