//! Lengths of time and sizes, as people type them.

use std::time::Duration;

use bytesize::ByteSize;
use jiff::{Span, SpanRelativeTo};
use serde::{Deserialize, Deserializer, de::Error};

const MAX_TIMEOUT_SECONDS: f64 = 3600.0;

/// Reads `90s`, `30m`, `1h30m` or `2 hours`.
pub fn duration(text: &str) -> Result<Duration, String> {
    let read = || {
        let span: Span = if text == "0" { Span::new() } else { text.trim().parse().ok()? };
        span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok()
    };
    read().ok_or_else(|| format!("{text:?} is not a length of time such as 90s, 30m or 1h30m"))
}

/// Reads a number of seconds, or a length of time in quotes.
pub(super) fn seconds<'de, D: Deserializer<'de>>(from: D) -> Result<Duration, D::Error> {
    let seconds = match toml::Value::deserialize(from)? {
        toml::Value::Integer(seconds) => seconds as f64,
        toml::Value::Float(seconds) => seconds,
        toml::Value::String(text) => match text.parse() {
            Ok(seconds) => seconds,
            Err(_) => duration(&text).map_err(D::Error::custom)?.as_secs_f64(),
        },
        _ => f64::NAN,
    };
    if seconds > 0.0 && seconds <= MAX_TIMEOUT_SECONDS {
        return Ok(Duration::from_secs_f64(seconds));
    }
    Err(D::Error::custom(format_args!("expected seconds, above 0 and up to {MAX_TIMEOUT_SECONDS}")))
}

/// Reads a size. A small bare number is refused, since it is unlikely to mean bytes.
pub(super) fn size<'de, D: Deserializer<'de>>(from: D) -> Result<ByteSize, D::Error> {
    let text = match toml::Value::deserialize(from)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    };
    let lacks_unit = text.trim().parse().is_ok_and(|bytes: f64| bytes > 0.0 && bytes < 1e6);
    let size = text.trim().parse().ok().filter(|_| !lacks_unit);
    size.ok_or_else(|| D::Error::custom("expected a size with its unit, such as \"10GB\""))
}

/// Reads a length of time in quotes. A bare number is refused, since its unit would be a guess.
pub(super) fn budget<'de, D: Deserializer<'de>>(from: D) -> Result<Duration, D::Error> {
    match toml::Value::deserialize(from)? {
        toml::Value::String(text) => duration(&text).map_err(D::Error::custom),
        _ => Err(D::Error::custom("expected a length of time in quotes, such as \"30m\"")),
    }
}
