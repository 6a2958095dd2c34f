//! Recording what outside services said.

use std::collections::HashMap;

use jiff::civil::Date;
use tooltally_core::closed_list;

use super::sql::{Day, Text};
use super::{Result, Store, configs, facts, series, texts};
use crate::{
    Incident, PackageFacts, PackageId, Reading, ReadingState, RepositoryFacts, RepositoryId,
    RepositoryRelease, ServerId, Subject,
};

/// One thing that an outside service said.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Learned {
    /// An attempt to measure.
    Reading(Reading),
    /// An attempt to fetch something that is not a number. Its result is a separate variant.
    Lookup(LookupKind, Subject, Lookup),
    /// A package's metadata.
    Package(PackageId, PackageFacts),
    /// A repository's metadata.
    Repository(RepositoryId, RepositoryFacts),
    /// Some of a repository's releases, which join those already known.
    Releases(RepositoryId, Vec<RepositoryRelease>),
    /// Some incidents of the product with this id, which join those already known.
    Incidents(String, Vec<Incident>),
    /// The README of a package or repository. An empty text means that it has none.
    Readme {
        /// Whose it is.
        subject: Subject,
        /// Its Markdown.
        text: String,
        /// The packages that its commands and configs start, likeliest first.
        starts: Vec<PackageId>,
    },
    /// The text of a skill file.
    SkillText {
        /// Git's hash of it.
        blob: String,
        /// The day on which it was read.
        day: Date,
        /// Its Markdown.
        text: String,
    },
    /// All the skill files that a repository holds now, each as its path and Git's hash of it.
    SkillPaths(RepositoryId, Vec<(String, String)>),
    /// A public config file, and the number of the sweep that listed it.
    ConfigFile(tooltally_core::CodeFile, u32),
    /// The servers that the config file with this Git hash starts.
    ConfigBlob(String, Vec<ServerId>),
}

closed_list! {
    /// What a [`Lookup`] fetches.
    pub enum LookupKind {
        /// A package's metadata and README.
        Metadata = "metadata",
        /// The long history of a product's package's downloads.
        History = "history",
        /// A product's incidents.
        Incidents = "incidents",
        /// A repository's README.
        Readme = "readme",
        /// A repository's releases.
        Releases = "releases",
        /// A repository's skill files.
        Skills = "skills",
    }
}

/// The latest attempt to fetch something that is not a number.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Lookup {
    /// The UTC day of the attempt.
    pub checked: Date,
    /// How it ended.
    pub state: ReadingState,
    /// What identifies the stored copy at its source: an ETag, a tag or a hash.
    pub tag: Option<String>,
}

impl Store {
    /// Keeps all of these, or none.
    pub fn learn(&self, batch: &[Learned]) -> Result<()> {
        self.write(|db| {
            batch.iter().try_for_each(|learned| match learned {
                Learned::Reading(reading) => series::record(db, reading),
                Learned::Lookup(kind, subject, Lookup { checked, state, tag }) => {
                    let row = (kind.as_str(), Text(subject), Day(*checked), state.as_str(), tag);
                    db.run("INSERT OR REPLACE INTO lookups VALUES (?, ?, ?, ?, ?)", row).map(drop)
                }
                Learned::Package(package, said) => facts::record(db, package.into(), said),
                Learned::Repository(repository, said) => facts::record(db, repository.into(), said),
                Learned::Releases(repository, new) => facts::add_releases(db, repository, new),
                Learned::Incidents(product, new) => facts::add_incidents(db, product, new),
                Learned::Readme { subject, text, starts } => {
                    texts::record_readme(db, subject, text, starts)
                }
                Learned::SkillText { blob, day, text } => texts::add_skill(db, blob, *day, text),
                Learned::SkillPaths(repository, files) => {
                    texts::place_skills(db, repository, files)
                }
                Learned::ConfigFile(file, sweep) => configs::record_file(db, file, *sweep),
                Learned::ConfigBlob(blob, servers) => configs::record_blob(db, blob, servers),
            })
        })
    }

    /// The latest attempt of one kind, for each subject that has had one.
    pub fn lookups(&self, kind: LookupKind) -> Result<HashMap<Subject, Lookup>> {
        let sql = "SELECT subject, checked, state, tag FROM lookups WHERE kind = ?";
        self.db().all(sql, [kind.as_str()], |row| {
            let (Text(subject), Day(checked), Text(state), tag) = row.try_into()?;
            Ok((subject, Lookup { checked, state, tag }))
        })
    }
}
