//! What there is to measure, and what comes first.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::civil::Date;
use tooltally_census::catalogue::Entry;
use tooltally_census::store::Store;
use tooltally_core::{Library, PackageId, Product, RepositoryId, ServerId, Subject, utc_day};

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

impl<T: Clone> Wanted<T> {
    fn new(id: &T, subject: Subject, rank: Rank) -> Self {
        Self { id: id.clone(), subject, rank }
    }
}

pub(super) type Repositories<'r> = Vec<&'r Wanted<RepositoryId>>;

/// Everything to measure. Each list starts with what is likeliest to reach the nightly roster.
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
            let hint = listing.popularity_hint;
            for package in &listing.packages {
                hints.extend(hint.map(|hint| (Subject::from(&package.id), hint)));
                let announced = roster.announced.entry(package.id.clone()).or_default();
                *announced = listing.published_at.map(utc_day).max(*announced);
            }
            if listing.packages.is_empty() {
                hints.extend(listing.repository.as_ref().map(Subject::from).zip(hint));
            }
        }
        let catalogue = store.catalogue_of(&listings, &options.tracked, &options.corrections)?;
        drop(listings);

        let downloads = store.weekly_downloads(utc_day(options.now))?;
        let sort_key = |entry: &Entry| {
            let measured = entry.packages().filter_map(|package| downloads.get(package)).max();
            let repository = entry.repository.as_ref().map(Subject::from);
            let subjects = entry.packages().map(Subject::from).chain(repository);
            let hinted = subjects.filter_map(|subject| hints.get(&subject).copied()).max();
            Reverse((is_tracked(entry), could_be_nightly(entry), measured.copied().or(hinted)))
        };
        let is_asked = |entry: &&Entry| {
            options.only.is_empty() || entry.targets.iter().any(|t| options.only.contains(&t.id))
        };
        let mut entries: Vec<_> = catalogue.entries().iter().filter(is_asked).collect();
        entries.sort_by_cached_key(|entry| sort_key(entry));

        if options.only.is_empty() {
            for product in &options.products {
                roster.add(product.packages(), &product.github, Rank::Named);
                roster.products.push(Wanted::new(product, product.subject(), Rank::Named));
            }
            for library in &options.libraries {
                let repository = &library.repository;
                roster.add([], [repository], Rank::Named);
                roster.libraries.push(Wanted::new(library, repository.into(), Rank::Named));
            }
            for id in catalogue.candidates() {
                roster.candidates.push(Wanted::new(id, id.into(), Rank::Other));
            }
        }
        for (place, entry) in entries.into_iter().enumerate() {
            let rank = match () {
                () if is_tracked(entry) || !options.only.is_empty() => Rank::Named,
                () if could_be_nightly(entry) && place < options.nightly as usize => Rank::Nightly,
                () => Rank::Other,
            };
            let repositories = entry.repository.iter().chain(&entry.claimed_repository);
            roster.add(entry.packages(), repositories, rank);
            roster.servers.extend(entry.targets.iter().map(|target| target.id.clone()));
        }
        // A subject that was added twice keeps its first rank, which is its highest.
        let mut seen = HashSet::new();
        roster.packages.retain(|package| seen.insert(package.subject.clone()));
        roster.repositories.retain(|it| it.id.is_on_github() && seen.insert(it.subject.clone()));
        Ok(roster)
    }

    fn add<'a>(
        &mut self,
        packages: impl IntoIterator<Item = &'a PackageId>,
        repositories: impl IntoIterator<Item = &'a RepositoryId>,
        rank: Rank,
    ) {
        self.packages.extend(packages.into_iter().map(|id| Wanted::new(id, id.into(), rank)));
        self.repositories
            .extend(repositories.into_iter().map(|id| Wanted::new(id, id.into(), rank)));
    }

    pub(super) fn repositories_down_to(&self, lowest: Rank) -> Repositories<'_> {
        self.repositories.iter().filter(|repository| repository.rank <= lowest).collect()
    }

    /// The repositories of products and libraries.
    pub(super) fn projects(&self) -> Repositories<'_> {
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
