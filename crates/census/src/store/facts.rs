//! Metadata, releases and incidents.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::{Serialize, de::DeserializeOwned};

use super::sql::{Db, Json, Text, pack, unpack};
use super::{Result, Store};
use crate::catalogue::Background;
use crate::{
    Incident, PackageFacts, PackageId, Product, RepositoryFacts, RepositoryId, RepositoryRelease,
    Subject,
};

const MAX_RELEASES: usize = 100;
const MAX_INCIDENTS: usize = 1000;

impl Store {
    /// What the registries last said about each package.
    pub fn package_facts(&self) -> Result<HashMap<PackageId, PackageFacts>> {
        let sql = "SELECT subject, body FROM facts WHERE subject < 'repo:'";
        self.db().all(sql, [], |row| row.try_into().map(|(Text(id), Json(facts))| (id, facts)))
    }

    /// What GitHub last said about a repository.
    pub fn repository_facts(&self, repository: &RepositoryId) -> Result<Option<RepositoryFacts>> {
        let subject = [Text(Subject::from(repository))];
        let sql = "SELECT body FROM facts WHERE subject = ?";
        Ok(self.db().value(sql, subject)?.map(|Json(facts)| facts))
    }

    /// What GitHub last said about each repository.
    pub fn all_repository_facts(&self) -> Result<HashMap<RepositoryId, RepositoryFacts>> {
        let sql = "SELECT substr(subject, 6), body FROM facts WHERE subject >= 'repo:'";
        self.db().all(sql, [], |row| row.try_into().map(|(Text(id), Json(facts))| (id, facts)))
    }

    /// A repository's stable releases, newest first.
    pub fn releases(&self, repository: &RepositoryId) -> Result<Vec<RepositoryRelease>> {
        events(&self.db(), &repository.into())
    }

    /// The incidents on a product's status page, newest first.
    pub fn incidents(&self, product: &Product) -> Result<Vec<Incident>> {
        events(&self.db(), &product.subject())
    }

    /// The stored facts that are needed to merge listings. Its `ids` are empty.
    pub fn background(&self) -> Result<Background> {
        let mut background = Background::default();
        let repositories = &mut background.repositories;
        for (repository, facts) in self.all_repository_facts()? {
            repositories.entry(repository).or_default().renamed_to = facts.renamed_to;
        }
        for (subject, series) in self.series_of(crate::Signal::Stars, jiff::civil::Date::MAX)? {
            if let Subject::Repository(repository) = subject {
                repositories.entry(repository).or_default().stars = series.last.map(|p| p.value);
            }
        }
        for (repository, starts) in self.readme_starts()? {
            repositories.entry(repository).or_default().starts = Some(starts);
        }
        background.packages = self.package_facts()?;
        Ok(background)
    }
}

pub(super) fn record(db: &Db, subject: Subject, facts: &impl Serialize) -> Result<()> {
    let sql =
        "INSERT INTO facts VALUES (?1, ?2) ON CONFLICT DO UPDATE SET body = ?2 WHERE body != ?2";
    db.run(sql, (Text(subject), Json(facts))).map(drop)
}

pub(super) fn add_releases(db: &Db, of: &RepositoryId, new: &[RepositoryRelease]) -> Result<()> {
    add_events(db, &of.into(), new, MAX_RELEASES, |release| (release.published_at, &release.tag))
}

pub(super) fn add_incidents(db: &Db, product: &str, new: &[Incident]) -> Result<()> {
    let subject = Subject::Product(product.to_owned());
    add_events(db, &subject, new, MAX_INCIDENTS, |incident| (incident.started_at, &incident.id))
}

/// `key` gives an event's time and its id. A new event replaces a known one with the same id.
fn add_events<T: Clone + PartialEq + Serialize + DeserializeOwned>(
    db: &Db,
    subject: &Subject,
    new: &[T],
    limit: usize,
    key: impl Fn(&T) -> (jiff::Timestamp, &String),
) -> Result<()> {
    let mut all: Vec<T> = events(db, subject)?;
    if new.iter().all(|event| all.contains(event)) {
        return Ok(());
    }
    all.retain(|known| new.iter().all(|event| key(event).1 != key(known).1));
    all.extend_from_slice(new);
    all.sort_by(|a, b| Reverse(key(a)).cmp(&Reverse(key(b))));
    all.truncate(limit);
    db.run("INSERT OR REPLACE INTO events VALUES (?, ?)", (Text(subject), pack(&all)?)).map(drop)
}

fn events<T: DeserializeOwned>(db: &Db, subject: &Subject) -> Result<Vec<T>> {
    let sql = "SELECT body FROM events WHERE subject = ?";
    let body: Option<Vec<u8>> = db.value(sql, [Text(subject)])?;
    body.as_deref().map_or(Ok(Vec::new()), unpack)
}
