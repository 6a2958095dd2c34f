//! `DIR/tooltally.toml`: what a census tracks, and how.

mod mistake;
mod servers;
mod services;
mod units;

use std::fs::File;
use std::io::ErrorKind;
use std::mem::take;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::Path;

use bytesize::ByteSize;
use jiff::Timestamp;
use serde::Deserialize;
use tooltally_census::{
    Correction, Gap, Library, ListingSource, Product, Registry, ServerId, Source, Target, report,
};
use tooltally_core::{ProbeSettings, limited, text::nearest};
use tooltally_mcp_probe::Prober;
use tooltally_scoring::categories::Category;
use tooltally_signals::{Config, Endpoints, Token, collect};
use url::Url;

use self::mistake::Mistake;
pub use self::mistake::from_toml;
pub use self::services::{Discover, Signals};
pub use self::units::duration;
use crate::error::{Error, Result};

/// A commented settings file, which also applies when a census has none.
pub const STARTER: &str = include_str!("starter.toml");

const MAX_FILE_BYTES: u64 = 32 << 20;

/// A census's settings file.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    title: Option<String>,
    /// Sent in `User-Agent`, and shown on the site for corrections.
    contact: Option<String>,
    /// The licence of the published data.
    #[serde(alias = "license")]
    licence: Option<String>,
    /// Where the site is published.
    url: Option<Url>,
    /// The table `[discover]`.
    pub discover: Discover,
    /// The table `[signals]`.
    pub signals: Signals,
    /// The table `[endpoints]`.
    pub endpoints: Endpoints,
    pub(crate) probe: Probe,
    publish: Publish,
    #[serde(rename = "server")]
    server_tables: Vec<servers::Table>,
    #[serde(skip)]
    pub(crate) servers: Vec<servers::Server>,
    #[serde(rename = "library")]
    libraries: Vec<Library>,
    #[serde(rename = "product")]
    products: Vec<Product>,
    #[serde(rename = "correction")]
    pub(crate) corrections: Vec<Correction>,
    #[serde(rename = "gap")]
    gaps: Vec<Gap>,
    /// Whether they were read from the text of [`STARTER`].
    #[serde(skip)]
    pub(crate) is_starter: bool,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Probe {
    pub nightly: u32,
    #[serde(deserialize_with = "units::seconds")]
    timeout: std::time::Duration,
    network: bool,
    allow_private: bool,
    #[serde(deserialize_with = "units::size")]
    cache_limit: ByteSize,
    jobs: Option<NonZeroUsize>,
}

