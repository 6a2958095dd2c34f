//! Where two JSON values differ.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::words::{Span, words_within};
use crate::canonical::canonical_text;

/// A difference at one place in a tool's definition.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PathChange {
    /// The place, such as `inputSchema.properties.limit.maximum`. A key that is not a plain word
    /// is quoted, as in `properties["a.b"]`. `[]` stands for a member of a list of plain values.
    pub path: String,
    /// What happened there.
    #[serde(flatten)]
    pub edit: Edit,
}

/// What happened to a value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "edit", rename_all = "snake_case")]
pub enum Edit {
    /// It is new.
    Added {
        /// The value.
        new: Value,
    },
    /// It is gone.
    Removed {
        /// The value.
        old: Value,
    },
    /// Another value took its place.
    Replaced {
        /// The value before.
        old: Value,
        /// The value after.
        new: Value,
    },
    /// It is prose, and its words changed.
    Reworded {
        /// Both texts, interleaved.
        words: Vec<Span>,
    },
    /// It is a list with the same members in another order.
    Reordered,
}

/// Appends the differences between two values at `path`. `None` is an absent member.
pub(super) fn compare(
    path: &str,
    old: Option<&Value>,
    new: Option<&Value>,
    budget: &mut usize,
    changes: &mut Vec<PathChange>,
) {
    let edit = match (old, new) {
        (None, None) => return,
        (None, Some(new)) => Edit::Added { new: new.clone() },
        (Some(old), None) => Edit::Removed { old: old.clone() },
        (Some(Value::Object(old)), Some(Value::Object(new))) => {
            for key in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
                compare(&member(path, key), old.get(key), new.get(key), budget, changes);
            }
            return;
        }
        (Some(Value::Array(old)), Some(Value::Array(new))) => {
            return compare_lists(path, old, new, budget, changes);
        }
        (Some(old), Some(new)) if old == new => return,
        (Some(old), Some(new)) if canonical_text(old) == canonical_text(new) => return,
        (Some(Value::String(old)), Some(Value::String(new)))
            if old.contains(' ') || new.contains(' ') =>
        {
            Edit::Reworded { words: words_within(old, new, budget) }
        }
        (Some(old), Some(new)) => Edit::Replaced { old: old.clone(), new: new.clone() },
    };
    changes.push(PathChange { path: path.to_owned(), edit });
}

/// Lists in schemas are nearly all sets (`required`, `enum`, `anyOf`), so members are matched by
/// value first, and only what is left by position.
fn compare_lists(
    path: &str,
    old: &[Value],
    new: &[Value],
    budget: &mut usize,
    changes: &mut Vec<PathChange>,
) {
    if old == new {
        return;
    }
    let old_forms: Vec<_> = old.iter().map(canonical_text).collect();
    let new_forms: Vec<_> = new.iter().map(canonical_text).collect();
    if old_forms == new_forms {
        return;
    }
    let removed = unmatched(&old_forms, &new_forms);
    let added = unmatched(&new_forms, &old_forms);
    if removed.is_empty() && added.is_empty() {
        changes.push(PathChange { path: path.to_owned(), edit: Edit::Reordered });
    } else if old.iter().chain(new).any(Value::is_object) {
        for turn in 0..removed.len().max(added.len()) {
            let (from, to) = (removed.get(turn), added.get(turn));
            let place = format!("{path}[{}]", to.or(from).unwrap_or(&turn));
            compare(&place, from.map(|&at| &old[at]), to.map(|&at| &new[at]), budget, changes);
        }
    } else {
        let place = format!("{path}[]");
        removed.iter().for_each(|&at| compare(&place, Some(&old[at]), None, budget, changes));
        added.iter().for_each(|&at| compare(&place, None, Some(&new[at]), budget, changes));
    }
}

/// The positions in `these` with no equal in `those`. Each of `those` matches at most once.
fn unmatched(these: &[String], those: &[String]) -> Vec<usize> {
    let mut spare = std::collections::HashMap::<&str, usize>::new();
    for form in those {
        *spare.entry(form).or_default() += 1;
    }
    let mut is_left = |form: &str| match spare.get_mut(form) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => true,
    };
    (0..these.len()).filter(|&at| is_left(&these[at])).collect()
}

pub(super) fn member(path: &str, key: &str) -> String {
    let plain = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-$".contains(c));
    match (plain, path.is_empty()) {
        (true, true) => key.to_owned(),
        (true, false) => format!("{path}.{key}"),
        (false, _) => format!("{path}[{}]", Value::from(key)),
    }
}
