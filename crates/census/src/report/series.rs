//! Turning measured values and declared gaps into the rows of the series.

use std::collections::BTreeMap;

use jiff::{ToSpan, civil::Date};

use super::Edition;
use crate::files::{Gap, Metric, SeriesRow};

/// The values that were measured, by metric and day.
#[derive(Debug, Default)]
pub(super) struct Measured(BTreeMap<String, BTreeMap<Date, u64>>);

impl Measured {
    pub(super) fn set(&mut self, metric: impl Into<String>, day: Date, value: u64) {
        self.0.entry(metric.into()).or_default().insert(day, value);
    }

    /// Sets a count of newcomers for each day, and its running total.
    pub(super) fn set_arrivals(&mut self, new: &str, total: &str, arrivals: BTreeMap<Date, u64>) {
        let mut so_far = 0;
        for (day, count) in arrivals {
            so_far += count;
            self.set(new, day, count);
            self.set(total, day, so_far);
        }
    }

    /// Counts the catalogue's entries on each published day, from the day on which each first was.
    pub(super) fn set_tracked(
        &mut self,
        first_seen: impl Iterator<Item = Date>,
        edition: &Edition,
    ) {
        let published = edition.earlier.iter().map(|(day, _)| *day).chain([edition.version]);
        let mut arrivals: BTreeMap<_, _> = published.map(|day| (day, 0)).collect();
        first_seen.for_each(|day| *arrivals.entry(day).or_default() += 1);
        self.set_arrivals(Metric::TRACKED_NEW, Metric::TRACKED_TOTAL, arrivals);
    }

    /// The rows, by metric and day. A gap gives empty rows from the metric's first measured day up
    /// to `today`; any other day without a value has no row.
    pub(super) fn into_rows(self, gaps: &[Gap], today: Date) -> Vec<SeriesRow> {
        let mut rows = Vec::new();
        for (id, values) in self.0 {
            let metric = Metric::all().iter().find(|metric| metric.metric == id);
            let (Some(metric), Some(&first)) = (metric, values.keys().next()) else { continue };
            let mut days: BTreeMap<_, Result<u64, &Gap>> =
                values.into_iter().map(|(day, value)| (day, Ok(value))).collect();
            for gap in gaps.iter().rev().filter(|gap| gap.metrics.contains(&id)) {
                let span = gap.from.max(first).series(1.day());
                days.extend(
                    span.take_while(|day| *day <= gap.to.min(today)).map(|day| (day, Err(gap))),
                );
            }
            rows.extend(days.into_iter().map(|(date_utc, value)| SeriesRow {
                metric: id.clone(),
                date_utc,
                value: value.ok(),
                unit: metric.unit.clone(),
                method: match value {
                    Ok(_) => metric.method.clone(),
                    Err(gap) => format!("not measured: {}", gap.note),
                },
                kind: metric.kind,
            }));
        }
        rows
    }
}
