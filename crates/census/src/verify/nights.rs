//! Checks server history, and the rosters and series that must follow from it.

use std::collections::{BTreeMap, HashMap};

use jiff::civil::Date;

use super::{Log, is_sha256, series::Values};
use crate::files::{Census, Count, DataFile, FailureClass, Month, OutcomeCounts, ServerHistoryRow};
use crate::{Family, Outcome, ServerId};

type Tallies = BTreeMap<(Family, Date), OutcomeCounts>;

/// The version and outcome of each server on a month's rosters.
type Nightly = HashMap<(Date, ServerId), (Option<String>, Outcome)>;

pub(super) fn check(census: &Census, series: &Option<Values>, log: &mut Log) {
    let mut months: BTreeMap<Month, (bool, Vec<Date>)> = BTreeMap::new();
    for file in census.files() {
        match file {
            DataFile::ServerHistory(month) => months.entry(month).or_default().0 = true,
            DataFile::Roster(night) => months.entry(night.into()).or_default().1.push(night),
            _ => {}
        }
    }
    let months = Vec::from_iter(months);
    let tallies = log.in_parallel(&months, |(month, (has_history, rosters)), log| {
        let (mut tallies, mut nightly) = (Tallies::new(), Nightly::new());
        if *has_history && !read_month(census, *month, &mut tallies, &mut nightly, log) {
            return None;
        }
        rosters.iter().for_each(|&night| check_roster(census, night, &nightly, log));
        Some(tallies)
    });
    let tallies: Option<Vec<_>> = tallies.into_iter().collect();
    if let (Some(series), Some(tallies)) = (series, tallies) {
        let tallies = tallies.into_iter().flatten().collect();
        check_series(series, &tallies, census.manifest().history_from, log);
    }
}

fn read_month(
    census: &Census,
    month: Month,
    tallies: &mut Tallies,
    nightly: &mut Nightly,
    log: &mut Log,
) -> bool {
    let file = DataFile::ServerHistory(month);
    let mut previous = None;
    log.each(census.csv(file), |log, number, row: ServerHistoryRow| {
        let ServerHistoryRow { family, server, night_utc, outcome, description_sha256, .. } = row;
        if family == Family::Nightly {
            nightly.insert((night_utc, server.clone()), (row.version, outcome));
        }
        let key = Some((family.as_str(), night_utc, server));
        let has_tools = row.tool_count.is_some() || description_sha256.is_some();
        let rules = [
            (previous < key, "out of order or repeated"),
            (Month::from(night_utc) == month, "its night is in another month"),
            (row.failure_class == FailureClass::of(outcome), "failure_class is not its outcome's"),
            (description_sha256.as_deref().is_none_or(is_sha256), "its hash is malformed"),
            (outcome != Outcome::Skipped || !has_tools, "skipped, and yet it has tools"),
        ];
        log.rules(file, number, &rules);
        previous = key;
        tallies.entry((family, night_utc)).or_default().add(outcome, false);
    })
}

fn check_roster(census: &Census, night: Date, nightly: &Nightly, log: &mut Log) {
    let history = DataFile::ServerHistory(night.into());
    let differs = format!("its version or outcome is not the one in {history}");
    let mut previous = None;
    log.each(census.roster(night), |log, number, row| {
        let key = Some((row.rank, row.server.clone()));
        let result = nightly.get(&(night, row.server)).cloned().unwrap_or((None, Outcome::Skipped));
        let rules = [
            (previous < key, "out of order or repeated"),
            (result == (row.version, row.outcome), differs.as_str()),
        ];
        log.rules(DataFile::Roster(night), number, &rules);
        previous = key;
    });
}

fn check_series(series: &Values, tallies: &Tallies, history_from: Option<Month>, log: &mut Log) {
    let is_kept = |day: &Date| history_from.is_none_or(|first| Month::from(*day) >= first);
    for &family in Family::ALL {
        let nights = tallies.range((family, Date::MIN)..=(family, Date::MAX));
        for count in Count::all() {
            let metric = count.metric(family);
            // These two are tooltally's own, and other programs do not publish them.
            if matches!(count, Count::Broken | Count::Skipped) && !series.contains_key(&metric) {
                continue;
            }
            let mut values = series.get(&metric).cloned().unwrap_or_default();
            let mut disagree = |day: Date, value: &dyn std::fmt::Display, rows: u64| {
                let history = DataFile::ServerHistory(day.into());
                let message = format!("{metric} on {day} is {value}, and {history} gives {rows}");
                log.problem(DataFile::Series, message);
            };
            for (&(_, night), tally) in nights.clone() {
                let (least, most) = bounds(tally, count);
                match values.remove(&night) {
                    Some(Some(value)) if value < least => disagree(night, &value, least),
                    Some(Some(value)) if value > most => disagree(night, &value, most),
                    Some(_) => {}
                    None => disagree(night, &"absent", least),
                }
            }
            for (night, value) in values.into_iter().filter(|(night, _)| is_kept(night)) {
                value.inspect(|value| disagree(night, value, 0));
            }
        }
    }
}

/// The rows do not say which timeouts were offline runs, so `Broken` is only bounded.
fn bounds(tally: &OutcomeCounts, count: Count) -> (u64, u64) {
    use FailureClass::{InstallFailed, NoCommand, NoHandshake, NotOnRegistry};
    let class = |class| tally.get(Count::Class(class));
    let certain = class(InstallFailed) + class(NotOnRegistry) + class(NoCommand);
    match count {
        Count::Broken => (certain, certain + class(NoHandshake)),
        _ => (tally.get(count), tally.get(count)),
    }
}
