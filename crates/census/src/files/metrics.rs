//! The metrics of the series, and the classes that failures are counted in.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use tooltally_core::closed_list;

use crate::{Family, Outcome};

closed_list! {
    /// Why an attempt did not end in a handshake. The list is closed.
    #[non_exhaustive]
    pub enum FailureClass {
        /// The package was found, but fetching or building it failed.
        InstallFailed = "install_failed",
        /// It was started or called, and no MCP handshake followed in time.
        NoHandshake = "no_handshake",
        /// It wants a key, argument or setting that a test without credentials lacks.
        NeedsConfig = "needs_config",
        /// npm or PyPI has no such package or version.
        NotOnRegistry = "not_on_registry",
        /// The package has no program to start.
        NoCommand = "no_command",
        /// The trouble was ours, and says nothing about the server.
        TestError = "test_error",
        /// Anything else. Only tool history has it, for a version that gave no list without failing.
        Other = "other",
    }
}

impl FailureClass {
    /// The name of this edition of the list.
    pub const VERSION: &'static str = "failure-classes/v1";

    /// The class of an outcome. One that answered, or was skipped, has none.
    pub fn of(outcome: Outcome) -> Option<Self> {
        match outcome {
            Outcome::Worked | Outcome::Partial | Outcome::Skipped => None,
            Outcome::Failed => Some(Self::InstallFailed),
            Outcome::NoAnswer => Some(Self::NoHandshake),
            Outcome::NeedsConfig => Some(Self::NeedsConfig),
            Outcome::NotOnNpm | Outcome::NotOnPypi => Some(Self::NotOnRegistry),
            Outcome::NoCommand => Some(Self::NoCommand),
            Outcome::Error => Some(Self::TestError),
        }
    }
}

closed_list! {
    /// The span that a metric's value covers.
    pub enum MetricKind {
        /// That day alone.
        Daily = "daily",
        /// Everything up to the end of that day.
        Cumulative = "cumulative",
    }
}

/// The definition of a series.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Metric {
    /// Its id, which starts with its family.
    pub metric: String,
    /// The group whose denominator it shares.
    pub family: String,
    /// What is counted.
    pub unit: String,
    /// The span that a value covers.
    pub kind: MetricKind,
    /// How it is counted.
    pub method: String,
}

impl Metric {
    /// Every metric, family by family.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Metric>> = LazyLock::new(|| {
            let of_family = |&family| Count::all().map(move |count| count.definition(family));
            let probed = Family::ALL.iter().flat_map(of_family);
            let others = OtherMetric::ALL.iter().map(|metric| metric.definition());
            probed.chain(others).collect()
        });
        &ALL
    }

    fn new(id: &str, unit: &str, kind: MetricKind, method: &str) -> Self {
        let family = id.split('.').next().unwrap_or(id).into();
        Self { metric: id.into(), family, unit: unit.into(), kind, method: method.into() }
    }
}

closed_list! {
    /// A metric that is not a count of one family's results. Its meaning is its published method.
    #[non_exhaustive]
    pub enum OtherMetric {
        /// Non-empty descriptions in the tool sets listed that night, once for a server, each read
        /// by the text rules.
        DescriptionsScanned = "tool_descriptions.scanned",
        /// Servers whose tool set that night matches a high-severity text rule. A match is
        /// something to read, not a verdict.
        HighRiskMatches = "tool_descriptions.high_risk_matches",
        /// Skill files with distinct SHA-256 scanned by the end of that day. Given on days that had
        /// a new one.
        SkillFilesTotal = "skill_files.scanned_total",
        /// Skill files with distinct SHA-256 first scanned on that day. Given on days that had one.
        SkillFilesNew = "skill_files.new",
        /// Entries of the present catalogue that had been published by the end of that day.
        TrackedTotal = "tools_tracked.total",
        /// Entries of the present catalogue that were first published on that day.
        TrackedNew = "tools_tracked.new",
    }
}

