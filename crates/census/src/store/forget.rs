//! Undoing what a wrong clock recorded.

use std::collections::BTreeSet;
use std::path::Path;

use jiff::civil::Date;

use super::sql::{Day, Db, Json, Moment, Text};
use super::{Result, Store, StoreError, ToolListId, latest, series};
use crate::{ListResult, Observation, Reason, private_file};

/// Each takes the last day to keep. Their order matters: later ones clear up after earlier ones.
const REMOVALS: &[&str] = &[
    "INSERT OR IGNORE INTO forgotten_versions SELECT day, published_at FROM versions WHERE day > ?",
    "DELETE FROM versions WHERE day > ?",
    "DELETE FROM nights WHERE day > ?",
    "DELETE FROM rosters WHERE day > ?",
    "DELETE FROM progress WHERE day > ?",
    "DELETE FROM results WHERE day > ?",
    "DELETE FROM observations WHERE day > ?",
    "DELETE FROM merged_files WHERE plan IN (SELECT hash FROM plans WHERE day > ?)",
    "DELETE FROM plans WHERE day > ?",
    "DELETE FROM unlisted_versions WHERE night > ?",
    "DELETE FROM sightings WHERE first_night > ?",
    // A sighting that began earlier now ends on the last remaining night that saw it.
    "UPDATE sightings SET (last_night, last_seen_at) = (
         SELECT coalesce(max(day), first_night), max(observed_at, coalesce(max(started_at), 0))
         FROM nights CROSS JOIN results USING (day) JOIN findings ON findings.id = finding
         WHERE day >= first_night AND results.server = sightings.server
           AND findings.version IS sightings.version AND findings.tools = sightings.tools)
     WHERE last_night > ?",
    "DELETE FROM entry_ids WHERE first_seen > ?1
     OR first_seen IS NULL AND leads_to IN (SELECT name FROM entry_ids WHERE first_seen > ?1)",
    "DELETE FROM lookups WHERE checked > ?",
    "DELETE FROM skill_texts WHERE first_seen > ?",
    // Earlier copies of a listing are not kept, so only its date is moved back.
    "UPDATE listings SET seen_at = ?1 * 86400000 WHERE seen_at >= (?1 + 1) * 86400000",
    // A crawl or sweep that holds a later date would wait for it, so it starts afresh.
    "DELETE FROM bookmarks WHERE EXISTS (
         SELECT 1 FROM json_tree(body) WHERE type = 'text' AND atom GLOB '[0-9][0-9][0-9][0-9]-*'
         AND unixepoch(substr(atom, 1, 10)) / 86400 > ?)",
];

const UNUSED_TOOL_LISTS: &str = "DELETE FROM tool_lists WHERE id NOT IN (
    SELECT tools FROM sightings UNION SELECT tools FROM observations WHERE tools NOT NULL
    UNION SELECT base FROM tool_lists WHERE base NOT NULL)";

/// What [`Store::forget_after`] removed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Forgotten {
    /// How many nights.
    pub nights: usize,
    /// How many published versions.
    pub versions: usize,
}

