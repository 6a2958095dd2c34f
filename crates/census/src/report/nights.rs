//! Server history, rosters, and the metrics that are counted from each night's results.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::civil::Date;
use rayon::prelude::*;

use super::data_dir::DataDir;
use super::text_rules::ListsByDay;
use super::{Edition, edits::Edits, error::Result, series::Measured};
use crate::files::{
    Count, DataFile, FailureClass, Month, OutcomeCounts, RosterRow, ServerHistoryRow,
};
use crate::store::{ProbeRecord, Store, ToolListId};
use crate::{Family, Outcome};

/// One night's results, the roster's first. They have yet to pass through [`Edits::correct`].
type Results<'a> = [(Family, &'a ProbeRecord)];

/// Writes the files of the months that are kept, and counts every night.
pub(super) fn write(
    store: &Store,
    edition: &Edition,
    edits: &Edits,
    data: &DataDir,
) -> Result<(Measured, ListsByDay)> {
    let history = store.history()?;
    let days: Vec<Date> = store.nights()?.iter().map(|night| night.day).collect();
    let write_month = |days: &[Date]| {
        let month = Month::from(days[0]);
        let mut counted = Vec::new();
        let mut by_family: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for &night in days {
            let mut results = history.night(night)?;
            results.retain(|(_, record)| !edits.hides(&record.server));
            counted.push(Counted::new(night, &results, edits));
            if edition.keeps(month) {
                write_roster(store, night, &results, edits, data)?;
                for (family, record) in results {
                    by_family.entry(family.as_str()).or_default().push((family, night, record));
                }
            }
        }
        if !by_family.is_empty() {
            let row =
                |(family, night, record)| history_row(family, night, &edits.correct(record, night));
            data.csv(DataFile::ServerHistory(month), by_family.into_values().flatten().map(row))?;
        }
        Ok(counted)
    };
    let months = days.par_chunk_by(|a, b| Month::from(*a) == Month::from(*b));
    let months: Vec<_> = months.map(write_month).collect::<Result<_>>()?;
    let (mut measured, mut listed) = (Measured::default(), ListsByDay::new());
    for Counted { night, tallies, lists } in months.into_iter().flatten() {
        for (&family, tally) in &tallies {
            Count::all()
                .for_each(|count| measured.set(count.metric(family), night, tally.get(count)));
        }
        if tallies.values().any(|tally| tally.get(Count::Attempted) > 0) {
            listed.push((night, lists));
        }
    }
    Ok((measured, listed))
}

/// What the series need of one night.
struct Counted {
    night: Date,
    tallies: BTreeMap<Family, OutcomeCounts>,
    lists: Vec<ToolListId>,
}

impl Counted {
    fn new(night: Date, results: &Results, edits: &Edits) -> Self {
        let (mut tallies, mut lists) = (BTreeMap::<_, OutcomeCounts>::new(), Vec::new());
        let mut on_roster = HashSet::new();
        for (family, record) in results {
            let ProbeRecord { reason, tools, .. } = *edits.correct(record, night);
            tallies.entry(*family).or_default().add(reason.outcome(), reason.counts_against());
            // A server on the roster may be swept too. It is probed once, and its tools count once.
            let is_new = match family {
                Family::Nightly => on_roster.insert(&record.server),
                Family::WeeklySweep | Family::SetupSweep => !on_roster.contains(&record.server),
                Family::RemoteDaily => true,
            };
            lists.extend(tools.filter(|_| is_new));
        }
        Self { night, tallies, lists }
    }
}

fn write_roster(
    store: &Store,
    night: Date,
    results: &Results,
    edits: &Edits,
    data: &DataDir,
) -> Result<()> {
    let nightly = results.iter().filter(|(family, _)| *family == Family::Nightly);
    let found: HashMap<_, _> = nightly.map(|(_, record)| (&record.server, record)).collect();
    let mut places = store.roster(night)?;
    places.retain(|place| !edits.hides(&place.server));
    if places.is_empty() {
        return Ok(());
    }
    let rows = places.into_iter().map(|place| {
        // A run that was stopped leaves places without a result.
        let record = found.get(&place.server).map(|record| edits.correct(record, night));
        RosterRow {
            rank: place.rank,
            version: record.as_ref().and_then(|record| record.version.clone()),
            weekly_downloads: place.weekly_downloads,
            outcome: record.map_or(Outcome::Skipped, |record| record.reason.outcome()),
            server: place.server,
        }
    });
    data.csv(DataFile::Roster(night), rows).map(drop)
}

fn history_row(family: Family, night_utc: Date, record: &ProbeRecord) -> ServerHistoryRow {
    let outcome = record.reason.outcome();
    ServerHistoryRow {
        family,
        server: record.server.clone(),
        version: record.version.clone(),
        night_utc,
        outcome,
        failure_class: FailureClass::of(outcome),
        tool_count: record.tool_count.filter(|count| *count > 0),
        description_sha256: record.description_sha256.clone(),
    }
}
