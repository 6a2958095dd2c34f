//! What an operator changes in the published catalogue, and why.

use jiff::civil::Date;
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use crate::EntryId;

/// An owner's request, or the repair of a mistake. It changes what is probed and published, and
/// never what is stored, so removing it undoes it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Correction {
    /// The entry: its id, or any of its names, packages or remotes.
    pub id: EntryId,
    /// `false` stops it from being started or contacted.
    #[serde(default)]
    pub probe: Option<bool>,
    /// Whether to leave it out of everything published, and stop probing it.
    #[serde(default)]
    pub hide: bool,
    /// The category to give it.
    #[serde(default)]
    pub category: Option<String>,
    /// Whether to keep the part that `id` names apart from whatever it was merged or collapsed with.
    #[serde(default)]
    pub separate: bool,
    /// Days whose checks say nothing about it.
    #[serde(default)]
    pub void: Option<DayRange>,
    /// The reason, which is shown with the entry.
    #[serde(default)]
    pub note: String,
}

impl Correction {
    /// A correction that changes nothing yet.
    pub fn new(id: EntryId, note: impl Into<String>) -> Self {
        let note = note.into();
        Self { id, probe: None, hide: false, category: None, separate: false, void: None, note }
    }
}

/// Consecutive days, both ends included.
///
/// It is read from `{ from = DAY, to = DAY }`, `[DAY, DAY]`, `"DAY..DAY"` or a single day.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct DayRange {
    /// The first day.
    pub from: Date,
    /// The last day.
    pub to: Date,
}

impl DayRange {
    /// Whether the day is one of them.
    pub fn contains(&self, day: Date) -> bool {
        (self.from..=self.to).contains(&day)
    }
}

impl<'de> Deserialize<'de> for DayRange {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let written = Value::deserialize(from)?;
        let ends: Vec<Value> = match written {
            Value::String(text) => text.split("..").map(|day| day.trim().into()).collect(),
            Value::Array(days) => days,
            Value::Object(mut table) if table.len() == 2 => {
                ["from", "to"].map(|end| table.remove(end).unwrap_or_default()).into()
            }
            day => vec![day],
        };
        let ends: Option<Vec<Date>> =
            ends.into_iter().map(|day| tooltally_core::day::deserialize(day).ok()).collect();
        match ends.as_deref() {
            Some(&[day]) => Ok(Self { from: day, to: day }),
            Some(&[from, to]) if from <= to => Ok(Self { from, to }),
            Some(&[from, to]) => Err(de::Error::custom(format!("{from} is after {to}"))),
            _ => Err(de::Error::custom(
                "expected days such as { from = 2027-01-02, to = 2027-01-05 }",
            )),
        }
    }
}
