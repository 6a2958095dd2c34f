//! Products' installs and ratings in marketplaces, each added up over the product's identifiers.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;

use tokio::try_join;
use tooltally_core::{Measure, Product, Signal, Source};

use super::Result;
use super::roster::Wanted;
use super::run::{DAILY, Job, LEFT_OUT, Run, sum_of};
use crate::homebrew::{self, Kind};
use crate::{
    FetchError, Listed, Rating, app_store, docker_hub, jetbrains, open_vsx, vs_marketplace,
    wordpress,
};

type Answer = std::result::Result<Option<Listed>, FetchError>;

/// A marketplace, and the signals that it gives.
struct Market<T> {
    job: Job,
    ids: fn(&Product) -> &[T],
    installs: Option<Signal>,
    /// The average, and how many people rated.
    ratings: Option<[Signal; 2]>,
}

const VSCODE: Market<String> = Market {
    job: Job("VS Code installs", Source::VsMarketplace),
    ids: |product| &product.vscode,
    installs: Some(Signal::VscodeInstalls),
    ratings: Some([Signal::VscodeRating, Signal::VscodeRatings]),
};
const OPEN_VSX: Market<String> = Market {
    job: Job("Open VSX downloads", Source::OpenVsx),
    ids: |product| &product.openvsx,
    installs: Some(Signal::OpenvsxDownloads),
    ratings: Some([Signal::OpenvsxRating, Signal::OpenvsxRatings]),
};
const JETBRAINS: Market<u64> = Market {
    job: Job("JetBrains downloads", Source::Jetbrains),
    ids: |product| &product.jetbrains,
    installs: Some(Signal::JetbrainsDownloads),
    ratings: Some([Signal::JetbrainsRating, Signal::JetbrainsRatings]),
};
const WORDPRESS: Market<String> = Market {
    job: Job("WordPress installs", Source::Wordpress),
    ids: |product| &product.wordpress,
    installs: Some(Signal::WordpressInstalls),
    ratings: Some([Signal::WordpressRating, Signal::WordpressRatings]),
};
const APP_STORE: Market<u64> = Market {
    job: Job("App Store ratings", Source::AppStore),
    ids: |product| &product.app_store,
    installs: None,
    ratings: Some([Signal::AppstoreRating, Signal::AppstoreRatings]),
};
const DOCKER: Market<String> = Market {
    job: Job("Docker pulls", Source::DockerHub),
    ids: |product| &product.docker,
    installs: Some(Signal::DockerPulls),
    ratings: None,
};
const HOMEBREW: Job = Job("Homebrew installs", Source::Homebrew);

pub(super) async fn all(run: &Run<'_>, products: &[Wanted<Product>]) -> Result {
    let http = run.http;
    try_join!(
        VSCODE.together(run, products, vs_marketplace::BATCH, |ids| async move {
            vs_marketplace::extensions(http, &ids).await
        }),
        APP_STORE.together(run, products, app_store::BATCH, |ids| async move {
            app_store::apps(http, &ids).await
        }),
        OPEN_VSX.singly(run, products, |id| open_vsx::extension(http, id)),
        WORDPRESS.singly(run, products, |slug| wordpress::plugin(http, slug)),
        JETBRAINS.singly(run, products, |&id| async move {
            let Some(downloads) = jetbrains::downloads(http, id).await? else { return Ok(None) };
            Ok(Some(Listed {
                installs: Some(downloads),
                rating: jetbrains::rating(http, id).await?,
            }))
        }),
        DOCKER.singly(run, products, |image| async move {
            let pulls = docker_hub::pulls(http, image).await?;
            Ok(pulls.map(|pulls| Listed { installs: Some(pulls), rating: None }))
        }),
        brew(run, products),
    )
    .map(drop)
}

impl<T: Display + Clone + Ord + std::hash::Hash> Market<T> {
    async fn singly<'r, F: Future<Output = Answer>>(
        &self,
        run: &Run<'_>,
        products: &'r [Wanted<Product>],
        ask: impl Fn(&'r T) -> F,
    ) -> Result
    where
        T: 'r,
    {
        for product in self.claim(run, products)? {
            let mut answers = Vec::new();
            for id in (self.ids)(&product.id) {
                answers.push(ask(id).await);
            }
            self.keep(run, product, answers)?;
        }
        Ok(())
    }

    async fn together<F: Future<Output = std::result::Result<Vec<Option<Listed>>, FetchError>>>(
        &self,
        run: &Run<'_>,
        products: &[Wanted<Product>],
        size: usize,
        ask: impl Fn(Vec<T>) -> F,
    ) -> Result {
        let due = self.claim(run, products)?;
        let ids: BTreeSet<T> =
            due.iter().flat_map(|product| (self.ids)(&product.id)).cloned().collect();
        let (ids, mut answers) = (Vec::from_iter(ids), HashMap::new());
        for batch in ids.chunks(size) {
            let answer = ask(batch.to_vec()).await;
            for (at, id) in batch.iter().enumerate() {
                answers.insert(id, answer.as_ref().map(|all| all[at]).map_err(Clone::clone));
            }
        }
        due.into_iter().try_for_each(|product| {
            self.keep(
                run,
                product,
                (self.ids)(&product.id).iter().map(|id| answers[id].clone()).collect(),
            )
        })
    }

