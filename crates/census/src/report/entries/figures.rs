//! From series of readings to the figures that are published.

use std::collections::BTreeMap;

use jiff::{ToSpan, civil::Date};
use serde_json::Number;
use tooltally_scoring::growth::{Counter, Day, Flow, PYPI_RECOUNT, Withheld};

use crate::records::{Derived, Figure, Provenance, Provenances, Signals};
use crate::store::{Store, StoreError};
use crate::{PackageId, ReadingState, Series, Signal, Source, Subject};

/// Covers two 30-day windows, three weeks before them to detect a step change, and a source's lag.
const LOOK_BACK_DAYS: i32 = 110;
/// A window that ends longer ago than this is called stale.
const USUAL_LAG_DAYS: i64 = 3;
/// A change that was measured longer ago than this is no longer the current one.
pub(super) const LATEST_CHANGE_DAYS: i64 = 13;

/// The first day that can affect the figures of `day`.
pub(super) fn look_back(day: Date) -> Date {
    day.saturating_sub(LOOK_BACK_DAYS.days())
}

/// The series of all the packages and repositories of one server, product or library.
#[derive(Debug, Clone, Default)]
pub(super) struct Readings {
    pub series: Vec<Series>,
    /// The packages that may have downloads, but have no figures.
    uncounted: Vec<PackageId>,
}

impl Readings {
    pub(super) fn load(
        store: &Store,
        subjects: impl IntoIterator<Item = Subject>,
        since: Date,
    ) -> Result<Self, StoreError> {
        let mut readings = Self::default();
        for subject in subjects {
            let series = store.series(&subject, since)?;
            let is_counted = series
                .iter()
                .filter(|s| s.signal == Signal::Downloads)
                .any(|s| s.state == ReadingState::NotFound || !s.points.is_empty());
            if let (Subject::Package(package), false) = (subject, is_counted) {
                readings.uncounted.push(package);
            }
            readings.series.extend(series);
        }
        Ok(readings)
    }

    /// The series of one signal.
    pub(super) fn of(&self, signal: Signal) -> impl Iterator<Item = &Series> + Clone {
        self.series.iter().filter(move |series| series.signal == signal)
    }

    /// A daily signal, summed over its series, with missing days left empty.
    pub(super) fn flow(&self, signal: Signal) -> Option<Flow> {
        let flows: Vec<_> = self.of(signal).filter(|s| s.last.is_some()).filter_map(flow).collect();
        Flow::sum(&flows)
    }

    /// A running total on the days when all its series were read exactly, oldest first.
    pub(super) fn totals(&self, signal: Signal) -> Vec<(Date, u64)> {
        let mut days: BTreeMap<Date, (usize, u64)> = BTreeMap::new();
        let measured = self.of(signal).filter(|series| series.last.is_some());
        for point in measured.clone().flat_map(|series| &series.points).filter(|p| !p.estimate) {
            let (count, sum) = days.entry(point.day).or_default();
            (*count, *sum) = (*count + 1, sum.saturating_add(point.value));
        }
        let all = measured.count();
        days.into_iter().filter(|(_, (count, _))| *count == all).map(|(d, (_, n))| (d, n)).collect()
    }

    /// Keeps only the largest series of a signal whose series count the same things, as searches
    /// for two names of one server do.
    pub(super) fn keep_largest(&mut self, signal: Signal) {
        let numbered = self.series.iter().enumerate().filter(|(_, series)| series.signal == signal);
        let largest = numbered.rev().max_by_key(|(_, series)| series.last.map(|point| point.value));
        let largest = largest.map(|(at, _)| at);
        let mut positions = 0..;
        self.series.retain(|series| positions.next() == largest || series.signal != signal);
    }
}

fn flow(series: &Series) -> Option<Flow> {
    let first = Day(series.points.first()?.day);
    let mut counts = Vec::with_capacity(series.points.len());
    for point in &series.points {
        counts.resize(usize::try_from(Day(point.day).since(first)).ok()?, None);
        counts.push(Some(point.value));
    }
    let flow = Flow::new(first, counts);
    let is_pypi = matches!(series.source, Source::Clickpy | Source::Pypistats);
    Some(if is_pypi { flow.recounted_on(PYPI_RECOUNT) } else { flow })
}

