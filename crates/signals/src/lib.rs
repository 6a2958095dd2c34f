#![doc = include_str!("../README.md")]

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
    Listed, Rating, app_store, clickpy, docker_hub, github, hacker_news, homebrew, jetbrains,
    mcp_registry, npm_downloads, npm_registry, open_vsx, pypistats, python_index, status_pages,
    tranco, vs_marketplace, wikipedia, wordpress,
};
pub use daily::{Daily, Days, days_before};
pub use error::{FetchError, Problem};
pub use http::{Config, Endpoints, Fetched, Http, NpmRoute, Token, contradicting_time};
pub use tooltally_core::{PackageId, RepositoryId, Source};
