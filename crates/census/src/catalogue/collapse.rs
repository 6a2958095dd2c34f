//! Folding the variants that one publisher lists of one server.

use std::collections::{BTreeMap, HashMap};

use jiff::civil::Date;

use super::Entry;
use super::names::Publisher;
use crate::{EntryId, RepositoryId, Status, Target};

/// Where an entry's tools come from.
#[derive(PartialEq, Eq, Hash)]
enum Backend<'a> {
    Host(url::Origin),
    Repository(&'a RepositoryId),
}

/// Finds the entries that are variants of another, and returns the canonical id for each.
///
/// Variants have one publisher, one backend (a remote's host, or a repository) and the same
/// tools. The oldest that has not stopped answering is canonical. `listed` gives the target that
/// answered for an entry and the hash of its whole list, and must give `None` for an empty list or
/// one read from source.
pub(crate) fn collapse<'a>(
    entries: &'a [Entry],
    today: Date,
    listed: impl Fn(usize) -> Option<(&'a Target, &'a str)>,
    status: impl Fn(usize) -> Status,
) -> BTreeMap<&'a EntryId, &'a EntryId> {
    let mut variants: HashMap<_, Vec<(bool, &Entry)>> = HashMap::new();
    for (at, entry) in entries.iter().enumerate() {
        if let Some((target, tools)) = listed(at)
            && let Some(origin) = origin(entry, target)
            && !entry.corrections.iter().any(|correction| correction.separate)
        {
            let is_down = status(at) == Status::NotAnswering;
            variants.entry((origin, tools)).or_default().push((is_down, entry));
        }
    }
    let mut collapsed = BTreeMap::new();
    for mut variants in variants.into_values() {
        variants.sort_by_key(|&(is_down, e)| {
            (is_down, e.first_seen.unwrap_or(today), e.id.as_str().len(), &e.id)
        });
        collapsed.extend(variants[1..].iter().map(|(_, variant)| (&variant.id, &variants[0].1.id)));
    }
    collapsed
}

/// A hosting service registers its customers' servers under its own name, so the owner of the
/// repository counts as part of the publisher.
fn origin<'a>(
    entry: &'a Entry,
    target: &Target,
) -> Option<(Option<Publisher>, Option<&'a str>, Backend<'a>)> {
    let registrant = entry.names.first().map(|name| Publisher::of_name(name));
    match target {
        Target::Url(url) => {
            let repository = entry.repository.as_ref().or(entry.claimed_repository.as_ref());
            let may_be_host = matches!(registrant, Some(Publisher::Domain(_)));
            let owner = repository.filter(|_| may_be_host).map(RepositoryId::owner);
            Some((Some(registrant?), owner, Backend::Host(url.origin())))
        }
        Target::Package { id, .. } => {
            let publisher = registrant.or_else(|| Publisher::of_package(id));
            Some((publisher, None, Backend::Repository(entry.repository.as_ref()?)))
        }
    }
}
