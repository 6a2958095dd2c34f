//! Which changes to an input schema reject calls that used to be valid.

use std::collections::{BTreeSet, HashSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::paths::member;
use crate::{canonical::canonical_text, closed_list, json_schema::Schema};

/// Deeper parameters are still listed as changed paths, but are not judged.
const MAX_DEPTH: usize = 32;
const LOWER_BOUNDS: [&str; 5] =
    ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
const UPPER_BOUNDS: [&str; 5] =
    ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];

closed_list! {
    /// A way in which a change breaks callers.
    #[non_exhaustive]
    pub enum BreakKind {
        /// the tool was removed
        ToolRemoved = "tool_removed",
        /// was removed
        ParameterRemoved = "parameter_removed",
        /// is now required
        NewlyRequired = "newly_required",
        /// accepts fewer types
        TypeNarrowed = "type_narrowed",
        /// accepts fewer values
        EnumNarrowed = "enum_narrowed",
        /// has a tighter limit
        LimitTightened = "limit_tightened",
    }
}

/// A change that can make a call fail which used to be valid. It displays as a sentence.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Break {
    /// How it breaks.
    pub kind: BreakKind,
    /// The parameter, such as `filters[].name`. Empty for the tool or its input as a whole.
    pub parameter: String,
    /// What is no longer accepted, when the kind alone does not say.
    pub detail: Option<String>,
}

impl fmt::Display for Break {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.kind, self.parameter.as_str()) {
            (BreakKind::ToolRemoved, _) => {}
            (_, "") => f.write_str("the input ")?,
            (_, parameter) => write!(f, "{parameter} ")?,
        }
        f.write_str(self.kind.meaning())?;
        self.detail.iter().try_for_each(|detail| write!(f, " ({detail})"))
    }
}

pub(super) fn between(old: &Value, new: &Value) -> Vec<Break> {
    let mut walk = Walk::default();
    walk.compare("", Schema::new(old), Schema::new(new), 0);
    walk.breaks
}

#[derive(Default)]
struct Walk {
    breaks: Vec<Break>,
    /// The pairs already compared. A `$ref` can loop, or name one definition many times.
    seen: HashSet<(*const Value, *const Value)>,
}

impl Walk {
    fn note(&mut self, kind: BreakKind, parameter: &str, detail: Option<String>) {
        self.breaks.push(Break { kind, parameter: parameter.to_owned(), detail });
    }

    fn compare(&mut self, at: &str, old: Schema<'_>, new: Schema<'_>, depth: usize) {
        if depth > MAX_DEPTH || !self.seen.insert((old.value(), new.value())) {
            return;
        }
        // Arguments are always an object, whether or not the schema says so.
        if depth > 0 {
            self.compare_types(at, old, new);
            self.compare_values(at, old, new);
        }
        for (old, new) in counterparts(old, new) {
            self.compare_limits(at, old, new);
            self.compare_parameters(at, old, new, depth);
            if let (Some(old), Some(new)) = (old.items(), new.items()) {
                self.compare(&format!("{at}[]"), old, new, depth + 1);
            }
        }
    }

    fn compare_types(&mut self, at: &str, old: Schema<'_>, new: Schema<'_>) {
        let Some(now) = new.types() else { return };
        let accepted =
            |name: &&str| now.contains(name) || *name == "integer" && now.contains(&"number");
        let before = old.types();
        if before.as_ref().is_none_or(|before| !before.iter().all(accepted)) {
            let before = before.map_or("any".to_owned(), |types| types.join(" or "));
            let detail = format!("was {before}, now {}", now.join(" or "));
            self.note(BreakKind::TypeNarrowed, at, Some(detail));
        }
    }

    fn compare_values(&mut self, at: &str, old: Schema<'_>, new: Schema<'_>) {
        let forms = |values: Vec<&Value>| -> BTreeSet<_> {
            // Losing null is a narrowed type, and is reported as one.
            values.into_iter().filter(|value| !value.is_null()).map(canonical_text).collect()
        };
        let Some(now) = new.values().map(forms) else { return };
        let (lead, listed): (_, Vec<_>) = match old.values().map(forms) {
            Some(before) => ("no longer", before.difference(&now).cloned().collect()),
            None => ("now only", now.into_iter().collect()),
        };
        if !listed.is_empty() {
            self.note(BreakKind::EnumNarrowed, at, Some(format!("{lead} {}", listed.join(", "))));
        }
    }

    fn compare_limits(&mut self, at: &str, old: Schema<'_>, new: Schema<'_>) {
        let lower = LOWER_BOUNDS.map(|key| (key, 1.0));
        for (key, tighter) in lower.into_iter().chain(UPPER_BOUNDS.map(|key| (key, -1.0))) {
            let Some(now) = new.keyword(key).as_f64() else { continue };
            let is_count = !key.ends_with("imum");
            let implied = (is_count && tighter > 0.0).then_some(0.0);
            let before = old.keyword(key).as_f64().or(implied);
            if before.is_none_or(|before| (now - before) * tighter > 0.0) {
                self.note(BreakKind::LimitTightened, at, Some(format!("{key} is now {now}")));
            }
        }
    }

    fn compare_parameters(&mut self, at: &str, old: Schema<'_>, new: Schema<'_>, depth: usize) {
        let now = new.properties();
        for (name, before) in old.properties() {
            match now.get(name) {
                Some(&after) => self.compare(&member(at, name), before, after, depth + 1),
                None => self.note(BreakKind::ParameterRemoved, &member(at, name), None),
            }
        }
        for name in new.required().difference(&old.required()) {
            self.note(BreakKind::NewlyRequired, &member(at, name), None);
        }
    }
}

/// Pairs each old `anyOf` or `oneOf` branch with the new branch of the same type. If several have
/// that type, the branch is left out, so no break is reported for it.
fn counterparts<'a, 'b>(old: Schema<'a>, new: Schema<'b>) -> Vec<(Schema<'a>, Schema<'b>)> {
    let (before, after) = (old.alternatives(), new.alternatives());
    if let ([old], [new]) = (&before[..], &after[..]) {
        return vec![(*old, *new)];
    }
    let mut pairs = Vec::new();
    if old.value().get("properties").is_some() && new.value().get("properties").is_some() {
        pairs.push((old, new));
    }
    for old in before {
        let mut alike = after.iter().filter(|new| new.value()["type"] == old.value()["type"]);
        if let (Some(&new), None) = (alike.next(), alike.next()) {
            pairs.push((old, new));
        }
    }
    pairs
}
