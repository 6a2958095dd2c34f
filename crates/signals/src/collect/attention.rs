//! Products' mentions, page views, site ranks and pull requests.

use tokio::try_join;
use tooltally_core::{Measure, Product, Signal, Source};

use super::Result;
use super::batches::{Batches, whole};
use super::roster::Wanted;
use super::run::{DAILY, Job, Run, sum_of};
use crate::{days_before, github, hacker_news, tranco, wikipedia};

const MENTIONS: Job = Job("mentions", Source::HackerNews);
const VIEWS: Job = Job("article views", Source::Wikimedia);
const RANKS: Job = Job("site ranks", Source::Tranco);
const PULL_REQUESTS: Job = Job("pull requests", Source::Github);

const MONTH: u16 = 30;
/// Enough to judge growth over 30 days. It costs no more requests than a single day.
const VIEW_DAYS: u16 = 120;

pub(super) async fn all(run: &Run<'_>, products: &[Wanted<Product>]) -> Result {
    try_join!(
        mentions(run, products),
        views(run, products),
        ranks(run, products),
        pull_requests(run, products)
    )
    .map(drop)
}

async fn mentions(run: &Run<'_>, products: &[Wanted<Product>]) -> Result {
    let query = |product: &Product| product.hacker_news.join(" | ");
    let due = run.claim_changed((MENTIONS, Signal::HnMentions, DAILY), products, query)?;
    let mut batches = Batches::new(&due, hacker_news::BATCH);
    while let Some(batch) = batches.next() {
        let phrases: Vec<_> = batch.iter().map(|product| &product.id.hacker_news[..]).collect();
        let answer =
            hacker_news::mentions(run.http, &phrases, &days_before(run.today, MONTH)).await;
        let Some(answers) = batches.settle(batch, answer.map(whole)) else { continue };
        let readings = batch.iter().zip(answers).map(|(Wanted { id, subject, .. }, answer)| {
            let measure = run.measure(MENTIONS, answer.map(Some), Measure::Days);
            run.reading(MENTIONS, subject, Signal::HnMentions, &query(id), measure)
        });
        run.keep(MENTIONS, batch.len(), &readings.collect::<Vec<_>>())?;
    }
    Ok(())
}

async fn views(run: &Run<'_>, products: &[Wanted<Product>]) -> Result {
    let (signal, days) = (Signal::WikipediaViews, days_before(run.today, VIEW_DAYS));
    let query = |product: &Product| sum_of(&product.wikipedia);
    for Wanted { id, subject, .. } in run.claim_changed((VIEWS, signal, DAILY), products, query)? {
        let answer = wikipedia::article_views(run.http, &id.wikipedia, &days).await;
        let measure = run.measure(VIEWS, answer, Measure::Days);
        run.keep(VIEWS, 1, &[run.reading(VIEWS, subject, signal, &query(id), measure)])?;
    }
    Ok(())
}

async fn ranks(run: &Run<'_>, products: &[Wanted<Product>]) -> Result {
    let signal = Signal::SiteRank;
    let query = |product: &Product| product.domain.clone().unwrap_or_default();
    for Wanted { id, subject, .. } in run.claim_changed((RANKS, signal, DAILY), products, query)? {
        let domain = query(id);
        let measure = run.measure(RANKS, tranco::ranks(run.http, &domain).await, |mut ranks| {
            ranks.retain(|(day, _)| *day <= run.today);
            Measure::Days(ranks)
        });
        run.keep(RANKS, 1, &[run.reading(RANKS, subject, signal, &domain, measure)])?;
    }
    Ok(())
}

async fn pull_requests(run: &Run<'_>, products: &[Wanted<Product>]) -> Result {
    let job = PULL_REQUESTS;
    let query = |product: &Product| product.pull_requests.clone().unwrap_or_default();
    for Wanted { id, subject, .. } in
        run.claim_changed((job, Signal::PullRequests, DAILY), products, query)?
    {
        let qualifier = query(id);
        let answer =
            github::pull_requests(run.http, &qualifier, &days_before(run.today, MONTH)).await;
        let measures = match answer {
            Ok(counts) => [counts.opened, counts.ready, counts.merged].map(Measure::Value),
            Err(error) => {
                run.failed(job, 1, &error);
                [&error; 3].map(Measure::from)
            }
        };
        let signals = [Signal::PullRequests, Signal::PullRequestsReady, Signal::PullRequestsMerged];
        let readings = signals
            .into_iter()
            .zip(measures)
            .map(|(signal, measure)| run.reading(job, subject, signal, &qualifier, measure));
        run.keep(job, 1, &readings.collect::<Vec<_>>())?;
    }
    Ok(())
}
