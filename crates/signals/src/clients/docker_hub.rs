//! Pulls of images on Docker Hub.

use serde::Deserialize;
use tooltally_core::Signal;
use tooltally_net::{Request, Response};

use super::market::{self, Shows};
use super::{Count, MarketFigures};
use crate::http::{Measurer, OnlineCheck, ProductSignals, Service, sum_of};
use crate::{FetchError, Http, Problem, Source};

pub(crate) static SERVICE: Service = Service {
    products: &[ProductSignals {
        name: "Docker pulls",
        signals: &[Signal::DockerPulls],
        query: |product| sum_of(&product.docker),
        measure: Measurer::One(|http, product, _| {
            Box::pin(market::singly(&product.docker, Shows::Installs, move |image| async move {
                Ok(pulls(http, image)
                    .await?
                    .map(|pulls| MarketFigures { installs: Some(pulls), rating: None }))
            }))
        }),
    }],
    checks: &[OnlineCheck("", "pulls of n8nio/n8n", |http, _| {
        Box::pin(async move { pulls(http, "n8nio/n8n").await })
    })],
    ..Service::new(Source::DockerHub, "https://hub.docker.com")
};

#[derive(Deserialize)]
struct Repository {
    pull_count: Count,
}

/// All pulls ever of `namespace/name`, or of an official image's bare name. A missing or private
/// image is `None`.
pub async fn pulls(http: &Http, image: &str) -> Result<Option<u64>, FetchError> {
    let image = image.split([':', '@']).next().unwrap_or(image);
    let (namespace, name) = match image.split_once('/') {
        Some(("_", name)) => ("library", name),
        parts => parts.unwrap_or(("library", image)),
    };
    let read = |response: &Response| {
        Ok(response.json_if_found::<Repository>()?.map(|repository| repository.pull_count.0))
    };
    // The route that is known to work without an account is deprecated, so its heir is tried next.
    let old = Request::new(["v2", "repositories", namespace, name]);
    let first = http.send(&SERVICE, old.trailing_slash(), read).await;
    if !matches!(first, Ok(None) | Err(FetchError { problem: Problem::Status(400..500), .. })) {
        return first;
    }
    let new = Request::new(["v2", "namespaces", namespace, "repositories", name]);
    http.send(&SERVICE, new, read).await.or(first)
}