    fn claim<'r>(
        &self,
        run: &Run<'_>,
        products: &'r [Wanted<Product>],
    ) -> Result<Vec<&'r Wanted<Product>>> {
        let Some(signal) = self.installs.or(self.ratings.map(|[_, count]| count)) else {
            return Ok(Vec::new());
        };
        run.claim_changed((self.job, signal, DAILY), products, |product| {
            sum_of((self.ids)(product))
        })
    }

    fn keep(&self, run: &Run<'_>, product: &Wanted<Product>, answers: Vec<Answer>) -> Result {
        let ids = (self.ids)(&product.id);
        // A sum that lacks a part for a day would read as a fall.
        let answers = answers.into_iter().collect::<std::result::Result<Vec<_>, _>>();
        if let Err(error) = &answers {
            run.failed(self.job, 1, error);
        }
        let found = || answers.iter().flatten().flatten();
        let installs = found().filter_map(|listed| listed.installs).reduce(u64::saturating_add);
        let rating = found().filter_map(|listed| listed.rating).reduce(pooled);
        let [average, raters] = self.ratings.map_or([None; 2], |signals| signals.map(Some));
        let figures = [
            (self.installs, installs),
            (average, rating.map(|rating| (rating.stars * 100.0).round() as u64)),
            (raters, rating.map(|rating| rating.count)),
        ];
        // And one that has lost a part for good is another series.
        let lacks = |listed: &Option<Listed>| {
            listed.is_none_or(|l| self.installs.is_some() && l.installs.is_none())
        };
        let missing: Vec<_> = ids
            .iter()
            .zip(answers.iter().flatten())
            .filter(|(_, l)| lacks(l))
            .map(|(id, _)| id)
            .collect();
        let mut query = sum_of(ids);
        if !missing.is_empty() && missing.len() < ids.len() {
            query = format!("{query}{LEFT_OUT}{}", sum_of(&missing));
        }
        let readings = figures.into_iter().filter_map(|(signal, figure)| {
            let measure = match &answers {
                Ok(_) => figure.map_or(Measure::NotFound, Measure::Value),
                Err(error) => error.into(),
            };
            Some(run.reading(self.job, &product.subject, signal?, &query, measure))
        });
        run.keep(self.job, 1, &readings.collect::<Vec<_>>())
    }
}

fn pooled(a: Rating, b: Rating) -> Rating {
    let count = a.count.saturating_add(b.count);
    Rating { stars: (a.stars * a.count as f64 + b.stars * b.count as f64) / count as f64, count }
}

async fn brew(run: &Run<'_>, products: &[Wanted<Product>]) -> Result {
    let windows = [
        (30, Signal::Homebrew30d, HOMEBREW),
        (90, Signal::Homebrew90d, Job("Homebrew installs over 90 days", Source::Homebrew)),
        (365, Signal::Homebrew365d, Job("Homebrew installs over 365 days", Source::Homebrew)),
    ];
    let query = |product: &Product| {
        let casks = product.homebrew_casks.iter().map(|cask| format!("cask {cask}"));
        sum_of(&product.homebrew.iter().cloned().chain(casks).collect::<Vec<_>>())
    };
    for (days, signal, job) in windows {
        let due = run.claim_changed((job, signal, DAILY), products, query)?;
        let mut files = Vec::new();
        for kind in [Kind::Formula, Kind::Cask] {
            if due.iter().any(|product| !names(&product.id, kind).is_empty()) {
                files.push((kind, homebrew::installs(run.http, kind, days).await));
            }
        }
        for Wanted { id: product, subject, .. } in due {
            let mut counts = Vec::new();
            let summed = files.iter().try_for_each(|(kind, file)| {
                names(product, *kind).iter().try_for_each(|name| {
                    let file = file.as_ref().map_err(Clone::clone)?;
                    counts.extend(file.of(name).map(|count| (file.end.min(run.today), count)));
                    Ok(())
                })
            });
            // The figure is dated by its window, so that a stale file shows as one.
            let sum = counts.into_iter().reduce(|a, b| (a.0.min(b.0), a.1.saturating_add(b.1)));
            let measure = run.measure(job, summed.map(|()| sum), |(day, sum)| {
                Measure::Days(vec![(day, Some(sum))])
            });
            run.keep(job, 1, &[run.reading(job, subject, signal, &query(product), measure)])?;
        }
    }
    Ok(())
}

fn names(product: &Product, kind: Kind) -> &[String] {
    match kind {
        Kind::Formula => &product.homebrew,
        Kind::Cask => &product.homebrew_casks,
    }
}
