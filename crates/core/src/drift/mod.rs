//! What changed between two tool sets.

mod class;
mod saved;

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use class::{ChangeClass, ChangeKind};
pub use saved::{SavedListError, read_tool_list};

use crate::{Tool, ToolSet, canonical::canonical_text};

/// How many tools changed, by kind of change. Tools are matched by name, so a rename is one added
/// and one removed. The order of tools and of keys is no change.
///
/// ```
/// # use tooltally_core::drift::{Drift, read_tool_list};
/// let old = read_tool_list(br#"[{"name":"tide","description":"High water"}]"#)?;
/// let new = read_tool_list(br#"[{"name":"moon"},{"name":"tide","description":"Low water"}]"#)?;
/// let drift = Drift::between(&old, &new);
/// assert_eq!((drift.tools_added, drift.descriptions_changed), (1, 1));
/// assert_eq!(drift.change_class().to_string(), "tool_added;description_changed");
/// # Ok::<(), tooltally_core::drift::SavedListError>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Drift {
    /// Tools in the later set only.
    pub tools_added: u32,
    /// Tools in the earlier set only.
    pub tools_removed: u32,
    /// Tools in both whose description differs.
    pub descriptions_changed: u32,
    /// Tools in both whose input schema differs.
    pub schemas_changed: u32,
}

impl Drift {
    /// Compares two sets. The result is empty exactly when their
    /// [hashes](ToolSet::description_sha256) are equal.
    pub fn between(old: &ToolSet, new: &ToolSet) -> Self {
        Self::count(&differing_tools(old, new))
    }

    /// Counts the result of [`differing_tools`].
    pub fn count(pairs: &[ToolPair]) -> Self {
        let mut drift = Self::default();
        for pair in pairs {
            drift.tools_added += u32::from(pair.old.is_none());
            drift.tools_removed += u32::from(pair.new.is_none());
            drift.descriptions_changed += u32::from(pair.differs_in(|tool| &tool.description));
            drift.schemas_changed += u32::from(pair.differs_in(|tool| &tool.input_schema));
        }
        drift
    }

    /// Whether nothing changed.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The kinds of change that occurred.
    pub fn change_class(&self) -> ChangeClass {
        let counts = [
            (ChangeKind::ToolAdded, self.tools_added),
            (ChangeKind::ToolRemoved, self.tools_removed),
            (ChangeKind::DescriptionChanged, self.descriptions_changed),
            (ChangeKind::SchemaChanged, self.schemas_changed),
        ];
        counts.into_iter().filter(|(_, count)| *count > 0).map(|(kind, _)| kind).collect()
    }
}

/// One tool before and after. At least one side is present.
#[derive(Debug, Clone, PartialEq)]
pub struct ToolPair {
    /// The tool in the earlier set, unless it was added.
    pub old: Option<Tool>,
    /// The tool in the later set, unless it was removed.
    pub new: Option<Tool>,
}

impl ToolPair {
    /// The name that both sides share.
    pub fn name(&self) -> &str {
        self.new.as_ref().or(self.old.as_ref()).map_or("", Tool::name)
    }

    /// Whether the tool is on both sides, and this member of it differs.
    fn differs_in(&self, member: impl Fn(&Tool) -> &Value) -> bool {
        let (Some(old), Some(new)) = (&self.old, &self.new) else { return false };
        // `Value` tells `1` from `1.0`, so confirm a difference in the canonical form.
        member(old) != member(new) && canonical_text(member(old)) != canonical_text(member(new))
    }
}

/// Matches tools by name, and returns those that were added, removed or changed in any member of
/// [`Tool`], sorted by name. Where a name repeats, equal definitions are matched first.
pub fn differing_tools(old: &ToolSet, new: &ToolSet) -> Vec<ToolPair> {
    // Most tools have identical JSON in both versions, and need no parsing.
    let mut unmatched: HashMap<&str, Vec<_>> = HashMap::with_capacity(old.len());
    for item in old.items() {
        unmatched.entry(item.json()).or_default().push(item);
    }
    let mut by_name: BTreeMap<(String, String), [Vec<Tool>; 2]> = BTreeMap::new();
    let mut add = |side: usize, tool: Tool| {
        let key = (tool.name().to_owned(), canonical_text(&tool.name));
        by_name.entry(key).or_default()[side].push(tool);
    };
    for item in new.items() {
        if unmatched.get_mut(item.json()).and_then(Vec::pop).is_none() {
            add(1, Tool::read(item));
        }
    }
    for item in old.items() {
        if unmatched.get_mut(item.json()).and_then(Vec::pop).is_some() {
            add(0, Tool::read(item));
        }
    }
    let pairs = by_name.into_values().flat_map(|[old, new]| pair_same_name(old, new));
    pairs.filter(|pair| pair.old != pair.new).collect()
}

fn pair_same_name(mut old: Vec<Tool>, mut new: Vec<Tool>) -> Vec<ToolPair> {
    let mut pairs = Vec::new();
    if old.len() > 1 || new.len() > 1 {
        let mut by_definition: BTreeMap<String, [Vec<Tool>; 2]> = BTreeMap::new();
        for (side, tools) in [&mut old, &mut new].into_iter().enumerate() {
            for tool in tools.drain(..) {
                by_definition.entry(tool.definition()).or_default()[side].push(tool);
            }
        }
        for [mut before, mut after] in by_definition.into_values() {
            let equal = before.len().min(after.len());
            old.extend(before.drain(equal..));
            new.extend(after.drain(equal..));
            pairs.extend(pair_in_order(before, after));
        }
    }
    pairs.extend(pair_in_order(old, new));
    pairs
}

fn pair_in_order(old: Vec<Tool>, new: Vec<Tool>) -> impl Iterator<Item = ToolPair> {
    let count = old.len().max(new.len());
    let (mut old, mut new) = (old.into_iter(), new.into_iter());
    (0..count).map(move |_| ToolPair { old: old.next(), new: new.next() })
}

/// The first release number of a semver or PEP 440 version, after any epoch or leading `v`.
///
/// ```
/// # use tooltally_core::drift::major_number;
/// assert_eq!(major_number("2.0.0-rc.1"), Some(2));
/// assert_eq!(major_number("1!0.4.post2"), Some(0));
/// assert_eq!(major_number("nightly"), None);
/// ```
pub fn major_number(version: &str) -> Option<u64> {
    semver::Version::parse(version).map(|version| version.major).ok().or_else(|| {
        let version: pep440_rs::Version = version.parse().ok()?;
        version.release().first().copied()
    })
}
