//! A night's plan: which servers are due, how workers share them, and which results are accepted.
//!
//! A [`Plan`] holds all that a worker needs. Workers run third-party code, so their results are
//! untrusted: each passes through [`Job::admit`] on its way to the store.
//!
//! ```
//! # use tooltally_census::plan::{Candidate, Job, Plan, ProbeSettings};
//! let tracked = |id: &str| Candidate { tracked: true, ..Candidate::new(Job::new(id.parse().unwrap())) };
//! let candidates = vec![tracked("npm:tides"), tracked("pypi:moons")];
//! let plan = Plan::new("2027-01-02T03:00:00Z".parse()?, ProbeSettings::default(), 500, candidates, &[]);
//! assert_eq!(plan.shard("0/2".parse()?).len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod admit;
mod file;
mod outage;
mod queue;
pub(crate) mod results;
mod results_file;
mod schedule;
mod shard;
mod tally;

use std::fmt;

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tooltally_core::json::JsonError;

use crate::text::masks;
use crate::{
    Family, Observation, Outcome, Reason, Registry, RosterPlace, ServerId, Setup, Target, utc_day,
};
pub use admit::Implausible;
pub use outage::{OutageWatch, ReachCount};
pub use queue::{Concurrency, Queue};
pub use results::{JobResult, ResultsWriter};
pub use results_file::{OpenError, Resumed};
pub use schedule::{Candidate, is_sweep_day};
pub use shard::{Shard, ShardError};
pub use tally::Tally;

pub use tooltally_core::{FileKind, ProbeSettings};

/// The version of plan and results files. All machines must run releases that agree on it.
const FORMAT: u32 = 1;

/// Everything that is due on one night.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    format: u32,
    /// When it was made, which dates the night.
    pub started_at: Timestamp,
    /// How to probe.
    pub settings: ProbeSettings,
    /// Whether it covers only some of what is due.
    pub partial: bool,
    /// The nightly roster.
    pub roster: Vec<RosterPlace>,
    /// What to probe, stalest first.
    pub jobs: Vec<Job>,
    /// A sample of all remote servers, probed to detect a network outage. See [`ReachCount`].
    pub witnesses: Vec<Job>,
}

/// One server to probe.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    /// What to probe. A URL may hold a secret.
    pub target: Target,
    /// The server's id in the catalogue, when that does not follow from the target alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub known_as: Option<ServerId>,
    /// The families that the result counts in.
    pub families: Vec<Family>,
    /// Whether the target came from a public listing, rather than from the operator.
    pub discovered: bool,
    /// The operator's arguments, which may be secret.
    #[serde(default, skip_serializing_if = "is_default")]
    pub args: Vec<String>,
    /// Arguments that its listing has every client pass. The operator's replace them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub listed_args: Vec<String>,
    /// What its publisher says it needs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub setup: Setup,
    /// The version whose source has already been read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source_version: Option<String>,
    /// Why it is recorded as skipped instead of being given to a worker.
    #[serde(default, skip_serializing_if = "is_default")]
    pub skip: Option<Reason>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Job {
    /// A discovered target, of which nothing else is known.
    pub fn new(target: Target) -> Self {
        Self {
            target,
            known_as: None,
            families: Vec::new(),
            discovered: true,
            args: Vec::new(),
            listed_args: Vec::new(),
            setup: Setup::default(),
            source_version: None,
            skip: None,
        }
    }

    /// The id that its result is recorded under.
    pub fn id(&self) -> ServerId {
        match &self.known_as {
            Some(id) => id.clone(),
            None if self.discovered => self.target.public_id(),
            None => self.target.id(),
        }
    }

    /// The arguments for the launch that decides the outcome.
    pub fn arguments(&self) -> &[String] {
        if self.args.is_empty() { &self.listed_args } else { &self.args }
    }

    /// Whether the package's source is worth reading after a probe that gave `seen`: it is on npm,
    /// gave no tools, and that version has not been read.
    pub fn wants_source(&self, seen: &Observation) -> bool {
        let readable = match seen.reason {
            Reason::NoSandbox => true,
            Reason::NoTools => false,
            reason => !reason.is_transient() && reason.outcome() != Outcome::NotOnNpm,
        };
        readable
            && self.registry() == Some(Registry::Npm)
            && seen.tools.is_none()
            && (seen.version.is_none() || seen.version != self.source_version)
    }

    /// The same job for an older version of its package, whose source is then not read. A remote
    /// server has none, and nor does a version that is unsafe to hand to an installer.
    pub fn at(&self, version: &str) -> Option<Self> {
        let Target::Package { id, .. } = &self.target else { return None };
        let target = Target::package(id.clone(), Some(version)).ok()?;
        Some(Self { target, source_version: Some(version.to_owned()), ..self.clone() })
    }

    /// The registry of a package.
    pub fn registry(&self) -> Option<Registry> {
        match &self.target {
            Target::Package { id, .. } => Some(id.registry()),
            Target::Url(_) => None,
        }
    }

    /// The host and port of a remote server.
    pub fn host(&self) -> Option<&str> {
        use url::Position::{AfterPort, BeforeHost};
        match &self.target {
            Target::Url(url) => Some(&url[BeforeHost..AfterPort]),
            Target::Package { .. } => None,
        }
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Job").field("target", &self.target))
            .field("families", &self.families)
            .field("discovered", &self.discovered)
            .field("args", &masks(&self.args))
            .field("skip", &self.skip)
            .finish_non_exhaustive()
    }
}

/// Why a plan could not be read or saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlanError {
    /// Its file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The file that it would replace is not a plan.
    #[error("holds something else")]
    Foreign,
    /// It is not a plan, or not a whole one.
    #[error("it is not a whole plan from `tooltally plan`")]
    Malformed(#[from] JsonError),
    /// Another release wrote it.
    #[error("it has format {0}, not {FORMAT}; run the same release of tooltally on every machine")]
    Format(u32),
}

impl Plan {
    /// Reads what [`Self::to_json`] wrote.
    pub fn from_json(json: &[u8]) -> Result<Self, PlanError> {
        #[derive(Deserialize)]
        struct Head {
            format: u32,
        }

        match serde_json::from_slice::<Head>(json).map_err(JsonError::from)?.format {
            FORMAT => Ok(serde_json::from_slice(json).map_err(JsonError::from)?),
            other => Err(PlanError::Format(other)),
        }
    }

    /// The contents of a plan file.
    pub fn to_json(&self) -> Vec<u8> {
        // Only maps with keys that are not text can fail, and a plan has none.
        serde_json::to_vec(self).unwrap_or_default()
    }

    /// The hex SHA-256 of [`Self::to_json`], which ties results to their plan.
    pub fn hash(&self) -> String {
        hex::encode(Sha256::digest(self.to_json()))
    }

    /// The UTC day that dates its results.
    pub fn night(&self) -> Date {
        utc_day(self.started_at)
    }
}
