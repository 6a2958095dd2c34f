//! Repositories' READMEs and skill files.

use std::collections::BTreeSet;

use tooltally_census::store::{Learned, LookupKind};
use tooltally_core::{RepositoryId, Source, Subject, readers};

use super::Result;
use super::batches::Batches;
use super::roster::{Rank, Roster, Wanted};
use super::run::{DAILY, Job, Run, WEEKLY};
use crate::github::{self, FILE_BATCH, Tree};
use crate::{FetchError, Fetched, Problem};

const READMES: Job = Job("READMEs", Source::Github);
const SKILLS: Job = Job("skill files", Source::Github);

const MAX_README_BYTES: usize = 256 << 10;
const MAX_SKILL_FILES: usize = 5000;
/// The README of a repository with no new push is read again after this many days all the same.
const UNCHANGED_DAYS: i32 = 365;

pub(super) fn readme(subject: &Subject, text: Option<String>) -> Learned {
    let mut text = text.unwrap_or_default();
    text.truncate(text.floor_char_boundary(MAX_README_BYTES));
    let is_repository = matches!(subject, Subject::Repository(_));
    let starts = if is_repository { readers::readme::packages(&text) } else { Vec::new() };
    Learned::Readme { subject: subject.clone(), text, starts }
}

pub(super) async fn readmes(run: &Run<'_>, roster: &Roster, lowest: Rank) -> Result {
    let known = run.store.lookups(LookupKind::Readme)?;
    let facts = run.store.all_repository_facts()?;
    let last_push = |id: &RepositoryId| Some(facts.get(id)?.pushed_at?.to_string());
    let mut wanted = run.public(roster.repositories_down_to(lowest))?;
    if !run.http.has_token() {
        // Only servers' READMEs are checked, and requests are too few to spend on others.
        let projects: BTreeSet<_> =
            roster.projects().into_iter().map(|project| &project.id).collect();
        wanted.retain(|repository| !projects.contains(&repository.id));
    }
    let due = run.claim(READMES, wanted, |repository| {
        let lookup = known.get(&repository.subject)?;
        let days = match repository.rank {
            _ if lookup.tag == last_push(&repository.id) => UNCHANGED_DAYS,
            Rank::Named => DAILY,
            Rank::Nightly | Rank::Other => WEEKLY,
        };
        Some((lookup.checked, days))
    });
    let mut batches = Batches::new(&due, if run.http.has_token() { FILE_BATCH } else { 1 });
    while let Some(batch) = batches.next() {
        let ids: Vec<_> = batch.iter().map(|repository| &repository.id).collect();
        let answer = match ids[..] {
            [id] if !run.http.has_token() => Ok(vec![github::readme(run.http, id).await]),
            _ => github::readmes(run.http, &ids).await,
        };
        let Some(answers) = batches.settle(batch, answer) else { continue };
        let mut learned = Vec::new();
        for (Wanted { id, subject, .. }, answer) in batch.iter().zip(answers) {
            match answer {
                Ok(text) => {
                    let found = text.is_some();
                    learned.push(run.lookup(LookupKind::Readme, subject, found, last_push(id)));
                    learned.push(readme(subject, text));
                }
                Err(error) => run.failed(READMES, &error),
            }
        }
        run.keep(READMES, batch.len(), &learned)?;
    }
    Ok(())
}

/// The skill files of the repositories that the settings name; with no token, of skill libraries.
pub(super) async fn skills(run: &Run<'_>, roster: &Roster) -> Result {
    let known = run.store.lookups(LookupKind::Skills)?;
    let skill_libraries = || roster.libraries.iter().filter(|library| library.id.holds_skills());
    let holds_skills = |id: &RepositoryId| skill_libraries().any(|it| it.id.repository == *id);
    let mut wanted = run.public(roster.repositories_down_to(Rank::Named))?;
    wanted.retain(|repository| run.http.has_token() || holds_skills(&repository.id));
    let due = run.claim(SKILLS, wanted, |repository| {
        let days = if holds_skills(&repository.id) { DAILY } else { WEEKLY };
        Some((known.get(&repository.subject)?.checked, days))
    });
    for Wanted { id, subject, .. } in due {
        let etag = known.get(subject).and_then(|lookup| lookup.tag.as_deref());
        let lookup = |found, tag| run.lookup(LookupKind::Skills, subject, found, tag);
        let mut learned = Vec::new();
        match github::skill_files(run.http, id, etag).await {
            Ok(Fetched::New { value: mut tree, etag }) => {
                let failure = read_skills(run, id, &mut tree).await?;
                learned.push(Learned::SkillPaths(id.clone(), tree.files));
                match failure {
                    Some(error) => run.failed(SKILLS, &error),
                    None => learned.push(lookup(true, etag)),
                }
            }
            Ok(Fetched::Unchanged) => learned.push(lookup(true, etag.map(str::to_owned))),
            Ok(Fetched::NotFound) => {
                learned.extend([Learned::SkillPaths(id.clone(), Vec::new()), lookup(false, None)]);
            }
            Err(error) => run.failed(SKILLS, &error),
        }
        run.keep(SKILLS, 1, &learned)?;
    }
    Ok(())
}

/// Stores the texts that are new, and returns why some could not be read.
async fn read_skills(
    run: &Run<'_>,
    id: &RepositoryId,
    tree: &mut Tree,
) -> Result<Option<FetchError>> {
    if tree.truncated || tree.files.len() > MAX_SKILL_FILES {
        let problem = Problem::Incomplete("a repository has too many files to list");
        run.failed(SKILLS, &github::SERVICE.error(problem));
        tree.files.truncate(MAX_SKILL_FILES);
    }
    let mut unread = Vec::new();
    for blob in tree.files.iter().map(|(_, blob)| blob.as_str()).collect::<BTreeSet<_>>() {
        if !run.store.has_skill_text(blob)? {
            unread.push((id, blob));
        }
    }
    let mut failure = None;
    let mut batches = Batches::new(&unread, if run.http.has_token() { FILE_BATCH } else { 1 });
    while let Some(batch) = batches.next() {
        let answer = match batch {
            [(id, blob)] if !run.http.has_token() => {
                Ok(vec![github::blob(run.http, id, blob).await])
            }
            _ => github::blobs(run.http, batch).await,
        };
        let Some(answers) = batches.settle(batch, answer) else { continue };
        let mut learned = Vec::new();
        for (&(_, blob), answer) in batch.iter().zip(answers) {
            match answer {
                Ok(Some(text)) => {
                    learned.push(Learned::SkillText { blob: blob.into(), day: run.today, text })
                }
                Ok(None) => {}
                Err(error) => failure = Some(error),
            }
        }
        run.keep(SKILLS, 0, &learned)?;
    }
    Ok(failure)
}
