//! Packages' metadata and READMEs.

use std::collections::HashMap;

use futures_util::stream::{FuturesUnordered, TryStreamExt};
use tooltally_census::store::{Learned, Lookup, LookupKind};
use tooltally_core::{PackageFacts, PackageId, Registry, Source, Subject, readers::Release};

use super::roster::{Rank, Roster, Wanted};
use super::run::{DAILY, Job, Run, WEEKLY};
use super::{Result, texts};
use crate::{Fetched, npm_registry, python_index};

const NPM: Job = Job("npm metadata", Source::NpmRegistry);
const PYPI: Job = Job("PyPI metadata", Source::PythonIndex);

/// Requests in flight. PyPI asks for one at a time.
const NPM_AT_ONCE: usize = 4;

struct Known {
    lookups: HashMap<Subject, Lookup>,
    facts: HashMap<PackageId, PackageFacts>,
}

pub(super) async fn all(run: &Run<'_>, roster: &Roster, lowest: Rank) -> Result {
    let known = Known {
        lookups: run.store.lookups(LookupKind::Metadata)?,
        facts: run.store.package_facts()?,
    };
    let claim = |job, registry| {
        let packages = roster.packages.iter().chain(&roster.candidates);
        let wanted = packages.filter(|p| p.rank <= lowest && p.id.registry() == registry);
        run.claim(job, wanted, |package| {
            let checked = known.lookups.get(&package.subject)?.checked;
            let is_behind =
                roster.announced.get(&package.id).is_some_and(|day| *day >= Some(checked));
            Some((checked, if package.rank == Rank::Named || is_behind { DAILY } else { WEEKLY }))
        })
    };
    let (npm, pypi) = (claim(NPM, Registry::Npm), claim(PYPI, Registry::Pypi));
    let workers = FuturesUnordered::new();
    for first in 0..NPM_AT_ONCE {
        let share = npm.iter().copied().skip(first).step_by(NPM_AT_ONCE).collect();
        workers.push(each(run, NPM, share, &known));
    }
    workers.push(each(run, PYPI, pypi, &known));
    workers.try_collect().await
}

async fn each(run: &Run<'_>, job: Job, packages: Vec<&Wanted<PackageId>>, known: &Known) -> Result {
    for Wanted { id, subject, .. } in packages {
        let etag = known.lookups.get(subject).and_then(|lookup| lookup.tag.as_deref());
        let answer = match id.registry() {
            Registry::Npm => npm_registry::latest(run.http, id, etag).await,
            Registry::Pypi => python_index::latest(run.http, id, etag).await,
        };
        let lookup = |found, tag| run.lookup(LookupKind::Metadata, subject, found, tag);
        let learned = match answer {
            Ok(Fetched::New { value: mut release, etag }) => {
                let readme = texts::readme(subject, release.readme.take());
                let facts = facts(release);
                let old_repository = known.facts.get(id).and_then(|old| old.repository.as_ref());
                if old_repository != facts.repository.as_ref() {
                    run.catalogue_changed();
                }
                vec![Learned::Package(id.clone(), facts), readme, lookup(true, etag)]
            }
            Ok(Fetched::Unchanged) => vec![lookup(true, etag.map(str::to_owned))],
            Ok(Fetched::NotFound) => vec![lookup(false, None)],
            Err(error) => {
                run.failed(job, &error);
                Vec::new()
            }
        };
        run.keep(job, 1, &learned)?;
    }
    Ok(())
}

fn facts(release: Release) -> PackageFacts {
    PackageFacts {
        version: Some(release.version),
        published_at: release.published_at,
        description: release.description,
        licence: release.licence,
        repository: release.repository,
        subfolder: release.repository_directory,
        deprecated: release.withdrawn.is_some(),
    }
}