impl Default for Probe {
    fn default() -> Self {
        let ProbeSettings { timeout, network, allow_private, cache_limit, jobs, .. } =
            ProbeSettings::default();
        let cache_limit = ByteSize::b(cache_limit);
        Self { nightly: 500, timeout, network, allow_private, cache_limit, jobs }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Publish {
    keep_months: Option<NonZeroU32>,
}

impl Settings {
    /// Reads a settings file, or gives `None` if there is none.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        if path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            return Ok(None);
        }
        let name = path.display().to_string();
        let refusal = |why| Error::Settings(format!("{name} {why}"));
        let bytes = File::open(path).and_then(|file| limited::read(&file, MAX_FILE_BYTES));
        let bytes = bytes.map_err(|error| Error::Read(path.to_owned(), error))?;
        let bytes = bytes.ok_or_else(|| refusal("is over the limit of 32 MiB"))?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            return Err(refusal("is not UTF-8 text; save it as UTF-8"));
        }
        Self::parse(&name, &text).map(Some)
    }

    pub(crate) fn parse(file: &str, text: &str) -> Result<Self> {
        let mut settings: Self = from_toml(file, text)?;
        let locate = |mistake: Mistake| mistake.in_file(file, text);
        settings.servers = servers::distinct(take(&mut settings.server_tables)).map_err(locate)?;
        check_categories(&settings.corrections).map_err(locate)?;
        Ok(Self { is_starter: text.lines().eq(STARTER.lines()), ..settings })
    }

    /// The servers that the operator names.
    pub fn tracked(&self) -> Vec<Target> {
        self.servers.iter().map(|server| server.target.clone()).collect()
    }

    /// What a plan carries to its workers.
    pub(crate) fn probing(&self) -> ProbeSettings {
        let Probe { timeout, network, allow_private, cache_limit, jobs, .. } = self.probe;
        let (cache_limit, contact) = (cache_limit.as_u64(), self.contact.clone());
        ProbeSettings { timeout, network, allow_private, cache_limit, jobs, contact }
    }

    /// How to reach outside services. The package registries are the prober's, unless the settings
    /// name others.
    pub fn services(&self, github_token: Option<Token>, prober: &Prober) -> Config {
        Config {
            contact: self.contact.clone(),
            github_token,
            endpoints: self.endpoints.clone(),
            npm: Some(prober.installer().npm().clone()),
            python_index: Some(prober.installer().python_index().clone()),
            disabled: self.signals.disable.clone(),
            pace_loopback: self.signals.pace_loopback,
            ..Config::default()
        }
    }

    /// The services that the chosen stages would contact, for checking the clock against.
    /// `registries` adds the registries of the tracked packages.
    pub fn sources(&self, discovery: bool, signals: bool, registries: bool) -> Vec<Source> {
        let crawled =
            self.discover.sources.iter().filter(|_| discovery).map(|source| match source {
                ListingSource::Registry => Source::McpRegistry,
                ListingSource::Github => Source::Github,
                ListingSource::Npm => Source::NpmRegistry,
            });
        let measured = [Source::Github, Source::NpmDownloads, Source::Clickpy].into_iter();
        let packages = self.servers.iter().filter_map(|server| server.target.id().package());
        let installed = packages.filter(|_| registries).map(|id| match id.registry() {
            Registry::Npm => Source::NpmRegistry,
            Registry::Pypi => Source::PythonIndex,
        });
        crawled.chain(measured.filter(|_| signals)).chain(installed).collect()
    }

    /// What signals to collect at `now`. If `only` names servers, just theirs.
    pub fn collection(&self, now: Timestamp, only: Vec<ServerId>) -> collect::Options {
        collect::Options {
            now,
            budget: self.signals.budget,
            tracked: self.tracked(),
            corrections: self.corrections.clone(),
            products: self.products.clone(),
            libraries: self.libraries.clone(),
            nightly: self.probe.nightly,
            exact_counts: self.signals.exact_counts,
            only,
        }
    }

    /// What to publish at `now`.
    pub fn publication(&self, now: Timestamp) -> report::Options {
        let defaults = report::Options::new(now);
        report::Options {
            title: self.title.clone().unwrap_or(defaults.title),
            contact: self.contact.clone(),
            licence: self.licence.clone(),
            url: self.url.clone(),
            keep_months: self.publish.keep_months,
            gaps: self.gaps.clone(),
            tracked: self.tracked(),
            corrections: self.corrections.clone(),
            products: self.products.clone(),
            libraries: self.libraries.clone(),
            ..defaults
        }
    }
}

/// Refuses a category that the catalogue does not have.
fn check_categories(corrections: &[Correction]) -> Result<(), Mistake> {
    for (index, correction) in corrections.iter().enumerate() {
        let Some(typed) = correction.category.as_deref() else { continue };
        if typed.parse::<Category>().is_ok() {
            continue;
        }
        let known: Vec<_> = Category::ALL.iter().map(|category| category.as_str()).collect();
        let what = match nearest(typed, known.iter().copied()) {
            Some(meant) => format!("unknown category `{typed}`; did you mean `{meant}`?"),
            None => format!("unknown category `{typed}`; the categories are {}", known.join(", ")),
        };
        return Err(Mistake { table: "correction", index, key: "category", what });
    }
    Ok(())
}
