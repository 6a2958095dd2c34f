//! Checks the series against the schema, and its two files against each other.

use std::collections::{BTreeMap, HashMap};

use jiff::civil::Date;

use super::Log;
use crate::files::{Census, DataFile, OtherMetric, Schema, SeriesFile, SeriesRow};

const CSV: DataFile = DataFile::Series;

/// The published values, by metric and day. One in a gap is `None`.
pub(super) type Values = BTreeMap<String, BTreeMap<Date, Option<u64>>>;

pub(super) fn check(census: &Census, schema: &Schema, log: &mut Log) -> Option<Values> {
    let metrics: HashMap<_, _> = schema.metrics.iter().map(|m| (&m.definition.metric, m)).collect();
    let mut rows: Vec<SeriesRow> = Vec::new();
    let is_whole = log.each(census.series(), |log, number, row| {
        let key = (&row.metric, row.date_utc);
        let metric = metrics.get(&row.metric).map(|metric| &metric.definition);
        let in_gap = schema.gaps.iter().any(|gap| gap.gap.covers(&row.metric, row.date_utc));
        let rules = [
            (rows.last().is_none_or(|r| (&r.metric, r.date_utc) < key), "out of order or repeated"),
            (
                metric.is_some_and(|metric| (&metric.unit, metric.kind) == (&row.unit, row.kind)),
                "schema.json has no such metric, unit and kind",
            ),
            (row.value.is_some() || in_gap, "no value, and schema.json declares no gap"),
            (row.value.is_none() || !in_gap, "a value, on a day that schema.json calls a gap"),
        ];
        log.rules(CSV, number, &rules);
        rows.push(row);
    });
    if !is_whole {
        return None;
    }
    if let Some(json) = log.read(census.json::<SeriesFile>(DataFile::SeriesJson)) {
        log.expect(DataFile::SeriesJson, "version", json.version, schema.version);
        if json.rows != rows {
            let same = json.rows.iter().zip(&rows).take_while(|(a, b)| a == b).count();
            log.problem(DataFile::SeriesJson, format_args!("row {} differs from {CSV}", same + 1));
        }
    }
    let mut values = Values::new();
    for row in rows {
        values.entry(row.metric).or_default().insert(row.date_utc, row.value);
    }
    for (id, days) in &values {
        let first = days.iter().find(|(_, value)| value.is_some()).map(|(day, _)| *day);
        if metrics.get(id).is_some_and(|metric| metric.first_measured != first) {
            log.problem(DataFile::Schema, format_args!("{id} starts on another day in {CSV}"));
        }
    }
    if schema.generator.is_some() {
        check_total(&values, OtherMetric::SkillFilesNew, OtherMetric::SkillFilesTotal, log);
        check_total(&values, OtherMetric::TrackedNew, OtherMetric::TrackedTotal, log);
    }
    Some(values)
}

fn check_total(values: &Values, new: OtherMetric, total: OtherMetric, log: &mut Log) {
    let mut before = Some(0u64);
    for (day, &value) in values.get(total.as_str()).into_iter().flatten() {
        let added = values.get(new.as_str()).and_then(|days| *days.get(day)?);
        if let (Some(before), Some(added), Some(value)) = (before, added, value) {
            log.expect(CSV, &format!("{total} on {day}"), value, before.saturating_add(added));
        }
        before = value;
    }
}
