//! Which servers are due on a night, in which families, and in what order.

use std::cmp::Reverse;

use jiff::{Timestamp, civil::Date};
use sha2::{Digest, Sha256};
use tooltally_core::day::day_number;

use super::{FORMAT, Job, Plan, ProbeSettings, outage::WITNESSES};
use crate::{Family, RosterPlace, ServerId, utc_day};

/// A server that could be probed, with what decides when.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Candidate {
    /// How to probe it. The schedule fills in its families.
    pub job: Job,
    /// Whether the settings name it.
    pub tracked: bool,
    /// Whether a registry lists it as needing no variable or argument.
    pub no_setup: bool,
    /// A package's downloads in the last week.
    pub weekly_downloads: Option<u64>,
    /// The night on which it was last attempted.
    pub last_attempt: Option<Date>,
}

impl Candidate {
    /// A candidate of which nothing is known yet.
    pub fn new(job: Job) -> Self {
        Self { job, tracked: false, no_setup: false, weekly_downloads: None, last_attempt: None }
    }
}

/// Whether the weekly sweeps reach a package on `day`. They do on exactly one day in seven, set by
/// the first four bytes of the SHA-256 of its id.
pub fn is_sweep_day(server: &ServerId, day: Date) -> bool {
    i64::from(id_hash(server) % 7) == day_number(day).rem_euclid(7)
}

fn id_hash(server: &ServerId) -> u32 {
    let digest = Sha256::digest(server.as_str());
    u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]])
}

impl Plan {
    /// Schedules the night that begins at `started_at`. The order of `candidates` does not matter.
    ///
    /// The roster has every tracked package, then the most downloaded that need no set-up until it
    /// holds `nightly`. If `only` names servers, just those are planned, whether due or not. One
    /// that is not due counts in no family, since a sweep is a sample.
    pub fn new(
        started_at: Timestamp,
        settings: ProbeSettings,
        nightly: u32,
        candidates: Vec<Candidate>,
        only: &[ServerId],
    ) -> Self {
        let mut candidates: Vec<_> =
            candidates.into_iter().map(|candidate| (candidate.job.id(), candidate)).collect();
        candidates.sort_unstable_by(|(a_id, a), (b_id, b)| {
            let standing = |of: &Candidate| Reverse((of.tracked, of.weekly_downloads));
            (standing(a), a_id).cmp(&(standing(b), b_id))
        });
        let mut roster = Vec::new();
        let mut due = Vec::new();
        let mut remotes = Vec::new();
        for (server, candidate) in candidates {
            let Candidate { mut job, tracked, no_setup, weekly_downloads, last_attempt } =
                candidate;
            let named = only.contains(&server);
            let rank = roster.len() as u32 + 1;
            let is_remote = job.host().is_some();
            let on_roster =
                !is_remote && (tracked || no_setup && job.skip.is_none() && rank <= nightly);
            job.families.clear();
            if is_remote {
                job.families.push(Family::RemoteDaily);
                if job.skip.is_none() {
                    remotes.push((id_hash(&server), job.clone()));
                }
            } else {
                let swept = is_sweep_day(&server, utc_day(started_at));
                if on_roster {
                    job.families.push(Family::Nightly);
                }
                // Leaving the most downloaded out would bias the sweep, so one probe counts twice.
                if swept && no_setup {
                    job.families.push(Family::WeeklySweep);
                } else if swept && !on_roster {
                    job.families.push(Family::SetupSweep);
                }
            }
            if named || only.is_empty() && !job.families.is_empty() {
                // Ordering the rest by hash keeps one publisher's servers from bunching up.
                let place = if on_roster { rank } else { u32::MAX };
                due.push(((last_attempt, place, id_hash(&server)), job));
            }
            if on_roster {
                roster.push(RosterPlace { rank, server, weekly_downloads });
            }
        }
        due.sort_by_key(|(turn, _)| *turn);
        remotes.sort_by_key(|(turn, _)| *turn);
        Self {
            format: FORMAT,
            started_at,
            settings,
            partial: !only.is_empty(),
            roster,
            jobs: due.into_iter().map(|(_, job)| job).collect(),
            witnesses: remotes.into_iter().take(WITNESSES).map(|(_, job)| job).collect(),
        }
    }
}
