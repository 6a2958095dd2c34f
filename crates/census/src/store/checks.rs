//! Each server's results, folded into its status and its last few checks.

use std::collections::HashMap;

use jiff::civil::Date;

use super::sql::{Day, Text};
use super::{Result, Store};
use crate::records::Verdict;
use crate::{Reason, ServerId, Status};

/// How many checks are kept for showing.
const RECENT: usize = 30;

/// One night's result for one server.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Check {
    /// The night.
    pub day: Date,
    /// What was found.
    pub reason: Reason,
}

/// What all the checks of one server add up to.
#[derive(Debug, Clone, Default)]
pub struct Checks {
    /// The last 30 attempts, newest first.
    pub recent: Vec<Check>,
    /// The newest check that learned something about the server, however old.
    pub conclusive: Option<Check>,
    /// The version of the package in that check.
    pub version: Option<String>,
    verdict: Verdict,
}

impl Checks {
    /// The server's status.
    pub fn status(&self) -> Status {
        self.verdict.status
    }

    /// The check behind the status, or else the last attempt.
    pub fn deciding(&self) -> Option<Check> {
        self.conclusive.or(self.recent.first().copied())
    }

    fn add_earlier(&mut self, check: Check, version: Option<&str>) {
        self.verdict.add_earlier(check.day, check.reason);
        if check.reason.is_conclusive() && self.conclusive.is_none() {
            (self.conclusive, self.version) = (Some(check), version.map(str::to_owned));
        }
        // A server can be in two families on one night.
        if self.recent.len() < RECENT && self.recent.last() != Some(&check) {
            self.recent.push(check);
        }
    }
}

impl Store {
    /// Folds the results of every server that was ever attempted, in one pass, leaving out the
    /// nights that `is_void` names.
    pub fn checks(
        &self,
        is_void: impl Fn(&ServerId, Date) -> bool,
    ) -> Result<HashMap<ServerId, Checks>> {
        let db = self.db();
        let mut servers: Vec<(ServerId, Checks)> = Vec::new();
        let mut last_server = None;
        let sql = "SELECT findings.id, server, name, reason, version FROM servers
                   CROSS JOIN findings ON server = servers.id ORDER BY servers.id";
        let records: HashMap<i64, (usize, Reason, Option<String>)> = db.all(sql, [], |row| {
            let server: i64 = row.get(1)?;
            if last_server.replace(server) != Some(server) {
                servers.push((row.get::<_, Text<_>>(2)?.0, Checks::default()));
            }
            let Text(reason) = row.get(3)?;
            Ok((row.get(0)?, (servers.len() - 1, reason, row.get(4)?)))
        })?;
        let nights: Vec<Day> =
            db.all("SELECT day FROM nights ORDER BY day DESC", [], |row| row.get(0))?;
        for night @ Day(day) in nights {
            db.all::<_, ()>("SELECT finding FROM results WHERE day = ?", [night], |row| {
                if let Some(&(at, reason, ref version)) = records.get(&row.get(0)?)
                    && reason != Reason::NotAttempted
                    && !is_void(&servers[at].0, day)
                {
                    servers[at].1.add_earlier(Check { day, reason }, version.as_deref());
                }
                Ok(())
            })?;
        }
        Ok(servers.into_iter().collect())
    }
}
