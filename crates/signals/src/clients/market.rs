//! Installs and ratings in marketplaces, each added up over a product's identifiers.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use tooltally_core::Measure;

use super::Count;
use crate::Result;
use crate::http::{Batch, Measured};

/// What a marketplace shows about an extension, plugin or app.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct MarketFigures {
    /// Its installs or downloads, as that marketplace counts them.
    pub installs: Option<u64>,
    /// Its rating, unless nobody has rated it.
    pub rating: Option<Rating>,
}

/// What users think of something.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rating {
    /// The average, out of five.
    pub stars: f64,
    /// How many people rated it; never zero.
    pub count: u64,
}

impl Rating {
    pub(super) fn new(stars: Option<f64>, count: Option<Count>) -> Option<Self> {
        let (stars, Count(count)) = stars.zip(count)?;
        (count > 0 && stars > 0.0 && stars <= 5.0).then_some(Self { stars, count })
    }
}

/// Which figures a marketplace has. Its signals are in this order: installs, average, raters.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shows {
    Installs,
    Ratings,
    Both,
}

/// The figures of each identifier, or `None` for one that the marketplace does not know.
type Answers = Vec<Option<MarketFigures>>;

/// Measures a product with a request for each of its identifiers.
pub(super) async fn singly<'a, T: Display, F: Future<Output = Result<Option<MarketFigures>>>>(
    ids: &'a [T],
    shows: Shows,
    ask: impl Fn(&'a T) -> F,
) -> Result<Measured> {
    let mut answers = Vec::new();
    for id in ids {
        answers.push(ask(id).await);
    }
    Ok(add_up(ids, shows, answers.into_iter().collect::<Result<_>>()?))
}

/// Measures products with requests for up to `size` of all their identifiers.
pub(super) async fn together<T: Display + Clone + Ord, F: Future<Output = Result<Answers>>>(
    products: Vec<&[T]>,
    shows: Shows,
    size: usize,
    ask: impl Fn(Vec<T>) -> F,
) -> Result<Batch> {
    let ids = Vec::from_iter(BTreeSet::from_iter(products.concat()));
    let mut answers = BTreeMap::new();
    for batch in ids.chunks(size) {
        let answer = ask(batch.to_vec()).await;
        for (at, id) in batch.iter().enumerate() {
            answers.insert(id, answer.as_ref().map(|all| all[at]).map_err(Clone::clone));
        }
    }
    let measure = |ids: &[T]| {
        Ok(add_up(ids, shows, ids.iter().map(|id| answers[id].clone()).collect::<Result<_>>()?))
    };
    Ok(products.into_iter().map(measure).collect())
}

/// Needs an answer for every identifier, since a partial sum would look like a drop in use.
fn add_up(ids: &[impl Display], shows: Shows, answers: Answers) -> Measured {
    let found = || answers.iter().flatten();
    let installs = found().filter_map(|found| found.installs).reduce(u64::saturating_add);
    let rating = found().filter_map(|found| found.rating).reduce(pooled);
    let average = rating.map(|rating| (rating.stars * 100.0).round() as u64);
    let figures = [installs, average, rating.map(|rating| rating.count)];
    let figures = match shows {
        Shows::Installs => &figures[..1],
        Shows::Ratings => &figures[1..],
        Shows::Both => &figures,
    };
    let mut measured = Measured::new(figures.iter().map(|figure| figure.map(Measure::Value)));
    let is_missing = |found: Option<MarketFigures>| {
        found.is_none_or(|found| shows != Shows::Ratings && found.installs.is_none())
    };
    let missing = ids.iter().zip(&answers).filter(|(_, found)| is_missing(**found));
    let missing: Vec<_> = missing.map(|(id, _)| id.to_string()).collect();
    if missing.len() < ids.len() {
        measured.left_out = missing;
    }
    measured
}

fn pooled(a: Rating, b: Rating) -> Rating {
    let count = a.count.saturating_add(b.count);
    Rating { stars: (a.stars * a.count as f64 + b.stars * b.count as f64) / count as f64, count }
}
