//! Choosing the tool list that represents an entry, and summarising each list once.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tooltally_scoring::categories::Topics;
use tooltally_scoring::risk::{Hints, Profile};
use tooltally_scoring::tokens::{ContextCost, VOCABULARY};

use crate::catalogue::{Entry, EntryTarget};
use crate::records::ToolsOrigin;
use crate::report::{edits::Edits, error::Result, text_rules::Scanned};
use crate::store::{Checks, Dated, Latest, Store, ToolListId};
use crate::{ListResult, Reason, ServerId, SourceList, Status, Target, Tool, ToolSet};

/// A cached summary of a tool list, which is much smaller than the list.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Digest {
    pub names: Vec<String>,
    /// The token count of each tool. Empty where only names are known.
    pub tokens: Vec<u32>,
    pub topics: Topics,
    pub risks: Profile,
    pub scanned: Scanned,
}

impl Digest {
    fn of_list(list: &ToolSet) -> Self {
        let tools: Vec<_> = list.tools().collect();
        let mut risks = Profile::default();
        tools.iter().for_each(|tool| risks.add_tool(tool.name(), hints(tool)));
        Self {
            names: tools.iter().map(|tool| tool.name().to_owned()).collect(),
            tokens: ContextCost::of(tools.iter().map(Tool::definition)).per_tool,
            topics: Topics::of_tools(tools.iter().map(|tool| (tool.name(), tool.description()))),
            risks,
            scanned: Scanned::of(&tools),
        }
    }

    fn of_source(SourceList { tools, .. }: &SourceList) -> Self {
        let mut risks = Profile::default();
        tools.iter().for_each(|tool| risks.add_tool(&tool.name, Hints::default()));
        let texts = tools.iter().map(|t| (&*t.name, t.description.as_deref().unwrap_or_default()));
        Self {
            names: tools.iter().map(|tool| tool.name.clone()).collect(),
            topics: Topics::of_tools(texts),
            risks,
            ..Self::default()
        }
    }
}

fn hints(tool: &Tool) -> Hints {
    let hint = |name| tool.annotations.get(name)?.as_bool();
    Hints {
        read_only: hint("readOnlyHint"),
        destructive: hint("destructiveHint"),
        open_world: hint("openWorldHint"),
    }
}

/// The tool list that represents an entry. The default means that no list is known.
#[derive(Debug, Default)]
pub(super) struct Inventory {
    pub origin: Option<ToolsOrigin>,
    /// The position of the target that the list is from.
    pub target: usize,
    pub guessed: bool,
    /// Its hash, if a running server gave all of it.
    pub sha256: Option<String>,
    pub id: Option<ToolListId>,
    pub digest: Arc<Digest>,
}

impl Inventory {
    /// The total number of tokens, and how they were counted.
    pub(super) fn context_cost(&self) -> Option<(u64, String)> {
        let Digest { names, tokens, .. } = &*self.digest;
        Some(match self.origin? {
            ToolsOrigin::Server => (tokens.iter().copied().map(u64::from).sum(), VOCABULARY.into()),
            ToolsOrigin::Source => (ContextCost::estimate(names.len()).total, "estimate".into()),
        })
    }

    /// The target and hash by which variants are recognised. An empty list cannot identify one.
    pub(super) fn fingerprint<'a>(&'a self, entry: &'a Entry) -> Option<(&'a Target, &'a str)> {
        let sha256 = self.sha256.as_deref().filter(|_| !self.digest.names.is_empty())?;
        Some((&entry.targets[self.target].target, sha256))
    }
}

/// The observation that last said what a server's tools are, even if it said that there are none.
pub(super) fn listing(latest: &Latest) -> Option<&Dated> {
    let declares_none = |dated: &&Dated| dated.observation.reason == Reason::NoTools;
    latest.conclusive().filter(declares_none).or(latest.listed())
}

/// The tools of each entry, in order. Only lists that were never digested are read.
pub(super) fn inventories(
    store: &Store,
    entries: &[Entry],
    checks: &HashMap<ServerId, Checks>,
    edits: &Edits,
) -> Result<Vec<Inventory>> {
    let lists = entries.par_iter().map(|entry| lists(store, entry, checks, edits));
    let lists: Vec<Vec<Inventory>> = lists.collect::<Result<_>>()?;
    let ids = lists.iter().flatten().filter_map(|list| list.id);
    let digests = store.per_tool_list("catalogue", ids, Digest::of_list)?;
    let digests: HashMap<_, _> = digests.into_iter().map(|(id, d)| (id, Arc::new(d))).collect();
    let choose = |(entry, mut lists): (&Entry, Vec<Inventory>)| {
        for list in &mut lists {
            if let Some(digest) = list.id.and_then(|id| digests.get(&id)) {
                list.digest = Arc::clone(digest);
            }
        }
        match lists.into_iter().min_by_key(|list| list.digest.names.is_empty()) {
            Some(list) => Ok(list),
            None => from_source(store, entry),
        }
    };
    (entries, lists).into_par_iter().map(choose).collect()
}

/// The last list of each of an entry's targets, those with the best status first.
fn lists(
    store: &Store,
    entry: &Entry,
    checks: &HashMap<ServerId, Checks>,
    edits: &Edits,
) -> Result<Vec<Inventory>> {
    let mut lists = Vec::new();
    for (at, target) in entry.targets.iter().enumerate() {
        let latest = store.latest(&target.id)?;
        let dated = latest.as_ref().and_then(listing);
        if let Some(Dated { observation, tools, .. }) =
            dated.filter(|dated| !edits.is_void(&target.id, dated.night))
        {
            let is_whole = observation.lists.tools != ListResult::CutShort;
            lists.push(Inventory {
                origin: Some(ToolsOrigin::Server),
                target: at,
                guessed: observation.conditions.guessed,
                sha256: observation.description_sha256.clone().filter(|_| is_whole),
                digest: Arc::default(),
                id: *tools,
            });
        }
    }
    lists.sort_by_key(|list| {
        let target = &entry.targets[list.target];
        target_status(target, checks.get(&target.id))
    });
    Ok(lists)
}

fn from_source(store: &Store, entry: &Entry) -> Result<Inventory> {
    for (at, target) in entry.targets.iter().enumerate().filter(|(_, t)| t.package().is_some()) {
        if let Some(list) = store.source_list(&target.id)?.filter(|list| !list.tools.is_empty()) {
            let digest = Arc::new(Digest::of_source(&list));
            let origin = Some(ToolsOrigin::Source);
            return Ok(Inventory { origin, target: at, digest, ..Inventory::default() });
        }
    }
    Ok(Inventory::default())
}

pub(super) fn target_status(target: &EntryTarget, checks: Option<&Checks>) -> Status {
    match checks.map_or(Status::Untested, Checks::status) {
        Status::Untested if target.skip == Some(Reason::ServesHttp) => Status::LocalInstall,
        status => status,
    }
}
