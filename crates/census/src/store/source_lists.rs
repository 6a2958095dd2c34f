//! Tools read from packages' source, for the version last read.

use std::collections::HashMap;

use super::sql::{Text, pack, server_key, unpack};
use super::{Result, Store};
use crate::{ServerId, SourceList};

impl Store {
    /// Keeps a package's source list in place of any earlier one. A package that cannot be read
    /// gets an empty, incomplete list with the cause as a warning, so that it is not read again.
    pub fn record_source(&self, server: &ServerId, list: &SourceList) -> Result<()> {
        let body = pack(list)?;
        self.write(|db| {
            let row = (server_key(db, server)?, &list.version, body);
            db.run("INSERT OR REPLACE INTO source_lists VALUES (?, ?, ?)", row).map(drop)
        })
    }

    /// A package's source list, which may have no tools.
    pub fn source_list(&self, server: &ServerId) -> Result<Option<SourceList>> {
        let sql = "SELECT body FROM source_lists JOIN servers ON id = server WHERE name = ?";
        let body: Option<Vec<u8>> = self.db().value(sql, [server.as_str()])?;
        body.as_deref().map(unpack).transpose()
    }

    /// The version of each package whose source was read.
    pub(super) fn source_versions(&self) -> Result<HashMap<ServerId, String>> {
        let sql = "SELECT name, version FROM source_lists JOIN servers ON id = server";
        self.db().all(sql, [], |row| row.try_into().map(|(Text(id), version)| (id, version)))
    }
}
