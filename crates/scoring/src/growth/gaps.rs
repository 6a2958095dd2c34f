//! Telling real zeros from days that the source lost or has not finished.
//!
//! Every test here looks at the shape of a series and never at its size, so that multiplying a
//! series changes no decision.

use super::{WEEK, median, ratio};

/// How far to look on each side of a run of zeros, and the longest run that can be an outage.
const FORTNIGHT: usize = 2 * WEEK;
/// How many of the newest days can be partly counted.
const UNFINISHED_DAYS: usize = 2;
/// One of the newest days is unfinished if it is below this share of its weekday's usual count.
const FINISHED_SHARE: f64 = 0.75;

/// How many days at the start are from before the launch.
pub(super) fn days_before_launch(counts: &[Option<u64>]) -> usize {
    let Some(first) = counts.iter().position(|count| count.is_some_and(|count| count > 0)) else {
        return 0;
    };
    let launched = first >= FORTNIGHT || is_busy(counts[first..].iter().take(FORTNIGHT));
    if launched { first } else { 0 }
}

/// Blanks the runs of zeros that interrupt a series which otherwise has a count on most days.
pub(super) fn blank_lost_days(counts: &mut [Option<u64>]) {
    let mut lost = Vec::new();
    let mut start = 0;
    for run in counts.chunk_by(|a, b| (*a == Some(0)) == (*b == Some(0))) {
        let end = start + run.len();
        // Missing days just before the zeros count as part of the same outage.
        let length =
            || run.len() + counts[..start].iter().rev().take_while(|day| day.is_none()).count();
        if run[0] == Some(0) && start > 0 && length() <= FORTNIGHT {
            let before = counts[..start].iter().rev().take(FORTNIGHT);
            let after = counts[end..].iter().take(FORTNIGHT);
            if is_busy(before.chain(after)) {
                lost.extend((start..end).filter(|&day| !is_day_off(counts, day)));
            }
        }
        start = end;
    }
    for day in lost {
        counts[day] = None;
    }
}

fn is_busy<'a>(days: impl Iterator<Item = &'a Option<u64>>) -> bool {
    let (mut known, mut active) = (0, 0);
    for &count in days.flatten() {
        known += 1;
        active += usize::from(count > 0);
    }
    known >= 4 && 3 * active >= 2 * known
}

/// Whether this weekday is always empty, as in a package that is used only at work.
fn is_day_off(counts: &[Option<u64>], day: usize) -> bool {
    let weeks =
        (day % WEEK).max(day.saturating_sub(4 * WEEK))..counts.len().min(day + 4 * WEEK + 1);
    let same_weekday = || weeks.clone().step_by(WEEK).filter_map(|other| counts[other]);
    same_weekday().count() >= 3 && same_weekday().all(|count| count == 0)
}

/// The length of the series without its newest days that are missing or partly counted.
pub(super) fn complete_len(counts: &[Option<u64>]) -> usize {
    let known_before =
        |end: usize| counts[..end].iter().rposition(Option::is_some).map(|at| at + 1);
    let known = known_before(counts.len()).unwrap_or(0);
    let settled = known.saturating_sub(UNFINISHED_DAYS);
    // A fall that began before the newest days is real, and lowers what is expected of them.
    let recent = settled.saturating_sub(3)..settled;
    let falls = recent.filter_map(|day| ratio(counts, day.checked_sub(WEEK)?, day));
    let expected = FINISHED_SHARE * median(falls, 1).unwrap_or(1.0).min(1.0);

    let is_unfinished = |day: usize| {
        let earlier = (1..=3).filter_map(|weeks| day.checked_sub(weeks * WEEK));
        let shares = earlier.filter_map(|earlier| ratio(counts, earlier, day));
        shares.reduce(f64::max).is_some_and(|share| share < expected)
    };
    let mut len = known;
    while len > settled && is_unfinished(len - 1) {
        len = known_before(len - 1).unwrap_or(0);
    }
    len
}
