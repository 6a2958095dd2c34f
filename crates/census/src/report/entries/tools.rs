//! Which tools stand for an entry, and what is worked out from them once for each list.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tooltally_scoring::categories::Topics;
use tooltally_scoring::risk::{Hints, Profile};
use tooltally_scoring::tokens::{ContextCost, VOCABULARY};

use crate::catalogue::Entry;
use crate::records::ToolsOrigin;
use crate::report::{edits::Edits, error::Result, text_rules::Scanned};
use crate::store::{Checks, Dated, Latest, Store, ToolListId};
use crate::{ListResult, Reason, ServerId, SourceList, Target, Tool, ToolSet};
use crate::{Status, catalogue::EntryTarget};

/// What the catalogue needs of a tool list, at a small part of its size.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Digest {
    pub names: Vec<String>,
    /// Of each tool. Empty where only names are known.
    pub tokens: Vec<u32>,
    pub topics: Topics,
    pub risks: Profile,
    scanned: Scanned,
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
            tokens: Vec::new(),
            topics: Topics::of_tools(texts),
            risks,
            scanned: Scanned::default(),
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

/// The tools that stand for an entry.
#[derive(Debug)]
pub(super) enum Inventory {
    Unknown,
    Listed(List),
    FromSource { target: usize, digest: Digest },
}

/// A list that a running server gave.
#[derive(Debug)]
pub(super) struct List {
    /// The position of the target that gave it.
    pub target: usize,
    pub guessed: bool,
    /// Its hash, if it is whole.
    pub sha256: Option<String>,
    pub digest: Arc<Digest>,
    id: Option<ToolListId>,
}

impl List {
    pub(super) fn scanned(&self) -> Option<(ToolListId, Scanned)> {
        Some((self.id?, self.digest.scanned))
    }
}

impl Inventory {
    pub(super) fn listed(&self) -> Option<&List> {
        match self {
            Self::Listed(list) => Some(list),
            _ => None,
        }
    }

    pub(super) fn digest(&self) -> Option<&Digest> {
        match self {
            Self::Unknown => None,
            Self::Listed(list) => Some(&list.digest),
            Self::FromSource { digest, .. } => Some(digest),
        }
    }

    pub(super) fn origin(&self) -> Option<ToolsOrigin> {
        self.digest().map(|_| self.listed().map_or(ToolsOrigin::Source, |_| ToolsOrigin::Server))
    }

    pub(super) fn names(&self) -> &[String] {
        self.digest().map_or(&[], |digest| &digest.names)
    }

    /// The tokens in all, and how they were counted.
    pub(super) fn context_cost(&self) -> Option<(u64, String)> {
        match self {
            Self::Unknown => None,
            Self::Listed(list) => {
                Some((list.digest.tokens.iter().copied().map(u64::from).sum(), VOCABULARY.into()))
            }
            Self::FromSource { digest, .. } => {
                Some((ContextCost::estimate(digest.names.len()).total, "estimate".into()))
            }
        }
    }

    /// What variants must have in common, if this list can show that.
    pub(super) fn fingerprint<'a>(&'a self, entry: &'a Entry) -> Option<(&'a Target, &'a str)> {
        let list = self.listed().filter(|list| !list.digest.names.is_empty())?;
        Some((&entry.targets[list.target].target, list.sha256.as_deref()?))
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
    let lists: Vec<Vec<List>> = lists.collect::<Result<_>>()?;
    let ids = lists.iter().flatten().filter_map(|list| list.id);
    let digests =
        store.per_tool_list(("catalogue", include_str!("tools.rs")), ids, Digest::of_list)?;
    let digests: HashMap<_, _> = digests.into_iter().map(|(id, d)| (id, Arc::new(d))).collect();
    let choose = |(entry, mut lists): (&Entry, Vec<List>)| {
        for list in &mut lists {
            if let Some(digest) = list.id.and_then(|id| digests.get(&id)) {
                list.digest = Arc::clone(digest);
            }
        }
        match lists.into_iter().min_by_key(|list| list.digest.names.is_empty()) {
            Some(list) => Ok(Inventory::Listed(list)),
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
) -> Result<Vec<List>> {
    let mut lists = Vec::new();
    for (at, target) in entry.targets.iter().enumerate() {
        let latest = store.latest(&target.id)?;
        let dated = latest.as_ref().and_then(listing);
        if let Some(Dated { observation, tools, .. }) =
            dated.filter(|dated| !edits.is_void(&target.id, dated.night))
        {
            let is_whole = observation.lists.tools != ListResult::CutShort;
            lists.push(List {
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
            return Ok(Inventory::FromSource { target: at, digest: Digest::of_source(&list) });
        }
    }
    Ok(Inventory::Unknown)
}

pub(super) fn target_status(target: &EntryTarget, checks: Option<&Checks>) -> Status {
    match checks.map_or(Status::Untested, Checks::status) {
        Status::Untested if target.skip == Some(Reason::ServesHttp) => Status::LocalInstall,
        status => status,
    }
}
