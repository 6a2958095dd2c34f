//! Counts by day, and the days that a registry lost.

use std::ops::RangeInclusive;

use jiff::{Timestamp, ToSpan, civil::Date};
use tooltally_core::utc_day;

/// A span of UTC days.
pub type Days = RangeInclusive<Date>;

/// Counts by UTC day, oldest first. `None` is a day that the source lost or has yet to count.
pub type Daily = Vec<(Date, Option<u64>)>;

/// For a package with this many downloads a day, a day with none is an outage rather than chance.
const BUSY: u64 = 20;
const WEEK: usize = 7;

/// The `count` complete days before `today`.
///
/// ```
/// # use jiff::civil::date;
/// let week = tooltally_signals::days_before(date(2027, 1, 8), 7);
/// assert_eq!(week, date(2027, 1, 1)..=date(2027, 1, 7));
/// ```
pub fn days_before(today: Date, count: u16) -> Days {
    today.saturating_sub(i32::from(count).days())..=today.saturating_sub(1.day())
}

pub(crate) fn week_before(now: Timestamp) -> Days {
    days_before(utc_day(now), 7)
}

/// The sum of the days that were counted.
pub(crate) fn total(daily: Option<Daily>) -> Option<u64> {
    daily?.into_iter().filter_map(|(_, count)| count).reduce(u64::saturating_add)
}

pub(crate) fn each_day(days: &Days) -> impl Iterator<Item = Date> + use<> {
    let last = *days.end();
    days.start().series(1.day()).take_while(move |day| *day <= last)
}

/// For a source that leaves out days with no count: zeros between its first and last day.
pub(crate) fn with_inner_zeros(counts: &std::collections::BTreeMap<Date, u64>) -> Daily {
    let Some((first, last)) = counts.keys().next().zip(counts.keys().next_back()) else {
        return Vec::new();
    };
    each_day(&(*first..=*last)).map(|day| (day, Some(*counts.get(&day).unwrap_or(&0)))).collect()
}

/// Blanks the zeros that follow a busy week. An outage can hit some packages and not others, so
/// only a package's own series shows them all.
pub(crate) fn blank_outages(daily: &mut Daily) {
    let reported: Vec<u64> = daily.iter().map(|(_, count)| count.unwrap_or(0)).collect();
    for at in (0..daily.len()).filter(|&at| reported[at] == 0) {
        let recent = daily[at.saturating_sub(3 * WEEK)..at].iter().rev().filter_map(|day| day.1);
        let was_busy = recent.take(WEEK).filter(|&count| count >= BUSY).count() > WEEK / 2;
        // A package that is used only at work has real zeros, on the same days of each week.
        let same_weekday = || (at % WEEK..reported.len()).step_by(WEEK).map(|day| reported[day]);
        let is_day_off = same_weekday().count() > 2 && same_weekday().all(|count| count == 0);
        if was_busy && !is_day_off {
            daily[at].1 = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lost(counts: &[u64]) -> Vec<usize> {
        let days = jiff::civil::date(2026, 6, 1).series(1.day());
        let mut daily: Daily = days.zip(counts.iter().copied().map(Some)).collect();
        blank_outages(&mut daily);
        (0..daily.len()).filter(|&at| daily[at].1.is_none()).collect()
    }

    #[test]
    fn zeros_in_a_busy_series_are_lost_days() {
        assert_eq!(lost(&[90, 80, 85, 95, 0, 0, 70, 75, 0]), [4, 5, 8]);
    }

    #[test]
    fn quiet_new_and_weekday_packages_keep_their_zeros() {
        assert!(lost(&[3, 0, 5, 2, 4, 1, 0, 6]).is_empty());
        assert!(lost(&[0, 0, 0, 500, 600]).is_empty());
        assert!(lost(&[50, 50, 50, 50, 50, 0, 0].repeat(4)).is_empty());
    }

    #[test]
    fn a_package_that_stays_at_zero_is_believed_in_the_end() {
        let counts = [[50; 30], [0; 30]].concat();
        assert_eq!(lost(&counts), Vec::from_iter(30..48));
    }
}
