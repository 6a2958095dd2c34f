//! Each change in what a server lists, and the versions that listed nothing.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use jiff::{Timestamp, civil::Date};
use rusqlite::{Row, params};

use super::sql::{Day, Db, Hex, Json, Moment, Text, server_key};
use super::{Result, Store, ToolListId, tool_lists};
use crate::{Conditions, Observation, Origin, Reason, ServerId, utc_day};

/// A period in which a server gave the same complete tool list. A new one begins when the version,
/// the conditions or the list changes, so a change and its revert are two sightings.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sighting {
    /// The package version. A remote server has none.
    pub version: Option<String>,
    /// When the registry says that version was published.
    pub published_at: Option<Timestamp>,
    /// When the list was first seen.
    pub observed_at: Timestamp,
    /// When it was last seen.
    pub last_seen_at: Timestamp,
    /// The nights of those two moments. A backfill uses its UTC day.
    pub nights: RangeInclusive<Date>,
    /// How it came to be probed.
    pub origin: Origin,
    /// What the server was given. Its `args` may be secret.
    pub conditions: Conditions,
    /// How many tools there were.
    pub tool_count: u32,
    /// Their hash.
    pub description_sha256: String,
    /// The tools, for [`Store::tool_list`].
    pub tools: ToolListId,
}

/// A version that was tried and has never given a whole tool list.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnlistedVersion {
    /// The version.
    pub version: String,
    /// When the registry says it was published.
    pub published_at: Option<Timestamp>,
    /// When it was first tried.
    pub observed_at: Timestamp,
    /// The night of that moment. A backfill uses its UTC day.
    pub night: Date,
    /// How it came to be tried.
    pub origin: Origin,
    /// What happened then.
    pub reason: Reason,
}

/// Everything known of one server's tools over time. Both lists are ordered by publish time (else
/// first sighting), then by first sighting.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ToolHistory {
    /// The lists.
    pub sightings: Vec<Sighting>,
    /// The versions without one.
    pub unlisted: Vec<UnlistedVersion>,
}

impl Store {
    /// One server's tool history, which is empty if nothing is known.
    pub fn tool_history(&self, server: &ServerId) -> Result<ToolHistory> {
        let histories = read(&self.db(), "name = ?", server.as_str())?;
        Ok(histories.into_values().next().unwrap_or_default())
    }

    /// The tool history of every server that has one.
    pub fn tool_histories(&self) -> Result<BTreeMap<ServerId, ToolHistory>> {
        read(&self.db(), "name > ?", "")
    }

    /// Records a probe of an older version. It enters tool history only, and no night's counts.
    pub fn record_backfill(
        &self,
        server: &ServerId,
        observed_at: Timestamp,
        observation: &Observation,
    ) -> Result<()> {
        self.write(|db| {
            let server = server_key(db, server)?;
            let tools = observation.whole_tools();
            let list = tools.map(|tools| tool_lists::insert(db, server, tools)).transpose()?;
            let when = (Day(utc_day(observed_at)), Moment(observed_at));
            add_observation(db, server, Origin::Backfill, when, observation, list)?;
            list.map_or(Ok(()), |list| tool_lists::release(db, list))
        })
    }
}

fn read(db: &Db, filter: &str, name: &str) -> Result<BTreeMap<ServerId, ToolHistory>> {
    let select = |table: &str, columns: &str, tie: &str| {
        format!(
            "SELECT name, version, published_at, observed_at, origin, {columns}
             FROM servers CROSS JOIN {table} ON server = servers.id WHERE {filter}
             ORDER BY name, coalesce(published_at, observed_at), observed_at, {tie}"
        )
    };
    let mut histories = BTreeMap::<ServerId, ToolHistory>::new();
    let server = |row: &Row<'_>| row.get(0).map(|Text(server)| server);
    let published_at = |row: &Row<'_>| row.get(2).map(|at: Option<Moment>| at.map(|at| at.0));
    let sightings = select(
        "sightings",
        "conditions, tool_count, sha256, tools, last_seen_at, first_night, last_night",
        "version, sightings.id",
    );
    db.all::<_, ()>(&sightings, [name], |row| {
        histories.entry(server(row)?).or_default().sightings.push(Sighting {
            version: row.get(1)?,
            published_at: published_at(row)?,
            observed_at: row.get::<_, Moment>(3)?.0,
            last_seen_at: row.get::<_, Moment>(9)?.0,
            nights: row.get::<_, Day>(10)?.0..=row.get::<_, Day>(11)?.0,
            origin: row.get::<_, Text<_>>(4)?.0,
            conditions: row.get::<_, Json<_>>(5)?.0,
            tool_count: row.get(6)?,
            description_sha256: row.get::<_, Hex<_>>(7)?.0,
            tools: ToolListId(row.get(8)?),
        });
        Ok(())
    })?;
    db.all::<_, ()>(&select("unlisted_versions", "reason, night", "version"), [name], |row| {
        histories.entry(server(row)?).or_default().unlisted.push(UnlistedVersion {
            version: row.get(1)?,
            published_at: published_at(row)?,
            observed_at: row.get::<_, Moment>(3)?.0,
            origin: row.get::<_, Text<_>>(4)?.0,
            reason: row.get::<_, Text<_>>(5)?.0,
            night: row.get::<_, Day>(6)?.0,
        });
        Ok(())
    })?;
    Ok(histories)
}

