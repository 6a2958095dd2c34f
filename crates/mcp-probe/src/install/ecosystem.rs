//! What differs between npm and PyPI packages.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use tooltally_core::{Observation, PackageId, readers};

use super::Installer;
use super::cache::{Contents, Lease, Record};
use super::interpreters::Version;
use super::session::{Installed, Session, Wanted};
use super::step::{Failure, blocking};
use crate::registry::RegistryError;
use crate::sandbox::Job;

/// A registry, with the installer and runtime of its packages. `files` is an install's folder.
#[async_trait]
pub(super) trait Ecosystem: Sync {
    /// The runtime's name, for people.
    fn runtime(&self) -> &'static str;

    /// Whether text names one version for good, unlike a tag or a range.
    fn is_exact(&self, version: &str) -> bool;

    /// Every version of a package, lowest first.
    async fn versions(
        &self,
        installer: &Installer,
        id: &PackageId,
    ) -> Result<Vec<readers::Version>, RegistryError>;

    /// The version to install. `None` asks for the latest.
    async fn resolve<'a>(
        &self,
        installer: &Installer,
        id: &'a PackageId,
        asked: Option<&str>,
    ) -> Result<Wanted<'a>, Failure>;

    /// Installs without running any of the package's code unconfined.
    async fn install(
        &self,
        session: &Session<'_>,
        wanted: &Wanted<'_>,
        files: &Path,
    ) -> Result<Contents, Failure>;

    /// Whether a cached install can still be started.
    fn is_usable(&self, _files: &Path) -> bool {
        true
    }

    /// The program that runs an install.
    async fn interpreter(&self, session: &Session<'_>, files: &Path) -> Result<PathBuf, Failure>;

    /// Adds to a start what the usual launcher would.
    fn prepare_start(&self, _job: &mut Job, _files: &Path) {}

    /// The README in the file that [`Contents::readme`] names.
    fn readme(&self, file: String) -> Option<String> {
        Some(file)
    }

    /// Does after a failed start what a user's install would have done. Says whether to start again.
    async fn repair(&self, _server: &mut Installed<'_>, _failure: &mut Observation) -> bool {
        false
    }

    /// The machine's own program behind an install's interpreter, which is safe to run unconfined.
    fn base_interpreter(&self, interpreter: &Path) -> Option<PathBuf>;

    /// Every runtime on the machine, oldest first.
    async fn runtimes<'a>(&self, session: &'a Session<'_>) -> &'a [(Version, PathBuf)];

    /// Makes an install use another of those.
    async fn switch_runtime<'a>(
        &self,
        server: &mut Installed<'a>,
        runtime: &'a Path,
    ) -> Result<(), Failure>;
}

/// Installs a package into the cache.
pub(super) async fn install(
    ecosystem: &dyn Ecosystem,
    session: &Session<'_>,
    wanted: &Wanted<'_>,
) -> Result<(Lease, Record), Failure> {
    let _slot = session.installer.slots.acquire().await;
    let _not_evicting = session.installer.downloading.read().await;
    let cache = session.cache.clone();
    let _downloads = blocking(move || cache.hold_downloads()).await?;
    let lease = session.cache.begin(wanted.id, &session.variant(&wanted.version))?;
    let (cache, files) = (session.cache.clone(), lease.files());
    let contents = ecosystem.install(session, wanted, &files).await;
    blocking(move || cache.count_in(&files)).await?;
    let record = Record {
        version: wanted.version.clone(),
        published_at: wanted.published_at,
        integrity: wanted.integrity.clone(),
        installed_on: session.installer.config.today,
        contents: contents?,
    };
    session.cache.finish(wanted.id, &session.variant(&wanted.version), &lease, &record)?;
    Ok((lease, record))
}
