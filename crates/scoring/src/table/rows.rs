//! Collecting checked rows, whatever format they came in.

use foldhash::HashMap;

use super::cell::Cell;
use super::error::{Fault, Problem, line_of, shown};
use crate::{Column, Formula, Kind, Mark, Part, Score, Weights};

const MAX_COLUMNS: usize = 16;
const MAX_IGNORED: usize = 100;

/// What a column of the table is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Role {
    Id,
    Input(Input),
    Ignored,
}

/// A column of the table that holds one of the formula's inputs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Input {
    /// Its position in [`Formula::columns`].
    pub index: usize,
    in_percent: bool,
}

impl Role {
    /// Case, spaces and punctuation in a name make no difference.
    pub(super) fn of(name: &str, formula: Formula) -> Self {
        fn letters(name: &str) -> impl Iterator<Item = char> {
            name.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase())
        }
        let is = |known| letters(name).eq(letters(known));
        match formula.columns().iter().position(|column| is(column.name)) {
            Some(index) => Self::Input(Input { index, in_percent: name.contains('%') }),
            None if is("id") => Self::Id,
            None => Self::Ignored,
        }
    }

    /// The name of its column, unless it is ignored.
    pub(super) fn name(self, formula: Formula) -> Option<&'static str> {
        match self {
            Self::Id => Some("id"),
            Self::Input(input) => Some(formula.columns()[input.index].name),
            Self::Ignored => None,
        }
    }
}

#[derive(Debug)]
pub(super) struct Rows<'w> {
    pub formula: Formula,
    weights: &'w Weights,
    pub ignored: Vec<String>,
    /// Semicolons between cells are the sign of a spreadsheet that writes decimal commas.
    pub has_semicolons: bool,
    present: [bool; MAX_COLUMNS],
    /// The row that is being read.
    current: [Option<f64>; MAX_COLUMNS],
    /// For `.` and `,`: whether some cell clearly uses it as a decimal mark, and the first cell in
    /// which it was read as a thousands separator. A table that does both is refused.
    marks_decimals: [bool; 2],
    marks_thousands: [Option<Fault>; 2],
    /// The measured values and the ids of all rows, end to end.
    values: Vec<f64>,
    ids: String,
    ends: Vec<End>,
    scores: Vec<Option<f64>>,
}

/// Where a row ends in the buffers.
#[derive(Debug, Clone, Copy, Default)]
struct End {
    id: usize,
    values: usize,
    /// A bit for each column that has a value.
    measured: u16,
    /// Where the row is in the text.
    at: usize,
}

impl<'w> Rows<'w> {
    pub(super) fn new(formula: Formula, weights: &'w Weights) -> Self {
        Self {
            formula,
            weights,
            ignored: Vec::new(),
            has_semicolons: false,
            present: Default::default(),
            current: Default::default(),
            marks_decimals: Default::default(),
            marks_thousands: Default::default(),
            values: Vec::new(),
            ids: String::new(),
            ends: vec![End::default()],
            scores: Vec::new(),
        }
    }

    /// Notes that the table has a column of this name.
    pub(super) fn add_column(&mut self, name: &str) -> Role {
        let role = Role::of(name, self.formula);
        match role {
            Role::Input(input) => self.present[input.index] = true,
            Role::Ignored if self.ignored.len() < MAX_IGNORED && !name.trim().is_empty() => {
                self.ignored.push(shown(name));
            }
            _ => {}
        }
        role
    }

