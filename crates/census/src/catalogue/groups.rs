//! The first step of merging: listings that ship the same package are one server.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use url::Url;

use super::Background;
use super::names::{self, Publisher};
use crate::{Listing, ListingSource, ListingStatus, PackageId, RepositoryId, ServerId, Target};

/// A package that this many publishers list is a launcher or a template, not their server.
const SHARED_BY: usize = 3;
/// How many of a README's packages are looked up. Its own server is usually among the first.
const CANDIDATES: usize = 3;

/// Listings and packages that are known to be one server.
#[derive(Debug, Default)]
pub(super) struct Group<'a> {
    pub listings: Vec<&'a Listing>,
    pub packages: Vec<&'a PackageId>,
    /// An address that the operator named and no listing has, with its id.
    pub url: Option<(ServerId, &'a Url)>,
    /// Whether the operator named one of its packages.
    pub tracked: bool,
    /// Whether a correction forbids merging it any further.
    pub separate: bool,
    /// The repository that it was found to come from.
    pub repository: Option<&'a RepositoryId>,
    /// A repository that it names without evidence.
    pub claimed_repository: Option<&'a RepositoryId>,
}

impl<'a> Group<'a> {
    /// Its names in the official registry.
    pub(super) fn names(&self) -> impl Iterator<Item = &'a str> {
        let registered = self.listings.iter().filter(|l| l.source == ListingSource::Registry);
        registered.map(|listing| listing.name.as_str())
    }

    pub(super) fn publishers(&self) -> impl Iterator<Item = Publisher> {
        let scopes = self.packages.iter().filter_map(|package| Publisher::of_package(package));
        self.names().map(Publisher::of_name).chain(scopes)
    }

    /// The part of its name that distinguishes it from its publisher's other servers.
    pub(super) fn base_name(&self) -> String {
        let package = self.packages.first().map(|package| package.name());
        package.or(self.names().next()).map(names::base_name).unwrap_or_default()
    }

    /// The repository, if GitHub lists it as a server.
    pub(super) fn listed_repository(&self) -> Option<&'a RepositoryId> {
        self.listings.iter().find(|l| l.source == ListingSource::Github)?.repository.as_ref()
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.listings.extend(other.listings);
        self.listings.sort_by_key(|listing| (listing.source, &listing.name));
        self.packages.extend(other.packages);
        self.tracked |= other.tracked;
    }
}

/// Returns the groups in an order that the input's does not affect, and the packages whose
/// metadata is needed before a repository can adopt them.
pub(super) fn by_package<'a>(
    listings: &'a [Listing],
    background: &'a Background,
    tracked: &'a [Target],
    separate: &HashSet<&str>,
) -> (Vec<Group<'a>>, BTreeSet<PackageId>) {
    let (listings, barred) = current(listings);
    let mut holders = holders(&listings, background, separate);
    let mut tracked_packages = HashSet::new();
    for target in tracked {
        if let Target::Package { id, .. } = target {
            holders.entry(id).or_default();
            tracked_packages.insert(id);
        }
    }
    let candidates = adopt(&listings, background, &barred, &mut holders);

    let mut sets = DisjointSets((0..listings.len()).collect());
    for pair in holders.values().flat_map(|holders| holders.windows(2)) {
        sets.join(pair[0], pair[1]);
    }
    let mut groups: Vec<Group<'_>> = listings.iter().map(|_| Group::default()).collect();
    for (at, listing) in listings.iter().enumerate() {
        let group = &mut groups[sets.root(at)];
        group.listings.push(listing);
        group.separate |= listing_key(listing).is_some_and(|key| separate.contains(key.as_str()));
    }
    for (package, holders) in holders {
        let at = holders.first().map_or(groups.len(), |&holder| sets.root(holder));
        groups.resize_with(groups.len().max(at + 1), Group::default);
        groups[at].packages.push(package);
        groups[at].tracked |= tracked_packages.contains(package);
        groups[at].separate |= separate.contains(package.to_string().as_str());
    }
    groups.retain(|group| !group.listings.is_empty() || !group.packages.is_empty());
    groups.extend(unlisted_urls(&listings, tracked));
    (groups, candidates)
}

/// The id that a listing has whatever it ships. An npm listing has only its package's.
pub(super) fn listing_key(listing: &Listing) -> Option<String> {
    match listing.source {
        ListingSource::Registry => Some(listing.name.clone()),
        ListingSource::Github => listing.repository.as_ref().map(RepositoryId::to_string),
        ListingSource::Npm => None,
    }
}

/// The listings that count, in order, and the packages that only deleted registry entries ship.
/// Those are often malware, and must not come back by way of a keyword or a README.
fn current(listings: &[Listing]) -> (Vec<&Listing>, HashSet<&PackageId>) {
    let mut sorted: Vec<_> = listings.iter().collect();
    sorted.sort_by_key(|l| (l.source, &l.name, std::cmp::Reverse((l.updated_at, &l.version))));
    sorted.dedup_by_key(|listing| (listing.source, &listing.name));
    let (deleted, mut live): (Vec<_>, Vec<_>) =
        sorted.into_iter().partition(|listing| listing.status == ListingStatus::Deleted);
    let barred = &registered_packages(&deleted) - &registered_packages(&live);
    live.retain(|listing| !listing.packages.iter().any(|package| barred.contains(&package.id)));
    (live, barred)
}

