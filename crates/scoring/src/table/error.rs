//! Why a table was refused, and where.

use std::fmt;

use crate::{Formula, Kind, quote};

const SHOWN_BYTES: usize = 60;

/// A table that cannot be scored. Its message quotes the table, so escape it where it is shown.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct TableError {
    /// The line of the text, from 1, unless the whole table is at fault.
    pub line: Option<usize>,
    /// The column, if one cell is at fault.
    pub column: Option<&'static str>,
    /// What is wrong.
    pub problem: Problem,
}

impl fmt::Display for TableError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line, self.column) {
            (Some(line), Some(column)) => write!(f, "line {line}, `{column}`: ")?,
            (Some(line), None) => write!(f, "line {line}: ")?,
            (None, _) => {}
        }
        self.problem.fmt(f)
    }
}

/// What is wrong with a table.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// There is no text.
    #[error("it is empty")]
    Empty,
    /// No line near the top has a cell that reads `id`.
    #[error("it has no `id` column; name the column that tells the rows apart `id`")]
    NoIdColumn,
    /// It has ids, but nothing to score.
    #[error("it has none of the columns of `{0}`, which are {names}", names = column_names(*.0))]
    NoColumns(Formula),
    /// Two columns have the same name.
    #[error("there are two columns of this name; remove one")]
    RepeatedColumn,
    /// A row has more or fewer cells than it should.
    #[error("it has {found} {}, not {expected}; {}", if *found == 1 { "cell" } else { "cells" }, cells_hint(found > expected))]
    Cells {
        /// How many it has.
        found: usize,
        /// How many the header or the other rows have.
        expected: usize,
    },
    /// A quoted cell never ends.
    #[error("a quotation mark opens a cell and nothing closes it")]
    OpenQuote,
    /// The text starts like JSON, but is not an array of objects or one object a line.
    #[error("it is not a JSON table: {0}")]
    Json(String),
    /// A row has no id.
    #[error("the row has no `id`")]
    NoId,
    /// Two rows have the same id.
    #[error("the id \"{id}\" is already on line {first_line}")]
    RepeatedId {
        /// The id.
        id: String,
        /// The line of the first row that has it.
        first_line: usize,
    },
    /// The last row adds up the others, and would outrank them all.
    #[error("the row \"{0}\" is the sum of the others; remove it")]
    Totals(String),
    /// A cell holds something that its column does not allow.
    #[error("\"{found}\" is not {}", kind.meaning())]
    Value {
        /// The cell.
        found: String,
        /// What the column may hold.
        kind: Kind,
    },
    /// A cell's point or comma could mark decimals or thousands.
    #[error(
        "\"{0}\" could have decimals or thousands; write it with no thousands separator, or with other than three decimals"
    )]
    Ambiguous(String),
}

fn column_names(formula: Formula) -> String {
    formula.columns().iter().map(|column| column.name).collect::<Vec<_>>().join(", ")
}

fn cells_hint(too_many: bool) -> &'static str {
    if too_many {
        "put quotation marks around a cell that holds the separator, as in \"1,234\""
    } else {
        "give every column a cell, even an empty one, and remove any notes below the table"
    }
}

/// A cell's text, short enough for a message.
pub(super) fn shown(text: &str) -> String {
    quote::around(text, 0, SHOWN_BYTES)
}

/// A [`TableError`] with a byte offset for its line, so that lines are counted only on failure.
#[derive(Debug)]
pub(super) struct Fault {
    pub at: Option<usize>,
    pub column: Option<&'static str>,
    pub problem: Problem,
}

impl Problem {
    pub(super) fn at(self, at: usize) -> Fault {
        Fault { at: Some(at), column: None, problem: self }
    }

    pub(super) fn in_column(self, column: &'static str, at: usize) -> Fault {
        Fault { column: Some(column), ..self.at(at) }
    }

    pub(super) fn anywhere(self) -> Fault {
        Fault { at: None, column: None, problem: self }
    }
}

impl Fault {
    pub(super) fn locate(self, text: &str) -> TableError {
        let Self { at, column, problem } = self;
        TableError { line: at.map(|at| line_of(text, at)), column, problem }
    }
}

/// The line of the first byte from `at` that is not a line break. Lines end in LF, CRLF or CR.
pub(super) fn line_of(text: &str, at: usize) -> usize {
    let rest = text[text.floor_char_boundary(at)..].trim_start_matches(['\r', '\n']);
    let before = &text[..text.len() - rest.len()];
    1 + before.matches(['\r', '\n']).count() - before.matches("\r\n").count()
}
