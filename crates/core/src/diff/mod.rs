//! A comparison of two tool sets that people can read: which words and paths changed, and what
//! that breaks.

mod breaking;
mod paths;
mod words;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::words::{MAX_STEPS, words_within};
use crate::drift::{ChangeClass, Drift, ToolPair, differing_tools};
use crate::{Tool, ToolSet, closed_list};
pub use breaking::{Break, BreakKind};
pub use paths::{Edit, PathChange};
pub use words::{Span, abridge, words};

/// Everything that differs between two tool sets. The order of tools and of keys is no change.
///
/// ```
/// # use tooltally_core::{diff::Diff, drift::read_tool_list};
/// let old = read_tool_list(br#"[{"name":"tide","inputSchema":{"properties":{"port":{}}}}]"#)?;
/// let new = read_tool_list(
///     br#"[{"name":"tide","inputSchema":{"properties":{"port":{}},"required":["port"]}}]"#,
/// )?;
/// let diff = Diff::between(&old, &new);
/// assert_eq!(diff.counts.schemas_changed, 1);
/// assert_eq!(diff.tools[0].schema[0].path, "inputSchema.required");
/// assert_eq!(diff.tools[0].breaks[0].to_string(), "port is now required");
/// # Ok::<(), tooltally_core::drift::SavedListError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Diff {
    /// The counts of `drift.csv`, which cover names, descriptions and input schemas.
    #[serde(flatten)]
    pub counts: Drift,
    /// The kinds among those counts.
    pub change_class: ChangeClass,
    /// Tools in both sets whose annotations differ.
    pub annotations_changed: usize,
    /// Changes that break callers, over all tools.
    pub breaking_changes: usize,
    /// Each tool that differs, sorted by name.
    pub tools: Vec<ToolDiff>,
}

impl Diff {
    /// Compares two sets, matching tools by name.
    pub fn between(old: &ToolSet, new: &ToolSet) -> Self {
        let pairs = differing_tools(old, new);
        let counts = Drift::count(&pairs);
        let mut budget = MAX_STEPS;
        let tools = Vec::from_iter(pairs.iter().filter_map(|pair| ToolDiff::of(pair, &mut budget)));
        Self {
            counts,
            change_class: counts.change_class(),
            annotations_changed: tools.iter().filter(|tool| !tool.annotations.is_empty()).count(),
            breaking_changes: tools.iter().map(|tool| tool.breaks.len()).sum(),
            tools,
        }
    }

    /// Whether nothing differs. Unlike [`Self::counts`], this covers annotations, titles and
    /// output schemas too.
    pub fn is_empty(&self) -> bool {
        self.tools.is_empty()
    }
}

closed_list! {
    /// What became of a tool.
    pub enum Fate {
        /// It is in the new set only.
        Added = "added",
        /// It is in the old set only.
        Removed = "removed",
        /// It is in both, and differs.
        Changed = "changed",
    }
}

/// How one tool differs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolDiff {
    /// Its name.
    pub name: String,
    /// Whether it was added, removed or changed.
    pub change: Fate,
    /// Its description, word by word; empty when that is unchanged. That of an added or removed
    /// tool is one span.
    pub description: Vec<Span>,
    /// Changes under `inputSchema`. An added tool has one, which holds its whole schema.
    pub schema: Vec<PathChange>,
    /// Changes under `annotations`, for a tool that is in both sets.
    pub annotations: Vec<PathChange>,
    /// Changes to `title` and `outputSchema`, and to a `description` that is not text.
    pub other: Vec<PathChange>,
    /// Which calls no longer work.
    pub breaks: Vec<Break>,
}

impl ToolDiff {
    fn of(pair: &ToolPair, budget: &mut usize) -> Option<Self> {
        let absent = Tool::default();
        let old = pair.old.as_ref().unwrap_or(&absent);
        let new = pair.new.as_ref().unwrap_or(&absent);
        let mut diff = Self {
            name: pair.name().to_owned(),
            change: Fate::Changed,
            description: Vec::new(),
            schema: Vec::new(),
            annotations: Vec::new(),
            other: Vec::new(),
            breaks: Vec::new(),
        };
        if old.description() != new.description() {
            diff.description = words_within(old.description(), new.description(), budget);
        }
        if pair.new.is_none() {
            let removal =
                Break { kind: BreakKind::ToolRemoved, parameter: String::new(), detail: None };
            return Some(Self { change: Fate::Removed, breaks: vec![removal], ..diff });
        }
        let mut compare = |path, old: &Value, new: &Value, changes: &mut Vec<_>| {
            paths::compare(path, present(old), present(new), budget, changes);
        };
        compare("inputSchema", &old.input_schema, &new.input_schema, &mut diff.schema);
        if pair.old.is_none() {
            return Some(Self { change: Fate::Added, ..diff });
        }
        if !diff.schema.is_empty() {
            diff.breaks = breaking::between(&old.input_schema, &new.input_schema);
        }
        // Absent annotations count as an empty object, so that each hint is its own change.
        let none = Value::Object(serde_json::Map::new());
        let [before, after] = [old, new].map(|tool| present(&tool.annotations).unwrap_or(&none));
        compare("annotations", before, after, &mut diff.annotations);
        compare("title", &old.title, &new.title, &mut diff.other);
        compare("outputSchema", &old.output_schema, &new.output_schema, &mut diff.other);
        if diff.description.is_empty() {
            compare("description", &old.description, &new.description, &mut diff.other);
        }
        (!diff.description.is_empty() || diff.paths().next().is_some()).then_some(diff)
    }

    /// Every changed path: the schema's, then the annotations', then the rest.
    pub fn paths(&self) -> impl Iterator<Item = &PathChange> {
        self.schema.iter().chain(&self.annotations).chain(&self.other)
    }
}

fn present(member: &Value) -> Option<&Value> {
    Some(member).filter(|member| !member.is_null())
}
