//! What this machine and its environment variables decide.

use std::path::PathBuf;

use anyhow::{Context, Result};
use jiff::Timestamp;
use tooltally_census::utc_day;
use tooltally_mcp_probe::{Helper, Prober, ProberOptions, install, sandbox, source};
use tooltally_pipeline::Settings;
use tooltally_signals::{Config, Token};

use crate::output;

const NO_PROGRAM: &str = "could not find our own program";

/// The present, or the moment that `TOOLTALLY_NOW` fixes.
pub(crate) fn now() -> Result<Timestamp> {
    Ok(fixed_time()?.unwrap_or_else(Timestamp::now))
}

pub(crate) fn fixed_time() -> Result<Option<Timestamp>> {
    let text = std::env::var("TOOLTALLY_NOW").unwrap_or_default();
    let time = (!text.is_empty()).then(|| text.parse()).transpose();
    time.with_context(|| {
        format!("TOOLTALLY_NOW is {text:?}, not a time such as 2027-01-02T03:00:00Z")
    })
}

pub(crate) fn cache_folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("TOOLTALLY_CACHE").filter(|folder| !folder.is_empty());
    let folder = chosen.map(PathBuf::from).or_else(install::default_cache);
    Ok(std::path::absolute(folder.context("there is no home folder; set TOOLTALLY_CACHE")?)?)
}

pub(crate) fn prober_options() -> Result<ProberOptions> {
    let mut options =
        ProberOptions::new(sandbox::this_program().context(NO_PROGRAM)?, cache_folder()?);
    options.fetch_tools = true;
    options.today = utc_day(now()?);
    Ok(options)
}

pub(crate) fn source_parser() -> Result<Helper> {
    source::this_program().context(NO_PROGRAM)
}

/// How to reach a census's outside services.
pub(crate) fn services(settings: &Settings) -> Result<Config> {
    let text = std::env::var("GITHUB_TOKEN").unwrap_or_default();
    let token = Token::new(&text);
    if token.is_none() && !text.trim().is_empty() {
        output::warning("GITHUB_TOKEN holds characters that no token has, so it is not used");
    }
    Ok(settings.services(token, &Prober::new(prober_options()?)))
}
