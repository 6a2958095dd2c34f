//! The packed form of a series' figures.
//!
//! It runs from the newest day backwards, so that reading recent days costs the same however long
//! the history is. After the newest day's number, each LEB128 number is a step, whose two low bits
//! say what the rest of it is.

use jiff::{SignedDuration, civil::Date};
use tooltally_core::day::day_number;

use super::{Result, StoreError};
use crate::Point;

/// The next day's difference from the figure before, for an exact figure and for an estimate.
const EXACT: u128 = 0;
const ESTIMATE: u128 = 1;
/// How many more days have the same figure.
const REPEAT: u128 = 2;
/// How many days have no figure.
const SKIP: u128 = 3;

/// Packs points that are in order, oldest first, with one for a day at most.
pub(super) fn pack(points: &[Point]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(points.len() + 8);
    let Some(newest) = points.last() else { return bytes };
    let mut next_day = day_number(newest.day);
    push(&mut bytes, zigzag(next_day.into()));
    let mut value = 0;
    let is_repeat = |a: &Point, b: &Point| {
        (a.value, a.estimate) == (b.value, b.estimate) && a.day.tomorrow().is_ok_and(|d| d == b.day)
    };
    for run in points.chunk_by(is_repeat).rev() {
        let point = run[run.len() - 1];
        let day = day_number(point.day);
        if day < next_day {
            push(&mut bytes, u128::from(next_day.abs_diff(day)) << 2 | SKIP);
        }
        let kind = if point.estimate { ESTIMATE } else { EXACT };
        push(&mut bytes, zigzag(i128::from(point.value) - value) << 2 | kind);
        if run.len() > 1 {
            push(&mut bytes, (run.len() as u128 - 1) << 2 | REPEAT);
        }
        (value, next_day) = (point.value.into(), day - run.len() as i64);
    }
    bytes
}

/// The newest point, and the points from `since` on, oldest first.
pub(super) fn unpack(bytes: &[u8], since: Date) -> Result<(Option<Point>, Vec<Point>)> {
    read(bytes, since).ok_or_else(|| StoreError::damaged("a series does not decode"))
}

fn read(mut bytes: &[u8], since: Date) -> Option<(Option<Point>, Vec<Point>)> {
    let (mut newest, mut points) = (None, Vec::new());
    if bytes.is_empty() {
        return Some((newest, points));
    }
    let mut day = shift(jiff::civil::date(1970, 1, 1), unzigzag(take(&mut bytes)?))?;
    let (mut value, mut estimate) = (0u64, false);
    while !bytes.is_empty() && (day >= since || newest.is_none()) {
        let step = take(&mut bytes)?;
        let days = match step & 3 {
            SKIP => {
                day = shift(day, -i128::try_from(step >> 2).ok()?)?;
                continue;
            }
            REPEAT => step >> 2,
            kind => {
                value = (i128::from(value) + unzigzag(step >> 2)).try_into().ok()?;
                estimate = kind == ESTIMATE;
                1
            }
        };
        newest.get_or_insert(Point { day, value, estimate });
        for _ in 0..days {
            if day < since {
                break;
            }
            points.push(Point { day, value, estimate });
            day = day.yesterday().ok()?;
        }
    }
    points.reverse();
    Some((newest, points))
}

fn shift(day: Date, days: i128) -> Option<Date> {
    day.checked_add(SignedDuration::from_hours(i64::from(i32::try_from(days).ok()?) * 24)).ok()
}

fn zigzag(number: i128) -> u128 {
    ((number << 1) ^ (number >> 127)) as u128
}

fn unzigzag(number: u128) -> i128 {
    (number >> 1) as i128 ^ -((number & 1) as i128)
}

fn push(bytes: &mut Vec<u8>, mut number: u128) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn take(bytes: &mut &[u8]) -> Option<u128> {
    let mut number = 0;
    for shift in (0..77).step_by(7) {
        let byte = *bytes.split_off_first()?;
        number |= u128::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const START: Date = jiff::civil::date(2026, 1, 1);

    fn series(figures: impl IntoIterator<Item = Option<(u64, bool)>>) -> Vec<Point> {
        let days = START.series(jiff::ToSpan::days(1)).zip(figures);
        days.filter_map(|(day, figure)| {
            figure.map(|(value, estimate)| Point { day, value, estimate })
        })
        .collect()
    }

    proptest! {
        #[test]
        fn any_series_comes_back_from_any_day(
            figures in prop::collection::vec(
                prop::option::of((prop_oneof![0..2u64, any::<u64>()], prop::bool::weighted(0.1))),
                0..60,
            ),
            skipped in 0..70i128,
        ) {
            let points = series(figures);
            let since = shift(START, skipped).unwrap();
            let wanted: Vec<_> = points.iter().copied().filter(|p| p.day >= since).collect();
            prop_assert_eq!(unpack(&pack(&points), since).unwrap(), (points.last().copied(), wanted));
        }

        #[test]
        fn damage_never_panics(bytes in prop::collection::vec(any::<u8>(), 0..40)) {
            let _ = unpack(&bytes, START);
        }
    }

    #[test]
    fn a_year_is_small() {
        assert!(pack(&series([Some((120_000, false)); 365])).len() < 12);
        let busy = series((0..365).map(|day| Some((1_000 + day * 7919 % 900, false))));
        assert!(pack(&busy).len() < 2 * 365 + 8);
    }
}
