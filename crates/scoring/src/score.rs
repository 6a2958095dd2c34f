//! A score and its working, held without allocating.

use std::fmt;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::{Formula, Points, Weight};

const MAX_TERMS: usize = 6;
const MAX_INPUTS: usize = 13;

/// The result of a formula, with its working.
///
/// `Display` prints the working as a table. It serialises as `score`, `coverage`, `terms` and
/// `missing`. The working makes it some 800 bytes, so for many rows keep the inputs or the
/// [`value`](Self::value), and score again when the working is wanted.
///
/// ```
/// use tooltally_scoring::Pulse;
///
/// let score = Pulse { stars: Some(250_000), ..Pulse::default() }.score();
/// let community = score.terms().find(|term| term.name == "community").unwrap();
/// assert_eq!((community.scaled, community.weight), (Some(100.0), 0.2));
/// assert_eq!(community.contribution.round(), 64.0);
/// assert_eq!(score.missing().collect::<Vec<_>>(), ["adoption", "attention", "momentum"]);
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Score {
    formula: Formula,
    value: Option<f64>,
    coverage: Option<f64>,
    /// Turns a term's weight times its scaled value into its contribution.
    multiplier: f64,
    slots: [Slot; MAX_TERMS],
    slot_count: usize,
    inputs: [Input; MAX_INPUTS],
    input_count: usize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Slot {
    name: &'static str,
    weight: f64,
    scaled: Option<f64>,
    inputs_end: usize,
}

/// One weighted term of a [`Score`].
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Term<'a> {
    /// Its name, which is also the name of its weight.
    pub name: &'static str,
    /// The measured inputs behind it. With none, the term is missing.
    pub inputs: &'a [Input],
    /// Its value before weighting; `None` when it was left out.
    pub scaled: Option<f64>,
    /// Its weight.
    pub weight: f64,
    /// What it adds to the score. The contributions sum to the score.
    pub contribution: f64,
}

/// One measured input of a [`Term`].
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Input {
    /// The name of its field and column.
    pub name: &'static str,
    /// What was measured. Yes is 1, and no is 0.
    pub value: f64,
    /// The same on the formula's scale.
    pub scaled: f64,
}

impl Score {
    /// The unrounded score, or `None` when nothing that has weight was measured.
    pub fn value(&self) -> Option<f64> {
        self.value
    }

    /// The formula that gave it.
    pub fn formula(&self) -> Formula {
        self.formula
    }

    /// The factor, at most 1, by which the mean of the terms was discounted for the missing ones.
    /// Formulas that are plain sums have none.
    pub fn coverage(&self) -> Option<f64> {
        self.coverage
    }

    /// Every term of the formula, measured or not.
    pub fn terms(&self) -> impl Iterator<Item = Term<'_>> {
        let mut start = 0;
        self.slots[..self.slot_count].iter().map(move |slot| Term {
            name: slot.name,
            inputs: &self.inputs[std::mem::replace(&mut start, slot.inputs_end)..slot.inputs_end],
            scaled: slot.scaled,
            weight: slot.weight,
            contribution: slot.weight * slot.scaled.unwrap_or(0.0) * self.multiplier,
        })
    }

    /// The names of the terms for which nothing was measured.
    pub fn missing(&self) -> impl Iterator<Item = &'static str> {
        self.terms().filter(|term| term.inputs.is_empty()).map(|term| term.name)
    }
}

/// How formulas build a score: the inputs of a term, then the term; at the end, `sum` or `blend`.
impl Score {
    #[inline]
    pub(crate) fn start(formula: Formula) -> Self {
        Self {
            formula,
            value: None,
            coverage: None,
            multiplier: 1.0,
            slots: Default::default(),
            slot_count: 0,
            inputs: Default::default(),
            input_count: 0,
        }
    }

    /// Records an input of the next term, if it was measured, and returns its scaled value.
    #[inline]
    pub(crate) fn input(
        &mut self,
        name: &'static str,
        value: Option<f64>,
        scale: impl FnOnce(f64) -> f64,
    ) -> Option<f64> {
        let value = value.filter(|value| value.is_finite())?;
        let scaled = scale(value);
        self.inputs[self.input_count] = Input { name, value, scaled };
        self.input_count += 1;
        Some(scaled)
    }

    #[inline]
    pub(crate) fn term(&mut self, name: &'static str, weight: Weight, scaled: Option<f64>) {
        self.slots[self.slot_count] =
            Slot { name, weight: weight.get(), scaled, inputs_end: self.input_count };
        self.slot_count += 1;
    }

    /// Ends with the weighted sum of the terms that have a value.
    pub(crate) fn sum(&mut self) {
        let (sum, present, _) = self.totals();
        self.value = (present > 0.0).then_some(sum);
    }

    /// Ends with the weighted mean of the terms that have a value, times a factor that rises from
    /// `floor` percent to 1 with their share of the weight.
    #[inline]
    pub(crate) fn blend(&mut self, floor: Points) {
        let (sum, present, all) = self.totals();
        if present.is_normal() {
            let coverage = 1.0 - (1.0 - floor.get() / 100.0) * (1.0 - present / all);
            self.coverage = Some(coverage);
            self.multiplier = coverage / present;
            self.value = Some((sum / present * coverage).min(100.0));
        }
    }

    fn totals(&self) -> (f64, f64, f64) {
        let (mut sum, mut present, mut all) = (0.0, 0.0, 0.0);
        for slot in &self.slots[..self.slot_count] {
            all += slot.weight;
            if let Some(scaled) = slot.scaled {
                present += slot.weight;
                sum += slot.weight * scaled;
            }
        }
        (sum, present, all)
    }
}

impl Serialize for Score {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut score = to.serialize_struct("Score", 4)?;
        score.serialize_field("score", &self.value)?;
        score.serialize_field("coverage", &self.coverage)?;
        score.serialize_field("terms", &Sequence(|| self.terms()))?;
        score.serialize_field("missing", &Sequence(|| self.missing()))?;
        score.end()
    }
}

struct Sequence<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Sequence<F> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.0())
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(value) = self.value else {
            return write!(f, "{}: no score, as nothing with weight was measured", self.formula);
        };
        write!(f, "{} {value:.3}", self.formula)?;
        if let Some(coverage) = self.coverage.filter(|&factor| factor > 0.0 && factor < 1.0) {
            write!(f, " = mean {:.3} × coverage {coverage:.3}", value / coverage)?;
        }
        write!(f, "\n{:<14}{:>8}{:>8}{:>9}  from", "term", "scaled", "weight", "adds")?;
        for Term { name, inputs, scaled, weight, contribution } in self.terms() {
            write!(f, "\n{name:<14}")?;
            match scaled {
                Some(scaled) => write!(f, "{scaled:>8.3}{weight:>8}{contribution:>9.3}")?,
                None => write!(f, "{:>8}{weight:>8}{:>9}", "-", "-")?,
            }
            match inputs {
                [] => f.write_str("  not measured")?,
                [only] => write!(f, "  {} {}", only.name, only.value)?,
                several => {
                    for (index, Input { name, value, scaled }) in several.iter().enumerate() {
                        let gap = if index == 0 { "  " } else { ", " };
                        write!(f, "{gap}{name} {value} ({scaled:.1})")?;
                    }
                }
            }
        }
        Ok(())
    }
}
