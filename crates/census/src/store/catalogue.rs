//! The catalogue that the stored listings merge into, and the ids that it has published.

use std::collections::HashSet;

use jiff::civil::Date;

use super::sql::{Day, Json, Text};
use super::{Result, Store};
use crate::catalogue::{Background, Catalogue, IssuedIds};
use crate::plan::Plan;
use crate::{Correction, EntryId, Listing, ServerId, Target};

impl Store {
    /// Merges the stored listings and the `tracked` targets. Entries keep their published ids.
    pub fn catalogue(&self, tracked: &[Target], corrections: &[Correction]) -> Result<Catalogue> {
        self.catalogue_of(&self.listings()?, tracked, corrections)
    }

    /// Like [`Self::catalogue`], for a caller that has read the listings already.
    pub fn catalogue_of(
        &self,
        listings: &[Listing],
        tracked: &[Target],
        corrections: &[Correction],
    ) -> Result<Catalogue> {
        let mut background = Background { ids: self.issued_ids()?, ..self.background()? };
        let catalogue = Catalogue::merge(listings, &background, tracked, corrections);
        if !self.mask_stored_ids(&catalogue)? {
            return Ok(catalogue);
        }
        background.ids = self.issued_ids()?;
        Ok(Catalogue::merge(listings, &background, tracked, corrections))
    }

    /// Moves history that is stored under an address with its token to the masked id, so that it
    /// continues and the token is not published. Only the settings tell which addresses are the
    /// operator's, so no migration could do this. Returns whether anything was moved.
    fn mask_stored_ids(&self, catalogue: &Catalogue) -> Result<bool> {
        let mut changed = 0;
        self.write(|db| {
            for target in catalogue.all_targets().filter(|target| target.tracked) {
                let Target::Url(url) = &target.target else { continue };
                let old = ServerId::unmasked(url);
                if old == target.id {
                    continue;
                }
                // If the masked id is taken already, fall back to the id with a digest.
                for new in [&target.id, &ServerId::with_digest(url)] {
                    let ids = [old.as_str(), new.as_str()];
                    changed +=
                        db.run("UPDATE OR IGNORE servers SET name = ?2 WHERE name = ?1", ids)?;
                    changed +=
                        db.run("UPDATE OR IGNORE entry_ids SET name = ?2 WHERE name = ?1", ids)?;
                    db.run("UPDATE entry_ids SET leads_to = ?2 WHERE leads_to = ?1", ids)?;
                }
            }
            Ok(())
        })?;
        Ok(changed > 0)
    }

    /// Gives each of the operator's addresses in a plan the id that its history is stored under.
    /// Plans written by the first release do not include that id.
    pub(super) fn use_stored_ids(&self, plan: &mut Plan) -> Result<()> {
        let mut taken = HashSet::new();
        for job in plan.jobs.iter_mut().filter(|job| !job.discovered && job.known_as.is_none()) {
            let Target::Url(url) = &job.target else { continue };
            let ids = [ServerId::unmasked(url), job.target.id(), ServerId::with_digest(url)];
            let sql = "SELECT name FROM json_each(?) JOIN servers ON name = value ORDER BY key";
            let stored = self.db().value(sql, [Json(&ids)])?;
            let [_, masked, with_digest] = ids;
            let id = stored.map_or(masked, |Text(id)| id);
            job.known_as = Some(if taken.insert(id.clone()) { id } else { with_digest });
        }
        Ok(())
    }

    /// Keeps the ids of a catalogue that is published on `day`, for later ones to inherit.
    pub fn record_ids(&self, catalogue: &Catalogue, day: Date) -> Result<()> {
        let before = self.issued_ids()?;
        let mut after = before.clone();
        after.record(catalogue, day);
        self.write(|db| {
            for (name, id) in &after.leads_to {
                let first_seen = after.first_seen.get(name);
                if (before.leads_to.get(name), before.first_seen.get(name))
                    != (Some(id), first_seen)
                {
                    let row = (name.as_str(), id.as_str(), first_seen.copied().map(Day));
                    db.run("INSERT OR REPLACE INTO entry_ids VALUES (?, ?, ?)", row)?;
                }
            }
            Ok(())
        })
    }

    fn issued_ids(&self) -> Result<IssuedIds> {
        let mut ids = IssuedIds::default();
        self.db().all::<_, ()>("SELECT name, leads_to, first_seen FROM entry_ids", [], |row| {
            let (Text(name), Text(id), first_seen): (Text<EntryId>, _, Option<Day>) =
                row.try_into()?;
            ids.first_seen.extend(first_seen.map(|Day(day)| (name.clone(), day)));
            ids.leads_to.insert(name, id);
            Ok(())
        })?;
        Ok(ids)
    }
}
