//! The `change_class` column.

use std::{fmt, str::FromStr};

use crate::{UnknownName, closed_list, serde_as_text};

closed_list! {
    /// One way in which a tool set can change.
    #[non_exhaustive]
    pub enum ChangeKind {
        /// A tool is in the later set only.
        ToolAdded = "tool_added",
        /// A tool is in the earlier set only.
        ToolRemoved = "tool_removed",
        /// A tool's description differs.
        DescriptionChanged = "description_changed",
        /// A tool's input schema differs.
        SchemaChanged = "schema_changed",
    }
}

/// How a tool set relates to the one before it: `first`, `none`, or kinds joined by `;`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum ChangeClass {
    /// There is no earlier set to compare with.
    First,
    /// The definitions are the same.
    None,
    /// The definitions differ in these ways, in the order of [`ChangeKind::ALL`].
    Changed(Vec<ChangeKind>),
    /// The comparison is still to come. tooltally reads this value, and never writes it.
    NotYetComputed,
}

impl ChangeClass {
    /// The kinds of change, of which there may be none.
    pub fn kinds(&self) -> &[ChangeKind] {
        match self {
            Self::Changed(kinds) => kinds,
            _ => &[],
        }
    }
}

impl FromIterator<ChangeKind> for ChangeClass {
    fn from_iter<I: IntoIterator<Item = ChangeKind>>(kinds: I) -> Self {
        let mut kinds = Vec::from_iter(kinds);
        kinds.sort_unstable();
        kinds.dedup();
        if kinds.is_empty() { Self::None } else { Self::Changed(kinds) }
    }
}

impl fmt::Display for ChangeClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::First => f.pad("first"),
            Self::None => f.pad("none"),
            Self::NotYetComputed => f.pad("not_yet_computed"),
            Self::Changed(kinds) => {
                f.pad(&kinds.iter().map(|kind| kind.as_str()).collect::<Vec<_>>().join(";"))
            }
        }
    }
}

impl FromStr for ChangeClass {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        match text {
            "first" => Ok(Self::First),
            "none" => Ok(Self::None),
            "not_yet_computed" => Ok(Self::NotYetComputed),
            _ => text.split(';').map(str::parse::<ChangeKind>).collect(),
        }
    }
}

serde_as_text!(ChangeClass);
