//! `DIR/tooltally.toml`: what a census tracks, and how.

mod corrections;
mod mistake;
mod servers;
mod services;
mod units;

use std::io::ErrorKind;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use serde::Deserialize;
use tooltally_census::{Correction, Gap, Library, Product, Target, plan::ProbeSettings};
use tooltally_census::{catalogue::Catalogue, store::Store};
use url::Url;

pub use mistake::{explain, nearest};
pub use servers::Server;
pub use units::duration;

/// What `init` writes, and what applies when there is no settings file.
pub const STARTER: &str = include_str!("starter.toml");

const MAX_FILE_BYTES: u64 = 32 << 20;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    pub title: Option<String>,
    /// Sent in `User-Agent`, and shown on the site for corrections.
    pub contact: Option<String>,
    /// The licence of the published data.
    #[serde(alias = "license")]
    pub licence: Option<String>,
    /// Where the site is published.
    pub url: Option<Url>,
    pub discover: services::Discover,
    pub signals: services::Signals,
    pub endpoints: tooltally_signals::Endpoints,
    pub probe: Probe,
    pub publish: Publish,
    #[serde(rename = "server", deserialize_with = "servers::distinct")]
    pub servers: Vec<Server>,
    #[serde(rename = "library")]
    pub libraries: Vec<Library>,
    #[serde(rename = "product")]
    pub products: Vec<Product>,
    #[serde(rename = "correction", deserialize_with = "corrections::checked")]
    pub corrections: Vec<Correction>,
    #[serde(rename = "gap")]
    pub gaps: Vec<Gap>,
    /// Whether they were read from the text of [`STARTER`].
    #[serde(skip)]
    pub is_starter: bool,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Probe {
    pub nightly: u32,
    #[serde(deserialize_with = "units::seconds")]
    pub timeout: std::time::Duration,
    pub network: bool,
    pub allow_private: bool,
    #[serde(deserialize_with = "units::size")]
    pub cache_limit: ByteSize,
    pub jobs: Option<NonZeroUsize>,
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
pub struct Publish {
    pub keep_months: Option<NonZeroU32>,
}

impl Settings {
    /// Reads a settings file, or gives `None` if there is none.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let size = match path.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            _ => path.metadata().map_or(0, |file| file.len()),
        };
        let name = path.display();
        ensure!(size <= MAX_FILE_BYTES, "{name} is over the limit of 32 MiB");
        let bytes = std::fs::read(path).with_context(|| format!("could not read {name}"))?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        ensure!(!malformed, "{name} is not UTF-8 text; save it as UTF-8");
        Self::parse(&text, &name.to_string()).map(Some)
    }

    pub fn starter() -> Result<Self> {
        Self::parse(STARTER, "the starter settings")
    }

    /// The servers that the operator names.
    pub fn tracked(&self) -> Vec<Target> {
        self.servers.iter().map(|server| server.target.clone()).collect()
    }

    /// Those servers and the ones that the store lists, merged and corrected.
    pub fn catalogue(&self, store: &Store) -> Result<Catalogue> {
        Ok(store.catalogue(&self.tracked(), &self.corrections)?)
    }

    /// What a plan carries to its workers.
    pub fn probing(&self) -> ProbeSettings {
        let Probe { timeout, network, allow_private, cache_limit, jobs, .. } = self.probe;
        let (cache_limit, contact) = (cache_limit.as_u64(), self.contact.clone());
        ProbeSettings { timeout, network, allow_private, cache_limit, jobs, contact }
    }

    fn parse(text: &str, file: &str) -> Result<Self> {
        let read =
            toml::from_str(text).map_err(|e| anyhow::anyhow!(mistake::explain(file, text, &e)));
        Ok(Self { is_starter: text.lines().eq(STARTER.lines()), ..read? })
    }
}
