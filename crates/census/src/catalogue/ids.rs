//! Keeping each entry's id while its listings come, go, merge and split.

use std::collections::{BTreeSet, HashMap};

use jiff::civil::Date;

use super::{Catalogue, Entry};
use crate::EntryId;

/// The ids that were published, and the parts that their entries had.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct IssuedIds {
    /// The day on which each id was first published.
    pub first_seen: HashMap<EntryId, Date>,
    /// For each name, package, address, repository and former id, the id that it last led to.
    pub leads_to: HashMap<EntryId, EntryId>,
}

impl IssuedIds {
    /// Remembers a catalogue that is published on `day`.
    pub fn record(&mut self, catalogue: &Catalogue, day: Date) {
        for entry in catalogue.entries() {
            self.first_seen.entry(entry.id.clone()).or_insert(entry.first_seen.unwrap_or(day));
            for key in entry.keys.iter().chain(&entry.aliases).chain([&entry.id]) {
                self.leads_to.insert(key.clone(), entry.id.clone());
            }
        }
    }

    /// Gives each entry the oldest id that it inherits, and the others as aliases.
    pub(super) fn assign(&self, entries: &mut [Entry]) {
        let mut heirs: HashMap<&EntryId, usize> = HashMap::new();
        let keys = || {
            let numbered = entries.iter().enumerate();
            numbered.flat_map(|(at, entry)| entry.keys.iter().map(move |key| (key, at)))
        };
        // An id goes to the entry that has the package, address or name that it was made from. If
        // that is gone, it goes to the entry with another key of its former entry.
        for (key, at) in keys() {
            if let Some((id, _)) = self.first_seen.get_key_value(key) {
                heirs.insert(id, at);
            }
        }
        for (key, at) in keys() {
            if let Some(id) = self.leads_to.get(key) {
                heirs.entry(id).or_insert(at);
            }
        }
        let mut inherited = vec![BTreeSet::new(); entries.len()];
        for id in self.first_seen.keys() {
            let heir = heirs.get(id).or_else(|| heirs.get(self.leads_to.get(id)?));
            if let Some(&at) = heir {
                inherited[at].insert(id);
            }
        }
        for (entry, mut ids) in entries.iter_mut().zip(inherited) {
            let oldest = ids.iter().copied().min_by_key(|&id| {
                let was_merged_away = self.leads_to.get(id) != Some(id);
                let preference = entry.keys.iter().position(|key| key == id);
                (was_merged_away, self.first_seen[id], preference.unwrap_or(usize::MAX))
            });
            if let Some(id) = oldest {
                ids.remove(id);
                entry.id = id.clone();
                entry.first_seen = Some(self.first_seen[id]);
                entry.aliases = ids.into_iter().cloned().collect();
            }
        }
    }
}
