//! Incidents that vendors report. A status page shows only its latest, so the store keeps them.

use std::collections::{BTreeMap, HashSet};

use futures_util::stream::{FuturesUnordered, TryStreamExt};
use jiff::civil::Date;
use tooltally_census::store::{Learned, Lookup, LookupKind};
use tooltally_core::{Measure, Product, Signal, Source, utc_day};

use super::Result;
use super::roster::Wanted;
use super::run::{DAILY, Job, Run};
use crate::days_before;
use crate::status_pages::{self, Page};

const JOB: Job = Job("incidents", Source::StatusPages);

pub(super) async fn all(run: &Run<'_>, products: &[Wanted<Product>]) -> Result {
    let mut by_host: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for product in run.claim_changed(JOB, Signal::Incidents30d, DAILY, products, query)? {
        let host = product.id.status_page.as_deref().unwrap_or_default();
        by_host.entry(host).or_default().push(product);
    }
    let pages = by_host.into_iter().map(|(host, products)| one_page(run, host, products));
    FuturesUnordered::from_iter(pages).try_collect().await
}

fn query(product: &Product) -> String {
    let Some(host) = &product.status_page else { return String::new() };
    [std::slice::from_ref(host), &product.status_components].concat().join(", ")
}

async fn one_page(run: &Run<'_>, host: &str, products: Vec<&Wanted<Product>>) -> Result {
    let answer = status_pages::page(run.http, host).await;
    let lookups = run.store.lookups(LookupKind::Incidents)?;
    for Wanted { id: product, subject, .. } in products {
        let known = run.store.incidents(product)?;
        let mut learned = Vec::new();
        let measure = run.measure(JOB, answer.clone(), |page| {
            let shown = page.incidents(&product.status_components);
            let start = *days_before(run.today, 30).start();
            let recent =
                shown.iter().chain(&known).filter(|incident| utc_day(incident.started_at) >= start);
            let count = recent.map(|incident| &incident.id).collect::<HashSet<_>>().len() as u64;
            let complete_since = complete_since(&page, lookups.get(subject));
            let tag = complete_since.map(|day| day.to_string());
            learned.push(run.lookup(LookupKind::Incidents, subject, true, tag));
            learned.push(Learned::Incidents(product.id(), shown));
            let is_complete = complete_since < Some(start);
            if is_complete { Measure::Value(count) } else { Measure::Estimate(count) }
        });
        learned.push(run.reading(JOB, subject, Signal::Incidents30d, &query(product), measure));
        run.keep(JOB, 1, &learned)?;
    }
    Ok(())
}

/// The day after which no incident can have been missed, or `None` if none ever was.
fn complete_since(page: &Page, before: Option<&Lookup>) -> Option<Date> {
    let cut = utc_day(page.cut_at()?);
    match before {
        Some(before) if before.checked > cut => {
            before.tag.as_ref()?.parse().ok().map(|day| cut.min(day))
        }
        _ => Some(cut),
    }
}
