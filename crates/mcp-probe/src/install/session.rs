//! One package's way from a name to a result: resolve, reuse or install, start.

use std::path::Path;
use std::time::Instant;

use jiff::Timestamp;
use tooltally_core::{Observation, PackageId};

use super::cache::{Cache, Lease, Record};
use super::step::{Failure, blocking};
use super::{Installer, ecosystem::Ecosystem, server::Installed};
use crate::launch::{Launcher, Start};
use crate::sandbox::Sandbox;

/// What the steps of one probe share.
pub(super) struct Session<'a> {
    pub installer: &'a Installer,
    pub ecosystem: &'static dyn Ecosystem,
    pub cache: Cache,
    pub beside: &'a [String],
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
    pub async fn probe(
        &'a self,
        launcher: &Launcher,
        id: &'a PackageId,
        asked: Option<&str>,
        start: &Start,
    ) -> Result<Observation, Failure> {
        let began = Instant::now();
        let pinned = asked.filter(|version| self.ecosystem.is_exact(version));
        let mut cached = pinned.and_then(|version| self.find(id, version));
        let mut wanted = match &cached {
            Some((_, record)) => self.as_recorded(id, record).await,
            None => self.ecosystem.resolve(self.installer, id, asked).await?,
        };
        cached = cached.or_else(|| self.find(id, &wanted.version));
        let is_old = cached
            .as_ref()
            .is_some_and(|(_, record)| record.installed_on != self.installer.config.today);
        if let Some((_, record)) = &cached {
            wanted.again = true;
            wanted.republished = record
                .integrity
                .as_ref()
                .zip(wanted.integrity.as_ref())
                .is_some_and(|(a, b)| a != b);
        }
        cached = cached.filter(|_| !wanted.republished && (pinned.is_some() || !is_old));

        let may_be_stale = cached.is_some() && is_old;
        let mut seen = self.start(launcher, &wanted, cached, start, began).await;
        // A dependency may have been mended since, and a user today would get the mended one.
        if may_be_stale && seen.reason.counts_against() {
            seen = self.start(launcher, &wanted, None, start, Instant::now()).await;
        }
        Ok(Observation { version: Some(wanted.version), published_at: wanted.published_at, ..seen })
    }

    async fn start(
        &'a self,
        launcher: &Launcher,
        wanted: &Wanted<'a>,
        cached: Option<(Lease, Record)>,
        start: &Start,
        began: Instant,
    ) -> Observation {
        let prepare = async {
            let install = match cached {
                Some(install) => install,
                None => self.install(wanted).await?,
            };
            Installed::new(self, wanted.clone(), install, start.program.as_deref()).await
        };
        let prepared = prepare.await;
        let install_ms = u64::try_from(began.elapsed().as_millis()).ok();
        let mut seen = match prepared {
            Ok(mut server) => {
                let mut seen = launcher.keep_trying(self.sandbox, &mut server, start).await;
                seen.evidence.install_scripts |= server.ran_scripts();
                seen
            }
            Err(Failure(seen)) => *seen,
        };
        seen.timings.install_ms = install_ms;
        seen
    }

    /// What tells apart the installs of one package.
    fn variant(&self, version: &str) -> String {
        self.beside.iter().fold(version.to_owned(), |variant, other| variant + " " + other)
    }

    /// A cached install, if it can still be started.
    fn find(&self, id: &PackageId, version: &str) -> Option<(Lease, Record)> {
        let found = self.cache.find(id, &self.variant(version));
        found.filter(|(lease, _)| self.ecosystem.is_usable(&lease.files()))
    }

    async fn as_recorded(&self, id: &'a PackageId, record: &Record) -> Wanted<'a> {
        let mut wanted = Wanted::new(id, &record.version, record.published_at);
        if self.installer.config.publish_times && wanted.published_at.is_none() {
            let resolved = self.ecosystem.resolve(self.installer, id, Some(&record.version)).await;
            wanted.published_at = resolved.ok().and_then(|resolved| resolved.published_at);
        }
        wanted
    }

    pub async fn install(&self, wanted: &Wanted<'_>) -> Result<(Lease, Record), Failure> {
        let _slot = self.installer.slots.acquire().await;
        let _not_evicting = self.installer.downloading.read().await;
        let cache = self.cache.clone();
        let _downloads = blocking(move || cache.hold_downloads()).await?;
        let lease = self.cache.begin(wanted.id, &self.variant(&wanted.version))?;
        let (cache, files) = (self.cache.clone(), lease.files());
        let contents = self.ecosystem.install(self, wanted, &files).await;
        blocking(move || cache.count_in(&files)).await?;
        let record = Record {
            version: wanted.version.clone(),
            published_at: wanted.published_at,
            integrity: wanted.integrity.clone(),
            installed_on: self.installer.config.today,
            contents: contents?,
        };
        self.cache.finish(wanted.id, &self.variant(&wanted.version), &lease, &record)?;
        Ok((lease, record))
    }

    pub async fn evict(&self) {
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
    pub fn new(id: &'a PackageId, version: &str, published_at: Option<Timestamp>) -> Self {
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
