//! The clock that dates records.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use tooltally_census::{ListingSource, Registry, Source, utc_day};
use tooltally_signals::contradicting_time;

use crate::{settings::Settings, stages::online};

/// The present, or the moment that `TOOLTALLY_NOW` fixes.
pub fn now() -> Result<Timestamp> {
    match fixed() {
        Some(text) => text.parse().with_context(|| {
            format!("TOOLTALLY_NOW is {text:?}, not a time such as 2027-01-02T03:00:00Z")
        }),
        None => Ok(Timestamp::now()),
    }
}

fn fixed() -> Option<String> {
    std::env::var("TOOLTALLY_NOW").ok().filter(|text| !text.is_empty())
}

/// Which of a census's services a command may ask for the time.
pub struct Witnesses {
    pub discovery: bool,
    pub signals: bool,
    pub registries: bool,
}

/// Refuses a system clock that the census's services contradict.
pub async fn check(settings: &Settings, witnesses: Witnesses) -> Result<()> {
    if fixed().is_some() {
        return Ok(());
    }
    let mut services = BTreeSet::new();
    if witnesses.discovery {
        services.extend(settings.discover.sources.iter().map(|source| match source {
            ListingSource::Registry => Source::McpRegistry,
            ListingSource::Github => Source::Github,
            ListingSource::Npm => Source::NpmRegistry,
        }));
    }
    if witnesses.signals {
        services.extend([Source::Github, Source::NpmDownloads, Source::Clickpy]);
    }
    let packages = settings.servers.iter().filter_map(|server| server.target.id().package());
    services.extend(packages.filter(|_| witnesses.registries).map(|id| match id.registry() {
        Registry::Npm => Source::NpmRegistry,
        Registry::Pypi => Source::PythonIndex,
    }));
    let services = Vec::from_iter(services);
    let config = online::config(settings, &services).await?;
    let now = Timestamp::now();
    if let Some(theirs) = contradicting_time(&config, &services, now).await {
        bail!(
            "this machine's clock says {now:.0}, and the census's services say {theirs:.0}; correct \
             the clock, and remove any night that it misdated with `tooltally forget --after {}`",
            utc_day(theirs)
        );
    }
    Ok(())
}
