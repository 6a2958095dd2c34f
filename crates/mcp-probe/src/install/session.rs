//! The state of one package's probe.

use std::path::PathBuf;

use jiff::Timestamp;
use tooltally_core::PackageId;

use super::Installer;
use super::cache::{Cache, Lease, Record};
use super::step::{self, Result, blocking};
use crate::diagnosis::Stage;
use crate::launch::{Launcher, Start};
use crate::sandbox::{Job, Sandbox};

/// What all the steps of one probe share.
pub(super) struct Session<'a> {
    pub installer: &'a Installer,
    pub launcher: &'a Launcher,
    pub id: &'a PackageId,
    pub start: &'a Start,
    pub cache: Cache,
    /// For anything that may run the package's code.
    pub sandbox: Sandbox,
}

/// An exact version to install.
#[derive(Clone, Default)]
pub(super) struct Wanted {
    pub version: String,
    pub published_at: Option<Timestamp>,
    pub integrity: Option<String>,
    /// Whether this replaces an install, in which case cached metadata must not be used.
    pub is_reinstall: bool,
    /// Whether the registry now has other bytes under this version, which bun would not notice.
    pub republished: bool,
    /// The Python to install for, if not the default one.
    pub python: Option<PathBuf>,
}

/// A package in the cache, with what has been tried to make it start.
pub(super) struct Installed<'a> {
    pub session: &'a Session<'a>,
    pub wanted: Wanted,
    pub lease: Lease,
    pub record: Record,
    /// The names of the programs that may be started, the default first.
    pub programs: Vec<String>,
    pub interpreter: PathBuf,
    /// The copy in which its install scripts ran.
    pub copy: Option<Lease>,
    pub scripts_tried: bool,
    pub newer_runtime_tried: bool,
}

impl Session<'_> {
    /// The version with any extra requirements. The cache keeps one install for each of these.
    pub(super) fn cache_key(&self, version: &str) -> String {
        let extras = self.start.extra_requirements.iter();
        extras.fold(version.to_owned(), |key, extra| key + " " + extra)
    }

    /// Runs bun, npm, uv or pip with no sandbox. The job must not run any of a package's code.
    pub(super) async fn run_installer(&self, job: Job) -> Result {
        step::run(&Sandbox::unconfined(&self.launcher.config.helper), Stage::Install, job).await
    }

    pub(super) async fn evict(&self) {
        let (cache, limit) = (self.cache.clone(), self.installer.config.cache_limit);
        if cache.may_exceed(limit) {
            let _alone = self.installer.downloading.write().await;
            let evict = move || if cache.may_exceed(limit) { cache.evict(limit) } else { Ok(()) };
            // A failure does not change this probe's result, and the next probe tries again.
            let _ = blocking(evict).await;
        }
    }
}

impl Installed<'_> {
    pub(super) fn files(&self) -> PathBuf {
        self.copy.as_ref().unwrap_or(&self.lease).files()
    }
}
