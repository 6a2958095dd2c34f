//! Daily downloads from npm and PyPI.

use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::{ToSpan, civil::Date};
use tooltally_census::store::{Learned, LookupKind};
use tooltally_core::{Measure, PackageId, Registry, Series, Signal, Source, Subject};

use super::Result;
use super::batches::{Batches, all_ok};
use super::roster::{Rank, Roster, Wanted};
use super::run::{DAILY, Job, Run, answered};
use crate::{Daily, Days, FetchError, clickpy, days_before, npm_downloads, pypistats};

const NPM: Job = Job("npm downloads", Source::NpmDownloads);
const CLICKPY: Job = Job("PyPI downloads", Source::Clickpy);
const PYPISTATS: Job = Job(CLICKPY.0, Source::Pypistats);

/// A product's first fetch goes back 18 months.
const PRODUCT_DAYS: u16 = 546;
/// A server's first fetch goes back far enough to judge its growth over 30 days.
const SERVER_DAYS: u16 = 120;
/// Registries fill holes afterwards, so this much of what is known is asked for again.
const REFETCH_DAYS: i32 = 35;
/// Zeros in the first days of a refetch are ignored: spotting an outage needs the days before it.
const CONTEXT_DAYS: i32 = 7;
/// ClickPy limits the size of an answer, so a batch of long histories must be smaller.
const LONG_CLICKPY_BATCH: usize = 400;

type Package = Wanted<PackageId>;

/// What is known of one registry's packages, and which are due.
struct Work<'r> {
    known: HashMap<Subject, Series>,
    /// Products' packages that still lack their long history.
    long: HashSet<Subject>,
    due: Vec<&'r Package>,
}

impl<'r> Work<'r> {
    fn claim(run: &Run<'_>, job: Job, roster: &'r Roster, registry: Registry) -> Result<Self> {
        let known = run.latest(Signal::Downloads)?;
        let fetched = run.store.lookups(LookupKind::History)?;
        let of_products = roster.products.iter().flat_map(|product| product.id.packages());
        let long: HashSet<_> =
            of_products.map(Subject::from).filter(|s| !fetched.contains_key(s)).collect();
        let packages = roster.packages.iter().filter(|package| package.id.registry() == registry);
        let due = run.claim(job, packages, |package| {
            answered(known.get(&package.subject)?, DAILY)
                .filter(|_| !long.contains(&package.subject))
        });
        Ok(Self { known, long, due })
    }

    fn last_day(&self, package: &Package, source: Source) -> Option<Date> {
        let series = self.known.get(&package.subject).filter(|series| series.source == source)?;
        series.last.map(|last| last.day).filter(|_| !self.long.contains(&package.subject))
    }

    /// The span of days that covers what each of these packages lacks.
    fn days(&self, packages: &[&Package], source: Source, today: Date) -> Days {
        let start = |package: &Package| match self.last_day(package, source) {
            _ if self.long.contains(&package.subject) => *days_before(today, PRODUCT_DAYS).start(),
            Some(last) => (last.min(today).saturating_sub(REFETCH_DAYS.days()))
                .max(*days_before(today, npm_downloads::BULK_DAYS).start()),
            None => *days_before(today, SERVER_DAYS).start(),
        };
        packages.iter().map(|package| start(package)).min().unwrap_or(today)
            ..=*days_before(today, 1).end()
    }

    fn learned(
        &self,
        run: &Run<'_>,
        job: Job,
        package: &Package,
        answer: Result<Option<Daily>, FetchError>,
    ) -> Vec<Learned> {
        let Package { id, subject, .. } = package;
        let has_history = answer.is_ok() && job != PYPISTATS && self.long.contains(subject);
        let measure = run.measure(job, answer, Measure::Days);
        let mut learned = vec![run.reading(job, subject, Signal::Downloads, id.name(), measure)];
        if has_history {
            learned.push(run.lookup(LookupKind::History, subject, true, None));
        }
        learned
    }
}

