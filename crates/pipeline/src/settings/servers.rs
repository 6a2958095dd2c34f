//! The `[[server]]` tables.

use std::collections::HashSet;

use serde::Deserialize;
use tooltally_census::{Secrets, Target};

use super::mistake::Mistake;

/// A server that the operator tracks.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Server {
    pub target: Target,
    /// May hold secrets.
    pub args: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Table {
    id: String,
    version: Option<String>,
    #[serde(default)]
    args: Vec<String>,
}

impl Table {
    /// The error is the key that is wrong, and what is wrong with it.
    fn server(self) -> Result<Server, (&'static str, String)> {
        let target = self.id.trim().parse::<Target>().map_err(|error| ("id", error.to_string()))?;
        let target = match (target, self.version.as_deref().map(str::trim)) {
            (Target::Url(_), Some(_)) => return Err(("version", "a URL has no version".into())),
            (Target::Url(_), _) if !self.args.is_empty() => {
                return Err(("args", "a URL takes no arguments".into()));
            }
            (Target::Package { version: Some(in_id), .. }, Some(version)) if in_id != version => {
                return Err(("version", format!("`id` already names version {in_id}")));
            }
            (Target::Package { id, .. }, version @ Some(_)) => {
                Target::package(id, version).map_err(|error| ("version", error.to_string()))?
            }
            (target, None) => target,
        };
        Ok(Server { target, args: self.args })
    }
}

/// Reads the tables. A server has one history, so it may be named twice only in the same way.
pub(super) fn distinct(tables: Vec<Table>) -> Result<Vec<Server>, Mistake> {
    let mut servers = Vec::new();
    let (mut ids, mut exact) = (HashSet::new(), HashSet::new());
    for (index, table) in tables.into_iter().enumerate() {
        let mistake = |(key, what)| Mistake { table: "server", index, key, what };
        let server = table.server().map_err(mistake)?;
        if !exact.insert((server.target.clone(), server.args.clone())) {
            continue;
        }
        let id = server.target.id();
        // Addresses that differ in a token of their path may well be different servers.
        let is_masked = id.as_str().contains(Secrets::MASK);
        if !ids.insert(if is_masked { server.target.public_id() } else { id.clone() }) {
            let what = format!("{id} is already listed in another way; keep one of the two");
            return Err(mistake(("id", what)));
        }
        servers.push(server);
    }
    Ok(servers)
}
