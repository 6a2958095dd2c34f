//! Tool history and drift: each sighting, compared with the one before it.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;

use super::data_dir::DataDir;
use super::text_rules::{self, Compared};
use super::{Edition, edits::Edits, error::Result};
use crate::drift::ChangeClass;
use crate::files::{DataFile, DriftRow, FailureClass, Month, ToolHistoryRow};
use crate::store::{Sighting, Store, ToolHistory, ToolListId, UnlistedVersion};
use crate::{Origin, ServerId};

/// A row of `drift.csv`, with what is needed to show it in full.
#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    /// The published row.
    pub row: DriftRow,
    /// When the later set was first seen.
    pub observed_at: Timestamp,
    /// How the later set came to be listed.
    pub origin: Origin,
    /// The earlier set, for [`Store::tool_list`].
    pub from: ToolListId,
    /// The later set.
    pub to: ToolListId,
}

/// Writes tool history and drift, and returns the drift.
pub(super) fn write(
    store: &Store,
    edition: &Edition,
    edits: &Edits,
    data: &DataDir,
) -> Result<Vec<Change>> {
    let mut histories = store.tool_histories()?;
    histories.retain(|server, _| !edits.hides(server));
    for (server, history) in &mut histories {
        edits.apply_to_tools(store, server, history)?;
    }
    let differing = histories.values().flat_map(with_previous).filter_map(|(previous, next)| {
        let previous = previous.filter(|old| old.description_sha256 != next.description_sha256)?;
        Some((previous.tools, next.tools))
    });
    let compared = text_rules::compare_lists(store, differing)?;

    let mut months: BTreeMap<Month, Vec<ToolHistoryRow>> = BTreeMap::new();
    let mut changes = Vec::new();
    for (server, history) in histories {
        let mut rows = Vec::new();
        for (previous, next) in with_previous(&history) {
            let class = match previous.map(|old| (old, compared.get(&(old.tools, next.tools)))) {
                None => ChangeClass::First,
                Some((_, None)) => ChangeClass::None,
                Some((old, Some(compared))) => {
                    changes.push(change(&server, old, next, compared, &history.unlisted));
                    compared.drift.change_class()
                }
            };
            rows.push(listed_row(&server, next, class));
        }
        let backfilled = history.unlisted.iter().filter(|tried| tried.origin == Origin::Backfill);
        rows.extend(backfilled.map(|tried| unlisted_row(&server, tried)));
        rows.sort_by_key(ToolHistoryRow::sort_key);
        for row in rows.into_iter().filter(|row| edition.keeps(row.month())) {
            months.entry(row.month()).or_default().push(row);
        }
    }
    for (month, rows) in months {
        data.csv(DataFile::ToolHistory(month), rows)?;
    }
    data.csv(DataFile::Drift, changes.iter().map(|change| &change.row))?;
    Ok(changes)
}

/// Each sighting, with the last one before it under equal conditions.
fn with_previous(history: &ToolHistory) -> impl Iterator<Item = (Option<&Sighting>, &Sighting)> {
    let mut last = HashMap::new();
    history.sightings.iter().map(move |next| (last.insert(&next.conditions, next), next))
}

fn listed_row(server: &ServerId, seen: &Sighting, class: ChangeClass) -> ToolHistoryRow {
    ToolHistoryRow {
        server: server.to_string(),
        package: server.package(),
        version: seen.version.clone(),
        published_at: seen.published_at,
        observed_at: seen.observed_at,
        origin: seen.origin,
        tools_count: Some(seen.tool_count),
        description_sha256: Some(seen.description_sha256.clone()),
        change_class: Some(class),
        failure_class: None,
    }
}

fn unlisted_row(server: &ServerId, tried: &UnlistedVersion) -> ToolHistoryRow {
    ToolHistoryRow {
        server: server.to_string(),
        package: server.package(),
        version: Some(tried.version.clone()),
        published_at: tried.published_at,
        observed_at: tried.observed_at,
        origin: tried.origin,
        tools_count: None,
        description_sha256: None,
        change_class: None,
        failure_class: FailureClass::of(tried.reason.outcome()).or(Some(FailureClass::Other)),
    }
}

fn change(
    server: &ServerId,
    from: &Sighting,
    to: &Sighting,
    Compared { drift, new_rules }: &Compared,
    unlisted: &[UnlistedVersion],
) -> Change {
    let (major_bump, zero_major, same_version) =
        DriftRow::version_flags(from.version.as_deref(), to.version.as_deref());
    let after = from.published_at.unwrap_or(from.observed_at);
    let before = to.published_at.unwrap_or(to.observed_at);
    let is_between = |tried: &&UnlistedVersion| {
        let at = tried.published_at.unwrap_or(tried.observed_at);
        after < at && at < before
    };
    let row = DriftRow {
        server: server.to_string(),
        package: server.package(),
        from_version: from.version.clone(),
        to_version: to.version.clone(),
        from_published_at: from.published_at,
        to_published_at: to.published_at,
        change_class: drift.change_class(),
        tools_added: drift.tools_added,
        tools_removed: drift.tools_removed,
        descriptions_changed: drift.descriptions_changed,
        schemas_changed: drift.schemas_changed,
        major_bump,
        zero_major,
        same_version,
        untested_between: unlisted.iter().filter(is_between).count() as u32,
        new_text_rules: new_rules.clone(),
    };
    Change { row, observed_at: to.observed_at, origin: to.origin, from: from.tools, to: to.tools }
}
