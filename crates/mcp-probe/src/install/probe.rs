//! One package's way from a name to a result: resolve, reuse or install, start.

use std::time::Instant;

use tooltally_core::{Observation, PackageId};

use super::cache::{Lease, Record};
use super::ecosystem::{Ecosystem, install};
use super::session::{Session, Wanted};
use super::{server::PackageServer, step::Failure};
use crate::launch::{Launcher, Start};

pub(super) struct PackageProbe<'a> {
    pub ecosystem: &'a dyn Ecosystem,
    pub session: &'a Session<'a>,
}

impl<'a> PackageProbe<'a> {
    pub(super) async fn run(
        &self,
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
            None => self.ecosystem.resolve(self.session.installer, id, asked).await?,
        };
        cached = cached.or_else(|| self.find(id, &wanted.version));
        let is_old = cached
            .as_ref()
            .is_some_and(|(_, record)| record.installed_on != self.session.installer.config.today);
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
        seen.published_at = wanted.published_at;
        Ok(seen.with_version(Some(wanted.version)))
    }

    async fn start(
        &self,
        launcher: &Launcher,
        wanted: &Wanted<'a>,
        cached: Option<(Lease, Record)>,
        start: &Start,
        began: Instant,
    ) -> Observation {
        let prepare = async {
            let program = start.program.as_deref();
            let found = match cached {
                Some(found) => found,
                None => install(self.ecosystem, self.session, wanted).await?,
            };
            PackageServer::new(self.ecosystem, self.session, wanted.clone(), found, program).await
        };
        let prepared = prepare.await;
        let install_ms = u64::try_from(began.elapsed().as_millis()).ok();
        let mut seen = match prepared {
            Ok(mut server) => {
                let mut seen = launcher.keep_trying(self.session.sandbox, &mut server, start).await;
                seen.evidence.install_scripts |= server.installed.ran_scripts();
                seen
            }
            Err(Failure(seen)) => *seen,
        };
        seen.timings.install_ms = install_ms;
        seen
    }

    /// A cached install, if it can still be started.
    fn find(&self, id: &PackageId, version: &str) -> Option<(Lease, Record)> {
        let found = self.session.cache.find(id, &self.session.variant(version));
        found.filter(|(lease, _)| self.ecosystem.is_usable(&lease.files()))
    }

    async fn as_recorded(&self, id: &'a PackageId, record: &Record) -> Wanted<'a> {
        let mut wanted = Wanted::new(id, &record.version, record.published_at);
        if self.session.installer.config.publish_times && wanted.published_at.is_none() {
            let resolved =
                self.ecosystem.resolve(self.session.installer, id, Some(&record.version)).await;
            wanted.published_at = resolved.ok().and_then(|resolved| resolved.published_at);
        }
        wanted
    }
}
