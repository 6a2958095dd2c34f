//! Homebrew's install analytics.

use std::collections::HashMap;

use jiff::civil::Date;
use serde::Deserialize;
use tooltally_core::{Measure, Product, Signal};
use tooltally_net::Request;

use super::Count;
use crate::http::{Batch, Measured, Measurer, OnlineCheck, ProductSignals, Service, sum_of};
use crate::{Http, Result, Source};

pub(crate) static SERVICE: Service = Service {
    pace: |_, _| 100,
    products: &[
        window::<30>("Homebrew installs", &[Signal::Homebrew30d]),
        window::<90>("Homebrew installs over 90 days", &[Signal::Homebrew90d]),
        window::<365>("Homebrew installs over 365 days", &[Signal::Homebrew365d]),
    ],
    checks: &[OnlineCheck("", "installs of aider in 30 days", |http, _| {
        Box::pin(async move { Ok(installs(http, Kind::Formula, 30).await?.of("aider")) })
    })],
    ..Service::new(Source::Homebrew, "https://formulae.brew.sh")
};

/// What is installed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Formulae that users asked for, not those installed as dependencies.
    Formula,
    /// Casks.
    Cask,
}

/// The installs of everything of one kind in one rolling window.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Installs {
    /// The window's last day, which shows whether the file is stale.
    pub end: Date,
    counts: HashMap<String, u64>,
}

impl Installs {
    /// The installs of a name, with any options. One in a tap is `owner/tap/name`. A name that
    /// nobody installed has no figure.
    pub fn of(&self, name: &str) -> Option<u64> {
        self.counts.get(&name.to_lowercase()).copied()
    }
}

#[derive(Deserialize)]
struct Body {
    end_date: Date,
    items: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    #[serde(alias = "cask")]
    formula: String,
    count: Count,
}

/// Fetches the file for a window of 30, 90 or 365 days.
pub async fn installs(http: &Http, kind: Kind, days: u16) -> Result<Installs> {
    let category = match kind {
        Kind::Formula => "install-on-request",
        Kind::Cask => "cask-install",
    };
    let file = format!("{days}d.json");
    let request = Request::new(["api", "analytics", category, &file]);
    let body: Body = http.json(&SERVICE, request.limit(64 << 20)).await?;
    let mut counts = HashMap::new();
    for Item { formula, count } in body.items {
        let name = formula.split(' ').next().unwrap_or_default().to_lowercase();
        let sum: &mut u64 = counts.entry(name).or_default();
        *sum = sum.saturating_add(count.0);
    }
    Ok(Installs { end: body.end_date, counts })
}

const fn window<const DAYS: u16>(name: &'static str, signals: &'static [Signal]) -> ProductSignals {
    let query = |product: &Product| {
        let casks = product.homebrew_casks.iter().map(|cask| format!("cask {cask}"));
        sum_of(&product.homebrew.iter().cloned().chain(casks).collect::<Vec<_>>())
    };
    let measure = Measurer::Many(usize::MAX, |http, products, today| {
        Box::pin(measure(http, products, DAYS, today))
    });
    ProductSignals { name, signals, query, measure }
}

async fn measure(http: &Http, products: &[&Product], days: u16, today: Date) -> Result<Batch> {
    let mut files = Vec::new();
    for kind in [Kind::Formula, Kind::Cask] {
        if products.iter().any(|product| !names(product, kind).is_empty()) {
            files.push((kind, installs(http, kind, days).await));
        }
    }
    let measure = |product: &&Product| {
        let mut counts = Vec::new();
        for (kind, file) in &files {
            for name in names(product, *kind) {
                let file = file.as_ref().map_err(Clone::clone)?;
                counts.extend(file.of(name).map(|count| (file.end.min(today), count)));
            }
        }
        // Dated by the end of the window, so that a stale file does not look like today's figure.
        let sum = counts.into_iter().reduce(|a, b| (a.0.min(b.0), a.1.saturating_add(b.1)));
        Ok(Measured::new([sum.map(|(day, sum)| Measure::Days(vec![(day, Some(sum))]))]))
    };
    Ok(products.iter().map(measure).collect())
}

fn names(product: &Product, kind: Kind) -> &[String] {
    match kind {
        Kind::Formula => &product.homebrew,
        Kind::Cask => &product.homebrew_casks,
    }
}
