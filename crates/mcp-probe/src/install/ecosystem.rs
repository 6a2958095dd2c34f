//! What differs between npm and PyPI packages.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use tooltally_core::{Observation, PackageId, readers::Version};

use super::Installer;
use super::cache::{Contents, Lease, Record};
use super::interpreters::Runtime;
use super::session::{Installed, Session, Wanted};
use super::step::{Result, blocking};
use crate::{registry::RegistryError, sandbox::Job};

pub(super) type Versions = std::result::Result<Vec<Version>, RegistryError>;

/// A registry, with the installer and runtime of its packages. `files` is an install's folder.
#[async_trait]
pub(super) trait Ecosystem: Sync {
    /// The runtime's name, for people.
    fn runtime(&self) -> &'static str;

    /// Whether the text is an exact version, rather than a tag or a range.
    fn is_exact(&self, version: &str) -> bool;

    /// Every version of a package, lowest first.
    async fn versions(&self, installer: &Installer, id: &PackageId) -> Versions;

    /// The version to install. `None` asks for the latest.
    async fn resolve(&self, session: &Session<'_>, asked: Option<&str>) -> Result<Wanted>;

    /// Installs without running any of the package's code unconfined.
    async fn install(
        &self,
        session: &Session<'_>,
        wanted: &Wanted,
        files: &Path,
    ) -> Result<Contents>;

    /// Whether a cached install can still be started.
    fn is_usable(&self, _files: &Path) -> bool {
        true
    }

    /// The program that runs an install.
    async fn interpreter(&self, session: &Session<'_>, files: &Path) -> Result<PathBuf>;

    /// Adds to a job what `npx` or `uvx` would set up.
    fn prepare_start(&self, _job: &mut Job, _files: &Path) {}

    /// The README in the file that [`Contents::readme`] names.
    fn readme(&self, file: String) -> Option<String> {
        Some(file)
    }

    /// After a failed start, runs the install steps that were skipped. Returns whether to retry.
    async fn repair(&self, _server: &mut Installed<'_>, _failure: &mut Observation) -> bool {
        false
    }

    /// The machine's own program behind an install's interpreter, which is safe to run unconfined.
    fn base_interpreter(&self, interpreter: &Path) -> Option<PathBuf>;

    /// Every runtime on the machine, oldest first.
    async fn runtimes<'a>(&self, installer: &'a Installer) -> &'a [Runtime];

    /// Makes an install use one of [`Self::runtimes`].
    async fn switch_runtime(&self, server: &mut Installed<'_>, runtime: &Path) -> Result;
}

impl Session<'_> {
    /// Installs the package into the cache.
    pub(super) async fn install(&self, wanted: &Wanted) -> Result<(Lease, Record)> {
        let _slot = self.installer.slots.acquire().await;
        let _not_evicting = self.installer.downloading.read().await;
        let cache = self.cache.clone();
        let _downloads = blocking(move || cache.hold_downloads()).await?;
        let key = self.cache_key(&wanted.version);
        let lease = self.cache.begin(self.id, &key)?;
        let (cache, files) = (self.cache.clone(), lease.files());
        let contents = self.ecosystem().install(self, wanted, &files).await;
        blocking(move || cache.add_to_ledger(&files)).await?;
        let record = Record {
            version: wanted.version.clone(),
            published_at: wanted.published_at,
            integrity: wanted.integrity.clone(),
            installed_on: self.installer.config.today,
            contents: contents?,
        };
        self.cache.finish(self.id, &key, &lease, &record)?;
        Ok((lease, record))
    }
}
