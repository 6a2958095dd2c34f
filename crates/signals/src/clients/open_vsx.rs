//! Downloads and ratings in Open VSX.

use serde::Deserialize;
use tooltally_core::Signal;
use tooltally_net::{Request, Response};

use super::market::{self, Shows};
use super::{Count, MarketFigures, Rating};
use crate::http::{Measurer, OnlineCheck, ProductSignals, Service, sum_of};
use crate::{Http, Result, Source};

pub(crate) static SERVICE: Service = Service {
    products: &[ProductSignals {
        name: "Open VSX downloads",
        signals: &[Signal::OpenvsxDownloads, Signal::OpenvsxRating, Signal::OpenvsxRatings],
        query: |product| sum_of(&product.openvsx),
        measure: Measurer::One(|http, product, _| {
            Box::pin(market::singly(&product.openvsx, Shows::Both, |id| extension(http, id)))
        }),
    }],
    checks: &[OnlineCheck("", "downloads of Cline", |http, _| {
        Box::pin(async move {
            Ok(extension(http, "saoudrizwan.claude-dev").await?.and_then(|found| found.installs))
        })
    })],
    ..Service::new(Source::OpenVsx, "https://open-vsx.org")
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Extension {
    download_count: Count,
    average_rating: Option<f64>,
    review_count: Option<Count>,
}

/// The figures of `namespace.name`, or `None` if there is no such extension.
pub async fn extension(http: &Http, id: &str) -> Result<Option<MarketFigures>> {
    let (namespace, name) = id.split_once('.').unwrap_or((id, ""));
    let request = Request::new(["api", namespace, name]);
    let found: Option<Extension> = http.send(&SERVICE, request, Response::json_if_found).await?;
    Ok(found.map(|extension| MarketFigures {
        installs: Some(extension.download_count.0),
        rating: Rating::new(extension.average_rating, extension.review_count),
    }))
}