impl Store {
    /// The latest day on which anything was planned, probed, collected or published. Beginning a
    /// night before it would overwrite the past.
    pub fn latest_day(&self) -> Result<Option<Date>> {
        let sql = "SELECT max(day) FROM (
            SELECT max(day) AS day FROM nights UNION ALL SELECT max(day) FROM versions
            UNION ALL SELECT max(day) FROM plans UNION ALL SELECT max(last_night) FROM sightings
            UNION ALL SELECT max(checked) FROM series UNION ALL SELECT max(checked) FROM lookups
            UNION ALL SELECT max(seen_at) / 86400000 FROM listings)";
        let day: Option<Option<Day>> = self.db().value(sql, [])?;
        Ok(day.flatten().map(|Day(day)| day))
    }

    /// Copies the store to a new file that only its owner can read.
    pub fn back_up(&self, path: &Path) -> Result<()> {
        let failed = |source| StoreError::Create { path: path.to_owned(), source };
        let file = private_file::options().create_new(true).open(path).map_err(failed)?;
        let name = path.as_os_str().as_encoded_bytes();
        let copied = self.db().run("VACUUM INTO CAST(? AS TEXT)", [name]);
        let synced = copied.and_then(|_| file.sync_all().map_err(failed));
        // Half a copy must not pass for a backup.
        synced.inspect_err(|_| drop(std::fs::remove_file(path)))
    }

    /// Removes the nights, sightings, figures and versions that are dated after `day`, all or none.
    ///
    /// A server's evidence is kept only for its newest results. Where that is removed, the result
    /// before it stands with its outcome and its tools, and without evidence.
    pub fn forget_after(&self, day: Date) -> Result<Forgotten> {
        let day = Day(day);
        self.write(|db| {
            let count = |table: &str| {
                let sql = format!("SELECT count(*) FROM {table} WHERE day > ?");
                Ok::<_, StoreError>(db.value::<u32>(&sql, [day])?.unwrap_or(0))
            };
            let (nights, versions) = (count("nights")? as usize, count("versions")? as usize);
            let sql = "SELECT server FROM observations WHERE day > ?";
            let servers: BTreeSet<i64> = db.all(sql, [day], |row| row.get(0))?;
            REMOVALS.iter().try_for_each(|sql| db.run(sql, [day]).map(drop))?;
            db.run("DELETE FROM findings WHERE id NOT IN (SELECT finding FROM results)", [])?;
            // The next sweep of config files counts from 1 again if its bookmark has gone.
            let has_gone = "NOT EXISTS (SELECT 1 FROM bookmarks WHERE name = 'config sweep')";
            db.run(&format!("UPDATE config_files SET sweep = 0 WHERE {has_gone}"), [])?;
            for server in servers {
                restore_observation(db, server, false)?;
                restore_observation(db, server, true)?;
            }
            // Removing a list can free the one that it was based on.
            while db.run(UNUSED_TOOL_LISTS, [])? > 0 {}
            series::forget_after(db, day)?;
            Ok(Forgotten { nights, versions })
        })
    }
}

/// Rebuilds the observation for a server's last conclusive result (or its last result
/// `with_tools`), if that observation is no longer stored.
fn restore_observation(db: &Db, server: i64, with_tools: bool) -> Result<()> {
    let conclusive: Vec<_> = Reason::ALL.iter().filter(|reason| reason.is_conclusive()).collect();
    let last = db.first(
        "SELECT day, started_at, reason, findings.version, findings.tools, conditions
         FROM nights CROSS JOIN results USING (day) JOIN findings ON findings.id = finding
         LEFT JOIN sightings ON sightings.server = ?1 AND sightings.tools = findings.tools
         WHERE results.server = ?1 AND reason IN (SELECT value FROM json_each(?2))
           AND (findings.tools NOT NULL OR NOT ?3)
           AND day > (SELECT coalesce(max(day), -1) FROM observations
                      WHERE server = ?1 AND iif(?3, tools NOT NULL, conclusive))
         ORDER BY day DESC, sightings.id DESC LIMIT 1",
        (server, Json(conclusive), with_tools),
        |row| {
            let (night, Moment(at), Text(reason), version, tools, conditions) = row.try_into()?;
            let (tools, conditions): (Option<i64>, Option<Json<_>>) = (tools, conditions);
            let mut seen = Observation::new(reason).with_version(version);
            seen.conditions = conditions.map(|Json(conditions)| conditions).unwrap_or_default();
            Ok((night, at, seen, tools))
        },
    )?;
    let Some((night, at, mut seen, tools)) = last else { return Ok(()) };
    if let Some(list) = tools {
        let sql = "SELECT lower(hex(sha256)) FROM sightings WHERE tools = ?";
        seen.description_sha256 = db.value(sql, [list])?;
        seen.lists.tools = ListResult::Listed;
    }
    latest::replace(db, server, night, at, &seen, tools.map(ToolListId))
}
