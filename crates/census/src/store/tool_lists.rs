//! Tool lists, verbatim, each kept once.
//!
//! A list is its items, one a line. A release mostly changes a few tools, so a list may name a
//! base, and write `#N` for an item that is line N of that base. A base has no base of its own.

use std::collections::HashMap;

use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use super::sql::{Db, compress, decompress_text};
use super::{Result, Store, StoreError};
use crate::{Item, ToolSet};

/// Names a stored tool list. Equal ids are equal lists; the number itself means nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ToolListId(pub(super) i64);

impl Store {
    /// Reads a list. Most of the work is done outside the store's lock, so threads can share it.
    pub fn tool_list(&self, id: ToolListId) -> Result<ToolSet> {
        let sql = "SELECT list.body, base.body FROM tool_lists list
                   LEFT JOIN tool_lists base ON base.id = list.base WHERE list.id = ?";
        let bodies: Option<(Vec<u8>, Option<Vec<u8>>)> =
            self.db().first(sql, [id.0], |row| row.try_into())?;
        let (list, base) = bodies.ok_or_else(|| StoreError::damaged("a tool list is missing"))?;
        let base = base.as_deref().map(decompress_text).transpose()?.unwrap_or_default();
        let base: Vec<&str> = base.lines().collect();
        let item = |line: &str| {
            let shared = line.strip_prefix('#').and_then(|n| base.get(n.parse::<usize>().ok()?));
            let json = shared.copied().unwrap_or(line).to_owned();
            RawValue::from_string(json).map(Item::from).map_err(StoreError::damaged)
        };
        Ok(decompress_text(&list)?.lines().map(item).collect::<Result<Vec<_>>>()?.into())
    }
}

/// Keeps a list of `server`'s, unless the same bytes are kept already.
pub(super) fn insert(db: &Db, server: i64, tools: &ToolSet) -> Result<ToolListId> {
    let whole: String = tools.items().iter().flat_map(|item| [item.json(), "\n"]).collect();
    let digest = Sha256::digest(&whole);
    let known = "SELECT id FROM tool_lists WHERE digest = ?";
    if let Some(id) = db.value(known, [digest.as_slice()])? {
        return Ok(ToolListId(id));
    }
    let (base, lines) = match changes(db, server, &whole)? {
        Some((base, changes)) if changes.len() < whole.len() / 2 => (Some(base), changes),
        _ => (None, whole),
    };
    let row = (digest.as_slice(), base, compress(lines.as_bytes())?);
    db.insert("INSERT INTO tool_lists (digest, base, body) VALUES (?, ?, ?)", row).map(ToolListId)
}

/// Encodes a list as changes to the base of the server's last list. Also returns that base's id.
fn changes(db: &Db, server: i64, whole: &str) -> Result<Option<(i64, String)>> {
    let base = db.first(
        "SELECT base.id, base.body FROM sightings
         JOIN tool_lists last ON last.id = sightings.tools
         JOIN tool_lists base ON base.id = coalesce(last.base, last.id)
         WHERE sightings.id = (SELECT max(id) FROM sightings WHERE server = ?)",
        [server],
        |row| <(i64, Vec<u8>)>::try_from(row),
    )?;
    let Some((id, body)) = base else { return Ok(None) };
    let base = decompress_text(&body)?;
    let numbers: HashMap<&str, String> =
        base.lines().enumerate().map(|(number, line)| (line, format!("#{number}"))).collect();
    let lines = whole.lines().map(|line| numbers.get(line).map_or(line, String::as_str));
    Ok(Some((id, lines.flat_map(|line| [line, "\n"]).collect())))
}

/// Deletes a list that nothing refers to any more.
pub(super) fn release(db: &Db, id: ToolListId) -> Result<()> {
    db.run(
        "DELETE FROM tool_lists WHERE id = ?1
         AND NOT EXISTS (SELECT 1 FROM sightings WHERE tools = ?1)
         AND NOT EXISTS (SELECT 1 FROM observations WHERE tools = ?1)
         AND NOT EXISTS (SELECT 1 FROM tool_lists WHERE base = ?1)",
        [id.0],
    )?;
    Ok(())
}
