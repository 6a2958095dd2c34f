//! What there is to measure, and what comes first.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::civil::Date;
use tooltally_census::catalogue::Entry;
use tooltally_census::store::Store;
use tooltally_core::{
    Library, PackageId, Product, Registry, RepositoryId, ServerId, Subject, utc_day,
};

use super::{Options, Result};

/// How much a subject matters, the most first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// The settings name it, or the server, product or library that it is part of.
    Named,
    /// It is part of a server on the nightly roster.
    Nightly,
    Other,
}

#[derive(Debug)]
pub(super) struct Wanted<T> {
    pub id: T,
    pub subject: Subject,
    pub rank: Rank,
}

/// Each list starts with what is likeliest to reach the nightly roster.
#[derive(Debug, Default)]
pub(super) struct Roster {
    pub packages: Vec<Wanted<PackageId>>,
    /// Packages that a README starts, of which only the metadata is wanted.
    pub candidates: Vec<Wanted<PackageId>>,
    /// Those on GitHub.
    pub repositories: Vec<Wanted<RepositoryId>>,
    pub products: Vec<Wanted<Product>>,
    pub libraries: Vec<Wanted<Library>>,
    /// The packages and addresses of servers.
    pub servers: HashSet<ServerId>,
    /// The day of the newest version of a package that any listing shows.
    pub announced: HashMap<PackageId, Option<Date>>,
}

impl Roster {
    pub(super) fn load(store: &Store, options: &Options) -> Result<Self> {
        let mut roster = Self::default();
        let mut hints = HashMap::new();
        let listings = store.listings()?;
        for listing in &listings {
            for package in &listing.packages {
                hints
                    .extend(listing.popularity_hint.map(|hint| (Subject::from(&package.id), hint)));
                let announced = roster.announced.entry(package.id.clone()).or_default();
                *announced = listing.published_at.map(utc_day).max(*announced);
            }
            if listing.packages.is_empty() {
                hints.extend(
                    listing.repository.as_ref().map(Subject::from).zip(listing.popularity_hint),
                );
            }
        }
        let catalogue = store.catalogue_of(&listings, &options.tracked, &options.corrections)?;
        drop(listings);

        let downloads = store.weekly_downloads(utc_day(options.now))?;
        let standing = |entry: &Entry| {
            let measured = entry.packages().filter_map(|package| downloads.get(package)).max();
            let subjects = entry
                .packages()
                .map(Subject::from)
                .chain(entry.repository.as_ref().map(Subject::from));
            let hinted = subjects.filter_map(|subject| hints.get(&subject).copied()).max();
            Reverse((is_tracked(entry), could_be_nightly(entry), measured.copied().or(hinted)))
        };
        let is_asked = |entry: &&Entry| {
            options.only.is_empty() || entry.targets.iter().any(|t| options.only.contains(&t.id))
        };
        let mut entries: Vec<_> = catalogue.entries().iter().filter(is_asked).collect();
        entries.sort_by_cached_key(|entry| standing(entry));

        let (mut packages, mut repositories) = (Ranking::default(), Ranking::default());
        if options.only.is_empty() {
            for product in &options.products {
                packages.add(product.packages(), Rank::Named);
                repositories.add(&product.github, Rank::Named);
                roster.products.push(Wanted {
                    id: product.clone(),
                    subject: product.subject(),
                    rank: Rank::Named,
                });
            }
            for library in &options.libraries {
                repositories.add([&library.repository], Rank::Named);
                let subject = (&library.repository).into();
                roster.libraries.push(Wanted { id: library.clone(), subject, rank: Rank::Named });
            }
            let mut candidates = Ranking::default();
            candidates.add(catalogue.candidates(), Rank::Other);
            roster.candidates = candidates.wanted;
        }
        for (place, entry) in entries.into_iter().enumerate() {
            let rank = match () {
                () if is_tracked(entry) || !options.only.is_empty() => Rank::Named,
                () if could_be_nightly(entry) && place < options.nightly as usize => Rank::Nightly,
                () => Rank::Other,
            };
            packages.add(entry.packages(), rank);
            repositories.add(entry.repository.iter().chain(&entry.claimed_repository), rank);
            roster.servers.extend(entry.targets.iter().map(|target| target.id.clone()));
        }
        roster.packages = packages.wanted;
        roster.repositories = repositories.wanted;
        roster.repositories.retain(|repository| repository.id.is_on_github());
        Ok(roster)
    }

    pub(super) fn packages_on(
        &self,
        registry: Registry,
    ) -> impl Iterator<Item = &Wanted<PackageId>> {
        self.packages.iter().filter(move |package| package.id.registry() == registry)
    }

    pub(super) fn repositories_down_to(&self, lowest: Rank) -> Vec<&Wanted<RepositoryId>> {
        self.repositories.iter().filter(|repository| repository.rank <= lowest).collect()
    }

    /// The repositories of products and libraries.
    pub(super) fn projects(&self) -> Vec<&Wanted<RepositoryId>> {
        let of_products = self.products.iter().flat_map(|product| &product.id.github);
        let all: BTreeSet<_> =
            of_products.chain(self.libraries.iter().map(|l| &l.id.repository)).collect();
        self.repositories.iter().filter(|repository| all.contains(&repository.id)).collect()
    }
}

fn is_tracked(entry: &Entry) -> bool {
    entry.targets.iter().any(|target| target.tracked)
}

fn could_be_nightly(entry: &Entry) -> bool {
    entry.targets.iter().any(|target| target.no_setup && target.skip.is_none())
}

/// Subjects in the order first added. Ranks must be added from the highest down.
struct Ranking<T> {
    wanted: Vec<Wanted<T>>,
    seen: BTreeSet<Subject>,
}

impl<T> Default for Ranking<T> {
    fn default() -> Self {
        Self { wanted: Vec::new(), seen: BTreeSet::new() }
    }
}

impl<T: Clone> Ranking<T> {
    fn add<'a>(&mut self, ids: impl IntoIterator<Item = &'a T>, rank: Rank)
    where
        &'a T: Into<Subject>,
        T: 'a,
    {
        for id in ids {
            if self.seen.insert(id.into()) {
                self.wanted.push(Wanted { id: id.clone(), subject: id.into(), rank });
            }
        }
    }
}
