//! One module for each service, and the figures that several of them share.

pub mod app_store;
mod clickhouse;
pub mod clickpy;
pub mod docker_hub;
pub mod github;
pub mod hacker_news;
pub mod homebrew;
pub mod jetbrains;
pub mod mcp_registry;
pub mod npm_downloads;
pub mod npm_registry;
pub mod open_vsx;
pub mod pypistats;
pub mod python_index;
pub mod status_pages;
pub mod tranco;
pub mod vs_marketplace;
pub mod wikipedia;
pub mod wordpress;

use serde::{Deserialize, Deserializer, de};
use tooltally_core::readers::MetadataError;

use crate::Problem;

/// What a marketplace shows about an extension, plugin or app.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Listed {
    /// Its installs or downloads, as that marketplace counts them.
    pub installs: Option<u64>,
    /// Its rating, unless nobody has rated it.
    pub rating: Option<Rating>,
}

/// What users think of something.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rating {
    /// The average, out of five.
    pub stars: f64,
    /// How many people rated it; never zero.
    pub count: u64,
}

impl Rating {
    fn new(stars: Option<f64>, count: Option<Count>) -> Option<Self> {
        let (stars, Count(count)) = stars.zip(count)?;
        (count > 0 && stars > 0.0 && stars <= 5.0).then_some(Self { stars, count })
    }
}

/// A count, which services write as `12`, `12.0`, `"12"` or `"12,409"`.
#[derive(Debug, Clone, Copy)]
struct Count(u64);

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(CountVisitor).map(Self)
    }
}

struct CountVisitor;

impl de::Visitor<'_> for CountVisitor {
    type Value = u64;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a count")
    }

    fn visit_u64<E>(self, count: u64) -> Result<u64, E> {
        Ok(count)
    }

    fn visit_f64<E: de::Error>(self, count: f64) -> Result<u64, E> {
        let is_count = (0.0..u64::MAX as f64).contains(&count);
        is_count.then_some(count as u64).ok_or_else(|| E::custom("not a count"))
    }

    fn visit_str<E: de::Error>(self, count: &str) -> Result<u64, E> {
        count.replace(',', "").parse().map_err(E::custom)
    }
}

/// Joins identifiers for a batch request. Sorting keeps the address the same for a service's cache.
fn comma_separated(ids: impl IntoIterator<Item = impl ToString>) -> String {
    let ids: std::collections::BTreeSet<_> = ids.into_iter().map(|id| id.to_string()).collect();
    Vec::from_iter(ids).join(",")
}

fn bad_metadata(error: MetadataError) -> Problem {
    match error {
        MetadataError::Json(error) => crate::http::describe(&error),
        _ => Problem::shape("not package metadata"),
    }
}
