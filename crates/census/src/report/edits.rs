//! What corrections take out of the published history. The store keeps all of it.

use std::collections::{HashMap, HashSet};

use jiff::civil::Date;

use crate::catalogue::Catalogue;
use crate::store::{Finding, ToolHistory};
use crate::{Correction, DayRange, Outcome, Reason, ServerId};

pub(super) struct Edits {
    hidden: HashSet<ServerId>,
    void: HashMap<ServerId, Vec<DayRange>>,
}

impl Edits {
    pub fn new(catalogue: &Catalogue, corrections: &[Correction]) -> Self {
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

    pub fn hides(&self, server: &ServerId) -> bool {
        self.hidden.contains(server)
    }

    /// What is published in place of a void finding: our own error, with nothing learned.
    pub fn voided(&self, finding: &Finding, night: Date) -> Option<Finding> {
        let was_tried = finding.reason.outcome() != Outcome::Skipped;
        (was_tried && self.is_void(&finding.server, night)).then(|| Finding {
            reason: Reason::Internal,
            tool_count: None,
            description_sha256: None,
            tools: None,
            ..finding.clone()
        })
    }

    /// Drops what was seen only on void nights.
    pub fn apply_to_tools(&self, server: &ServerId, history: &mut ToolHistory) {
        let is_void = |night: &Date| self.is_void(server, *night);
        history
            .sightings
            .retain(|seen| !(is_void(seen.nights.start()) && is_void(seen.nights.end())));
        history.unlisted.retain(|tried| !is_void(&tried.night));
    }

    pub fn is_void(&self, server: &ServerId, day: Date) -> bool {
        self.void.get(server).is_some_and(|spans| spans.iter().any(|days| days.contains(day)))
    }
}
