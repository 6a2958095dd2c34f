//! Scoring and ranking a table of signals: CSV, TSV, JSON or JSON Lines.
//!
//! A table has an `id` column and any of the formula's [`columns`](Formula::columns). Other columns
//! are ignored, and an empty cell is not measured. It is read as spreadsheets save it, and refused
//! where it could mean two things.
//!
//! ```
//! use tooltally_scoring::table::Table;
//! use tooltally_scoring::{Formula, Weights};
//!
//! let text = "Our agents\nID;Stars;Growth 30d\nkite;12.500;n/a\nwren;250.000;0,0\n";
//! let table = Table::score(text, Formula::Pulse, Weights::standard())?;
//! let first = table.row(0).unwrap();
//! assert_eq!((first.id, first.rank), ("wren", Some(1)));
//! assert_eq!(first.score.value().map(f64::round), Some(56.0));
//!
//! let error = Table::score("id,stars\nkite,-3", Formula::Pulse, Weights::standard()).unwrap_err();
//! assert_eq!(error.to_string(), "line 2, `stars`: \"-3\" is not a whole number, 0 or more");
//! # Ok::<(), tooltally_scoring::table::TableError>(())
//! ```

mod cell;
mod delimited;
mod error;
mod json;
mod rows;

use serde::Serialize;

pub use error::{Problem, TableError};

use crate::{Formula, Score, Weights, rank::highest_first};
use rows::Rows;

/// The rows of a table, scored and in the order of their ranks.
#[derive(Debug)]
pub struct Table<'w> {
    rows: Rows<'w>,
    /// Each row's score and its position in the text.
    order: Vec<(Option<f64>, usize)>,
}

/// One row of a [`Table`]. It serialises as `id`, `rank` and the members of [`Score`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Row<'t> {
    /// Its `id` cell, trimmed.
    pub id: &'t str,
    /// Its place, from 1. A row with no score has none.
    pub rank: Option<usize>,
    /// Its score and the working.
    #[serde(flatten)]
    pub score: Score,
}

impl<'w> Table<'w> {
    /// Reads and ranks a table, telling its format from its content.
    ///
    /// # Errors
    ///
    /// Fails at the first [`Problem`], such as a negative count, a repeated id or an ambiguous
    /// number. No row is ever dropped or guessed at.
    pub fn score(text: &str, formula: Formula, weights: &'w Weights) -> Result<Self, TableError> {
        let text = text.trim_start_matches('\u{feff}');
        let mut rows = Rows::new(formula, weights);
        let read = if json::is_json(text) { json::read } else { delimited::read };
        let scores = read(text, &mut rows).and_then(|()| rows.finish(text));
        let scores = scores.map_err(|fault| fault.locate(text))?;
        let mut order: Vec<_> = scores.into_iter().zip(0..).collect();
        // Looking up ids is the slow part, so it is done only among equal scores.
        order.sort_unstable_by(|a, b| highest_first(a.0, b.0));
        for tied in order.chunk_by_mut(|a, b| a.0 == b.0).filter(|tied| tied.len() > 1) {
            tied.sort_by_cached_key(|&(_, row)| rows.id(row));
        }
        Ok(Self { rows, order })
    }

    /// How many rows it has.
    pub fn len(&self) -> usize {
        self.order.len()
    }

    /// Whether it has only a header.
    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    /// The row at `index` in the order of [`rank`](crate::rank()), counting from 0.
    pub fn row(&self, index: usize) -> Option<Row<'_>> {
        let &(value, row) = self.order.get(index)?;
        let rank = value.map(|_| index + 1);
        Some(Row { id: self.rows.id(row), rank, score: self.rows.score(row) })
    }

    /// The id of each row, in the same order.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.order.iter().map(|&(_, row)| self.rows.id(row))
    }

    /// The formula's columns that the table does not have.
    pub fn absent_columns(&self) -> impl Iterator<Item = &'static str> {
        self.rows.absent_columns()
    }

    /// The table's columns that the formula does not use, up to 100 of them. One that resembles an
    /// absent column is worth a warning.
    pub fn ignored_columns(&self) -> &[String] {
        &self.rows.ignored
    }
}
