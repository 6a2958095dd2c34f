//! Domains' places in the Tranco ranking of popular sites.

use jiff::civil::Date;
use serde::Deserialize;
use tooltally_core::{Measure, Signal};
use tooltally_net::Request;

use super::Count;
use crate::http::{Measured, Measurer, OnlineCheck, ProductSignals, Service};
use crate::{Daily, Http, Result, Source};

pub(crate) static SERVICE: Service = Service {
    products: &[ProductSignals {
        name: "site ranks",
        signals: &[Signal::SiteRank],
        query: |product| product.domain.clone().unwrap_or_default(),
        measure: Measurer::One(|http, product, today| {
            Box::pin(async move {
                let mut ranks = ranks(http, product.domain.as_deref().unwrap_or_default()).await?;
                ranks.iter_mut().for_each(|ranks| ranks.retain(|(day, _)| *day <= today));
                Ok(Measured::new([ranks.map(Measure::Days)]))
            })
        }),
    }],
    checks: &[OnlineCheck("", "is the rank of cursor.com", |http, _| {
        Box::pin(async move { Ok(ranks(http, "cursor.com").await?.and_then(|all| all.last()?.1)) })
    })],
    ..Service::new(Source::Tranco, "https://tranco-list.eu")
};

#[derive(Deserialize)]
struct Body {
    ranks: Vec<Rank>,
}

#[derive(Deserialize)]
struct Rank {
    date: Date,
    rank: Count,
}

/// A domain's rank on each of the last 38 days or so, or `None` if it is unranked, as every
/// subdomain is.
pub async fn ranks(http: &Http, domain: &str) -> Result<Option<Daily>> {
    let domain = domain.strip_prefix("www.").unwrap_or(domain);
    let body: Body = http.json(&SERVICE, Request::new(["api", "ranks", "domain", domain])).await?;
    let mut ranks: Daily = body.ranks.iter().map(|row| (row.date, Some(row.rank.0))).collect();
    ranks.sort_unstable();
    Ok(Some(ranks).filter(|ranks| !ranks.is_empty()))
}