impl OtherMetric {
    fn definition(self) -> Metric {
        let (unit, kind) = match self {
            Self::DescriptionsScanned => ("tool descriptions", MetricKind::Daily),
            Self::HighRiskMatches => ("servers", MetricKind::Daily),
            Self::SkillFilesTotal => ("files", MetricKind::Cumulative),
            Self::SkillFilesNew => ("files", MetricKind::Daily),
            Self::TrackedTotal => ("tools", MetricKind::Cumulative),
            Self::TrackedNew => ("tools", MetricKind::Daily),
        };
        Metric::new(self.as_str(), unit, kind, self.meaning())
    }
}

/// One of the figures that every probed family has for each night.
///
/// ```
/// # use tooltally_census::{Family, files::Count};
/// let ids = Family::ALL.iter().map(|&family| Count::Attempted.metric(family));
/// assert!(ids.take(2).eq(["top500_nightly.servers_attempted", "weekly_sweep.servers_tested"]));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Count {
    /// Servers that were tried: the denominator.
    Attempted,
    /// Those that completed a handshake.
    Installed,
    /// The rest, whoever was at fault.
    Failed,
    /// Those whose failure counts against them.
    Broken,
    /// Servers that were due and not tried.
    Skipped,
    /// Failures of one class.
    Class(FailureClass),
}

impl Count {
    /// Every count, in the documented order.
    pub fn all() -> impl Iterator<Item = Self> {
        let totals = [Self::Attempted, Self::Installed, Self::Failed, Self::Broken, Self::Skipped];
        totals.into_iter().chain(FailureClass::ALL.iter().copied().map(Self::Class))
    }

    /// The id of this count's metric in a family.
    pub fn metric(self, family: Family) -> String {
        match self {
            Self::Attempted if family == Family::Nightly => format!("{family}.servers_attempted"),
            Self::Attempted => format!("{family}.servers_tested"),
            Self::Installed => format!("{family}.servers_installed"),
            Self::Failed => format!("{family}.servers_failed"),
            Self::Broken => format!("{family}.servers_broken"),
            Self::Skipped => format!("{family}.servers_skipped"),
            Self::Class(class) => format!("{family}.failed.{class}"),
        }
    }

    fn definition(self, family: Family) -> Metric {
        let which = match self {
            Self::Attempted => "with any outcome but skipped",
            Self::Installed => "that completed a handshake (worked or partial)",
            Self::Failed => {
                "that were tried and gave no handshake; includes missing keys and our errors"
            }
            Self::Broken => {
                "whose failure counts against the server; excludes missing keys, our errors and silence with the network off"
            }
            Self::Skipped => "that were not tried; outside every denominator",
            Self::Class(class) => &format!("with failure class {class}"),
        };
        let method = format!("The family's results that night {which}.");
        Metric::new(&self.metric(family), "servers", MetricKind::Daily, &method)
    }
}

/// The results of one family on one night, counted.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct OutcomeCounts {
    by_outcome: [u64; Outcome::ALL.len()],
    broken: u64,
}

impl OutcomeCounts {
    /// Counts one result.
    pub fn add(&mut self, outcome: Outcome, counts_against: bool) {
        self.by_outcome[outcome as usize] += 1;
        self.broken += u64::from(counts_against);
    }

    /// The value of one of the family's metrics.
    pub fn get(&self, count: Count) -> u64 {
        match count {
            Count::Attempted => self.sum(|outcome| outcome != Outcome::Skipped),
            Count::Installed => self.sum(Outcome::answered),
            Count::Failed => self.sum(|outcome| FailureClass::of(outcome).is_some()),
            Count::Broken => self.broken,
            Count::Skipped => self.sum(|outcome| outcome == Outcome::Skipped),
            Count::Class(class) => self.sum(|outcome| FailureClass::of(outcome) == Some(class)),
        }
    }

    fn sum(&self, included: impl Fn(Outcome) -> bool) -> u64 {
        let counts = Outcome::ALL.iter().zip(self.by_outcome);
        counts.filter(|(outcome, _)| included(**outcome)).map(|(_, count)| count).sum()
    }
}
