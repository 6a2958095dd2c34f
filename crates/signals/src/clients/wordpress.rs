//! Active installs and ratings of plugins on WordPress.org.

use serde::Deserialize;
use tooltally_core::Signal;
use tooltally_net::{Request, Response};

use super::market::{self, Shows};
use super::{Count, MarketFigures, Rating};
use crate::http::{Measurer, OnlineCheck, ProductSignals, Service, sum_of};
use crate::{Http, Result, Source};

pub(crate) static SERVICE: Service = Service {
    products: &[ProductSignals {
        name: "WordPress installs",
        signals: &[Signal::WordpressInstalls, Signal::WordpressRating, Signal::WordpressRatings],
        query: |product| sum_of(&product.wordpress),
        measure: Measurer::One(|http, product, _| {
            Box::pin(market::singly(&product.wordpress, Shows::Both, |slug| plugin(http, slug)))
        }),
    }],
    checks: &[OnlineCheck("", "installs of AI Engine", |http, _| {
        Box::pin(async move { Ok(plugin(http, "ai-engine").await?.and_then(|it| it.installs)) })
    })],
    ..Service::new(Source::Wordpress, "https://api.wordpress.org")
};

#[derive(Deserialize)]
struct Plugin {
    active_installs: Count,
    /// Out of 100.
    rating: Option<f64>,
    num_ratings: Option<Count>,
}

/// The figures of a plugin, or `None` if it is unknown or closed. Installs are rounded down to one
/// significant digit.
pub async fn plugin(http: &Http, slug: &str) -> Result<Option<MarketFigures>> {
    let request = (Request::new(["plugins", "info", "1.2"]).trailing_slash())
        .query("action", "plugin_information")
        .query("request[slug]", slug.to_lowercase())
        .query("request[fields][active_installs]", 1)
        .query("request[fields][sections]", 0);
    let found: Option<Plugin> = http.send(&SERVICE, request, Response::json_if_found).await?;
    Ok(found.map(|plugin| MarketFigures {
        installs: Some(plugin.active_installs.0),
        rating: Rating::new(plugin.rating.map(|percent| percent / 20.0), plugin.num_ratings),
    }))
}
