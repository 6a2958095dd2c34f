//! What corrections take out of the published history. The store keeps all of it.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use jiff::civil::Date;

use crate::catalogue::Catalogue;
use crate::store::{ProbeRecord, Store, StoreError, ToolHistory};
use crate::{Correction, DayRange, Origin, Outcome, Reason, ServerId};

pub(super) struct Edits {
    hidden: HashSet<ServerId>,
    void: HashMap<ServerId, Vec<DayRange>>,
}

impl Edits {
    pub(super) fn new(catalogue: &Catalogue, corrections: &[Correction]) -> Self {
        let hidden = catalogue.hidden_servers().into_iter().cloned().collect();
        let mut edits = Self { hidden, void: HashMap::new() };
        for correction in corrections {
            // A server that has left the catalogue still has a history to correct.
            let entry = catalogue.find(&correction.id);
            let named = [correction.id.clone(), correction.id.masked()];
            let named = named.iter().filter_map(|id| id.as_str().parse::<ServerId>().ok());
            let targets = entry.into_iter().flat_map(|entry| &entry.targets);
            for server in targets.map(|target| target.id.clone()).chain(named) {
                if correction.hide {
                    edits.hidden.insert(server);
                } else if let Some(days) = correction.void {
                    edits.void.entry(server).or_default().push(days);
                }
            }
        }
        edits
    }

    pub(super) fn hides(&self, server: &ServerId) -> bool {
        self.hidden.contains(server)
    }

    /// A result as it is published. On a void night it becomes our own error, with no tools.
    pub(super) fn correct<'a>(&self, record: &'a ProbeRecord, night: Date) -> Cow<'a, ProbeRecord> {
        if record.reason.outcome() == Outcome::Skipped || !self.is_void(&record.server, night) {
            return Cow::Borrowed(record);
        }
        Cow::Owned(ProbeRecord {
            reason: Reason::Internal,
            tool_count: None,
            description_sha256: None,
            tools: None,
            ..record.clone()
        })
    }

    /// Drops what was seen only on void nights, and dates the rest by the nights that count.
    /// Only a sighting's first and last probe times are stored, so other nights use their start.
    pub(super) fn apply_to_tools(
        &self,
        store: &Store,
        server: &ServerId,
        history: &mut ToolHistory,
    ) -> Result<(), StoreError> {
        if !self.void.contains_key(server) {
            return Ok(());
        }
        let counts = |night: Date| !self.is_void(server, night);
        let mut found = store.records_of(server)?;
        found.retain(|(night, _)| counts(night.day));
        history.sightings.retain_mut(|seen| {
            let ends =
                [(*seen.nights.start(), seen.observed_at), (*seen.nights.end(), seen.last_seen_at)];
            let is_inside = |day| ends[0].0 < day && day < ends[1].0;
            let inside = found.iter().filter(|(night, found)| {
                is_inside(night.day)
                    && found.tools == Some(seen.tools)
                    && found.version == seen.version
            });
            let inside = inside.map(|(night, _)| (night.day, night.started_at));
            let nights: Vec<_> =
                ends.into_iter().filter(|(day, _)| counts(*day)).chain(inside).collect();
            let Some((first, last)) = nights.iter().min().zip(nights.iter().max()) else {
                return false;
            };
            (seen.nights, seen.observed_at, seen.last_seen_at) =
                (first.0..=last.0, first.1, last.1);
            true
        });
        history
            .sightings
            .sort_by_key(|seen| (seen.published_at.unwrap_or(seen.observed_at), seen.observed_at));
        history.unlisted.retain_mut(|tried| {
            if counts(tried.night) {
                return true;
            }
            let again = found.iter().find(|(_, found)| {
                found.reason.is_conclusive() && found.version.as_ref() == Some(&tried.version)
            });
            let Some((night, found)) = again else { return false };
            (tried.night, tried.observed_at) = (night.day, night.started_at);
            (tried.origin, tried.reason) = (Origin::Nightly, found.reason);
            true
        });
        Ok(())
    }

    pub(super) fn is_void(&self, server: &ServerId, day: Date) -> bool {
        self.void.get(server).is_some_and(|spans| spans.iter().any(|days| days.contains(day)))
    }
}
