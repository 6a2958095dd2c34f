//! CSV, TSV and other delimited text.

use csv::{Reader, ReaderBuilder, StringRecord};

use super::error::{Fault, Problem};
use super::rows::{Role, Rows};
use crate::Formula;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How many rows of titles and notes may stand above the header.
const MAX_TITLE_ROWS: usize = 100;
/// How much text they and the header may take up.
const MAX_TOP_BYTES: usize = 1 << 20;

pub(super) fn read(text: &str, rows: &mut Rows<'_>) -> Result<(), Fault> {
    let formula = rows.formula;
    let (start, separator) = find_header(text, formula).map_err(Problem::anywhere)?;
    rows.has_semicolons = separator == b';';
    let mut records = Records::new(text, start, separator);

    records.advance();
    let header = records.current.clone();
    let roles: Vec<_> = header.iter().map(|name| rows.add_column(name)).collect();
    let mut names = Vec::new();
    for name in roles.iter().filter_map(|role| role.name(formula)) {
        if names.contains(&name) {
            return Err(Problem::RepeatedColumn.in_column(name, start));
        }
        names.push(name);
    }

    // Rows may be padded with empty cells, but all alike: one longer row has a stray separator.
    let named = filled(&header);
    let (mut first_row, mut last_row) = (None, None);
    while let Some(at) = records.advance() {
        let record = &records.current;
        let filled = filled(record);
        let ends_fence = record.len() == 1 && record[0].trim() == "```";
        if filled == 0 || *record == header || ends_fence {
            continue;
        }
        last_row = Some(at);
        let (first_at, width) = *first_row.get_or_insert((at, record.len()));
        let cells = |found, expected| Problem::Cells { found, expected };
        if record.len() < named || filled > header.len() || record.len() != width {
            return Err(match record.len() {
                _ if has_open_quote(&text[at..records.end()], separator) => {
                    Problem::OpenQuote.at(at)
                }
                found if found == header.len() => cells(width, found).at(first_at),
                found if found == width => cells(found, header.len()).at(at),
                found => cells(found, width).at(at),
            });
        }
        let mut id = "";
        for (cell, &role) in record.iter().zip(&roles) {
            match role {
                Role::Id => id = cell,
                Role::Input(input) => rows.add_cell(input, cell, at)?,
                Role::Ignored => {}
            }
        }
        rows.end_row(id, at)?;
    }
    match last_row {
        Some(at) if has_open_quote(&text[at..], separator) => Err(Problem::OpenQuote.at(at)),
        _ => Ok(()),
    }
}

/// The first line that has `id` and one of the formula's columns: where it is, and its separator.
fn find_header(text: &str, formula: Formula) -> Result<(usize, u8), Problem> {
    let top = &text[..text.floor_char_boundary(MAX_TOP_BYTES)];
    let starts = [0].into_iter().chain(top.match_indices(['\n', '\r']).map(|(at, _)| at + 1));
    let starts = starts.filter(|&at| !top[at..].starts_with(['\n', '\r']));
    let mut problem = if text.trim().is_empty() { Problem::Empty } else { Problem::NoIdColumn };
    for start in starts.take(MAX_TITLE_ROWS + 1) {
        for separator in SEPARATORS {
            let mut records = Records::new(top, start, separator);
            records.advance();
            let roles: Vec<_> =
                records.current.iter().map(|name| Role::of(name, formula)).collect();
            if roles.contains(&Role::Id) {
                if roles.iter().any(|role| matches!(role, Role::Input(_))) {
                    return Ok((start, separator));
                }
                problem = Problem::NoColumns(formula);
            }
        }
    }
    Err(problem)
}

/// How many cells there are up to the last that is not blank.
fn filled(record: &StringRecord) -> usize {
    record.len() - record.iter().rev().take_while(|cell| cell.trim().is_empty()).count()
}

/// Whether a quoted cell runs to the end of `row`, having swallowed any rows after it.
fn has_open_quote(row: &str, separator: u8) -> bool {
    const SENTINEL: &str = "\0";
    let extended = format!("{row}\n{SENTINEL}");
    let mut records = Records::new(&extended, 0, separator);
    records.advance();
    records.current.as_slice().ends_with(SENTINEL)
}

struct Records<'t> {
    reader: Reader<&'t [u8]>,
    start: usize,
    current: StringRecord,
}

impl<'t> Records<'t> {
    fn new(text: &'t str, start: usize, separator: u8) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true);
        let reader = builder.from_reader(&text.as_bytes()[start..]);
        Self { reader, start, current: StringRecord::new() }
    }

    /// Reads the next record, and gives its place in the text.
    fn advance(&mut self) -> Option<usize> {
        let at = self.end();
        // Reading cannot fail: the text is in memory and valid, and rows may have any length.
        self.reader.read_record(&mut self.current).unwrap_or(false).then_some(at)
    }

    fn end(&self) -> usize {
        self.start + self.reader.position().byte() as usize
    }
}
