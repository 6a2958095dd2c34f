//! The rules that turn listings into one entry for each server.
//!
//! ```
//! use tooltally_census::catalogue::{Background, Catalogue};
//! use tooltally_census::{ListedPackage, Listing, ListingSource};
//!
//! let mut registered = Listing::new(ListingSource::Registry, "io.github.acme/tides");
//! registered.packages.push(ListedPackage::new("npm:tides-mcp".parse()?));
//! registered.repository = Some("acme/tides".parse()?);
//! let mut tagged = Listing::new(ListingSource::Github, "acme/tides");
//! tagged.repository = registered.repository.clone();
//!
//! let catalogue = Catalogue::merge(&[registered, tagged], &Background::default(), &[], &[]);
//! let [entry] = catalogue.entries() else { panic!("they are one server") };
//! assert_eq!(entry.id.as_str(), "npm:tides-mcp");
//! # Ok::<(), tooltally_census::IdError>(())
//! ```

mod claims;
#[cfg(feature = "report")]
pub(crate) mod collapse;
mod entry;
mod groups;
mod ids;
mod names;
mod repositories;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::iter;

pub use entry::{Entry, EntryTarget};
pub use ids::IssuedIds;

use crate::{
    Correction, EntryId, Listing, PackageFacts, PackageId, Reason, RepositoryId, ServerId, Target,
};

/// What has been looked up about the packages and repositories that listings name.
#[derive(Debug, Clone, Default)]
pub struct Background {
    /// What each package's registry says.
    pub packages: HashMap<PackageId, PackageFacts>,
    /// The facts that decide who may claim each repository.
    pub repositories: HashMap<RepositoryId, RepositoryBackground>,
    /// The ids of earlier catalogues.
    pub ids: IssuedIds,
}

/// The facts that decide who may claim a repository.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RepositoryBackground {
    /// Its stars, if they were measured.
    pub stars: Option<u64>,
    /// Its present name, if it was renamed or moved.
    pub renamed_to: Option<RepositoryId>,
    /// The packages that its README starts or installs, likeliest first, if it has been read.
    pub starts: Option<Vec<PackageId>>,
}

/// Every known server, once.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Catalogue {
    entries: Vec<Entry>,
    hidden: Vec<Entry>,
    candidates: BTreeSet<PackageId>,
    unmatched: Vec<EntryId>,
    positions: HashMap<EntryId, usize>,
}

impl Catalogue {
    /// Merges listings and the `tracked` targets that an operator named, in any order of either.
    pub fn merge(
        listings: &[Listing],
        background: &Background,
        tracked: &[Target],
        corrections: &[Correction],
    ) -> Self {
        let separate = corrections.iter().filter(|c| c.separate).flat_map(|c| spellings(&c.id));
        let separate: Vec<_> = separate.collect();
        let separate = separate.iter().map(EntryId::as_str).collect();
        let (groups, candidates) = groups::by_package(listings, background, tracked, &separate);
        let groups = repositories::join(groups, background);
        let mut entries = entry::describe(groups, background, tracked);
        background.ids.assign(&mut entries);
        entries.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        let unmatched = correct(&mut entries, corrections);
        let (hidden, entries): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|entry| entry.corrections.iter().any(|c| c.hide));
        Self { positions: positions(&entries), entries, hidden, candidates, unmatched }
    }

    /// The entries, by id. Hidden ones are left out, here and below.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Finds an entry by its id, an id that was merged into it, or any of its parts.
    pub fn find(&self, id: &EntryId) -> Option<&Entry> {
        spellings(id).find_map(|id| self.positions.get(&id)).map(|&at| &self.entries[at])
    }

    /// What there is to probe, each once, by id.
    pub fn targets(&self) -> Vec<&EntryTarget> {
        let mut targets = BTreeMap::new();
        for target in self.entries.iter().flat_map(|entry| &entry.targets) {
            targets.entry(&target.id).or_insert(target);
        }
        targets.into_values().collect()
    }

    /// The packages that entries ship as.
    pub fn packages(&self) -> BTreeSet<PackageId> {
        self.entries.iter().flat_map(Entry::packages).cloned().collect()
    }

    /// The repositories that entries name. Doubtful claims are included, since a repository's
    /// README can settle them.
    pub fn repositories(&self) -> BTreeSet<RepositoryId> {
        let named = self.entries.iter().flat_map(|e| [&e.repository, &e.claimed_repository]);
        named.flatten().cloned().collect()
    }

    /// Packages that the README of a listed repository starts, and that nothing lists. One joins
    /// the repository's entry once its metadata names that repository in turn.
    pub fn candidates(&self) -> &BTreeSet<PackageId> {
        &self.candidates
    }

    /// The packages and remotes of the entries that a correction hides.
    pub fn hidden_servers(&self) -> BTreeSet<&ServerId> {
        self.hidden.iter().flat_map(|entry| &entry.targets).map(|target| &target.id).collect()
    }

    /// The targets of every entry, hidden ones included.
    #[cfg(feature = "store")]
    pub(crate) fn all_targets(&self) -> impl Iterator<Item = &EntryTarget> {
        self.entries.iter().chain(&self.hidden).flat_map(|entry| &entry.targets)
    }

    /// The ids of corrections that name no entry.
    pub fn unmatched_corrections(&self) -> &[EntryId] {
        &self.unmatched
    }
}

