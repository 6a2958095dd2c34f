//! The `publish` stage.

use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use tooltally_census::report::{self, Options};
use tooltally_census::store::Store;

use crate::census_dir::{CensusDir, ReplaceHistory};
use crate::{clock, output, settings::Settings, summary::Published};

/// What the settings ask of a publication at `now`.
pub fn options(settings: &Settings, now: Timestamp, history: ReplaceHistory) -> Options {
    let defaults = Options::new(now);
    Options {
        title: settings.title.clone().unwrap_or(defaults.title),
        contact: settings.contact.clone(),
        licence: settings.licence.clone(),
        url: settings.url.clone(),
        keep_months: settings.publish.keep_months,
        gaps: settings.gaps.clone(),
        tracked: settings.tracked(),
        corrections: settings.corrections.clone(),
        products: settings.products.clone(),
        libraries: settings.libraries.clone(),
        replace_history: history.replace_history,
        ..defaults
    }
}

/// Rebuilds the folder's `public/`, and prints any warnings.
pub fn run(store: &Store, options: &Options, dir: &CensusDir, site: bool) -> Result<Published> {
    let staged = report::stage(store, options, &dir.public()).map_err(with_hint)?;
    if site {
        tooltally_site::build(staged.report(), staged.dir())?;
    }
    let published = staged.commit()?;
    published.warnings.iter().for_each(output::warning);
    Ok(Published::new(&published, dir.public()))
}

/// Publishes as of now, on another thread so that Ctrl-C need not wait for it.
pub async fn in_background(
    store: &Arc<Store>,
    settings: &Settings,
    dir: &CensusDir,
    history: ReplaceHistory,
) -> Result<Published> {
    let (store, options, dir) =
        (store.clone(), options(settings, clock::now()?, history), dir.clone());
    tokio::task::spawn_blocking(move || run(&store, &options, &dir, true)).await?
}

pub fn with_hint(error: report::Error) -> anyhow::Error {
    match error {
        report::Error::LosesHistory { .. } => anyhow::anyhow!(
            "{error}; restore the newest store, or pass --replace-history to publish without them"
        ),
        error => error.into(),
    }
}
