// The README's example needs `http`.
#![cfg_attr(feature = "http", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "http"), doc = "HTTP, and clients of package registries.")]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "http")]
mod http;
#[cfg(feature = "process")]
pub mod program;
#[cfg(feature = "registry")]
pub mod registry;

#[cfg(feature = "http")]
pub use http::*;
