//! Ratings in Apple's US App Store.

use std::collections::BTreeSet;

use serde::Deserialize;
use tooltally_core::Signal;
use tooltally_net::Request;

use super::market::{self, Shows};
use super::{Count, MarketFigures, Rating};
use crate::http::{Measurer, OnlineCheck, ProductSignals, Service, SlowDown, sum_of};
use crate::{Http, Result, Source};

pub(crate) static SERVICE: Service = Service {
    pace: |_, _| 3100,
    slow_down: |response| SlowDown::usual_or(response.status == 403, response),
    products: &[ProductSignals {
        name: "App Store ratings",
        signals: &[Signal::AppstoreRating, Signal::AppstoreRatings],
        query: |product| sum_of(&product.app_store),
        measure: Measurer::Many(usize::MAX, |http, products, _| {
            let ask = move |ids: Vec<_>| async move { apps(http, &ids).await };
            let ids = products.iter().map(|product| &product.app_store[..]).collect();
            Box::pin(market::together(ids, Shows::Ratings, BATCH, ask))
        }),
    }],
    checks: &[OnlineCheck("", "ratings of Manus", |http, _| {
        Box::pin(async move {
            Ok(apps(http, &[6740909540]).await?[0].and_then(|app| Some(app.rating?.count)))
        })
    })],
    ..Service::new(Source::AppStore, "https://itunes.apple.com")
};

/// The most apps that one request asks about.
pub const BATCH: usize = 20;

#[derive(Deserialize)]
struct Body {
    results: Vec<App>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct App {
    track_id: Option<u64>,
    average_user_rating: Option<f64>,
    user_rating_count: Option<Count>,
}

/// The ratings of up to [`BATCH`] apps, in the order given. An unknown app is `None`.
pub async fn apps(http: &Http, ids: &[u64]) -> Result<Vec<Option<MarketFigures>>> {
    // Sorted, so that the same apps give the same URL, which the service can cache.
    let sorted: BTreeSet<_> = ids.iter().map(u64::to_string).collect();
    let request = Request::new(["lookup"]).query("id", Vec::from_iter(sorted).join(","));
    let body: Body = http.json(&SERVICE, request.query("country", "us")).await?;
    let listed = ids.iter().map(|id| {
        let app = body.results.iter().find(|app| app.track_id == Some(*id))?;
        let rating = Rating::new(app.average_user_rating, app.user_rating_count);
        Some(MarketFigures { installs: None, rating })
    });
    Ok(listed.collect())
}