/// Adds an observation to tool history. Returns the list of the sighting that it belongs to.
pub(super) fn add_observation(
    db: &Db,
    server: i64,
    origin: Origin,
    (night, at): (Day, Moment),
    seen: &Observation,
    list: Option<ToolListId>,
) -> Result<Option<ToolListId>> {
    let published_at = seen.published_at.map(Moment);
    let (Some(tools), Some(sha256), Some(list)) =
        (seen.whole_tools(), seen.description_sha256.as_deref(), list)
    else {
        // A backfill also records permanent errors on our side, or it would retry them for ever.
        let is_final = seen.reason.is_conclusive()
            || origin == Origin::Backfill && !seen.reason.is_transient();
        if is_final && seen.version.is_some() {
            db.run(
                "INSERT OR IGNORE INTO unlisted_versions SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7
                 WHERE NOT EXISTS (SELECT 1 FROM sightings WHERE server = ?1 AND version = ?2)",
                (server, &seen.version, published_at, Text(origin), at, Text(seen.reason), night),
            )?;
        }
        return Ok(None);
    };
    let conditions = Json(&seen.conditions);
    let neighbour = |side: &str| {
        let sql = format!(
            "SELECT id, sha256 = ?, tools FROM sightings
             WHERE server = ? AND version IS ? AND conditions = ? AND {side} LIMIT 1"
        );
        db.first(&sql, (Hex(sha256), server, &seen.version, &conditions, at), |row| {
            <(i64, bool, i64)>::try_from(row)
        })
    };
    // Results can be merged late, so this one may fall before or inside a known sighting.
    let before = neighbour("observed_at <= ? ORDER BY observed_at DESC, id DESC")?;
    if let Some((sighting, false, _)) = before {
        split(db, sighting, at)?;
    }
    let same = match before {
        Some((_, true, _)) => before,
        _ => neighbour("observed_at > ? ORDER BY observed_at, id")?.filter(|(_, same, _)| *same),
    };
    if let Some((sighting, _, first_list)) = same {
        db.run(
            "UPDATE sightings SET observed_at = min(observed_at, ?1),
             last_seen_at = max(last_seen_at, ?1), published_at = coalesce(published_at, ?2),
             first_night = min(first_night, ?3), last_night = max(last_night, ?3) WHERE id = ?4",
            (at, published_at, night, sighting),
        )?;
        return Ok(Some(ToolListId(first_list)));
    }
    db.run(
        "INSERT INTO sightings VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?6, ?7, ?8, ?9, ?10, ?10)",
        params![
            server,
            seen.version,
            conditions,
            published_at,
            origin.as_str(),
            at,
            tools.len() as i64,
            Hex(sha256),
            list.0,
            night,
        ],
    )?;
    let listed_now = "DELETE FROM unlisted_versions WHERE server = ? AND version = ?";
    db.run(listed_now, (server, &seen.version))?;
    Ok(Some(list))
}

/// Splits a sighting in two if it spans `at`, the moment when a different list was seen.
fn split(db: &Db, sighting: i64, at: Moment) -> Result<()> {
    let added = db.run(
        "INSERT INTO sightings SELECT NULL, server, version, conditions, published_at, origin,
         last_seen_at, last_seen_at, tool_count, sha256, tools, last_night, last_night
         FROM sightings WHERE id = ? AND last_seen_at > ?",
        (sighting, at),
    )?;
    if added > 0 {
        let sql = "UPDATE sightings SET last_seen_at = observed_at, last_night = first_night WHERE id = ?";
        db.run(sql, [sighting])?;
    }
    Ok(())
}
