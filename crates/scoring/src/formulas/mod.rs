//! The six formulas, and choosing one at run time.

mod benchmark;
mod column;
mod directory;
mod library;
mod pulse;
mod repository;
mod usage;

use serde::{Deserialize, Deserializer};

pub use benchmark::{Benchmark, BenchmarkWeights, Mark, Part, ProbeResult};
pub use column::{Column, InputError, Kind};
pub use directory::{Directory, DirectoryWeights};
pub use library::{Library, LibraryWeights};
pub use pulse::{Pulse, PulseWeights};
pub use repository::{Repository, RepositoryWeights};
pub use usage::{Usage, UsageWeights};

use crate::named::named;
use crate::{Points, Scale, Score, Weight, Weights};

named! {
    /// A formula chosen at run time, as when scoring a table. Code that knows which one it wants
    /// fills in that formula's struct, such as [`Pulse`].
    ///
    /// ```
    /// use tooltally_scoring::{Formula, Weights};
    ///
    /// let formula: Formula = "usage".parse()?;
    /// assert_eq!(formula.columns()[1].name, "downloads_30d");
    /// let score = formula.score_row(&[None, Some(22_025.0)], Weights::standard())?;
    /// assert_eq!(format!("{:.3}", score.value().unwrap()), "2.000");
    /// assert!(formula.score_row(&[Some(-1.0)], Weights::standard()).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub enum Formula {
        /// How widely an MCP server is wired into agents.
        Usage = "usage",
        /// How widely a library or skill repository is depended on.
        Library = "library",
        /// The adoption, community, attention and momentum of an agent product.
        Pulse = "pulse",
        /// Whether a server installs, starts, lists its tools and is documented.
        Benchmark = "benchmark",
        /// How popular, fresh, growing and maintained a repository is.
        Repository = "repository",
        /// The default order of a directory of servers.
        Directory = "directory",
    }
}

/// Evaluates `$body` with `$inputs` naming the struct of `$formula`.
macro_rules! with_inputs {
    ($formula:expr, $inputs:ident => $body:expr) => {
        with_inputs!($formula, $inputs => $body; Usage Library Pulse Benchmark Repository Directory)
    };
    ($formula:expr, $inputs:ident => $body:expr; $($name:ident)+) => {
        match $formula {
            $(Formula::$name => {
                type $inputs = $name;
                $body
            })+
        }
    };
}

impl Formula {
    /// Its inputs, in the order that [`score_row`](Self::score_row) takes them.
    pub fn columns(self) -> &'static [Column] {
        with_inputs!(self, Inputs => Inputs::COLUMNS)
    }

    /// Scores one number for each of [`columns`](Self::columns). Those past the end of `row` are
    /// not measured. Fails on a number that its column's [`Kind`] does not allow.
    pub fn score_row(self, row: &[Option<f64>], weights: &Weights) -> Result<Score, InputError> {
        for (column, value) in self.columns().iter().zip(row) {
            value.map(|value| column.check(value)).transpose()?;
        }
        Ok(self.score_checked(row, weights))
    }

    pub(crate) fn score_checked(self, row: &[Option<f64>], weights: &Weights) -> Score {
        with_inputs!(self, Inputs => Inputs::from_checked(row).score_with(weights))
    }

    /// Scores the serialised form of this formula's struct, such as a `&serde_json::Value`. That
    /// is how a published score is checked against its published inputs.
    pub fn score_from<'de, D: Deserializer<'de>>(
        self,
        inputs: D,
        weights: &Weights,
    ) -> Result<Score, D::Error> {
        with_inputs!(self, Inputs => Ok(Inputs::deserialize(inputs)?.score_with(weights)))
    }

    /// The working when nothing is measured, which names each term and its weight.
    pub fn blank(self, weights: &Weights) -> Score {
        with_inputs!(self, Inputs => Inputs::default().score_with(weights))
    }
}

fn number(count: Option<u64>) -> Option<f64> {
    count.map(|count| count as f64)
}

/// The mean of the values that exist.
fn mean<const N: usize>(values: [Option<f64>; N]) -> Option<f64> {
    let count = values.iter().flatten().count();
    (count > 0).then(|| values.iter().flatten().sum::<f64>() / count as f64)
}

/// Declares a formula's struct of optional inputs, whose fields are also its table's columns.
macro_rules! inputs {
    (
        $(#[doc = $doc:literal])+
        pub struct $name:ident { $( #[doc = $about:literal] $field:ident: $type:ty as $kind:ident, )+ }
    ) => {
        $(#[doc = $doc])+
        #[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $(
                #[doc = $about]
                #[serde(skip_serializing_if = "Option::is_none")]
                pub $field: Option<$type>,
            )+
        }

        impl $name {
            pub(super) const COLUMNS: &'static [$crate::Column] = &[$($crate::Column {
                name: stringify!($field),
                kind: $crate::Kind::$kind,
                meaning: $about.trim_ascii(),
            }),+];

            pub(super) fn from_checked(row: &[Option<f64>]) -> Self {
                let mut cells = row.iter().copied();
                Self { $($field: cells.next().flatten().map(super::column::Cell::from_checked),)+ }
            }

            /// Scores with the default weights.
            pub fn score(&self) -> $crate::Score {
                self.score_with($crate::Weights::standard())
            }

            /// Scores with weights of your own.
            pub fn score_with(&self, weights: &$crate::Weights) -> $crate::Score {
                let mut score = $crate::Score::start($crate::Formula::$name);
                self.add_terms(weights, &mut score);
                score
            }
        }
    };
}
use inputs;

/// A field of a formula's weights. Each variant has the name of the field's type.
pub(crate) enum Setting {
    Weight(Weight),
    Scale(Scale),
    Points(Points),
}

/// Declares a formula's weights together with their defaults.
macro_rules! weights {
    (
        #[doc = $doc:literal]
        pub struct $name:ident { $( $(#[doc = $about:literal])+ $field:ident: $type:ident = $default:expr, )+ }
    ) => {
        #[doc = $doc]
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name { $( $(#[doc = $about])+ pub $field: $type, )+ }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }

        impl $name {
            pub(crate) fn settings(&self) -> Vec<(&'static str, super::Setting)> {
                vec![$((stringify!($field), super::Setting::$type(self.$field))),+]
            }
        }
    };
}
use weights;
