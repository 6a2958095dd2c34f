//! Each server's newest whole observations. Older ones are deleted as newer ones arrive.

use std::collections::HashMap;

use jiff::{Timestamp, civil::Date};

use super::sql::{Day, Db, Moment, Text, pack, unpack};
use super::{Result, Store, ToolListId, tool_lists};
use crate::{Observation, ServerId};

/// A stored observation.
#[derive(Debug, Clone, PartialEq)]
pub struct Dated {
    /// The night that it belongs to.
    pub night: Date,
    /// When the probe ended.
    pub observed_at: Timestamp,
    /// The observation, without its `tools`. Its `conditions.args` may be secret.
    pub observation: Observation,
    /// Its tools, for [`Store::tool_list`].
    pub tools: Option<ToolListId>,
}

/// The observations that are kept for one server: one to three.
#[derive(Debug, Clone, PartialEq)]
pub struct Latest(Vec<Dated>);

impl Latest {
    /// The newest of all, which may be our own error or a skip. "Not attempted" is never kept.
    pub fn attempt(&self) -> &Dated {
        &self.0[0]
    }

    /// The newest whose outcome is neither `error` nor `skipped`.
    pub fn conclusive(&self) -> Option<&Dated> {
        self.0.iter().find(|dated| dated.observation.reason.is_conclusive())
    }

    /// The newest that has a tool list.
    pub fn listed(&self) -> Option<&Dated> {
        self.0.iter().find(|dated| dated.tools.is_some())
    }
}

impl Store {
    /// A server's newest observations, or `None` if it was never attempted.
    pub fn latest(&self, server: &ServerId) -> Result<Option<Latest>> {
        let sql = "SELECT day, observed_at, tools, body FROM observations
                   WHERE server = (SELECT id FROM servers WHERE name = ?)
                   ORDER BY day DESC, observed_at DESC, id DESC";
        let rows: Vec<(Day, Moment, Option<i64>, Vec<u8>)> =
            self.db().all(sql, [server.as_str()], |row| row.try_into())?;
        let dated = rows.into_iter().map(|(Day(night), Moment(observed_at), tools, body)| {
            let tools = tools.map(ToolListId);
            Ok(Dated { night, observed_at, observation: unpack(&body)?, tools })
        });
        let dated = dated.collect::<Result<Vec<_>>>()?;
        Ok((!dated.is_empty()).then_some(Latest(dated)))
    }

    /// The night on which each server was last attempted.
    pub(super) fn last_attempts(&self) -> Result<HashMap<ServerId, Date>> {
        let sql = "SELECT name, max(day) FROM observations JOIN servers ON servers.id = server
                   GROUP BY server";
        self.db().all(sql, [], |row| row.try_into().map(|(Text(id), Day(night))| (id, night)))
    }
}

pub(super) fn replace(
    db: &Db,
    server: i64,
    night: Day,
    observed_at: Timestamp,
    observation: &Observation,
    tools: Option<ToolListId>,
) -> Result<()> {
    let mut without_tools = observation.clone();
    without_tools.tools = None;
    let body = pack(&without_tools)?;
    let conclusive = observation.reason.is_conclusive();
    db.run(
        "INSERT INTO observations VALUES (NULL, ?, ?, ?, ?, ?, ?)",
        (server, night, Moment(observed_at), conclusive, tools.map(|list| list.0), body),
    )?;
    let kept: Vec<(i64, bool, Option<i64>)> = db.all(
        "SELECT id, conclusive, tools FROM observations WHERE server = ?
         ORDER BY day DESC, observed_at DESC, id DESC",
        [server],
        |row| row.try_into(),
    )?;
    let conclusive = kept.iter().position(|(_, conclusive, _)| *conclusive);
    let listed = kept.iter().position(|(.., tools)| tools.is_some());
    for (position, (id, _, tools)) in kept.into_iter().enumerate().skip(1) {
        if ![conclusive, listed].contains(&Some(position)) {
            db.run("DELETE FROM observations WHERE id = ?", [id])?;
            tools.map_or(Ok(()), |list| tool_lists::release(db, ToolListId(list)))?;
        }
    }
    Ok(())
}
