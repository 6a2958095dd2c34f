//! Beginning a night, recording its results as they arrive, and finishing it.

use std::collections::HashMap;

use jiff::{Timestamp, civil::Date};
use rusqlite::Connection;

use super::columns::{Day, Moment, Queries, Text, server_key};
use super::history::{self, Night, Probed};
use super::{Result, Store, latest, tool_history, tool_lists};
use crate::{Origin, Reason, RosterPlace, ServerId, utc_day};

impl Store {
    /// Begins or continues the night of `started_at`'s UTC day, and returns that day. `roster`
    /// replaces any that the day had.
    pub fn begin_night(&self, started_at: Timestamp, roster: &[RosterPlace]) -> Result<Date> {
        let day = Day(utc_day(started_at));
        self.write(|db| {
            db.run(
                "INSERT INTO nights VALUES (?1, ?2)
                 ON CONFLICT DO UPDATE SET started_at = min(started_at, ?2)",
                (day, Moment(started_at)),
            )?;
            db.run("DELETE FROM progress WHERE day < ?", [day])?;
            db.run("DELETE FROM rosters WHERE day = ?", [day])?;
            for place in roster {
                let downloads = place.weekly_downloads.and_then(|count| i64::try_from(count).ok());
                db.run(
                    "INSERT OR REPLACE INTO rosters VALUES (?, ?, ?, ?)",
                    (day, place.rank, server_key(db, &place.server)?, downloads),
                )?;
            }
            Ok(day.0)
        })
    }

    /// Records results of a night that has begun, all or none.
    ///
    /// A later result for a server replaces that night's earlier one, unless it says less: our own
    /// error never hides what was learned, and "not attempted" never hides anything.
    pub fn record(&self, night: Date, results: &[Probed]) -> Result<()> {
        self.record_night(night, results, true)
    }

    /// `settles` says whether the results count as the night's progress.
    pub(super) fn record_night(
        &self,
        night: Date,
        results: &[Probed],
        settles: bool,
    ) -> Result<()> {
        self.write(|db| {
            results.iter().try_for_each(|probed| record(db, Day(night), probed, settles))
        })
    }

    /// The servers that an unfinished night need not probe again, with what it found.
    pub fn settled(&self, night: Date) -> Result<HashMap<ServerId, Reason>> {
        self.read(|db| {
            db.all(
                "SELECT name, reason FROM progress JOIN results USING (day, server)
                 JOIN servers ON servers.id = progress.server JOIN findings ON findings.id = finding
                 WHERE day = ?",
                [Day(night)],
                |row| row.try_into().map(|(Text(server), Text(reason))| (server, reason)),
            )
        })
    }

    /// Marks a night as finished, so that another run on its day starts afresh.
    pub fn finish_night(&self, night: Date) -> Result<()> {
        self.write(|db| db.run("DELETE FROM progress WHERE day = ?", [Day(night)]).map(drop))
    }

    /// Every night, oldest first.
    pub fn nights(&self) -> Result<Vec<Night>> {
        self.read(|db| {
            db.all("SELECT day, started_at FROM nights ORDER BY day", [], |row| {
                let (Day(day), Moment(started_at)) = row.try_into()?;
                Ok(Night { day, started_at })
            })
        })
    }

    /// A night's roster, by rank.
    pub fn roster(&self, night: Date) -> Result<Vec<RosterPlace>> {
        self.read(|db| {
            db.all(
                "SELECT rank, name, weekly_downloads FROM rosters JOIN servers ON id = server
                 WHERE day = ? ORDER BY rank",
                [Day(night)],
                |row| {
                    let (rank, Text(server), downloads): (_, _, Option<i64>) = row.try_into()?;
                    let weekly_downloads = downloads.map(i64::unsigned_abs);
                    Ok(RosterPlace { rank, server, weekly_downloads })
                },
            )
        })
    }
}

fn record(db: &Connection, night: Day, probed: &Probed, settles: bool) -> Result<()> {
    let Probed { observed_at, observation, .. } = probed;
    let server = server_key(db, &probed.server)?;
    let mut compared = None;
    if observation.reason != Reason::NotAttempted {
        let tools = observation.tools.as_ref();
        let list = tools.map(|tools| tool_lists::insert(db, server, tools)).transpose()?;
        let when = (night, Moment(*observed_at));
        compared = tool_history::note(db, server, Origin::Nightly, when, observation, list)?;
        latest::replace(db, server, night, *observed_at, observation, list)?;
    }
    history::insert(db, server, night, probed, compared)?;
    if settles && !observation.reason.is_transient() {
        db.run("INSERT OR IGNORE INTO progress VALUES (?, ?)", (night, server))?;
    }
    Ok(())
}
