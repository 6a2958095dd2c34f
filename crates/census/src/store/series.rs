//! Readings, gathered into one series for each signal of each subject.

use std::collections::{BTreeMap, HashMap};

use jiff::{ToSpan, civil::Date};
use rusqlite::Row;

use super::sql::{Day, Db, Text};
use super::{Result, Store, points};
use crate::{Measure, PackageId, Point, Reading, ReadingState, Series, Signal, Source, Subject};

/// A week of downloads that ended longer ago than this no longer earns a place on the roster.
const ROSTER_MEMORY_DAYS: i32 = 30;

impl Store {
    /// A subject's series, one for each signal ever asked for, with the points from `since` on.
    ///
    /// Each holds the figures of the source and query that last answered. Figures from other
    /// sources stay in the store, and are never mixed in.
    pub fn series(&self, subject: &Subject, since: Date) -> Result<Vec<Series>> {
        let sql = "SELECT signal, source, query, checked, state, cause, gone, points
                   FROM series WHERE subject = ?";
        self.db().all(sql, [Text(subject)], |row| read_series(row, since))
    }

    /// Every subject's series of one signal. With [`Date::MAX`] they hold only their last figure.
    pub fn series_of(&self, signal: Signal, since: Date) -> Result<HashMap<Subject, Series>> {
        let sql = "SELECT signal, source, query, checked, state, cause, gone, points, subject
                   FROM series WHERE signal = ?";
        self.db().all(sql, [signal.as_str()], |row| {
            Ok((row.get::<_, Text<_>>(8)?.0, read_series(row, since)?))
        })
    }

    /// Each package's downloads in the seven days that end on its last measured day, unless that
    /// is over a month before `today`.
    pub fn weekly_downloads(&self, today: Date) -> Result<HashMap<PackageId, u64>> {
        let oldest_end = today.saturating_sub(ROSTER_MEMORY_DAYS.days());
        let all = self.series_of(Signal::Downloads, oldest_end.saturating_sub(6.days()))?;
        let weeks = all.into_iter().filter_map(|(subject, series)| {
            let Subject::Package(package) = subject else { return None };
            let start = series.last.filter(|last| last.day >= oldest_end)?.day - 6.days();
            let week = series.points.iter().rev().take_while(|point| point.day >= start);
            Some((package, week.fold(0u64, |sum, point| sum.saturating_add(point.value))))
        });
        Ok(weeks.collect())
    }
}

fn read_series(row: &Row<'_>, since: Date) -> rusqlite::Result<Series> {
    let (newest, points) = points::unpack(row.get_ref(7)?.as_blob()?, since).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(7, rusqlite::types::Type::Blob, error.into())
    })?;
    let gone: bool = row.get(6)?;
    Ok(Series {
        signal: row.get::<_, Text<_>>(0)?.0,
        source: row.get::<_, Text<_>>(1)?.0,
        query: row.get(2)?,
        checked: row.get::<_, Day>(3)?.0,
        state: row.get::<_, Text<_>>(4)?.0,
        cause: row.get(5)?,
        last: newest.filter(|_| !gone),
        points,
    })
}

