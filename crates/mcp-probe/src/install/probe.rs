//! The steps of one package's probe: resolve the version, reuse or install it, and start it.

use std::time::Instant;

use tooltally_core::Observation;

use super::cache::{Lease, Record};
use super::session::{Installed, Session, Wanted};
use super::step::{Failure, Result};

impl Session<'_> {
    pub(super) async fn probe(&self, asked: Option<&str>) -> Result<Observation> {
        let began = Instant::now();
        let pinned = asked.filter(|version| self.ecosystem().is_exact(version));
        let mut cached = pinned.and_then(|version| self.find_cached(version));
        let mut wanted = match &cached {
            Some((_, record)) => self.as_recorded(record).await,
            None => self.ecosystem().resolve(self, asked).await?,
        };
        cached = cached.or_else(|| self.find_cached(&wanted.version));
        let mut is_old = false;
        if let Some((_, record)) = &cached {
            is_old = record.installed_on != self.installer.config.today;
            wanted.is_reinstall = true;
            let hashes = record.integrity.as_ref().zip(wanted.integrity.as_ref());
            wanted.republished = hashes.is_some_and(|(old, new)| old != new);
        }
        cached = cached.filter(|_| !wanted.republished && (pinned.is_some() || !is_old));

        let may_be_stale = cached.is_some() && is_old;
        let mut seen = self.install_and_start(&wanted, cached, began).await;
        // A dependency may have been fixed since the install, and a user today would get the fix.
        if may_be_stale && seen.reason.counts_against() {
            seen = self.install_and_start(&wanted, None, Instant::now()).await;
        }
        seen.published_at = wanted.published_at;
        Ok(seen.with_version(Some(wanted.version)))
    }

    async fn install_and_start(
        &self,
        wanted: &Wanted,
        cached: Option<(Lease, Record)>,
        began: Instant,
    ) -> Observation {
        let prepared = Installed::prepare(self, wanted, cached).await;
        let install_ms = u64::try_from(began.elapsed().as_millis()).ok();
        let mut seen = match prepared {
            Ok(mut server) => {
                let mut seen = self.launcher.run(&self.sandbox, &mut server, self.start).await;
                let ran_scripts = server.copy.is_some() || server.record.contents.built;
                seen.evidence.install_scripts |= ran_scripts;
                seen
            }
            Err(Failure(seen)) => *seen,
        };
        seen.timings.install_ms = install_ms;
        seen
    }

    /// A cached install, if it can still be started.
    fn find_cached(&self, version: &str) -> Option<(Lease, Record)> {
        let found = self.cache.find(self.id, &self.cache_key(version));
        found.filter(|(lease, _)| self.ecosystem().is_usable(&lease.files()))
    }

    async fn as_recorded(&self, record: &Record) -> Wanted {
        let mut published_at = record.published_at;
        if self.installer.config.publish_times && published_at.is_none() {
            let resolved = self.ecosystem().resolve(self, Some(&record.version)).await;
            published_at = resolved.ok().and_then(|resolved| resolved.published_at);
        }
        Wanted { version: record.version.clone(), published_at, ..Wanted::default() }
    }
}