    pub(super) fn absent_columns(&self) -> impl Iterator<Item = &'static str> {
        let columns = self.formula.columns().iter().zip(self.present);
        columns.filter(|(_, present)| !present).map(|(column, _)| column.name)
    }

    pub(super) fn has_inputs(&self) -> bool {
        self.present.contains(&true)
    }

    /// Reads a cell of the current row, which is at byte `at`.
    pub(super) fn add_cell(&mut self, input: Input, text: &str, at: usize) -> Result<(), Fault> {
        let value = match text.parse::<u32>() {
            _ if text.is_empty() => None,
            Ok(whole) if !input.in_percent => Some(whole.into()),
            _ => self.interpret(input, text, at)?,
        };
        self.set(input.index, value, text, at)
    }

    /// Like [`Self::add_cell`] for a JSON number, whose notation is never ambiguous.
    pub(super) fn add_number(&mut self, input: Input, json: &str, at: usize) -> Result<(), Fault> {
        let mut number = json.parse().unwrap_or(f64::NAN);
        if input.in_percent && self.formula.columns()[input.index].kind == Kind::Growth {
            number /= 100.0;
        }
        self.set(input.index, Some(number), json, at)
    }

    fn set(&mut self, index: usize, read: Option<f64>, text: &str, at: usize) -> Result<(), Fault> {
        let column = &self.formula.columns()[index];
        let checked = read.map(|value| column.check(value)).transpose();
        self.current[index] = checked.map_err(|_| not_allowed(column, text, at))?;
        Ok(())
    }

    fn interpret(&mut self, input: Input, text: &str, at: usize) -> Result<Option<f64>, Fault> {
        let column = &self.formula.columns()[input.index];
        let slot = |mark| usize::from(mark == ',');
        let ambiguous = || Problem::Ambiguous(shown(text)).in_column(column.name, at);
        let cell = Cell::read(text, column.kind, input.in_percent);
        Ok(match cell.ok_or_else(|| not_allowed(column, text, at))? {
            Cell::Missing | Cell::Mark(Mark::Unknown) => None,
            Cell::Mark(mark) => Some(self.weights.benchmark.points(Part::Mark(mark))),
            Cell::Number { value, decimal_mark } => {
                if let Some(mark) = decimal_mark {
                    self.marks_decimals[slot(mark)] = true;
                }
                Some(value)
            }
            Cell::Either { mark, as_decimal, as_grouped } => {
                let is_usual_decimal = (mark == ',') == self.has_semicolons;
                let has_unit = text.trim_end().ends_with(['k', 'K', 'M']);
                match column.kind {
                    Kind::Part | Kind::Flag => Some(as_decimal),
                    Kind::Growth if mark == '.' || is_usual_decimal => Some(as_decimal),
                    Kind::Growth => return Err(ambiguous()),
                    _ if has_unit && is_usual_decimal => Some(as_decimal),
                    _ if mark == '.' && is_usual_decimal => return Err(ambiguous()),
                    _ => {
                        self.marks_thousands[slot(mark)].get_or_insert_with(ambiguous);
                        Some(as_grouped)
                    }
                }
            }
        })
    }

    /// Scores the current row and starts the next.
    pub(super) fn end_row(&mut self, id: &str, at: usize) -> Result<(), Fault> {
        let id = id.trim();
        if id.is_empty() {
            return Err(Problem::NoId.at(at));
        }
        let row = std::mem::take(&mut self.current);
        let mut measured = 0;
        for (index, value) in row.iter().enumerate() {
            if let Some(value) = value {
                self.values.push(*value);
                measured |= 1 << index;
            }
        }
        self.ids.push_str(id);
        self.ends.push(End { id: self.ids.len(), values: self.values.len(), measured, at });
        self.scores.push(self.formula.score_checked(&row, self.weights).value());
        Ok(())
    }

    /// Makes the checks that need every row, and gives the score of each.
    pub(super) fn finish(&mut self, text: &str) -> Result<Vec<Option<f64>>, Fault> {
        let mut marks = self.marks_decimals.into_iter().zip(&mut self.marks_thousands);
        let contradicted =
            marks.find_map(|(decimals, thousands)| thousands.take().filter(|_| decimals));
        match contradicted.or_else(|| self.repeated_id(text)).or_else(|| self.totals_row()) {
            Some(fault) => Err(fault),
            None => Ok(std::mem::take(&mut self.scores)),
        }
    }

    fn repeated_id(&self, text: &str) -> Option<Fault> {
        let mut seen = HashMap::with_capacity_and_hasher(self.scores.len(), Default::default());
        let (first, again) =
            (0..self.scores.len()).find_map(|row| Some((seen.insert(self.id(row), row)?, row)))?;
        let first_line = line_of(text, self.ends[first + 1].at);
        let problem = Problem::RepeatedId { id: shown(self.id(again)), first_line };
        Some(problem.at(self.ends[again + 1].at))
    }

    fn totals_row(&self) -> Option<Fault> {
        let last = self.scores.len().checked_sub(1).filter(|&last| last > 0)?;
        let label = self.id(last).trim_end_matches(':').to_lowercase();
        if !["total", "totals", "grand total", "sum"].contains(&label.as_str()) {
            return None;
        }
        let mut sums = [0.0; MAX_COLUMNS];
        for inputs in (0..last).map(|row| self.inputs(row)) {
            sums.iter_mut().zip(inputs).for_each(|(sum, input)| *sum += input.unwrap_or(0.0));
        }
        let mut columns = sums.into_iter().zip(self.inputs(last));
        let adds_up = columns.any(|(sum, input)| sum > 0.0 && input == Some(sum));
        adds_up.then(|| Problem::Totals(shown(self.id(last))).at(self.ends[last + 1].at))
    }

    pub(super) fn id(&self, row: usize) -> &str {
        &self.ids[self.ends[row].id..self.ends[row + 1].id]
    }

    pub(super) fn score(&self, row: usize) -> Score {
        self.formula.score_checked(&self.inputs(row), self.weights)
    }

    fn inputs(&self, row: usize) -> [Option<f64>; MAX_COLUMNS] {
        let End { values: end, measured, .. } = self.ends[row + 1];
        let mut values = self.values[self.ends[row].values..end].iter().copied();
        std::array::from_fn(|index| if measured & (1 << index) == 0 { None } else { values.next() })
    }
}

fn not_allowed(column: &Column, text: &str, at: usize) -> Fault {
    Problem::Value { found: shown(text), kind: column.kind }.in_column(column.name, at)
}
