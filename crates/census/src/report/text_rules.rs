//! What the text rules find in tool lists, and in changes to them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::civil::Date;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tooltally_scoring::rules::{self, Rule, Severity};

use super::{error::Result, series::Measured};
use crate::drift::{Drift, differing_tools};
use crate::files::{Metric, RuleSchema};
use crate::store::{Store, ToolListId};
use crate::{SkillFile, Tool, ToolSet, records::SkillRecord};

/// One list, read by the rules.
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
        let worst = tools.iter().flat_map(matching).map(|rule| rule.severity).max();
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
    scanned.extend(store.per_tool_list(
        ("scanned", include_str!("text_rules.rs")),
        others,
        scan,
    )?);
    for (night, lists) in nights {
        let (mut descriptions, mut matches) = (0, 0);
        for list in lists.iter().filter_map(|list| scanned.get(list)) {
            descriptions += u64::from(list.descriptions);
            matches += u64::from(list.high_severity);
        }
        measured.set(Metric::DESCRIPTIONS_SCANNED, night, descriptions);
        measured.set(Metric::HIGH_RISK_MATCHES, night, matches);
    }
    Ok(())
}

pub(super) fn compare_lists(
    store: &Store,
    pairs: impl IntoIterator<Item = (ToolListId, ToolListId)>,
) -> Result<HashMap<(ToolListId, ToolListId), Compared>> {
    Ok(store.per_tool_list_pair(
        ("compared", include_str!("text_rules.rs")),
        pairs,
        |old, new| {
            let pairs = differing_tools(old, new);
            let new_rules: BTreeSet<_> = pairs
                .iter()
                .flat_map(rules::new_matches)
                .map(|found| found.rule.id.to_owned())
                .collect();
            Compared { drift: Drift::count(&pairs), new_rules: new_rules.into_iter().collect() }
        },
    )?)
}

pub(super) fn scan_skills(files: Vec<SkillFile>) -> Vec<SkillRecord> {
    let scan = |SkillFile { path, sha256, first_seen, text }| SkillRecord {
        path,
        sha256,
        first_seen,
        text_rules: ids(&rules::matching(&text)),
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

fn ids(rules: &[&Rule]) -> Vec<String> {
    rules.iter().map(|rule| rule.id.to_owned()).collect()
}

fn matching(tool: &Tool) -> Vec<&'static Rule> {
    rules::matching(&tool.text())
}
