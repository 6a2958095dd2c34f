//! The numbers that are published about a server, product or library, and where each is from.

use std::collections::BTreeMap;
use std::str::FromStr;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_json::Number;
use tooltally_core::{closed_list, serde_as_text};

use crate::shape::{Described, Shape, described};
use crate::{Signal, Source, UnknownName};

closed_list! {
    /// A figure that is worked out from readings.
    pub enum Derived {
        /// Downloads of all its packages in the last 7 complete days.
        Downloads7d = "downloads_7d",
        /// Downloads of all its packages in the last 30 complete days.
        Downloads30d = "downloads_30d",
        /// The change in downloads against the 7 days before, as a fraction.
        Growth7d = "growth_7d",
        /// The change in downloads against the 30 days before, as a fraction.
        Growth30d = "growth_30d",
        /// The difference between two readings of its stars, seven days apart.
        StarsDelta = "stars_delta",
        /// Stars gained in the last 7 days, by GitHub's own history.
        StarsGained7d = "stars_gained_7d",
        /// The change in its stars over 30 days, as a fraction.
        StarsGrowth30d = "stars_growth_30d",
        /// The week's change in `config_count`. Estimated totals have none.
        ConfigCountDelta = "config_count_delta",
        /// The week's change in `dependents`. Estimated totals have none.
        DependentsDelta = "dependents_delta",
        /// Repositories with a config file that was parsed and found to start it.
        ConfigRepositories = "config_repositories",
        /// The distinct owners of those repositories.
        ConfigOwners = "config_owners",
        /// The distinct contents among those files, so that a template counts once.
        ConfigFiles = "config_files",
        /// Hacker News stories and comments that named it in the last 30 days.
        Hn30d = "hn_30d",
        /// Views of its Wikipedia article in the last 30 days.
        Wikipedia30d = "wikipedia_30d",
        /// The change in those views against the 30 days before, as a fraction.
        WikipediaGrowth30d = "wikipedia_growth_30d",
        /// Its merged pull requests, as a fraction of those that are not drafts.
        MergeRate = "merge_rate",
    }
}

/// The name of a published number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
pub enum Figure {
    /// A sum, difference or ratio of readings.
    #[strum(transparent)]
    Derived(Derived),
    /// The last good reading of a signal.
    #[strum(transparent)]
    Read(Signal),
}

impl Figure {
    /// Every figure. Daily flows are published only as their sums.
    pub fn all() -> impl Iterator<Item = Self> {
        let read = Signal::ALL.iter().filter(|signal| !signal.is_daily_flow());
        Derived::ALL.iter().copied().map(Self::Derived).chain(read.copied().map(Self::Read))
    }

    /// The name used in files.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Derived(figure) => figure.as_str(),
            Self::Read(signal) => signal.as_str(),
        }
    }

    /// What it measures, for people.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Derived(figure) => figure.meaning(),
            Self::Read(signal) => signal.meaning(),
        }
    }

    /// Whether 0.25 means 25%.
    pub fn is_fraction(self) -> bool {
        use Derived::*;
        matches!(
            self,
            Self::Derived(Growth7d | Growth30d | StarsGrowth30d | WikipediaGrowth30d | MergeRate)
        )
    }
}

impl From<Derived> for Figure {
    fn from(figure: Derived) -> Self {
        Self::Derived(figure)
    }
}

impl From<Signal> for Figure {
    fn from(signal: Signal) -> Self {
        Self::Read(signal)
    }
}

impl FromStr for Figure {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        name.parse().map(Self::Derived).or_else(|_| name.parse().map(Self::Read))
    }
}

serde_as_text!(Figure);

/// Numbers by name. One that was not measured, or is withheld, is null and never zero.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Signals(pub BTreeMap<Figure, Option<Number>>);

impl Signals {
    /// A figure, if it was measured.
    pub fn get(&self, figure: impl Into<Figure>) -> Option<f64> {
        self.number(figure)?.as_f64()
    }

    /// A figure that counts something.
    pub fn count(&self, figure: impl Into<Figure>) -> Option<u64> {
        self.number(figure)?.as_u64()
    }

    /// A figure that is the difference of two counts.
    pub fn delta(&self, figure: impl Into<Figure>) -> Option<i64> {
        self.number(figure)?.as_i64()
    }

    fn number(&self, figure: impl Into<Figure>) -> Option<&Number> {
        self.0.get(&figure.into())?.as_ref()
    }
}

impl Described for Signals {
    fn shape() -> Shape {
        let mut shape = Shape::of_kind("object");
        for figure in Figure::all() {
            shape.add_field(figure.as_str(), figure.meaning(), Option::<f64>::shape());
        }
        shape
    }
}

/// The provenance of each figure. Boxing keeps a map's unused slots small, over many thousand lines.
pub type Provenances = BTreeMap<Figure, Box<Provenance>>;

described! {
    /// Where a figure is from, or why there is none.
    #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    pub struct Provenance {
        /// The day that the figure describes, or on which its window ends.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub day: Option<Date>,
        /// Who was asked.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub sources: Vec<Source>,
        /// What was asked.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub queries: Vec<String>,
        /// Whether the source estimated or capped the figure.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        pub estimate: bool,
        /// For a running total, its difference from the reading 7 days before.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub change_7d: Option<i64>,
        /// For a running total, its difference from the reading 30 days before.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub change_30d: Option<i64>,
        /// Why the figure is missing or withheld, or what to bear in mind about it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub note: Option<String>,
    }
}
