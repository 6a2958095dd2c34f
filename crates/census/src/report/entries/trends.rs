//! What moved in a week.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::{ToSpan, civil::Date};
use serde_json::Number;
use tooltally_scoring::trends::{Count, Trend, Trends};

use super::figures::{LATEST_CHANGE_DAYS, Readings};
use crate::records::{Derived, Mover, Provenance, Provenances, Signals, TrendList};
use crate::{Point, Signal};

const LISTED: usize = 50;
/// Searches are repeated weekly as time allows, so "a week before" is a day in this range.
const WEEK_APART: std::ops::RangeInclusive<i64> = 6..=13;

/// One figure of one server or library, now and a week before.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Week {
    now: Option<Count>,
    before: Option<Count>,
    was_tracked: bool,
}

impl Week {
    /// `first_seen` is when the subject was first published, if that is on record.
    pub(super) fn new(
        readings: &Readings,
        signal: Signal,
        first_seen: Option<Date>,
        today: Date,
    ) -> Self {
        let week_ago = today.saturating_sub(WEEK_APART.start().days());
        let points =
            || readings.series.iter().filter(|s| !s.signal.is_daily_flow()).flat_map(|s| &s.points);
        let was_tracked =
            first_seen.into_iter().chain(points().map(|p| p.day)).any(|d| d <= week_ago);
        let count = |point: &Point| match signal {
            _ if point.estimate => Count::Estimated(point.value),
            Signal::Stars => Count::Exact(point.value),
            _ => Count::search_total(point.value),
        };
        let apart = |earlier: Date, later: Date| later.duration_since(earlier).as_hours() / 24;
        let series = readings.of(signal).next();
        let last =
            series.and_then(|s| s.last).filter(|p| apart(p.day, today) <= LATEST_CHANGE_DAYS);
        let before = series.zip(last).and_then(|(series, last)| {
            let near =
                series.points.iter().filter(|p| WEEK_APART.contains(&apart(p.day, last.day)));
            near.min_by_key(|point| (apart(point.day, last.day) - 7).abs())
        });
        Self { now: last.as_ref().map(count), before: before.map(count), was_tracked }
    }

    fn value(self) -> Option<u64> {
        self.now.map(|(Count::Exact(value) | Count::Estimated(value))| value)
    }
}

/// The trends of one figure over all servers, or all libraries.
pub(super) struct Weekly<'a> {
    weeks: BTreeMap<&'a str, Week>,
    trends: Trends<&'a str>,
    prior_data: bool,
}

impl<'a> Weekly<'a> {
    pub(super) fn new(weeks: impl IntoIterator<Item = (&'a str, Week)>) -> Self {
        let weeks: BTreeMap<_, _> = weeks.into_iter().collect();
        let tracked = weeks.iter().filter(|(_, week)| week.was_tracked);
        let previous: BTreeMap<_, _> = tracked.map(|(&id, week)| (id, week.before)).collect();
        let current = weeks.iter().map(|(&id, week)| (id, week.now)).collect();
        let prior_data = previous.values().any(Option::is_some);
        let trends = Trends::between(prior_data.then_some(&previous), &current);
        Self { weeks, trends, prior_data }
    }

    /// Publishes one subject's difference as `figure`, or the reason that it has none.
    pub(super) fn note(
        &self,
        id: &'a str,
        figure: Derived,
        signals: &mut Signals,
        provenance: &mut Provenances,
    ) {
        let Some(trend) = self.weeks.get(id).and_then(|week| week.now.and(self.trends.of(&id)))
        else {
            return;
        };
        let note = match trend {
            Trend::Moved(_) => None,
            Trend::Noise(_) => Some("noise".to_owned()),
            _ => Some(trend.to_string()),
        };
        signals.0.insert(figure.into(), trend.delta().map(Number::from));
        provenance.insert(figure.into(), Box::new(Provenance { note, ..Provenance::default() }));
    }

    pub(super) fn list(&self, of: &str, signal: Signal) -> TrendList {
        let movers = self.trends.movers();
        let rises = movers.iter().filter(|(_, delta)| *delta > 0).take(LISTED);
        let falls = movers.iter().rev().filter(|(_, delta)| *delta < 0).take(LISTED);
        let mut new_faces = self.trends.new_faces();
        new_faces.sort_by_key(|&id| Reverse(self.weeks[id].value()));
        TrendList {
            of: of.to_owned(),
            figure: signal.into(),
            prior_data: self.prior_data,
            movers: rises
                .chain(falls)
                .map(|&(&id, delta)| Mover { id: id.into(), delta })
                .collect(),
            new_faces: new_faces.into_iter().take(LISTED).map(|&id| id.to_owned()).collect(),
        }
    }
}
