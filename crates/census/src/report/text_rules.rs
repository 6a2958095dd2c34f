//! What the text rules find in tool lists, and in changes to them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::civil::Date;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tooltally_scoring::rules::{self, Rule, Severity};

use super::{error::Result, series::Measured};
use crate::drift::{Drift, differing_tools};
use crate::files::{OtherMetric, RuleSchema};
use crate::store::{Store, ToolListId};
use crate::{SkillFile, Tool, ToolSet, records::SkillRecord};

/// What the text rules found in one list.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Scanned {
    /// How many of its tools have a description.
    descriptions: u32,
    /// Whether a high-severity rule matches any tool.
    high_severity: bool,
    /// Whether a rule of more than low severity does.
    pub notable: bool,
}

impl Scanned {
    pub(super) fn of(tools: &[Tool]) -> Self {
        let matching = tools.iter().flat_map(|tool| rules::matching(&tool.text()));
        let worst = matching.map(|rule| rule.severity).max();
        Self {
            descriptions: tools.iter().filter(|tool| !tool.description().is_empty()).count() as u32,
            high_severity: worst == Some(Severity::High),
            notable: worst > Some(Severity::Low),
        }
    }
}

/// The lists that servers gave on each night that had a probe.
pub(super) type ListsByDay = Vec<(Date, Vec<ToolListId>)>;

/// Two lists, compared.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Compared {
    pub drift: Drift,
    /// The rules that match a tool now and did not match it before, sorted.
    pub new_rules: Vec<String>,
}

/// Sets the `tool_descriptions` metrics. `scanned` has the lists that the catalogue has read
/// already, which are most of them.
pub(super) fn measure(
    store: &Store,
    nights: ListsByDay,
    mut scanned: HashMap<ToolListId, Scanned>,
    measured: &mut Measured,
) -> Result<()> {
    let lists = nights.iter().flat_map(|(_, lists)| lists).copied();
    let others = lists.filter(|list| !scanned.contains_key(list));
    let scan = |list: &ToolSet| Scanned::of(&list.tools().collect::<Vec<_>>());
    scanned.extend(store.per_tool_list("scanned", others, scan)?);
    for (night, lists) in nights {
        let (mut descriptions, mut matches) = (0, 0);
        for list in lists.iter().filter_map(|list| scanned.get(list)) {
            descriptions += u64::from(list.descriptions);
            matches += u64::from(list.high_severity);
        }
        measured.set(OtherMetric::DescriptionsScanned, night, descriptions);
        measured.set(OtherMetric::HighRiskMatches, night, matches);
    }
    Ok(())
}

pub(super) fn compare_lists(
    store: &Store,
    pairs: impl IntoIterator<Item = (ToolListId, ToolListId)>,
) -> Result<HashMap<(ToolListId, ToolListId), Compared>> {
    let compare = |old: &ToolSet, new: &ToolSet| {
        let pairs = differing_tools(old, new);
        let matches = pairs.iter().flat_map(rules::new_matches);
        let new_rules: BTreeSet<_> = matches.map(|found| found.rule.id.to_owned()).collect();
        Compared { drift: Drift::count(&pairs), new_rules: new_rules.into_iter().collect() }
    };
    Ok(store.per_tool_list_pair("compared", pairs, compare)?)
}

pub(super) fn scan_skills(files: Vec<SkillFile>) -> Vec<SkillRecord> {
    let scan = |SkillFile { path, sha256, first_seen, text }| SkillRecord {
        path,
        sha256,
        first_seen,
        text_rules: rules::matching(&text).iter().map(|rule| rule.id.to_owned()).collect(),
    };
    files.into_par_iter().map(scan).collect()
}

/// Every rule by its id, for `schema.json`.
pub(super) fn described() -> BTreeMap<String, RuleSchema> {
    let describe = |rule: &Rule| {
        let (severity, summary) = (rule.severity.to_string(), rule.summary.to_owned());
        (rule.id.to_owned(), RuleSchema { severity, summary })
    };
    rules::RULES.iter().map(describe).collect()
}
