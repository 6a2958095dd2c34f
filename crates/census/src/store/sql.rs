//! Running SQL statements, and converting values to and from columns.

use std::io::{Read, Write};
use std::{fmt::Display, str::FromStr};

use flate2::{Compression, bufread::ZlibDecoder, write::ZlibEncoder};
use jiff::{SignedDuration, Timestamp, civil::Date};
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use rusqlite::{Connection, OptionalExtension, Params, Row};
use serde::{Serialize, de::DeserializeOwned};
use tooltally_core::day::day_number;

use super::{Result, StoreError};
use crate::ServerId;

/// A day, kept as its distance from 1970-01-01.
#[derive(Clone, Copy)]
pub(super) struct Day(pub Date);

impl ToSql for Day {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        day_number(self.0).to_sql(column)
    }
}

impl FromSql for Day {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let since = SignedDuration::from_hours(i64::from(i32::column_result(value)?) * 24);
        jiff::civil::date(1970, 1, 1).checked_add(since).map(Self).map_err(FromSqlError::other)
    }
}

/// A moment, kept in milliseconds.
#[derive(Clone, Copy)]
pub(super) struct Moment(pub Timestamp);

impl ToSql for Moment {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        self.0.as_millisecond().to_sql(column)
    }
}

impl FromSql for Moment {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Timestamp::from_millisecond(value.as_i64()?).map(Self).map_err(FromSqlError::other)
    }
}

/// A value kept as the text of its `Display` and `FromStr`.
pub(super) struct Text<T>(pub T);

impl<T: Display> ToSql for Text<T> {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        self.0.to_string().to_sql(column)
    }
}

impl<T: FromStr<Err: std::error::Error + Send + Sync + 'static>> FromSql for Text<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_str()?.parse().map(Self).map_err(FromSqlError::other)
    }
}

/// A value kept as JSON text.
pub(super) struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        let json = serde_json::to_string(&self.0);
        json.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?.to_sql(column)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_slice(value.as_bytes()?).map(Self).map_err(FromSqlError::other)
    }
}

/// A hex digest, kept as bytes.
pub(super) struct Hex<T>(pub T);

impl ToSql for Hex<&str> {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        let bytes = hex::decode(self.0);
        bytes.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?.to_sql(column)
    }
}

impl FromSql for Hex<String> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Ok(Self(hex::encode(value.as_blob()?)))
    }
}

pub(super) fn compress(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).map_err(StoreError::damaged)
}

pub(super) fn decompress(packed: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(packed.len() * 5);
    ZlibDecoder::new(packed).read_to_end(&mut bytes).map_err(StoreError::damaged)?;
    Ok(bytes)
}

pub(super) fn decompress_text(packed: &[u8]) -> Result<String> {
    String::from_utf8(decompress(packed)?).map_err(StoreError::damaged)
}

/// Compressed JSON.
pub(super) fn pack(value: &impl Serialize) -> Result<Vec<u8>> {
    compress(&serde_json::to_vec(value).map_err(StoreError::damaged)?)
}

pub(super) fn unpack<T: DeserializeOwned>(packed: &[u8]) -> Result<T> {
    serde_json::from_slice(&decompress(packed)?).map_err(StoreError::damaged)
}

/// A connection that caches its prepared statements.
#[derive(Debug)]
pub(super) struct Db(pub Connection);

impl Db {
    /// Runs a statement, and returns how many rows it changed.
    pub(super) fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.0.prepare_cached(sql)?.execute(params)?)
    }

    /// Inserts one row, and returns its id.
    pub(super) fn insert(&self, sql: &str, params: impl Params) -> Result<i64> {
        Ok(self.0.prepare_cached(sql)?.insert(params)?)
    }

    /// Reads the first column of the first row, if there is a row.
    pub(super) fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        self.first(sql, params, |row| row.get(0))
    }

    /// Reads the first row, if there is one.
    pub(super) fn first<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.0.prepare_cached(sql)?.query_row(params, read).optional()?)
    }

    /// Reads every row into a collection.
    pub(super) fn all<T, C: FromIterator<T>>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<C> {
        Ok(self.0.prepare_cached(sql)?.query_map(params, read)?.collect::<Result<C, _>>()?)
    }
}

/// The id by which other tables refer to a server. It is assigned on first use.
pub(super) fn server_key(db: &Db, server: &ServerId) -> Result<i64> {
    match db.value("SELECT id FROM servers WHERE name = ?", [server.as_str()])? {
        Some(key) => Ok(key),
        None => db.insert("INSERT INTO servers (name) VALUES (?)", [server.as_str()]),
    }
}