pub(super) async fn npm(run: &Run<'_>, roster: &Roster) -> Result {
    let work = Work::claim(run, NPM, roster, Registry::Npm)?;
    if work.due.is_empty() {
        return Ok(());
    }
    // The lost days only help to judge quiet packages' zeros, so carry on if the request fails.
    let span = work.days(&work.due, NPM.1, run.today);
    let lost = npm_downloads::lost_days(run.http, &span).await.unwrap_or_default();

    let is_single = |package: &&Package| {
        package.id.name().starts_with('@') || work.long.contains(&package.subject)
    };
    let (singles, together): (Vec<_>, Vec<_>) = work.due.iter().copied().partition(is_single);
    let (singles_first, singles_later) =
        singles.split_at(singles.partition_point(|p| p.rank < Rank::Other));
    // Round up to whole batches, so that lower-ranked packages fill the last one.
    let first =
        together.partition_point(|p| p.rank < Rank::Other).next_multiple_of(npm_downloads::BATCH);
    let (together_first, together_later) = together.split_at(first.min(together.len()));
    for (packages, size) in [
        (together_first, npm_downloads::BATCH),
        (singles_first, 1),
        (together_later, npm_downloads::BATCH),
        (singles_later, 1),
    ] {
        let mut batches = Batches::new(packages, size);
        while let Some(batch) = batches.next() {
            let days = work.days(batch, NPM.1, run.today);
            let answer = npm_downloads::bulk(run.http, &ids(batch), &days).await;
            let Some(answers) = batches.settle(batch, answer.map(all_ok)) else { continue };
            let mut learned = Vec::new();
            for (package, mut answer) in batch.iter().zip(answers) {
                if let Ok(Some(daily)) = &mut answer {
                    let is_refetch = work.last_day(package, NPM.1).is_some();
                    let judged_from =
                        is_refetch.then(|| days.start().saturating_add(CONTEXT_DAYS.days()));
                    remove_doubtful_zeros(daily, &lost, judged_from);
                }
                learned.extend(work.learned(run, NPM, package, answer));
            }
            run.keep(NPM, batch.len(), &learned)?;
        }
    }
    Ok(())
}

fn remove_doubtful_zeros(daily: &mut Daily, lost: &BTreeSet<Date>, judged_from: Option<Date>) {
    daily.retain(|(day, count)| *count != Some(0) || Some(*day) >= judged_from);
    for (day, count) in daily {
        count.take_if(|count| *count == 0 && lost.contains(day));
    }
}

pub(super) async fn pypi(run: &Run<'_>, roster: &Roster) -> Result {
    let is_disabled = |job: Job| run.http.config().disabled.contains(&job.1);
    let first_choice = if is_disabled(CLICKPY) { PYPISTATS } else { CLICKPY };
    let work = Work::claim(run, first_choice, roster, Registry::Pypi)?;
    let (long, usual): (Vec<_>, Vec<_>) =
        work.due.iter().copied().partition(|p| work.long.contains(&p.subject));
    let mut fallen_back = Vec::new();
    for (packages, size) in [(&long, LONG_CLICKPY_BATCH), (&usual, clickpy::BATCH)] {
        let mut batches = Batches::new(packages, size);
        while let Some(batch) = batches.next() {
            let days = work.days(batch, CLICKPY.1, run.today);
            let answer = clickpy::daily(run.http, &ids(batch), &days).await;
            let Some(answers) = batches.settle(batch, answer.map(all_ok)) else { continue };
            let (mut learned, waiting) = (Vec::new(), fallen_back.len());
            for (package, answer) in batch.iter().zip(answers) {
                match answer {
                    // pypistats discourages bulk use, so it stands in only for what matters most.
                    Err(error) if package.rank < Rank::Other && !is_disabled(PYPISTATS) => {
                        fallen_back.push((package, error));
                    }
                    answer => learned.extend(work.learned(run, CLICKPY, package, answer)),
                }
            }
            run.keep(CLICKPY, batch.len() - (fallen_back.len() - waiting), &learned)?;
        }
    }
    for (package, first_error) in fallen_back {
        let mut answer = pypistats::daily(run.http, &package.id).await;
        match answer {
            // pypistats lacks many real packages. "Not found" would discard their last figure.
            Ok(None) if first_choice == CLICKPY => answer = Err(first_error),
            Err(_) if first_choice == CLICKPY => run.failed(CLICKPY, &first_error),
            _ => {}
        }
        let learned = work.learned(run, PYPISTATS, package, answer);
        run.keep(PYPISTATS, 1, &learned)?;
    }
    Ok(())
}

fn ids<'a>(packages: &[&'a Package]) -> Vec<&'a PackageId> {
    packages.iter().map(|package| &package.id).collect()
}
