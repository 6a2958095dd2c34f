//! The published series, arranged for charts.

use std::collections::{BTreeMap, HashMap};

use jiff::civil::Date;
use tooltally_census::Family;
use tooltally_census::files::{Count, FailureClass, SeriesRow};

use super::charts::{Layer, Stack};
use super::wording;

const LAYERS: &[Layer] =
    &[("good", "Answered"), ("key", "Need set-up"), ("bad", "Broken"), ("none", "Unclear")];

/// The counts of one family, on each night that has them.
pub(super) struct Nights {
    pub family: Family,
    counts: BTreeMap<Date, HashMap<Count, u64>>,
}

impl Nights {
    /// One for each family that has been probed.
    pub(crate) fn all(series: &[SeriesRow]) -> Vec<Self> {
        let of = |&family| {
            let wanted: HashMap<_, _> =
                Count::all().map(|count| (count.metric(family), count)).collect();
            let mut counts = BTreeMap::<_, HashMap<_, _>>::new();
            for row in series {
                if let (Some(&count), Some(value)) = (wanted.get(&row.metric), row.value) {
                    counts.entry(row.date_utc).or_default().insert(count, value);
                }
            }
            (!counts.is_empty()).then_some(Self { family, counts })
        };
        Family::ALL.iter().filter_map(of).collect()
    }

    pub(crate) fn last_day(&self) -> Option<Date> {
        self.counts.keys().next_back().copied()
    }

    /// A count on the last night, unless a gap was declared for it.
    pub(crate) fn last(&self, count: Count) -> Option<u64> {
        self.counts.values().next_back()?.get(&count).copied()
    }

    /// The last `days` nights. One with a count missing is left as a hole.
    pub(crate) fn chart(&self, days: usize) -> Option<Stack> {
        let layers = |counts: &HashMap<Count, u64>| {
            let known = [Count::Installed, Count::Class(FailureClass::NeedsConfig), Count::Broken];
            let mut layers =
                known.iter().map(|count| counts.get(count).copied()).collect::<Option<Vec<_>>>()?;
            layers.push(counts.get(&Count::Attempted)?.saturating_sub(layers.iter().sum()));
            Some(layers)
        };
        let nights = self.counts.iter().rev().take(days);
        let stacked = nights.filter_map(|(day, counts)| Some((*day, layers(counts)?)));
        Stack::new(wording::family(self.family), LAYERS, stacked.collect())
    }
}
