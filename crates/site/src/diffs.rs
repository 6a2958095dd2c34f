//! A change of tools, as readers see it.

use std::collections::HashSet;

use askama::Template;
use serde_json::Value;
use tooltally_census::diff::{Diff, Edit, Fate, Span, ToolDiff, abridge};
use tooltally_census::{Item, ToolSet, drift::Drift, text::one_line};
use tooltally_core::json_schema::Schema;

use super::figures as f;
use super::markup::clip;

const MAX_TOOLS: usize = 200;
const MAX_PATHS: usize = 40;
const MAX_VALUE_CHARS: usize = 400;
const MAX_SPAN_CHARS: usize = 4_000;
const CONTEXT_CHARS: usize = 120;

#[derive(Template)]
#[template(path = "parts/diff.html")]
pub(super) struct DiffView {
    pub diff: Diff,
}

impl DiffView {
    fn shortened(spans: &[Span]) -> Vec<Span> {
        let mut spans = abridge(spans, CONTEXT_CHARS);
        for Span::Same(text) | Span::Removed(text) | Span::Added(text) in &mut spans {
            // Clipping also trims, and a change may be in white space alone.
            if text.chars().count() > MAX_SPAN_CHARS {
                *text = clip(text, MAX_SPAN_CHARS);
            }
        }
        spans
    }

    fn json(value: &Value) -> String {
        clip(&value.to_string(), MAX_VALUE_CHARS)
    }

    /// The names of an added tool's parameters.
    fn parameters(tool: &ToolDiff) -> Option<String> {
        let Edit::Added { new } = &tool.schema.first()?.edit else { return None };
        let names: Vec<_> = Schema::new(new).properties().into_keys().collect();
        (!names.is_empty()).then(|| one_line(&names.join(", "), MAX_VALUE_CHARS))
    }

    fn tone(tool: &ToolDiff) -> &'static str {
        match tool.change {
            Fate::Added => "good",
            Fate::Removed => "bad",
            Fate::Changed => "none",
        }
    }
}

/// Estimates the work of comparing two lists: the bytes of the tools that differ, plus a fraction
/// of all bytes for reading them.
pub(super) fn cost(old: &ToolSet, new: &ToolSet) -> usize {
    const READING_IS_FASTER_BY: usize = 16;
    let [old, new] =
        [old, new].map(|set| HashSet::<_>::from_iter(set.items().iter().map(Item::json)));
    let differing: usize = old.symmetric_difference(&new).map(|json| json.len()).sum();
    differing + old.iter().chain(&new).map(|json| json.len()).sum::<usize>() / READING_IS_FASTER_BY
}

/// Such as `2 tools added, 1 description changed`.
pub(super) fn summary(drift: Drift) -> String {
    let parts = [
        (drift.tools_added, "tool", "added"),
        (drift.tools_removed, "tool", "removed"),
        (drift.descriptions_changed, "description", "changed"),
        (drift.schemas_changed, "schema", "changed"),
    ];
    let parts = parts.into_iter().filter(|(count, ..)| *count > 0);
    let parts = parts.map(|(count, noun, verb)| format!("{} {verb}", f::counted(count, noun)));
    parts.collect::<Vec<_>>().join(", ")
}
