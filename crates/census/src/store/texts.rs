//! READMEs and skill files.

use std::collections::{BTreeMap, HashMap};

use jiff::civil::Date;
use sha2::{Digest, Sha256};

use super::sql::{Day, Db, Hex, Json, Text, compress, decompress_text};
use super::{Result, Store};
use crate::{PackageId, RepositoryId, SkillFile, Subject};

impl Store {
    /// The README of a package or repository.
    pub fn readme(&self, subject: &Subject) -> Result<Option<String>> {
        let sql = "SELECT body FROM readmes WHERE subject = ?";
        let body: Option<Vec<u8>> = self.db().value(sql, [Text(subject)])?;
        body.as_deref().map(decompress_text).transpose()
    }

    /// The SHA-256 of every README, by which to cache what is worked out from it.
    pub fn readme_digests(&self) -> Result<HashMap<Subject, [u8; 32]>> {
        self.db().all("SELECT subject, sha256 FROM readmes", [], |row| {
            row.try_into().map(|(Text(subject), digest)| (subject, digest))
        })
    }

    /// The packages that each repository's README starts, which may be none.
    pub fn readme_starts(&self) -> Result<HashMap<RepositoryId, Vec<PackageId>>> {
        let sql = "SELECT substr(subject, 6), starts FROM readmes INDEXED BY readme_heads
                   WHERE subject >= 'repo:'";
        self.db().all(sql, [], |row| row.try_into().map(|(Text(id), Json(starts))| (id, starts)))
    }

    /// The repositories that hold skill files, in order.
    pub fn skill_repositories(&self) -> Result<Vec<RepositoryId>> {
        let sql = "SELECT DISTINCT repository FROM skill_files ORDER BY repository";
        self.db().all(sql, [], |row| row.get(0).map(|Text(repository)| repository))
    }

    /// The skill files that a repository holds, by path.
    pub fn skill_files(&self, repository: &RepositoryId) -> Result<Vec<SkillFile>> {
        let sql = "SELECT path, sha256, first_seen, body FROM skill_files
                   JOIN skill_texts USING (blob) WHERE repository = ? ORDER BY path";
        let rows: Vec<(String, Hex<String>, Day, Vec<u8>)> =
            self.db().all(sql, [Text(repository)], |row| row.try_into())?;
        let files = rows.into_iter().map(|(path, Hex(sha256), Day(first_seen), body)| {
            Ok(SkillFile { path, sha256, first_seen, text: decompress_text(&body)? })
        });
        files.collect()
    }

    /// How many distinct skill files were first read on each day, even if they are gone now.
    pub fn skill_file_arrivals(&self) -> Result<BTreeMap<Date, u64>> {
        let sql = "SELECT first_seen, count(*) FROM skill_texts GROUP BY first_seen";
        self.db().all(sql, [], |row| Ok((row.get::<_, Day>(0)?.0, row.get::<_, u32>(1)?.into())))
    }

    /// Whether the skill file with this Git hash was read already, in any repository.
    pub fn has_skill_text(&self, blob: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM skill_texts WHERE blob = ?";
        Ok(self.db().value::<i64>(sql, [blob])?.is_some())
    }
}

pub(super) fn record_readme(
    db: &Db,
    subject: &Subject,
    text: &str,
    starts: &[PackageId],
) -> Result<()> {
    if text.is_empty() {
        return db.run("DELETE FROM readmes WHERE subject = ?", [Text(subject)]).map(drop);
    }
    let row = (Text(subject), &Sha256::digest(text)[..], Json(starts), compress(text.as_bytes())?);
    db.run("INSERT OR REPLACE INTO readmes VALUES (?, ?, ?, ?)", row).map(drop)
}

pub(super) fn add_skill(db: &Db, blob: &str, day: Date, text: &str) -> Result<()> {
    let row = (blob, &Sha256::digest(text)[..], Day(day), compress(text.as_bytes())?);
    db.run("INSERT OR IGNORE INTO skill_texts VALUES (?, ?, ?, ?)", row).map(drop)
}

pub(super) fn place_skills(
    db: &Db,
    repository: &RepositoryId,
    files: &[(String, String)],
) -> Result<()> {
    db.run("DELETE FROM skill_files WHERE repository = ?", [Text(repository)])?;
    files.iter().try_for_each(|(path, blob)| {
        let row = (Text(repository), path, blob);
        db.run("INSERT OR REPLACE INTO skill_files VALUES (?, ?, ?)", row).map(drop)
    })
}
