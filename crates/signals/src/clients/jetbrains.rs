//! Downloads and ratings in the JetBrains Marketplace.

use std::collections::HashMap;

use serde::Deserialize;
use tooltally_core::Signal;
use tooltally_net::{Request, Response};

use super::market::{self, Shows};
use super::{Count, MarketFigures, Rating};
use crate::http::{Measurer, OnlineCheck, ProductSignals, Service, sum_of};
use crate::{Http, Result, Source};

pub(crate) static SERVICE: Service = Service {
    products: &[ProductSignals {
        name: "JetBrains downloads",
        signals: &[Signal::JetbrainsDownloads, Signal::JetbrainsRating, Signal::JetbrainsRatings],
        query: |product| sum_of(&product.jetbrains),
        measure: Measurer::One(|http, product, _| {
            Box::pin(market::singly(&product.jetbrains, Shows::Both, |&id| figures(http, id)))
        }),
    }],
    checks: &[OnlineCheck("", "downloads of Cline", |http, _| Box::pin(downloads(http, 28247)))],
    ..Service::new(Source::Jetbrains, "https://plugins.jetbrains.com")
};

/// The site shows a Bayesian average, which adds this many votes at the site-wide mean.
const PRIOR_VOTES: f64 = 2.0;

#[derive(Deserialize)]
struct Plugin {
    downloads: Count,
}

#[derive(Deserialize)]
struct Votes {
    votes: HashMap<u8, u32>,
    #[serde(rename = "meanRating")]
    prior: f64,
}

/// All downloads ever of the plugin with this number, updates included.
pub async fn downloads(http: &Http, plugin: u64) -> Result<Option<u64>> {
    let request = Request::new(["api", "plugins", &plugin.to_string()]);
    let found: Option<Plugin> = http.send(&SERVICE, request, Response::json_if_found).await?;
    Ok(found.map(|plugin| plugin.downloads.0))
}

/// The rating that the plugin's page shows, unless it has no votes.
pub async fn rating(http: &Http, plugin: u64) -> Result<Option<Rating>> {
    let request = Request::new(["api", "plugins", &plugin.to_string(), "rating"]);
    let found: Option<Votes> = http.send(&SERVICE, request, Response::json_if_found).await?;
    Ok(found.and_then(|Votes { votes, prior }| {
        let count: u64 = votes.values().copied().map(u64::from).sum();
        let stars: f64 = votes.iter().map(|(&stars, &n)| f64::from(stars) * f64::from(n)).sum();
        let shown = (stars + PRIOR_VOTES * prior) / (count as f64 + PRIOR_VOTES);
        Rating::new(Some(shown), Some(Count(count)))
    }))
}

async fn figures(http: &Http, plugin: u64) -> Result<Option<MarketFigures>> {
    let Some(downloads) = downloads(http, plugin).await? else { return Ok(None) };
    Ok(Some(MarketFigures { installs: Some(downloads), rating: rating(http, plugin).await? }))
}
