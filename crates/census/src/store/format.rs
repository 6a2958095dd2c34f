//! Format versions, and the migrations between them.

use std::path::Path;

use rusqlite::{Connection, ErrorCode};

use super::{Result, StoreError};

/// Marks the file as ours: "Taly".
const APPLICATION_ID: u32 = 0x5461_6c79;

/// The scripts that lead to each format from the one before. A released script never changes.
const MIGRATIONS: &[&[&str]] = &[
    &[
        include_str!("format1/probes.sql"),
        include_str!("format1/record.sql"),
        include_str!("format1/signals.sql"),
        include_str!("format1/catalogue.sql"),
    ],
    &[include_str!("format2/nights.sql")],
];

/// Returns the file's format version, which is 0 while it is empty. Writes nothing.
pub(super) fn check(db: &Connection, path: &Path) -> Result<u32> {
    let header = db.query_row(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| <(i64, u32, u32)>::try_from(row),
    );
    let known = MIGRATIONS.len() as u32;
    match header {
        Ok((0, 0, 0)) => Ok(0),
        Ok((id, ..)) if id != i64::from(APPLICATION_ID) => Err(StoreError::Foreign(path.into())),
        Ok((_, found, _)) if found > known => {
            Err(StoreError::Newer { path: path.into(), found, known })
        }
        Ok((_, found, _)) => Ok(found),
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => {
            Err(StoreError::Foreign(path.into()))
        }
        Err(error) => Err(error.into()),
    }
}

/// Brings the file to the newest format, inside the caller's transaction.
pub(super) fn migrate(db: &Connection) -> Result<()> {
    let found: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    for (version, scripts) in (1u32..).zip(MIGRATIONS).skip(found as usize) {
        scripts.iter().try_for_each(|script| db.execute_batch(script))?;
        db.pragma_update(None, "application_id", APPLICATION_ID)?;
        db.pragma_update(None, "user_version", version)?;
    }
    Ok(())
}
