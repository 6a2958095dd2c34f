//! Server history, rosters, and the metrics that are counted from each night's results.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Deref;

use jiff::civil::Date;
use rayon::prelude::*;

use super::data_dir::DataDir;
use super::text_rules::ListsByDay;
use super::{Edition, edits::Edits, error::Result, series::Measured};
use crate::files::{Count, DataFile, FailureClass, Month, Tally};
use crate::files::{RosterRow, ServerHistoryRow};
use crate::store::{self, ProbeRecord, Store, ToolListId};
use crate::{Family, Outcome};

/// A record as it is published. Only a void one is a copy, boxed to keep a month's rows small.
enum Corrected<'a> {
    Same(&'a ProbeRecord),
    Void(Box<ProbeRecord>),
}

impl Deref for Corrected<'_> {
    type Target = ProbeRecord;

    fn deref(&self) -> &ProbeRecord {
        match self {
            Self::Same(record) => record,
            Self::Void(record) => record,
        }
    }
}

/// One night's results after corrections, the roster's first.
type Results<'a> = [(Family, Corrected<'a>)];

/// Writes the files of the months that are kept, and counts every night.
pub(super) fn write(
    store: &Store,
    edition: &Edition,
    edits: &Edits,
    data: &DataDir,
) -> Result<(Measured, ListsByDay)> {
    let nights = Nights { store, edits, history: store.history()? };
    let days: Vec<Date> = store.nights()?.iter().map(|night| night.day).collect();
    let months = days.par_chunk_by(|a, b| Month::from(*a) == Month::from(*b)).map(|days| {
        let data = edition.keeps(days[0].into()).then_some(data);
        nights.month(days, data)
    });
    let (mut measured, mut listed) = (Measured::default(), ListsByDay::new());
    for Counted { night, tallies, lists } in
        months.collect::<Result<Vec<_>>>()?.into_iter().flatten()
    {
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
    tallies: BTreeMap<Family, Tally>,
    lists: Vec<ToolListId>,
}

impl Counted {
    fn new(night: Date, results: &Results) -> Self {
        let (mut tallies, mut lists) = (BTreeMap::<_, Tally>::new(), Vec::new());
        let mut on_roster = HashSet::new();
        for (family, record) in results {
            let ProbeRecord { server, reason, tools, .. } = &**record;
            tallies.entry(*family).or_default().add(reason.outcome(), reason.counts_against());
            // A server on the roster may be swept too. It is probed once, and its tools count once.
            let is_new = match family {
                Family::Nightly => on_roster.insert(server),
                Family::WeeklySweep | Family::SetupSweep => !on_roster.contains(server),
                Family::RemoteDaily => true,
            };
            lists.extend(tools.filter(|_| is_new));
        }
        Self { night, tallies, lists }
    }
}

struct Nights<'a> {
    store: &'a Store,
    edits: &'a Edits,
    history: store::History<'a>,
}

impl Nights<'_> {
    fn month(&self, days: &[Date], data: Option<&DataDir>) -> Result<Vec<Counted>> {
        let mut counted = Vec::new();
        let mut by_family: BTreeMap<&str, Vec<(Family, Date, Corrected)>> = BTreeMap::new();
        for &night in days {
            let results = self.results(night)?;
            counted.push(Counted::new(night, &results));
            let Some(data) = data else { continue };
            self.write_roster(night, &results, data)?;
            for (family, record) in results {
                by_family.entry(family.as_str()).or_default().push((family, night, record));
            }
        }
        if let Some(data) = data.filter(|_| !by_family.is_empty()) {
            let rows = by_family.into_values().flatten().map(history_row);
            data.csv(DataFile::ServerHistory(days[0].into()), rows)?;
        }
        Ok(counted)
    }

    fn results(&self, night: Date) -> Result<Vec<(Family, Corrected<'_>)>> {
        let results = self.history.night(night)?.into_iter();
        let shown = results.filter(|(_, record)| !self.edits.hides(&record.server));
        let corrected = shown.map(|(family, record)| match self.edits.voided(record, night) {
            Some(void) => (family, Corrected::Void(Box::new(void))),
            None => (family, Corrected::Same(record)),
        });
        Ok(corrected.collect())
    }

    fn write_roster(&self, night: Date, results: &Results, data: &DataDir) -> Result<()> {
        let nightly = results.iter().filter(|(family, _)| *family == Family::Nightly);
        let found: HashMap<_, _> = nightly.map(|(_, record)| (&record.server, record)).collect();
        let mut places = self.store.roster(night)?;
        places.retain(|place| !self.edits.hides(&place.server));
        if places.is_empty() {
            return Ok(());
        }
        let rows = places.into_iter().map(|place| {
            // A run that was stopped leaves places without a result.
            let record = found.get(&place.server);
            RosterRow {
                rank: place.rank,
                version: record.and_then(|record| record.version.clone()),
                weekly_downloads: place.weekly_downloads,
                outcome: record.map_or(Outcome::Skipped, |record| record.reason.outcome()),
                server: place.server,
            }
        });
        data.csv(DataFile::Roster(night), rows).map(drop)
    }
}

fn history_row((family, night_utc, record): (Family, Date, Corrected)) -> ServerHistoryRow {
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
