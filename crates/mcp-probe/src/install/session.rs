//! What the steps of one package's probe share.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use tooltally_core::PackageId;

use super::Installer;
use super::cache::{Cache, Lease, Record};
use super::step::blocking;
use crate::sandbox::Sandbox;

/// What the steps of one probe share.
pub(super) struct Session<'a> {
    pub installer: &'a Installer,
    pub cache: Cache,
    pub extra_requirements: &'a [String],
    /// For anything that may run the package's code.
    pub sandbox: &'a Sandbox,
    /// For our installers.
    pub unconfined: Sandbox,
    /// Whether the package may reach the network, and so its dependencies may come from anywhere.
    pub network: bool,
}

/// An exact version to install.
#[derive(Clone)]
pub(super) struct Wanted<'a> {
    pub id: &'a PackageId,
    pub version: String,
    pub published_at: Option<Timestamp>,
    pub integrity: Option<String>,
    /// Whether this replaces an install, so that remembered metadata will not do.
    pub again: bool,
    /// Whether the registry now has other bytes under this version, which bun would not notice.
    pub republished: bool,
    pub python: Option<&'a Path>,
}

impl<'a> Session<'a> {
    /// What tells apart the installs of one package.
    pub(super) fn variant(&self, version: &str) -> String {
        self.extra_requirements
            .iter()
            .fold(version.to_owned(), |variant, other| variant + " " + other)
    }

    pub(super) async fn evict(&self) {
        let (cache, limit) = (self.cache.clone(), self.installer.config.cache_limit);
        if cache.may_exceed(limit) {
            let _alone = self.installer.downloading.write().await;
            // The probe's result stands, and the next probe tries again.
            let _ =
                blocking(move || if cache.may_exceed(limit) { cache.evict(limit) } else { Ok(()) })
                    .await;
        }
    }
}

impl<'a> Wanted<'a> {
    pub(super) fn new(id: &'a PackageId, version: &str, published_at: Option<Timestamp>) -> Self {
        let version = version.to_owned();
        Self {
            id,
            version,
            published_at,
            integrity: None,
            again: false,
            republished: false,
            python: None,
        }
    }
}

/// A package in the cache, with what has been tried to make it start.
pub(super) struct Installed<'a> {
    pub session: &'a Session<'a>,
    pub wanted: Wanted<'a>,
    pub lease: Lease,
    pub record: Record,
    pub interpreter: PathBuf,
    /// The copy in which its install scripts ran.
    pub copy: Option<Lease>,
    pub scripts_tried: bool,
}

impl Installed<'_> {
    /// Whether any of the package's own code ran in order to install it.
    pub(super) fn ran_scripts(&self) -> bool {
        self.copy.is_some() || self.record.contents.built
    }

    pub(super) fn files(&self) -> PathBuf {
        self.copy.as_ref().unwrap_or(&self.lease).files()
    }
}
