//! Days on which the operator declares that something was not measured.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::Metric;

/// A span of days whose values are published as "not measured", with the reason.
///
/// Deserialising checks it, as [`Gap::new`] does.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Declared")]
pub struct Gap {
    /// The first UTC day.
    pub from: Date,
    /// The last UTC day.
    pub to: Date,
    /// The ids of the metrics affected, sorted.
    pub metrics: Vec<String>,
    /// Why they were not measured.
    pub note: String,
}

/// Why a gap cannot be declared.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GapError {
    /// `to` is before `from`.
    #[error("the gap ends on {to}, before it starts on {from}")]
    Backwards {
        /// The first day given.
        from: Date,
        /// The last day given.
        to: Date,
    },
    /// A name in `metrics` is neither a metric nor a family.
    #[error(
        "{0:?} in `metrics` is neither a metric nor a family; write one such as \
         top500_nightly.servers_installed or top500_nightly (schema.json lists them all)"
    )]
    UnknownMetric(String),
    /// `note` is blank.
    #[error("a gap needs a `note` that says why nothing was measured")]
    NoNote,
}

impl Gap {
    /// Declares a gap. A family's name stands for all its metrics, and no name for every metric.
    ///
    /// ```
    /// # use {jiff::civil::date, tooltally_census::Gap};
    /// let gap = Gap::new(date(2027, 1, 4), date(2027, 1, 5), &["skill_files"], "Disk full.")?;
    /// assert_eq!(gap.metrics, ["skill_files.new", "skill_files.scanned_total"]);
    /// assert!(gap.covers("skill_files.new", date(2027, 1, 5)));
    /// # Ok::<(), tooltally_census::files::GapError>(())
    /// ```
    pub fn new(from: Date, to: Date, names: &[&str], note: &str) -> Result<Self, GapError> {
        let is_named = |metric: &Metric, name: &str| metric.metric == name || metric.family == name;
        let all = Metric::all().iter();
        if let Some(name) = names.iter().find(|name| !all.clone().any(|m| is_named(m, name))) {
            return Err(GapError::UnknownMetric((*name).to_owned()));
        }
        if to < from {
            return Err(GapError::Backwards { from, to });
        }
        if note.trim().is_empty() {
            return Err(GapError::NoNote);
        }
        let named = all.filter(|m| names.is_empty() || names.iter().any(|name| is_named(m, name)));
        let mut metrics: Vec<_> = named.map(|metric| metric.metric.clone()).collect();
        metrics.sort_unstable();
        Ok(Self { from, to, metrics, note: note.trim().to_owned() })
    }

    /// Whether a metric went unmeasured on a day.
    pub fn covers(&self, metric: &str, day: Date) -> bool {
        (self.from..=self.to).contains(&day) && self.metrics.iter().any(|id| id == metric)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Declared {
    from: Day,
    to: Option<Day>,
    #[serde(default)]
    metrics: Vec<String>,
    note: String,
}

#[derive(Deserialize)]
struct Day(#[serde(deserialize_with = "tooltally_core::day::deserialize")] Date);

impl TryFrom<Declared> for Gap {
    type Error = GapError;

    fn try_from(gap: Declared) -> Result<Self, GapError> {
        let Day(from) = gap.from;
        let names: Vec<_> = gap.metrics.iter().map(String::as_str).collect();
        Self::new(from, gap.to.map_or(from, |Day(to)| to), &names, &gap.note)
    }
}