fn registered_packages<'a>(listings: &[&'a Listing]) -> HashSet<&'a PackageId> {
    let registered = listings.iter().filter(|l| l.source == ListingSource::Registry);
    registered.flat_map(|listing| &listing.packages).map(|package| &package.id).collect()
}

/// For each package, the positions of the listings whose server it is.
type Holders<'a> = BTreeMap<&'a PackageId, Vec<usize>>;

fn holders<'a>(
    listings: &[&'a Listing],
    background: &Background,
    separate: &HashSet<&str>,
) -> Holders<'a> {
    let mut holders = Holders::new();
    for (at, listing) in listings.iter().enumerate() {
        for package in listing.counted_packages() {
            holders.entry(&package.id).or_default().push(at);
        }
    }
    for (package, holders) in &mut holders {
        // An npm listing always keeps its package. Only registry entries are filtered.
        let (mut entries, itself): (Vec<_>, Vec<_>) =
            holders.iter().partition(|&&at| listings[at].source == ListingSource::Registry);
        let publisher = |at: &usize| Publisher::of_name(&listings[*at].name);
        if entries.iter().map(publisher).collect::<HashSet<_>>().len() >= SHARED_BY {
            let home = background.packages.get(package).and_then(|facts| facts.repository.as_ref());
            entries.retain(|at| home.is_some_and(|home| publisher(at).owns(home)));
        }
        // A listing with several packages from one registry is a bundle, and does not merge them.
        let is_bundle = |at: &usize| {
            let registries = listings[*at].packages.iter().map(|other| other.id.registry());
            registries.filter(|registry| *registry == package.registry()).nth(1).is_some()
        };
        if !entries.iter().all(is_bundle) {
            entries.retain(|at| !is_bundle(at));
        }
        if separate.contains(package.to_string().as_str()) {
            entries.clear();
        } else if entries.len() > 1 {
            entries.retain(|&at| !separate.contains(listings[at].name.as_str()));
        }
        *holders = [entries, itself].concat();
    }
    holders
}

/// Adds the package that each listed repository's README starts, if it names the repository back.
fn adopt<'a>(
    listings: &[&'a Listing],
    background: &'a Background,
    barred: &HashSet<&PackageId>,
    holders: &mut Holders<'a>,
) -> BTreeSet<PackageId> {
    let mut candidates = BTreeSet::new();
    let tagged = listings.iter().filter(|listing| listing.source == ListingSource::Github);
    for repository in tagged.filter_map(|listing| listing.repository.as_ref()) {
        let starts = background.starts(repository).iter().filter(|p| !barred.contains(p));
        let mut own = starts.clone().filter(|package| {
            let named = background.packages.get(package).and_then(|f| f.repository.as_ref());
            named.is_some_and(|named| {
                background.current_name(named) == background.current_name(repository)
            })
        });
        match own.clone().find(|package| holders.contains_key(package)).or(own.next()) {
            Some(package) => drop(holders.entry(package).or_default()),
            None => candidates.extend(starts.take(CANDIDATES).cloned()),
        }
    }
    candidates.retain(|package| !holders.contains_key(package));
    candidates
}

/// These addresses are the operator's own, so their ids have their tokens masked.
fn unlisted_urls<'a>(listings: &[&Listing], tracked: &'a [Target]) -> Vec<Group<'a>> {
    let mut urls = BTreeMap::new();
    for target in tracked {
        if let Target::Url(url) = target {
            urls.insert(target.public_id(), (target.id(), url));
        }
    }
    if !urls.is_empty() {
        let remotes = listings.iter().flat_map(|listing| listing.counted_remotes());
        let listed: HashSet<_> =
            remotes.filter_map(|r| Some(ServerId::from(&r.address()?))).collect();
        urls.retain(|public, (masked, _)| !listed.contains(public) && !listed.contains(masked));
    }
    let mut sharing: HashMap<ServerId, usize> = HashMap::new();
    urls.values().for_each(|(id, _)| *sharing.entry(id.clone()).or_default() += 1);
    let group = |(id, url)| {
        let id = if sharing[&id] > 1 { ServerId::with_digest(url) } else { id };
        Group { url: Some((id, url)), ..Group::default() }
    };
    urls.into_values().map(group).collect()
}

/// Union-find in which a set's root is its lowest member.
struct DisjointSets(Vec<usize>);

impl DisjointSets {
    fn root(&mut self, mut at: usize) -> usize {
        while self.0[at] != at {
            self.0[at] = self.0[self.0[at]];
            at = self.0[at];
        }
        at
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
    }
}
