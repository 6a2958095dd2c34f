//! Growth over 7 or 30 days, or the reason that no honest figure exists.
//!
//! A [`Flow`] is counted afresh each day, like downloads. A [`Counter`] is read once a day, like
//! stars. Both give a [`Change`] or say why it is [`Withheld`].
//!
//! ```
//! use tooltally_scoring::growth::{Day, Flow, Withheld};
//!
//! let first = Day::from_ymd(2026, 11, 2);
//! let mut counts = [[100; 14], [120; 14]].concat();
//! counts[17] = 0; // the registry lost this day
//! counts.push(0); // and has not processed this one yet
//!
//! let downloads = Flow::new(first, counts.into_iter().map(Some));
//! assert_eq!(downloads.last_day(), Some(Day::from_ymd(2026, 11, 29)));
//! assert_eq!(downloads.growth(7)?.fraction(), Some(0.0));
//! assert_eq!(downloads.growth(30), Err(Withheld::TooShort));
//! # Ok::<(), Withheld>(())
//! ```

mod counter;
mod day;
mod flow;
mod gaps;
mod steps;

use serde::Serialize;

pub use counter::Counter;
pub use day::Day;
pub(crate) use flow::MOST_DAYS_LEFT_OUT_PERCENT;
pub use flow::{Flow, Total};
pub use steps::{STEP_FACTOR, Step};

use crate::named::named;

/// The day on which PyPI stopped counting requests for metadata as downloads, without correcting
/// its history. Pass it to [`Flow::recounted_on`] for any series of PyPI downloads.
pub const PYPI_RECOUNT: Day = Day(jiff::civil::date(2026, 8, 24));

/// Two totals, or two readings, that can be compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The earlier total or reading.
    pub before: u64,
    /// The later one.
    pub after: u64,
    /// The first day of the earlier window, or the day of the earlier reading.
    pub first_day: Day,
    /// The last day of the later window, or the day of the later reading.
    pub last_day: Day,
    /// How many days were left out of each window, because the source lost them in either.
    pub days_left_out: u32,
}

impl Change {
    /// The change as a fraction of the earlier figure: 0.25 is +25%. A rise from 0 has none.
    pub fn fraction(&self) -> Option<f64> {
        (self.before > 0).then(|| self.delta() as f64 / self.before as f64)
    }

    /// The later figure less the earlier one.
    pub fn delta(&self) -> i64 {
        difference(self.before, self.after)
    }
}

pub(crate) fn difference(before: u64, after: u64) -> i64 {
    (i128::from(after) - i128::from(before)).clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

/// Why there is no growth figure. `Display` gives a phrase for readers.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, thiserror::Error)]
#[serde(tag = "reason", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Withheld {
    /// The data, or the product, is younger than the comparison.
    #[error("the history is too short")]
    TooShort,
    /// Too many of the days are missing.
    #[error("too many days are missing at the source")]
    MissingDays,
    /// The earlier window has nothing in it.
    #[error("there was nothing to grow from")]
    NoBaseline,
    /// The daily level jumped and stayed there, which real adoption does not do.
    #[error("{0}")]
    Step(Step),
    /// The source changed what it counts.
    #[error("the source changed how it counts on {day}")]
    Recounted {
        /// The first day counted in the new way.
        day: Day,
    },
}

named! {
    /// The signal that momentum was taken from.
    pub enum MomentumBasis {
        /// Package downloads.
        Downloads = "downloads",
        /// GitHub stars.
        Stars = "stars",
        /// Wikipedia views.
        Wikipedia = "wikipedia",
    }
}

/// Picks the 30-day growth for [`Pulse::growth_30d`](crate::Pulse::growth_30d): that of downloads,
/// else of stars, else of Wikipedia views.
///
/// ```
/// use tooltally_scoring::growth::{MomentumBasis, momentum};
///
/// assert_eq!(momentum(None, Some(0.1), Some(0.5)), Some((0.1, MomentumBasis::Stars)));
/// ```
pub fn momentum(
    downloads: Option<f64>,
    stars: Option<f64>,
    wikipedia: Option<f64>,
) -> Option<(f64, MomentumBasis)> {
    let mut choices = [downloads, stars, wikipedia].into_iter().zip(MomentumBasis::ALL);
    choices.find_map(|(growth, &basis)| Some((growth?, basis)))
}

/// The middle value, or the mean of the middle two, provided that there are `at_least` values.
fn median(values: impl Iterator<Item = f64>, at_least: usize) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    let count = values.len();
    (count >= at_least.max(1)).then(|| values[(count - 1) / 2].midpoint(values[count / 2]))
}

/// The count of day `later` over that of day `earlier`, when both exist and the earlier is not 0.
fn ratio(counts: &[Option<u64>], earlier: usize, later: usize) -> Option<f64> {
    let (before, after) = ((*counts.get(earlier)?)?, (*counts.get(later)?)?);
    (before > 0).then(|| after as f64 / before as f64)
}

const WEEK: usize = 7;
