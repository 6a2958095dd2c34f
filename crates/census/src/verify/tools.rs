//! Checks that tool history and drift describe the same changes.

use std::collections::BTreeMap;

use super::{Log, is_sha256};
use crate::files::{Census, DataFile, DriftRow, Month, ToolHistoryRow};
use crate::utc_day;

/// A change as both files name it: server, later version and class.
type Key = (String, Option<String>, String);

pub(super) fn check(census: &Census, log: &mut Log) {
    let mut unexplained: BTreeMap<Key, Vec<(DataFile, u64)>> = BTreeMap::new();
    let mut is_whole = true;
    for file in census.files() {
        let DataFile::ToolHistory(month) = file else { continue };
        let mut previous = None;
        is_whole &= log.each(census.csv(file), |log, number, row: ToolHistoryRow| {
            let key = Some((row.server.clone(), row.sort_key()));
            let has_tools = row.failure_class.is_none();
            let filled = [
                row.tools_count.is_some(),
                row.description_sha256.is_some(),
                row.change_class.is_some(),
            ];
            let rules = [
                (previous <= key, "out of order"),
                (row.month() == month, "it belongs in another month's file"),
                (filled == [has_tools; 3], "it must have either a tool set or a failure class"),
                (row.description_sha256.as_deref().is_none_or(is_sha256), "its hash is malformed"),
            ];
            log.rules(file, number, &rules);
            previous = key;
            if let Some(class) = row.change_class.filter(|class| !class.kinds().is_empty()) {
                let change = (row.server, row.version, class.to_string());
                unexplained.entry(change).or_default().push((file, number));
            }
        });
    }
    let history_from = census.manifest().history_from;
    is_whole &= log.each(census.drift(), |log, number, row| {
        let flags = DriftRow::version_flags(row.from_version.as_deref(), row.to_version.as_deref());
        let counts = row.counts();
        let month = row.to_published_at.map(|at| Month::from(utc_day(at)));
        let may_be_left_out = history_from.is_some_and(|first| month.is_none_or(|m| m < first));
        let history = month.map_or("tool history".into(), |m| DataFile::ToolHistory(m).to_string());
        let change = (row.server, row.to_version, row.change_class.to_string());
        let in_history = unexplained.get_mut(&change).and_then(Vec::pop).is_some();
        let rules = [
            (!counts.is_empty(), "it counts no change"),
            (counts.change_class() == row.change_class, "change_class does not fit its counts"),
            (
                flags == (row.major_bump, row.zero_major, row.same_version),
                "major_bump, zero_major or same_version does not fit its versions",
            ),
            (in_history || may_be_left_out || !is_whole, &format!("{history} has no such change")),
        ];
        log.rules(DataFile::Drift, number, &rules);
    });
    for (file, number) in unexplained.into_values().flatten().filter(|_| is_whole) {
        log.problem(DataFile::Drift, format_args!("lacks the change in row {number} of {file}"));
    }
}
