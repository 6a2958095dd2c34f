//! Finding days on which a series moved to another level and stayed there.
//!
//! Each day is compared with the same weekday of another week, so weekends cancel out, and the
//! median of a week's comparisons is taken, so a spike of a day or three changes nothing.

use std::fmt;

use serde::Serialize;

use super::{Day, WEEK, median, ratio};

/// The least factor between one week's typical day and the next week's that makes a step.
pub const STEP_FACTOR: f64 = 3.5;
/// How many days of a week must be comparable to judge it.
const MOST_OF_A_WEEK: usize = 4;

/// A sudden and lasting change in the daily level.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The first day at the new level.
    pub day: Day,
    /// The new level over the old: 10 for a tenfold rise, 0.1 for a fall to a tenth.
    pub factor: f64,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { day, factor } = self;
        if *factor > 1.0 {
            write!(f, "the daily level stepped up {factor:.1}-fold on {day}")
        } else {
            write!(f, "the daily level stepped down to {:.0}% on {day}", 100.0 * factor)
        }
    }
}

pub(super) fn find(first_day: Day, counts: &[Option<u64>]) -> Vec<Step> {
    let jumps: Vec<(usize, f64)> = (WEEK..counts.len())
        .filter(|&day| ratios(counts, day, 1).filter(|&factor| is_jump(factor)).count() >= 2)
        .filter_map(|day| Some((day, week_factor(counts, day, 1).filter(|&f| is_jump(f))?)))
        .collect();
    // Several days near a step show a jump. Pick the day whose following week moved most fully.
    let moved = |&(day, factor): &(usize, f64)| -> f64 {
        let logs = ratios(counts, day, 1).map(|ratio| ratio.max(f64::MIN_POSITIVE).ln());
        let halfway = factor.max(f64::MIN_POSITIVE).ln() / 2.0;
        logs.map(|log| (log / halfway - 1.0).clamp(-1.0, 1.0)).sum()
    };
    jumps
        .chunk_by(|a, b| b.0 - a.0 < MOST_OF_A_WEEK && (a.1 > 1.0) == (b.1 > 1.0))
        .filter_map(|cluster| cluster.iter().max_by(|a, b| moved(a).total_cmp(&moved(b))))
        .filter(|&&(day, factor)| holds(counts, day, factor) && !is_gradual(counts, day, factor))
        .map(|&(day, factor)| Step { day: first_day.plus(day as i64), factor })
        .collect()
}

fn is_jump(factor: f64) -> bool {
    // The margin keeps a fall to exactly 1/3.5 from being lost to rounding.
    factor.max(1.0 / factor) >= STEP_FACTOR - 1e-9
}

/// Each day of the week from `start`, over the same weekday `weeks` earlier.
fn ratios(counts: &[Option<u64>], start: usize, weeks: usize) -> impl Iterator<Item = f64> {
    (start..start + WEEK).filter_map(move |day| ratio(counts, day.checked_sub(weeks * WEEK)?, day))
}

fn week_factor(counts: &[Option<u64>], start: usize, weeks: usize) -> Option<f64> {
    median(ratios(counts, start, weeks), MOST_OF_A_WEEK)
}

/// Whether `other` goes at least half as far as `factor`, in its direction, on a log scale.
fn goes_halfway(other: f64, factor: f64) -> bool {
    if factor > 1.0 { other >= factor.sqrt() } else { other <= factor.sqrt() }
}

/// Whether both levels last a second week, as far as the data goes. If not, it was a burst.
fn holds(counts: &[Option<u64>], day: usize, factor: f64) -> bool {
    let least = if factor > 1.0 { STEP_FACTOR } else { 1.0 / STEP_FACTOR };
    let mut across =
        [day, day + WEEK].into_iter().filter_map(|start| week_factor(counts, start, 2));
    across.all(|other| goes_halfway(other, least))
}

/// Whether the series was moving that way anyhow.
fn is_gradual(counts: &[Option<u64>], day: usize, factor: f64) -> bool {
    let before = week_factor(counts, day - WEEK, 1).or_else(|| {
        // With no earlier week, the typical change from one day to the next gives the pace.
        let daily = (day - WEEK..day + WEEK - 1).filter_map(|day| ratio(counts, day, day + 1));
        Some(median(daily, WEEK)?.powi(WEEK as i32))
    });
    let after = week_factor(counts, day + WEEK, 1);
    before.into_iter().chain(after).any(|pace| goes_halfway(pace, factor))
}