/// The figures of one server, product or library.
#[derive(Debug, Default)]
pub(super) struct Figures {
    pub signals: Signals,
    pub provenance: Provenances,
}

impl Figures {
    /// Works out everything that the readings allow. The `usual` figures are present even if null.
    pub(super) fn new(
        readings: &Readings,
        usual: impl IntoIterator<Item = Figure>,
        today: Date,
    ) -> Self {
        use Derived::*;
        let signals = Signals(usual.into_iter().map(|figure| (figure, None)).collect());
        let mut figures = Self { signals, provenance: BTreeMap::new() };
        let mut flow = |signal, totals: &[_], growths: &[_]| {
            figures.add_flow(readings, signal, totals, growths, Day(today));
        };
        let downloads = [(Downloads7d, 7), (Downloads30d, 30)];
        flow(Signal::Downloads, &downloads, &[(Growth7d, 7), (Growth30d, 30)]);
        flow(Signal::StarsGained, &[(StarsGained7d, 7)], &[]);
        flow(Signal::HnMentions, &[(Hn30d, 30)], &[]);
        flow(Signal::WikipediaViews, &[(Wikipedia30d, 30)], &[(WikipediaGrowth30d, 30)]);
        for &signal in Signal::ALL.iter().filter(|signal| !signal.is_daily_flow()) {
            figures.add_counter(readings, signal);
        }
        figures.add_star_growth(readings, today);
        figures.add_merge_rate();
        figures
    }

    /// Sets a figure that is computed from others. Its provenance has only a day and a note.
    pub(super) fn set(
        &mut self,
        figure: Derived,
        day: Option<Date>,
        value: Result<Number, String>,
    ) {
        let note = value.as_ref().err().cloned();
        self.insert(figure, value.ok(), Provenance { day, note, ..Provenance::default() });
    }

    pub(super) fn insert(
        &mut self,
        figure: impl Into<Figure>,
        value: Option<Number>,
        from: Provenance,
    ) {
        let figure = figure.into();
        self.signals.0.insert(figure, value);
        self.provenance.insert(figure, Box::new(from));
    }

    fn add_flow(
        &mut self,
        readings: &Readings,
        signal: Signal,
        totals: &[(Derived, u32)],
        growths: &[(Derived, u32)],
        today: Day,
    ) {
        let Some(asked) = provenance(readings.of(signal)) else { return };
        let Some(flow) = readings.flow(signal) else {
            let note = asked.note.clone().or(Some("there are no recent figures".into()));
            for &(figure, _) in totals {
                self.insert(figure, None, Provenance { note: note.clone(), ..asked.clone() });
            }
            return;
        };
        let day = flow.last_day().map(|day| day.0);
        let ended = flow.last_day().filter(|&last| today.since(last) > USUAL_LAG_DAYS);
        let stale = ended.map(|last| format!("stale: the figures end on {last}"));
        for &(figure, days) in totals {
            let Some(total) = flow.total(days) else { continue };
            let notes = [
                asked.note.clone(),
                stale.clone(),
                (total.missing_days > 0)
                    .then(|| format!("{} of its {days} days are missing", total.missing_days)),
            ];
            let uncounted = readings.uncounted.iter().filter(|_| signal == Signal::Downloads);
            let left_out = uncounted.map(|package| Some(format!("{package} is left out")));
            let from = Provenance { day, note: joined(left_out.chain(notes)), ..asked.clone() };
            self.insert(figure, Some(total.count.into()), from);
        }
        for &(figure, days) in growths {
            let change = flow.growth(days);
            self.set(figure, day, fraction(change.map(|change| change.fraction())));
            if let Ok(change) = change
                && let Some(from) = self.provenance.get_mut(&figure.into())
            {
                let lost = Some(change.days_left_out).filter(|&lost| lost > 0);
                let lost = lost.map(|lost| {
                    format!("days lost at the source are left out: {lost} in each window")
                });
                from.note = joined([from.note.take(), stale.clone(), lost]);
            }
        }
    }

