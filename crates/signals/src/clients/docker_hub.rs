//! Pulls of images on Docker Hub.

use serde::Deserialize;
use tooltally_core::Signal;
use tooltally_net::{Request, Response};

use super::market::{self, Shows};
use super::{Count, MarketFigures};
use crate::http::{Measurer, OnlineCheck, ProductSignals, Service, sum_of};
use crate::{FetchError, Http, Problem, Result, Source};

pub(crate) static SERVICE: Service = Service {
    products: &[ProductSignals {
        name: "Docker pulls",
        signals: &[Signal::DockerPulls],
        query: |product| sum_of(&product.docker),
        measure: Measurer::One(|http, product, _| {
            Box::pin(market::singly(&product.docker, Shows::Installs, |image| figures(http, image)))
        }),
    }],
    checks: &[OnlineCheck("", "pulls of n8nio/n8n", |http, _| Box::pin(pulls(http, "n8nio/n8n")))],
    ..Service::new(Source::DockerHub, "https://hub.docker.com")
};

#[derive(Deserialize)]
struct Repository {
    pull_count: Count,
}

/// All pulls ever of `namespace/name`, or of an official image's bare name. A missing or private
/// image is `None`.
pub async fn pulls(http: &Http, image: &str) -> Result<Option<u64>> {
    let image = image.split([':', '@']).next().unwrap_or(image);
    let (namespace, name) = match image.split_once('/') {
        Some(("_", name)) => ("library", name),
        parts => parts.unwrap_or(("library", image)),
    };
    let read = Response::json_if_found::<Repository>;
    // The old route is known to work without an account, but is deprecated. The new is a fallback.
    let old = Request::new(["v2", "repositories", namespace, name]);
    let mut found = http.send(&SERVICE, old.trailing_slash(), read).await;
    if matches!(found, Ok(None) | Err(FetchError { problem: Problem::Status(400..500), .. })) {
        let new = Request::new(["v2", "namespaces", namespace, "repositories", name]);
        found = http.send(&SERVICE, new, read).await.or(found);
    }
    Ok(found?.map(|repository| repository.pull_count.0))
}

async fn figures(http: &Http, image: &str) -> Result<Option<MarketFigures>> {
    Ok(pulls(http, image).await?.map(|pulls| MarketFigures { installs: Some(pulls), rating: None }))
}
