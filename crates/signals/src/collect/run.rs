//! What the jobs of one collection share: what is due, and what became of it.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use jiff::{ToSpan, civil::Date};
use tooltally_census::store::{Learned, Lookup, LookupKind, Store};
use tooltally_core::{Measure, Reading, ReadingState, Series, Signal, Source, Subject, utc_day};

use super::roster::{Repositories, Roster, Wanted};
use super::{Options, Progress, Result, Summary};
use crate::{FetchError, Http, lock};

pub(super) const DAILY: i32 = 1;
pub(super) const WEEKLY: i32 = 7;

/// One kind of thing to ask one service, named as the summary names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Job(pub &'static str, pub Source);

pub(super) struct Run<'a> {
    pub http: &'a Http,
    pub store: &'a Store,
    pub options: &'a Options,
    pub today: Date,
    on_progress: &'a (dyn Fn(Progress) + Sync),
    /// The subjects already claimed for each job, so that later rounds do not repeat a failure.
    claimed: Mutex<HashMap<Job, HashSet<Subject>>>,
    summary: Mutex<Summary>,
    catalogue_changed: AtomicBool,
}

impl<'a> Run<'a> {
    pub(super) fn new(
        http: &'a Http,
        store: &'a Store,
        options: &'a Options,
        on_progress: &'a (dyn Fn(Progress) + Sync),
    ) -> Self {
        Self {
            http,
            store,
            options,
            today: utc_day(options.now),
            on_progress,
            claimed: Mutex::default(),
            summary: Mutex::default(),
            catalogue_changed: AtomicBool::new(false),
        }
    }

    /// Claims the subjects that are due, in order of rank and then stalest first.
    ///
    /// `answered` gives the day of a subject's last answer, and for how many days that holds.
    pub(super) fn claim<'r, T>(
        &self,
        job: Job,
        wanted: impl IntoIterator<Item = &'r Wanted<T>>,
        answered: impl Fn(&Wanted<T>) -> Option<(Date, i32)>,
    ) -> Vec<&'r Wanted<T>> {
        if self.http.config().disabled.contains(&job.1) {
            return Vec::new();
        }
        let mut claimed = lock(&self.claimed);
        let claimed = claimed.entry(job).or_default();
        let mut due = Vec::new();
        for wanted in wanted {
            let answered = answered(wanted);
            let holds = answered.is_some_and(|(day, days)| {
                (day..day.saturating_add(days.days())).contains(&self.today)
            });
            if !holds && claimed.insert(wanted.subject.clone()) {
                due.push((answered.map(|(day, _)| day), wanted));
            }
        }
        due.sort_by_key(|(day, wanted)| (wanted.rank, *day));
        self.expect(job, due.len());
        due.into_iter().map(|(_, wanted)| wanted).collect()
    }

    /// Claims the subjects whose `signal` is over `days` old, or was asked with another query.
    /// One for which `query` gives nothing is not measured.
    pub(super) fn claim_changed<'r, T>(
        &self,
        job: Job,
        signal: Signal,
        days: i32,
        wanted: impl IntoIterator<Item = &'r Wanted<T>>,
        query: impl Fn(&T) -> String,
    ) -> Result<Vec<&'r Wanted<T>>> {
        let wanted: Vec<_> = wanted.into_iter().filter(|w| !query(&w.id).is_empty()).collect();
        if wanted.is_empty() {
            return Ok(wanted);
        }
        let known = self.latest(signal)?;
        Ok(self.claim(job, wanted, |wanted| {
            let series = known.get(&wanted.subject)?;
            let asked = series.query.split(LEFT_OUT).next();
            answered(series, days).filter(|_| asked == Some(&query(&wanted.id)))
        }))
    }

    pub(super) fn latest(&self, signal: Signal) -> Result<HashMap<Subject, Series>> {
        self.store.series_of(signal, Date::MAX)
    }

    /// Keeps the repositories that were public when last seen. The token may also see private ones.
    pub(super) fn public<'r>(&self, mut all: Repositories<'r>) -> Result<Repositories<'r>> {
        if all.is_empty() {
            return Ok(all);
        }
        let stars = self.latest(Signal::Stars)?;
        all.retain(|one| stars.get(&one.subject).is_some_and(|series| series.last.is_some()));
        Ok(all)
    }

    pub(super) fn expect(&self, job: Job, count: usize) {
        lock(&self.summary).add_due(job.0, count);
    }

    /// Stores what was learned about `count` subjects that were due.
    pub(super) fn keep(&self, job: Job, count: usize, learned: &[Learned]) -> Result {
        self.store.learn(learned)?;
        let progress = lock(&self.summary).add_done(job.0, count);
        (self.on_progress)(progress);
        Ok(())
    }

    /// Records in the summary that one subject was not measured.
    pub(super) fn failed(&self, job: Job, error: &FetchError) {
        lock(&self.summary).fail(job.0, error);
    }

    /// Converts an answer to a measure, and records a failure in the summary.
    pub(super) fn measure<T>(
        &self,
        job: Job,
        answer: Result<Option<T>, FetchError>,
        figure: impl FnOnce(T) -> Measure,
    ) -> Measure {
        match answer {
            Ok(found) => found.map_or(Measure::NotFound, figure),
            Err(error) => {
                self.failed(job, &error);
                Measure::from(&error)
            }
        }
    }

    pub(super) fn reading(
        &self,
        Job(_, source): Job,
        subject: &Subject,
        signal: Signal,
        query: &str,
        measure: Measure,
    ) -> Learned {
        let (subject, query) = (subject.clone(), query.to_owned());
        Learned::Reading(Reading { subject, signal, source, query, day: self.today, measure })
    }

    pub(super) fn lookup(
        &self,
        kind: LookupKind,
        subject: &Subject,
        found: bool,
        tag: Option<String>,
    ) -> Learned {
        let state = if found { ReadingState::Value } else { ReadingState::NotFound };
        Learned::Lookup(kind, subject.clone(), Lookup { checked: self.today, state, tag })
    }

    /// Marks the roster as stale, because a server's repository may have changed.
    pub(super) fn catalogue_changed(&self) {
        self.catalogue_changed.store(true, Relaxed);
    }

    pub(super) fn reloaded_roster(&self) -> Result<Option<Roster>> {
        let changed = self.catalogue_changed.swap(false, Relaxed);
        changed.then(|| Roster::load(self.store, self.options)).transpose()
    }

    pub(super) fn summary(&self, out_of_time: bool) -> Summary {
        std::mem::take(&mut *lock(&self.summary)).finish(self.http, out_of_time)
    }
}

/// Separates a stored query from the list of identifiers that the source did not know.
pub(super) const LEFT_OUT: &str = "; not found: ";

/// When a series last had an answer, and for how long that holds. After a failure it is due again.
pub(super) fn answered(series: &Series, days: i32) -> Option<(Date, i32)> {
    match series.state {
        ReadingState::Value | ReadingState::NotFound => Some((series.checked, days)),
        ReadingState::Incomplete | ReadingState::Failed => series.last.map(|last| (last.day, 0)),
    }
}
