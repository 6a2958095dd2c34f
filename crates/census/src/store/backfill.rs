//! Which older versions are worth probing for tool history.

use std::cmp::Reverse;
use std::collections::HashSet;

use jiff::civil::Date;

use super::{Store, StoreError, ToolHistory};
use crate::plan::{Candidate, Job};
use crate::{Registry, RosterPlace, readers::Version, utc_day};

/// How many of a server's newest stable versions are considered.
pub const MAX_VERSIONS: usize = 150;
/// How many PyPI servers are taken from outside the roster.
const MAX_SWEPT_PYPI_SERVERS: usize = 100;

/// The packages to backfill: those on the roster, by rank, and then the most downloaded PyPI
/// servers that have been seen to start.
pub fn servers(
    store: &Store,
    roster: &[RosterPlace],
    mut candidates: Vec<Candidate>,
) -> Result<Vec<Job>, StoreError> {
    let on_roster: HashSet<_> = roster.iter().map(|place| &place.server).collect();
    candidates.sort_by_cached_key(|candidate| {
        (Reverse((candidate.tracked, candidate.weekly_downloads)), candidate.job.id())
    });
    let (mut ranked, mut swept) = (Vec::new(), Vec::new());
    for Candidate { job, .. } in candidates.into_iter().filter(|c| c.job.skip.is_none()) {
        let server = job.id();
        if on_roster.contains(&server) {
            ranked.push(job);
        } else if job.registry() == Some(Registry::Pypi)
            && swept.len() < MAX_SWEPT_PYPI_SERVERS
            && let Some(latest) = store.latest(&server)?
            && latest.conclusive().is_some_and(|seen| seen.observation.outcome().answered())
        {
            swept.push(job);
        }
    }
    ranked.append(&mut swept);
    Ok(ranked)
}

/// What a backfill does with the versions of one package.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Due {
    /// The versions to probe, newest first.
    pub versions: Vec<Version>,
    /// How many are in tool history already.
    pub known: usize,
    /// How many are prereleases or yanked, which installers skip.
    pub unstable: usize,
    /// How many are older than the newest [`MAX_VERSIONS`].
    pub over_cap: usize,
    /// How many have no publish time, and so cannot be put in order.
    pub undated: usize,
}

impl Due {
    /// Classifies a package's versions. Those published before `since` are not counted at all.
    pub fn select(mut versions: Vec<Version>, since: Date, history: &ToolHistory) -> Self {
        versions.retain(|version| version.published_at.is_none_or(|at| utc_day(at) >= since));
        versions.reverse();
        versions.sort_by_key(|version| Reverse(version.published_at));
        let listed = history.sightings.iter().filter_map(|sighting| sighting.version.as_ref());
        let known: HashSet<_> = listed.chain(history.unlisted.iter().map(|v| &v.version)).collect();
        let mut due = Self::default();
        for version in versions {
            if version.prerelease || version.yanked {
                due.unstable += 1;
            } else if version.published_at.is_none() {
                due.undated += 1;
            } else if due.known + due.versions.len() == MAX_VERSIONS {
                due.over_cap += 1;
            } else if known.contains(&version.version) {
                due.known += 1;
            } else {
                due.versions.push(version);
            }
        }
        due
    }
}
