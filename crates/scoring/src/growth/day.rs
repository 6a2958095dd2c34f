//! Days that can be counted without failing.

use std::fmt;

use jiff::{SignedDuration, civil::Date};
use serde::Serialize;

/// A calendar day. It prints and serialises as `YYYY-MM-DD`.
///
/// ```
/// use tooltally_scoring::growth::Day;
///
/// let day = Day::from_ymd(2028, 2, 28).plus(2);
/// assert_eq!(day.to_string(), "2028-03-01");
/// assert_eq!(day.since(Day::from_ymd(2028, 1, 1)), 60);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Day(pub Date);

impl Day {
    /// The day of a Gregorian date. A month or day past its end carries into the next.
    pub fn from_ymd(year: i16, month: i8, day: i8) -> Self {
        let january = Date::new(year.clamp(-9999, 9999), 1, 1).unwrap_or_default();
        let months = jiff::Span::new().months(i16::from(month) - 1);
        Self(january.saturating_add(months)).plus(i64::from(day) - 1)
    }

    /// The day that is `days` later, or earlier if that is negative. It stops at the year 9999.
    #[must_use]
    pub fn plus(self, days: i64) -> Self {
        Self(self.0.saturating_add(SignedDuration::from_secs(days.saturating_mul(86_400))))
    }

    /// How many days it is after `earlier`.
    pub fn since(self, earlier: Self) -> i64 {
        self.0.duration_since(earlier.0).as_hours() / 24
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
