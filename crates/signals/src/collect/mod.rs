//! Collects every signal of a census into its store, within a time budget.
//!
//! Each answer is stored as it arrives, and what was measured today is not asked for again, so a
//! collection can be dropped or killed at any moment. Services work side by side, and each takes
//! what the settings name first, then the nightly roster, then the rest, stalest first.

mod batches;
mod code_search;
mod config_files;
mod downloads;
mod incidents;
mod metadata;
mod products;
mod repositories;
mod roster;
mod run;
mod summary;
mod texts;

use std::time::Duration;

use jiff::Timestamp;
use tokio::try_join;
use tooltally_census::Correction;
use tooltally_census::store::{Store, StoreError};
use tooltally_core::{Library, Product, ServerId, Target};

use crate::Http;
use roster::{Rank, Roster};
use run::Run;
pub use summary::{Progress, Summary};

/// What to collect.
#[derive(Debug, Clone)]
pub struct Options {
    /// The moment that dates the readings.
    pub now: Timestamp,
    /// How long to go on. The default is 30 minutes.
    pub budget: Duration,
    /// Servers to measure beside the store's listings.
    pub tracked: Vec<Target>,
    /// Corrections to the catalogue.
    pub corrections: Vec<Correction>,
    /// Agent products.
    pub products: Vec<Product>,
    /// Libraries and skill repositories.
    pub libraries: Vec<Library>,
    /// The size of the nightly roster. The default is 500.
    pub nightly: u32,
    /// Whether to fetch and parse public config files, which takes hours of quota.
    pub exact_counts: bool,
    /// If any, only these servers are measured, and no product or library.
    pub only: Vec<ServerId>,
}

impl Options {
    /// The defaults, which measure the store's listings and nothing else.
    pub fn new(now: Timestamp) -> Self {
        Self {
            now,
            budget: Duration::from_secs(30 * 60),
            tracked: Vec::new(),
            corrections: Vec::new(),
            products: Vec::new(),
            libraries: Vec::new(),
            nightly: 500,
            exact_counts: false,
            only: Vec::new(),
        }
    }
}

type Result<T = (), E = StoreError> = std::result::Result<T, E>;

/// Measures what is due, and calls `on_progress` after each answer is stored.
///
/// # Errors
///
/// Only when the store fails. A service's failure costs its own readings, and is in the summary.
pub async fn collect(
    http: &Http,
    store: &Store,
    options: &Options,
    on_progress: &(dyn Fn(Progress) + Sync),
) -> Result<Summary> {
    let roster = &Roster::load(store, options)?;
    let run = &Run::new(http, store, options, on_progress);
    let all = async {
        try_join!(
            Box::pin(downloads::npm(run, roster)),
            Box::pin(downloads::pypi(run, roster)),
            Box::pin(packages_and_repositories(run, roster)),
            Box::pin(code_search::all(run, roster)),
            Box::pin(products::all(run, &roster.products)),
            Box::pin(incidents::all(run, &roster.products)),
        )
    };
    let finished = tokio::time::timeout(options.budget, all).await.ok().transpose()?;
    Ok(run.summary(finished.is_none()))
}

/// A package's metadata is often what names its repository, so GitHub is asked again after it.
async fn packages_and_repositories(run: &Run<'_>, roster: &Roster) -> Result {
    let named = async {
        repositories::counts(run, roster, Rank::Named).await?;
        // Without a token there are 60 requests an hour, so save them for the remaining counts.
        if run.http.has_token() { details(run, roster, Rank::Named).await } else { Ok(()) }
    };
    try_join!(metadata::all(run, roster, Rank::Nightly), named)?;
    let reloaded = run.reloaded_roster()?;
    let roster = reloaded.as_ref().unwrap_or(roster);
    try_join!(metadata::all(run, roster, Rank::Other), github(run, roster))?;
    match run.reloaded_roster()? {
        Some(roster) => github(run, &roster).await,
        None => Ok(()),
    }
}

async fn github(run: &Run<'_>, roster: &Roster) -> Result {
    if run.http.has_token() {
        repositories::counts(run, roster, Rank::Nightly).await?;
    }
    // Check again, since GitHub may have just rejected the token.
    if run.http.has_token() {
        let others = repositories::counts(run, roster, Rank::Other);
        try_join!(details(run, roster, Rank::Nightly), others)?;
        details(run, roster, Rank::Other).await
    } else {
        repositories::counts(run, roster, Rank::Named).await?;
        details(run, roster, Rank::Named).await?;
        repositories::counts(run, roster, Rank::Other).await
    }
}

/// Releases, star history and texts. These come after the counts, which show whether a repository
/// is public and has changed.
async fn details(run: &Run<'_>, roster: &Roster, lowest: Rank) -> Result {
    let rest = async {
        repositories::releases(run, roster).await?;
        repositories::star_history(run, roster, Rank::Named).await?;
        texts::skills(run, roster).await?;
        repositories::star_history(run, roster, lowest).await
    };
    try_join!(Box::pin(rest), Box::pin(texts::readmes(run, roster, lowest))).map(drop)
}
