//! Printing a ranking of any length. Rows are rendered on every core, a batch at a time.

use std::borrow::Cow;
use std::io::Write;

use anyhow::Result;
use rayon::prelude::*;
use tooltally_census::text::{inert_cell, one_line, visible};
use tooltally_scoring::Score;
use tooltally_scoring::table::{Row, Table};
use unicode_width::UnicodeWidthStr;

use crate::output;

const ROWS_IN_CHUNK: usize = 512;
const CHUNKS_IN_BATCH: usize = 16;
/// A longer id pushes its own row out of line, so that it does not widen all the others.
const WIDEST_ID: usize = 60;
const NUMBER_WIDTH: usize = 7;

#[derive(Clone, Copy)]
pub(super) enum Format {
    Columns,
    Csv,
    Json,
}

/// Prints the first `count` rows. `blank` names the terms.
pub(super) fn ranking(
    table: &Table<'_>,
    count: usize,
    blank: &Score,
    format: Format,
) -> Result<()> {
    let terms = || blank.terms().map(|term| term.name);
    match format {
        Format::Json => print_rows(table, count, |row, lines| output::add_json(row, lines)),
        Format::Csv => {
            let points: String = terms().map(|name| format!(",{name}_points")).collect();
            output::line(format_args!("id,rank,score{points}"))?;
            print_rows(table, count, add_csv)
        }
        Format::Columns => {
            let rank_width = count.to_string().len().max("rank".len());
            let widths = table.ids().take(count).map(|id| shown(id).width());
            let id_width = widths.filter(|&width| width <= WIDEST_ID).fold("id".len(), usize::max);
            let names = ["score"].into_iter().chain(terms());
            let titles: String = names.map(|name| format!("  {name:>NUMBER_WIDTH$}")).collect();
            output::line(format_args!("{:>rank_width$}  {:id_width$}{titles}", "rank", "id"))?;
            print_rows(table, count, |row, lines| add_columns(row, rank_width, id_width, lines))
        }
    }
}

fn print_rows(
    table: &Table<'_>,
    count: usize,
    add_row: impl Fn(&Row<'_>, &mut Vec<u8>) -> Result<()> + Sync,
) -> Result<()> {
    let render = |first: usize, batch: &mut [Vec<u8>]| {
        batch.par_iter_mut().enumerate().try_for_each(|(chunk, lines)| {
            lines.clear();
            let start = first + chunk * ROWS_IN_CHUNK;
            let mut rows = (start..count.min(start + ROWS_IN_CHUNK)).filter_map(|at| table.row(at));
            rows.try_for_each(|row| add_row(&row, lines))
        })
    };
    let print = |batch: &[Vec<u8>]| batch.iter().try_for_each(output::prepared);
    // One batch is printed while the next is rendered.
    let [mut ready, mut next] = [(); 2].map(|()| vec![Vec::new(); CHUNKS_IN_BATCH]);
    for first in (0..count).step_by(CHUNKS_IN_BATCH * ROWS_IN_CHUNK) {
        let (printed, rendered) = rayon::join(|| print(&ready), || render(first, &mut next));
        printed.and(rendered)?;
        std::mem::swap(&mut ready, &mut next);
    }
    print(&ready)
}

/// The score, then what each term adds to it, each with its name.
fn numbers(score: &Score) -> impl Iterator<Item = (&'static str, Option<f64>)> {
    let terms = score.terms().map(|term| (term.name, term.scaled.map(|_| term.contribution)));
    [("score", score.value())].into_iter().chain(terms)
}

fn shown(id: &str) -> Cow<'_, str> {
    let is_plain = id.bytes().all(|byte| byte.is_ascii_graphic());
    if is_plain { id.into() } else { one_line(id, usize::MAX).into() }
}

fn add_csv(row: &Row<'_>, lines: &mut Vec<u8>) -> Result<()> {
    let id = visible(row.id);
    let id = inert_cell(&id);
    // A semicolon or tab is quoted too, for spreadsheets that would split the cell there.
    if id.contains([',', ';', '"', '\n', '\t']) {
        write!(lines, "\"{}\"", id.replace('"', "\"\""))?;
    } else {
        lines.extend(id.as_bytes());
    }
    lines.push(b',');
    row.rank.map(|rank| serde_json::to_writer(&mut *lines, &rank)).transpose()?;
    for (_, number) in numbers(&row.score) {
        lines.push(b',');
        number.map(|number| serde_json::to_writer(&mut *lines, &number)).transpose()?;
    }
    lines.push(b'\n');
    Ok(())
}

fn add_columns(
    row: &Row<'_>,
    rank_width: usize,
    id_width: usize,
    lines: &mut Vec<u8>,
) -> Result<()> {
    add_right_aligned(row.rank.map(|rank| rank as u64), 0, rank_width, lines);
    let id = shown(row.id);
    lines.extend(b"  ");
    lines.extend(id.as_bytes());
    lines.resize(lines.len() + id_width.saturating_sub(id.width()), b' ');
    for (name, number) in numbers(&row.score) {
        let thousandths = number.map(|number| (number * 1000.0).round() as u64);
        lines.extend(b"  ");
        add_right_aligned(thousandths, 3, name.len().max(NUMBER_WIDTH), lines);
    }
    lines.push(b'\n');
    Ok(())
}

/// Adds `units` with a point before its last `decimals` digits, or a dash. `write!` takes several
/// times as long as scoring the row does.
fn add_right_aligned(units: Option<u64>, decimals: usize, width: usize, lines: &mut Vec<u8>) {
    let start = lines.len();
    match units {
        None => lines.push(b'-'),
        Some(mut rest) => {
            while rest > 0 || lines.len() - start <= decimals {
                if decimals > 0 && lines.len() - start == decimals {
                    lines.push(b'.');
                }
                lines.push(b'0' + (rest % 10) as u8);
                rest /= 10;
            }
        }
    }
    lines.resize(lines.len().max(start + width), b' ');
    lines[start..].reverse();
}
