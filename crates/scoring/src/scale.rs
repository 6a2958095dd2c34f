//! The numbers that formulas are tuned with. None of these types can hold a value that would make
//! a score NaN or take it out of its range.

use serde::{Deserialize, Serialize};

use crate::WeightsError;

macro_rules! bounded {
    ($(#[doc = $doc:literal])+ $name:ident, $max:literal) => {
        $(#[doc = $doc])+
        #[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
        #[serde(try_from = "f64")]
        pub struct $name(pub(crate) f64);

        impl $name {
            /// Checks the range.
            pub fn new(value: f64) -> Result<Self, WeightsError> {
                if (0.0..=$max).contains(&value) {
                    Ok(Self(value.abs()))
                } else {
                    Err(WeightsError::OutOfRange { value, max: $max })
                }
            }

            /// The plain number.
            pub fn get(self) -> f64 {
                self.0
            }
        }

        impl TryFrom<f64> for $name {
            type Error = WeightsError;

            fn try_from(value: f64) -> Result<Self, WeightsError> {
                Self::new(value)
            }
        }
    };
}

bounded! {
    /// How much a term counts, from 0 to 1,000. Formulas that score from 0 to 100 divide by the
    /// sum of their weights, so only the proportions matter there.
    Weight, 1000.0
}

bounded! {
    /// A number from 0 to 100.
    Points, 100.0
}

/// A logarithmic scale between two fixed reference points, clamped to 0–100.
///
/// ```
/// use tooltally_scoring::Scale;
///
/// let installs = Scale::new(100.0, 1_000_000.0)?;
/// assert_eq!(installs.points(10_000.0).round(), 50.0);
/// assert_eq!(installs.points(3.0), 0.0);
///
/// let site_rank = Scale::new(1_000_000.0, 1_000.0)?; // lower is better
/// assert_eq!(site_rank.points(12.0), 100.0);
/// # Ok::<(), tooltally_scoring::WeightsError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Ends")]
pub struct Scale {
    zero: f64,
    full: f64,
    #[serde(skip)]
    ln_zero: f64,
    #[serde(skip)]
    ln_span: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Ends {
    zero: f64,
    full: f64,
}

impl Scale {
    /// A scale that gives 0 at `zero` and 100 at `full`. Both must be positive, finite and differ.
    pub fn new(zero: f64, full: f64) -> Result<Self, WeightsError> {
        let scale = Self::fixed(zero, full);
        if scale.ln_span.is_normal() { Ok(scale) } else { Err(WeightsError::Scale { zero, full }) }
    }

    pub(crate) fn fixed(zero: f64, full: f64) -> Self {
        Self { zero, full, ln_zero: zero.ln(), ln_span: full.ln() - zero.ln() }
    }

    /// The value that scores 0.
    pub fn zero(&self) -> f64 {
        self.zero
    }

    /// The value that scores 100.
    pub fn full(&self) -> f64 {
        self.full
    }

    /// Where `value` lies, from 0 to 100. A negative value or NaN is treated as 0.
    #[inline]
    pub fn points(&self, value: f64) -> f64 {
        let share = (value.max(0.0).ln() - self.ln_zero) / self.ln_span;
        // Clamped in two steps, each of which compiles to no branch.
        let share = if share > 0.0 { share } else { 0.0 };
        100.0 * share.min(1.0)
    }
}

impl TryFrom<Ends> for Scale {
    type Error = WeightsError;

    fn try_from(Ends { zero, full }: Ends) -> Result<Self, WeightsError> {
        Self::new(zero, full)
    }
}
