//! Saying where a settings file is wrong. The line itself is never shown, as it may hold a secret.

use std::ops::Range;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use tooltally_core::text::nearest;

use crate::error::Error;

/// A mistake that shows only once a file has been read: in a key of the `index`th `[[table]]`.
pub(super) struct Mistake {
    pub table: &'static str,
    pub index: usize,
    pub key: &'static str,
    pub what: String,
}

impl Mistake {
    pub(super) fn in_file(self, file: &str, text: &str) -> Error {
        let (root, _) = DeTable::parse_recoverable(text);
        let table = root.get_ref().get(self.table).and_then(|all| all.get_ref().get(self.index));
        let value = table.and_then(|table| table.get_ref().get(self.key));
        explain(file, text, value.map(Spanned::span), &self.what)
    }
}

/// Reads TOML that a person typed. A mistake is worded as `FILE:LINE: KEY: WHAT`, with a suggestion
/// when there is one.
pub fn from_toml<T: DeserializeOwned>(file: &str, text: &str) -> Result<T, Error> {
    toml::from_str(text).map_err(|error| explain(file, text, error.span(), error.message()))
}

fn explain(file: &str, text: &str, span: Option<Range<usize>>, what: &str) -> Error {
    let Some(span) = span else { return Error::Settings(format!("{file}: {what}")) };
    let line = 1 + text.bytes().take(span.start).filter(|byte| *byte == b'\n').count();
    let key = path_to(DeTable::parse_recoverable(text).0.get_ref(), span.start).join(".");
    let place = match key.as_str() {
        "" => format!("{file}:{line}"),
        key => format!("{file}:{line}: `{key}`"),
    };
    Error::Settings(format!("{place}: {}", reword(what, &key)))
}

fn reword(what: &str, key: &str) -> String {
    let mut quoted = what.split('`').skip(1).step_by(2);
    let starts = |prefix: &str| what.starts_with(prefix);
    let noun = match what {
        _ if starts("unknown field") => "key",
        _ if starts("unknown variant") => "value",
        "invalid type: map, expected a sequence" => return format!("write it as [[{key}]]"),
        // An unquoted word such as npm:x is taken for the start of nan, inf, true or false.
        _ if starts("invalid float, expected `") || starts("invalid boolean, expected `") => {
            return "put text in quotes; true and false go without, in lower case".into();
        }
        _ if starts("invalid type: string") && what.ends_with("a sequence") => {
            return "expected a list in brackets, such as [\"one\", \"two\"]".into();
        }
        _ if starts("invalid type") && what.ends_with("a string") => {
            return "expected text in quotes".into();
        }
        _ => {
            let what = what.replace("missing field", "missing key");
            let what = what.replace("a nonzero u32", "a whole number above 0");
            let what = what.replace("a nonzero usize", "a whole number above 0");
            let what = what.replace("expected f64", "expected a number");
            return what.replace("expected u32", "expected a whole number");
        }
    };
    let typed = quoted.next().unwrap_or_default();
    let valid: Vec<&str> = quoted.collect();
    match nearest(typed, valid.iter().copied()) {
        Some(meant) => format!("unknown {noun} `{typed}`; did you mean `{meant}`?"),
        None => format!("unknown {noun} `{typed}`; the {noun}s here are {}", valid.join(", ")),
    }
}

/// The keys that lead to the innermost key or value at a byte offset.
fn path_to<'a>(table: &'a DeTable<'_>, at: usize) -> Vec<&'a str> {
    let holds = |span: Range<usize>| span.start <= at && at <= span.end;
    for (key, value) in table {
        let items: &[Spanned<DeValue<'_>>] = match value.get_ref() {
            DeValue::Array(items) => items,
            _ => std::slice::from_ref(value),
        };
        let mut inner = items.iter().filter_map(|item| item.get_ref().as_table());
        let inner = inner.find_map(|table| Some(path_to(table, at)).filter(|p| !p.is_empty()));
        let here = holds(key.span()) || holds(value.span());
        if inner.is_some() || here || items.iter().any(|item| holds(item.span())) {
            return [key.get_ref().as_ref()].into_iter().chain(inner.unwrap_or_default()).collect();
        }
    }
    Vec::new()
}