    fn add_counter(&mut self, readings: &Readings, signal: Signal) {
        let Some(mut from) = provenance(readings.of(signal)) else { return };
        let lasts = || readings.of(signal).filter_map(|series| series.last);
        let sum = lasts().map(|point| point.value).reduce(u64::saturating_add);
        from.day = lasts().map(|point| point.day).min();
        from.estimate = lasts().any(|point| point.estimate);
        if signal.is_running_total() && !from.estimate {
            let counter = counter(readings, signal);
            let delta = |days| counter.change(days).ok().map(|change| change.delta());
            (from.change_7d, from.change_30d) = (delta(7), delta(30));
        }
        let value = match sum {
            Some(sum) if signal.is_rating() => Number::from_f64(signal.amount(sum)),
            sum => sum.map(Number::from),
        };
        self.insert(signal, value, from);
    }

    fn add_star_growth(&mut self, readings: &Readings, today: Date) {
        let Some(stars) = self.signals.count(Signal::Stars) else { return };
        let day = self.provenance.get(&Signal::Stars.into()).and_then(|from| from.day);
        if day.is_some_and(|day| Day(today).since(Day(day)) > LATEST_CHANGE_DAYS) {
            for figure in [Derived::StarsDelta, Derived::StarsGrowth30d] {
                self.set(figure, day, Err("there is no recent reading".into()));
            }
            return;
        }
        let counter = counter(readings, Signal::Stars);
        let delta = counter.change(7).map(|change| change.delta().into());
        self.set(Derived::StarsDelta, day, delta.map_err(|why| why.to_string()));
        // Until there is a month of our own readings, GitHub's history stands in for them.
        let growth = counter.change(30).map(|change| change.fraction()).or_else(|why| {
            let gained = readings.flow(Signal::StarsGained).and_then(|flow| flow.total(30));
            let gained = gained.filter(|total| total.missing_days == 0).ok_or(why)?.count;
            Ok((stars > gained).then(|| gained as f64 / (stars - gained) as f64))
        });
        self.set(Derived::StarsGrowth30d, day, fraction(growth));
    }

    fn add_merge_rate(&mut self) {
        let count = |signal: Signal| {
            Some((self.signals.get(signal)?, self.provenance.get(&signal.into())?.day))
        };
        // Counts of different days cover different pull requests.
        if let Some((ready, day)) = count(Signal::PullRequestsReady)
            && let Some((merged, same_day)) = count(Signal::PullRequestsMerged)
            && day == same_day
        {
            let rate = Number::from_f64(merged / ready);
            self.set(Derived::MergeRate, day, rate.ok_or("it opened no pull requests".into()));
        }
    }
}

fn counter(readings: &Readings, signal: Signal) -> Counter {
    Counter::new(readings.totals(signal).into_iter().map(|(day, total)| (Day(day), total)))
}

fn fraction(growth: Result<Option<f64>, Withheld>) -> Result<Number, String> {
    let number = growth.and_then(|f| f.and_then(Number::from_f64).ok_or(Withheld::NoBaseline));
    number.map_err(|why| why.to_string())
}

/// The sources and queries of some series, with their last errors. `None` if there are no series.
fn provenance<'a>(all: impl Iterator<Item = &'a Series> + Clone) -> Option<Provenance> {
    let mut sources: Vec<_> = all.clone().map(|series| series.source).collect();
    sources.dedup();
    let errors = all.clone().map(|Series { source, query, checked, state, cause, .. }| {
        let (source, cause) = (source.info().title, cause.as_deref().unwrap_or("no cause given"));
        match state {
            ReadingState::Value => None,
            ReadingState::NotFound => Some(format!("{source} has nothing for {query}")),
            _ => Some(format!("not measured on {checked}: {cause}")),
        }
    });
    (!sources.is_empty()).then(|| Provenance {
        sources,
        queries: all.map(|series| series.query.clone()).collect::<Box<[_]>>().into(),
        note: joined(errors),
        ..Provenance::default()
    })
}

fn joined(notes: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    let mut notes: Vec<_> = notes.into_iter().flatten().collect();
    notes.dedup();
    (!notes.is_empty()).then(|| notes.join("; "))
}
