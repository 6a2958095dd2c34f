#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod clients;
#[cfg(feature = "collect")]
pub mod collect;
mod daily;
#[cfg(feature = "collect")]
pub mod discover;
mod error;
mod http;
pub mod online;

pub use clients::{
    MarketFigures, Rating, app_store, clickpy, docker_hub, github, hacker_news, homebrew,
    jetbrains, mcp_registry, npm_downloads, npm_registry, open_vsx, pypistats, python_index,
    status_pages, tranco, vs_marketplace, wikipedia, wordpress,
};
pub use daily::{Daily, Days, days_before};
pub use error::FetchError;
use error::Result;
pub use http::{Config, Endpoints, Http, Token};
pub use tooltally_core::{PackageId, RepositoryId, Source};
pub use tooltally_net::{Fetched, Problem};

/// Locks a mutex, even if a panic has poisoned it.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
