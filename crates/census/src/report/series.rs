//! Turning measured values and declared gaps into the rows of the series.

use std::collections::BTreeMap;

use jiff::{ToSpan, civil::Date};

use super::Edition;
use crate::files::{Gap, Metric, OtherMetric, SeriesRow};
use crate::records::ServerRecord;

type Days = BTreeMap<Date, u64>;

/// The values that were measured, by metric and day.
#[derive(Debug, Default)]
pub(super) struct Measured(BTreeMap<String, Days>);

impl Measured {
    pub(super) fn set(&mut self, metric: impl ToString, day: Date, value: u64) {
        self.0.entry(metric.to_string()).or_default().insert(day, value);
    }

    /// Sets the metric `new` to each day's count, and `total` to the running total.
    pub(super) fn set_arrivals(&mut self, new: OtherMetric, total: OtherMetric, arrivals: Days) {
        let mut so_far = 0;
        for (day, count) in arrivals {
            so_far += count;
            self.set(new, day, count);
            self.set(total, day, so_far);
        }
    }

    /// Counts the catalogue's entries that were new on each published day, and their total.
    pub(super) fn set_tracked(&mut self, servers: &[ServerRecord], edition: &Edition) {
        let published = edition.earlier.iter().map(|(day, _)| *day).chain([edition.version]);
        let mut arrivals: BTreeMap<_, _> = published.map(|day| (day, 0)).collect();
        servers.iter().for_each(|server| *arrivals.entry(server.first_seen).or_default() += 1);
        self.set_arrivals(OtherMetric::TrackedNew, OtherMetric::TrackedTotal, arrivals);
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
                let last = gap.to.min(today);
                let span = gap.from.max(first).series(1.day()).take_while(|day| *day <= last);
                days.extend(span.map(|day| (day, Err(gap))));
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