pub(super) fn record(db: &Db, reading: &Reading) -> Result<()> {
    let Reading { subject, signal, source, query, day, measure } = reading;
    let (subject, signal) = (subject.to_string(), signal.as_str());
    let state = measure.state();
    let current: Option<(Text<Source>, String, Vec<u8>)> = db.first(
        "SELECT source, query, points FROM series WHERE subject = ? AND signal = ?",
        (&subject, signal),
        |row| row.try_into(),
    )?;
    let stored = match current {
        // A failed reading keeps the stored figures, even if it came from another source.
        Some((.., stored)) if measure.cause().is_some() && !stored.is_empty() => {
            let sql = "UPDATE series SET checked = ?, state = ?, cause = ?
                       WHERE subject = ? AND signal = ?";
            let row = (Day(*day), state.as_str(), measure.cause(), &subject, signal);
            return db.run(sql, row).map(drop);
        }
        Some((Text(from), asked, stored)) if from == *source && asked == *query => stored,
        Some((from, asked, stored)) => {
            if !stored.is_empty() {
                let row = (&subject, signal, from, asked, stored);
                db.run("INSERT OR REPLACE INTO former_series VALUES (?, ?, ?, ?, ?)", row)?;
            }
            let sql = "DELETE FROM former_series
                       WHERE subject = ? AND signal = ? AND source = ? AND query = ?
                       RETURNING points";
            db.value(sql, (&subject, signal, source.as_str(), query))?.unwrap_or_default()
        }
        None => Vec::new(),
    };
    let row = (
        &subject,
        signal,
        source.as_str(),
        query,
        Day(*day),
        state.as_str(),
        measure.cause(),
        state == ReadingState::NotFound,
        with_figures(stored, reading)?,
    );
    db.run("INSERT OR REPLACE INTO series VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row).map(drop)
}

fn with_figures(stored: Vec<u8>, reading: &Reading) -> Result<Vec<u8>> {
    let Reading { signal, day, ref measure, .. } = *reading;
    let (figures, estimate) = match *measure {
        Measure::Value(value) => (&[(day, Some(value))][..], false),
        Measure::Estimate(value) => (&[(day, Some(value))][..], true),
        Measure::Days(ref days) => (&days[..], false),
        _ => return Ok(stored),
    };
    let Some(first) = figures.iter().map(|(day, _)| *day).min() else { return Ok(stored) };
    let (_, mut all) = points::unpack(&stored, Date::MIN)?;
    let touched = all.drain(all.partition_point(|point| point.day < first)..);
    let mut touched: BTreeMap<_, _> = touched.map(|point| (point.day, point)).collect();
    // A stored zero is removed if the day turns out to be missing. A positive daily count is
    // never replaced by zero or removed.
    let is_flow = signal.is_daily_flow();
    for &(day, value) in figures {
        match value {
            Some(0) if touched.get(&day).is_some_and(|known| known.value > 0 && is_flow) => {}
            Some(value) => drop(touched.insert(day, Point { day, value, estimate })),
            None if touched.get(&day).is_some_and(|known| known.value == 0) => {
                touched.remove(&day);
            }
            None => {}
        }
    }
    all.extend(touched.into_values());
    Ok(points::pack(&all))
}

/// Removes the figures of later days, and the series that have no others.
pub(super) fn forget_after(db: &Db, last: Day) -> Result<()> {
    let kept = |stored: &[u8]| {
        let (_, mut all) = points::unpack(stored, Date::MIN)?;
        all.retain(|point| point.day <= last.0);
        Ok::<_, super::StoreError>(all.last().map(|newest| (Day(newest.day), points::pack(&all))))
    };
    let sql = "SELECT subject, signal, points FROM series WHERE checked > ?";
    let later: Vec<(String, String, Vec<u8>)> = db.all(sql, [last], |row| row.try_into())?;
    for (subject, signal, stored) in later {
        match kept(&stored)? {
            Some((newest, points)) => db.run(
                "UPDATE series SET checked = ?, state = ?, cause = NULL, gone = 0, points = ?
                 WHERE subject = ? AND signal = ?",
                (newest, ReadingState::Value.as_str(), points, subject, signal),
            ),
            None => {
                db.run("DELETE FROM series WHERE subject = ? AND signal = ?", (subject, signal))
            }
        }?;
    }
    let sql = "SELECT rowid, points FROM former_series";
    for (row, stored) in db.all::<(i64, Vec<u8>), Vec<_>>(sql, [], |row| row.try_into())? {
        match kept(&stored)? {
            Some((_, points)) => {
                db.run("UPDATE former_series SET points = ? WHERE rowid = ?", (points, row))
            }
            None => db.run("DELETE FROM former_series WHERE rowid = ?", [row]),
        }?;
    }
    Ok(())
}