/// The ways to read an id that a user typed: as it is, as a repository's URL or short name, and
/// as an address with its tokens masked.
fn spellings(id: &EntryId) -> impl Iterator<Item = EntryId> {
    let repository = iter::once_with(|| id.as_str().parse::<RepositoryId>().ok()).flatten();
    let masked = iter::once_with(|| id.masked());
    iter::once(id.clone()).chain(repository.map(|repository| (&repository).into())).chain(masked)
}

/// Maps each id to its entry's position. An id that several entries share maps to the first.
fn positions(entries: &[Entry]) -> HashMap<EntryId, usize> {
    let mut positions: HashMap<_, _> =
        entries.iter().enumerate().map(|(at, entry)| (entry.id.clone(), at)).collect();
    for (at, entry) in entries.iter().enumerate() {
        for id in entry.aliases.iter().chain(&entry.keys) {
            positions.entry(id.clone()).or_insert(at);
        }
    }
    for (at, entry) in entries.iter().enumerate() {
        for target in &entry.targets {
            positions.entry((&target.id).into()).or_insert(at);
            if target.tracked {
                positions.entry((&target.target.public_id()).into()).or_insert(at);
            }
        }
    }
    // A repository that holds several servers names none of them.
    let mut by_repository = HashMap::<_, Vec<_>>::new();
    for (at, entry) in entries.iter().enumerate() {
        if let Some(repository) = &entry.repository {
            by_repository.entry(repository).or_default().push(at);
        }
    }
    for (repository, servers) in by_repository {
        if let [only] = servers[..] {
            positions.entry(repository.into()).or_insert(only);
        }
    }
    positions
}

/// Hands each correction to its entry, and returns the ids that have none.
fn correct(entries: &mut [Entry], corrections: &[Correction]) -> Vec<EntryId> {
    if corrections.is_empty() {
        return Vec::new();
    }
    let positions = positions(entries);
    let mut unmatched = Vec::new();
    let mut stopped = BTreeSet::new();
    for correction in corrections {
        let Some(&at) = spellings(&correction.id).find_map(|id| positions.get(&id)) else {
            unmatched.push(correction.id.masked());
            continue;
        };
        if correction.hide || correction.probe == Some(false) {
            stopped.extend(entries[at].targets.iter().map(|target| target.id.clone()));
        }
        entries[at].corrections.push(correction.clone());
    }
    // An address stays off limits even if another entry names it too.
    let targets = entries.iter_mut().flat_map(|entry| &mut entry.targets);
    for target in targets.filter(|target| stopped.contains(&target.id)) {
        target.skip = Some(Reason::Disabled);
    }
    unmatched
}
