//! UTC days, which date every record.

use std::collections::BTreeMap;

use jiff::{Timestamp, civil::Date, tz::Offset};
use serde::{Deserialize, Deserializer, de};

/// The UTC day of a moment.
///
/// ```
/// let day = tooltally_core::utc_day("2027-01-02T23:30:00-05:00".parse()?);
/// assert_eq!(day.to_string(), "2027-01-03");
/// # Ok::<(), jiff::Error>(())
/// ```
pub fn utc_day(moment: Timestamp) -> Date {
    Offset::UTC.to_datetime(moment).date()
}

/// Days since 1970-01-01.
pub fn day_number(day: Date) -> i64 {
    day.duration_since(jiff::civil::date(1970, 1, 1)).as_hours() / 24
}

/// Reads a day as people type it in TOML or JSON, with or without quotes.
pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Date, D::Error> {
    /// TOML hands an unquoted date over as a table with one entry.
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a day such as 2027-01-02")]
    enum Written {
        Quoted(Date),
        Bare(BTreeMap<String, Date>),
    }
    match Written::deserialize(from)? {
        Written::Quoted(day) => Some(day),
        Written::Bare(table) => table.into_values().next(),
    }
    .ok_or_else(|| de::Error::custom("expected a day such as 2027-01-02"))
}
