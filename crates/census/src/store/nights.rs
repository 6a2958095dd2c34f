//! Beginning a night, recording its results as they arrive, and finishing it.

use std::collections::HashMap;

use jiff::{Timestamp, civil::Date};

use super::history::{self, Night, Probed};
use super::sql::{Day, Db, Moment, Text, server_key};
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
    /// A later result for a server replaces that night's earlier one, with two exceptions: our own
    /// error never replaces a conclusive result, and "not attempted" never replaces anything.
    pub fn record(&self, night: Date, results: &[Probed]) -> Result<()> {
        self.record_all(night, results, true)
    }

    /// With `mark_done`, a run that resumes the night skips these servers.
    pub(super) fn record_all(&self, night: Date, all: &[Probed], mark_done: bool) -> Result<()> {
        self.write(|db| all.iter().try_for_each(|probed| record(db, Day(night), probed, mark_done)))
    }

    /// The servers that an unfinished night need not probe again, with what it found.
    pub fn settled(&self, night: Date) -> Result<HashMap<ServerId, Reason>> {
        let sql = "SELECT name, reason FROM progress JOIN results USING (day, server)
                   JOIN servers ON servers.id = progress.server
                   JOIN findings ON findings.id = finding WHERE day = ?";
        self.db().all(sql, [Day(night)], |row| {
            row.try_into().map(|(Text(server), Text(reason))| (server, reason))
        })
    }

    /// Marks a night as finished, so that another run on its day starts afresh.
    pub fn finish_night(&self, night: Date) -> Result<()> {
        self.write(|db| db.run("DELETE FROM progress WHERE day = ?", [Day(night)]).map(drop))
    }

    /// Every night, oldest first.
    pub fn nights(&self) -> Result<Vec<Night>> {
        self.db().all("SELECT day, started_at FROM nights ORDER BY day", [], |row| {
            let (Day(day), Moment(started_at)) = row.try_into()?;
            Ok(Night { day, started_at })
        })
    }

    /// A night's roster, by rank.
    pub fn roster(&self, night: Date) -> Result<Vec<RosterPlace>> {
        let sql = "SELECT rank, name, weekly_downloads FROM rosters JOIN servers ON id = server
                   WHERE day = ? ORDER BY rank";
        self.db().all(sql, [Day(night)], |row| {
            let (rank, Text(server), downloads): (_, _, Option<i64>) = row.try_into()?;
            Ok(RosterPlace { rank, server, weekly_downloads: downloads.map(i64::unsigned_abs) })
        })
    }
}

fn record(db: &Db, night: Day, probed: &Probed, mark_done: bool) -> Result<()> {
    let Probed { observed_at, observation, .. } = probed;
    let server = server_key(db, &probed.server)?;
    let mut compared = None;
    if observation.reason != Reason::NotAttempted {
        let tools = observation.tools.as_ref();
        let list = tools.map(|tools| tool_lists::insert(db, server, tools)).transpose()?;
        let when = (night, Moment(*observed_at));
        compared =
            tool_history::add_observation(db, server, Origin::Nightly, when, observation, list)?;
        latest::replace(db, server, night, *observed_at, observation, list)?;
    }
    history::insert(db, server, night, probed, compared)?;
    if mark_done && !observation.reason.is_transient() {
        db.run("INSERT OR IGNORE INTO progress VALUES (?, ?)", (night, server))?;
    }
    Ok(())
}
