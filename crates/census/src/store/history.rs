//! One small result for each server, night and family.

use std::collections::HashMap;

use jiff::{Timestamp, civil::Date};
use rusqlite::Row;

use super::sql::{Day, Db, Hex, Moment, Text};
use super::{Result, Store, StoreError, ToolListId};
use crate::{Family, Observation, Reason, ServerId};

/// A UTC day on which probing began.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Night {
    /// The day that dates its results.
    pub day: Date,
    /// When its first run or plan began.
    pub started_at: Timestamp,
}

/// One probe, ready to be recorded.
#[derive(Debug, Clone, PartialEq)]
pub struct Probed {
    /// What was probed.
    pub server: ServerId,
    /// The families that it counts in. With none, it affects only the server's status and tools.
    pub families: Vec<Family>,
    /// When the probe ended.
    pub observed_at: Timestamp,
    /// What it found. Its `description_sha256` must be that of its tools.
    pub observation: Observation,
}

/// Families by the number that is stored for them. Add only at the end.
const FAMILIES: [Family; 4] =
    [Family::RemoteDaily, Family::Nightly, Family::WeeklySweep, Family::SetupSweep];
/// The number for a result that was requested outside the schedule, and counts in no family.
const UNSCHEDULED: u8 = u8::MAX;

/// One recorded probe result. It describes the launch that decided the outcome.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProbeRecord {
    /// The server.
    pub server: ServerId,
    /// The version that was tried, if it is a package and one was resolved.
    pub version: Option<String>,
    /// The outcome's reason.
    pub reason: Reason,
    /// How many tools that launch listed, if it gave a list.
    pub tool_count: Option<u32>,
    /// The hash of that list, if it was whole.
    pub description_sha256: Option<String>,
    /// The complete list from any launch that night, including a retry with placeholders.
    pub tools: Option<ToolListId>,
}

/// Reads nights one at a time. Each distinct [`ProbeRecord`] is loaded once, however often it recurs.
#[derive(Debug)]
pub struct History<'store> {
    store: &'store Store,
    /// Sorted by server.
    records: Vec<ProbeRecord>,
    positions: HashMap<i64, u32>,
}

impl Store {
    /// Prepares to read the results recorded so far.
    pub fn history(&self) -> Result<History<'_>> {
        let mut positions = HashMap::new();
        let sql = "SELECT findings.id, name, version, reason, tool_count, sha256, tools
                   FROM servers CROSS JOIN findings ON server = servers.id ORDER BY name";
        let records = self.db().all(sql, [], |row| {
            positions.insert(row.get(0)?, positions.len() as u32);
            read_record(row)
        })?;
        Ok(History { store: self, records, positions })
    }

    /// One server's result on each night, oldest first.
    pub fn records_of(&self, server: &ServerId) -> Result<Vec<(Night, ProbeRecord)>> {
        let sql =
            "SELECT DISTINCT day, name, version, reason, tool_count, sha256, tools, started_at
                   FROM servers CROSS JOIN nights CROSS JOIN results USING (day)
                   JOIN findings ON findings.id = finding
                   WHERE name = ? AND results.server = servers.id ORDER BY day";
        self.db().all(sql, [server.as_str()], |row| {
            let (Day(day), Moment(started_at)) = (row.get(0)?, row.get(7)?);
            Ok((Night { day, started_at }, read_record(row)?))
        })
    }
}

/// Reads the six columns that follow a row's first.
fn read_record(row: &Row<'_>) -> rusqlite::Result<ProbeRecord> {
    Ok(ProbeRecord {
        server: row.get::<_, Text<_>>(1)?.0,
        version: row.get(2)?,
        reason: row.get::<_, Text<_>>(3)?.0,
        tool_count: row.get(4)?,
        description_sha256: row.get::<_, Option<Hex<_>>>(5)?.map(|hex| hex.0),
        tools: row.get::<_, Option<_>>(6)?.map(ToolListId),
    })
}

impl History<'_> {
    /// Every distinct record, sorted by server.
    pub fn records(&self) -> &[ProbeRecord] {
        &self.records
    }

    /// A night's results, skipped ones included, in the order of [`Family::ALL`] and then by server.
    pub fn night(&self, night: Date) -> Result<Vec<(Family, &ProbeRecord)>> {
        let sql = "SELECT family, finding FROM results WHERE day = ? AND family != ?";
        let results: Option<Vec<_>> =
            self.store.db().all(sql, (Day(night), UNSCHEDULED), |row| {
                let family = FAMILIES.get(usize::from(row.get::<_, u8>(0)?)).copied();
                Ok(family.zip(self.positions.get(&row.get(1)?).copied()))
            })?;
        let mut results = results.ok_or_else(|| StoreError::damaged("a finding is missing"))?;
        results.sort_unstable();
        Ok(results.into_iter().map(|(family, at)| (family, &self.records[at as usize])).collect())
    }
}

pub(super) fn insert(
    db: &Db,
    server: i64,
    night: Day,
    probed: &Probed,
    tools: Option<ToolListId>,
) -> Result<()> {
    let reason = probed.observation.reason;
    let overtaken = db.first(
        "SELECT 1 FROM observations
         WHERE server = ? AND day = ? AND conclusive = ? AND observed_at > ?",
        (server, night, reason.is_conclusive(), Moment(probed.observed_at)),
        |_| Ok(()),
    )?;
    let weight = |reason: Reason| (reason.is_conclusive(), reason != Reason::NotAttempted);
    let earlier = db.first(
        "SELECT finding, reason FROM results JOIN findings ON id = finding
         WHERE day = ? AND results.server = ?",
        (night, server),
        |row| <(i64, Text<Reason>)>::try_from(row),
    )?;
    let record = match earlier {
        Some((kept, Text(was))) if weight(was) > weight(reason) || overtaken.is_some() => kept,
        _ => record_key(db, server, probed, tools)?,
    };
    let insert = |family: u8| {
        db.run("INSERT INTO results VALUES (?, ?, ?, ?)", (night, server, family, record))
    };
    if probed.families.is_empty() {
        let sql = "UPDATE results SET finding = ?3 WHERE day = ?1 AND server = ?2";
        if db.run(sql, (night, server, record))? == 0 {
            insert(UNSCHEDULED)?;
        }
        return Ok(());
    }
    db.run("DELETE FROM results WHERE day = ? AND server = ?", (night, server))?;
    for (number, _) in (0u8..).zip(FAMILIES).filter(|(_, f)| probed.families.contains(f)) {
        insert(number)?;
    }
    Ok(())
}

fn record_key(
    db: &Db,
    server: i64,
    Probed { observation, .. }: &Probed,
    tools: Option<ToolListId>,
) -> Result<i64> {
    let unaided = observation.unaided_tools();
    let sha256 = if observation.conditions.guessed {
        unaided.map(|tools| tools.description_sha256())
    } else {
        observation.whole_tools().and(observation.description_sha256.clone())
    };
    let columns = rusqlite::params![
        server,
        observation.version,
        observation.reason.as_str(),
        unaided.map(|tools| tools.len() as i64),
        sha256.as_deref().map(Hex),
        tools.map(|list| list.0),
    ];
    let sql = "SELECT id FROM findings WHERE server = ? AND version IS ? AND reason = ?
               AND tool_count IS ? AND sha256 IS ? AND tools IS ?";
    match db.value(sql, columns)? {
        Some(key) => Ok(key),
        None => db.insert("INSERT INTO findings VALUES (NULL, ?, ?, ?, ?, ?, ?)", columns),
    }
}
