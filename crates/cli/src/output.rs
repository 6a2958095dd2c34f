//! Results go to stdout, messages to stderr. Untrusted text is escaped here.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::{LazyLock, OnceLock};

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use serde::Serialize;
use tooltally_census::text::{one_line, visible};

use crate::{hints, runtime::Interrupted};

const MAX_CELL_CHARS: usize = 100;
const BAR_TEMPLATE: &str = "{prefix} [{bar:24}] {pos}/{len} {wide_msg}";

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Verbosity {
    Quiet,
    Normal,
    Verbose,
}

static VERBOSITY: OnceLock<Verbosity> = OnceLock::new();
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub(crate) fn set_verbosity(quiet: bool, verbose: bool) {
    let _ = VERBOSITY.set(match (quiet, verbose) {
        (true, _) => Verbosity::Quiet,
        (_, true) => Verbosity::Verbose,
        _ => Verbosity::Normal,
    });
}

fn verbosity() -> Verbosity {
    VERBOSITY.get().copied().unwrap_or(Verbosity::Normal)
}

pub(crate) fn is_verbose() -> bool {
    verbosity() == Verbosity::Verbose
}

/// Prints a result for people.
pub(crate) fn line(text: impl Display) -> Result<()> {
    let text = text.to_string();
    Ok(BARS.suspend(|| writeln!(io::stdout(), "{}", visible(&text)))?)
}

/// Prints one JSON object on a line.
pub(crate) fn json(row: &impl Serialize) -> Result<()> {
    prepared(json_line(row)?)
}

/// The line that [`json`] would print.
pub(crate) fn json_line(row: &impl Serialize) -> Result<String> {
    let mut line = Vec::new();
    add_json(row, &mut line)?;
    Ok(String::from_utf8(line)?)
}

/// Adds that line to `lines`.
pub(crate) fn add_json(row: &impl Serialize, lines: &mut Vec<u8>) -> Result<()> {
    let start = lines.len();
    serde_json::to_writer(&mut *lines, row)?;
    // JSON allows C1 controls inside strings, and terminals obey them.
    if !lines[start..].is_ascii() {
        let mut json = String::from_utf8(lines.split_off(start))?;
        for control in '\u{80}'..='\u{9f}' {
            if json.contains(control) {
                json = json.replace(control, &format!("\\u{:04x}", u32::from(control)));
            }
        }
        lines.extend(json.bytes());
    }
    lines.push(b'\n');
    Ok(())
}

/// Prints lines that are already escaped, such as those of [`json_line`].
pub(crate) fn prepared(lines: impl AsRef<[u8]>) -> Result<()> {
    Ok(BARS.suspend(|| io::stdout().write_all(lines.as_ref()))?)
}

/// Prints escaped text that has styles, which are kept only for a terminal that wants them.
pub(crate) fn styled(text: &str) -> Result<()> {
    Ok(BARS.suspend(|| anstream::stdout().write_all(text.as_bytes()))?)
}

/// Prints aligned columns. A header that starts with `>` aligns its column to the right.
pub(crate) fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    let mut table = comfy_table::Table::new();
    table.load_style(comfy_table::presets::NOTHING);
    table.set_header(header.iter().map(|title| title.trim_start_matches('>')));
    for row in rows {
        table.add_row(row.iter().map(|cell| one_line(cell, MAX_CELL_CHARS)));
    }
    for (column, title) in table.column_iter_mut().zip(header) {
        column.set_padding((0, 2));
        if title.starts_with('>') {
            column.set_cell_alignment(comfy_table::CellAlignment::Right);
        }
    }
    line(table.trim_fmt())
}

/// A table cell for a value that may be missing.
pub(crate) fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".into(), |value| value.to_string())
}

/// Tells what is happening, unless `--quiet`.
pub(crate) fn note(text: impl Display) {
    message(Verbosity::Normal, Style::new(), "", text);
}

/// Tells of a step, with `--verbose`.
pub(crate) fn detail(text: impl Display) {
    message(Verbosity::Verbose, Style::new(), "", text);
}

pub(crate) fn warning(text: impl Display) {
    message(Verbosity::Normal, AnsiColor::Yellow.on_default().bold(), "warning: ", text);
}

fn message(level: Verbosity, style: Style, label: &str, text: impl Display) {
    if verbosity() >= level {
        let text = text.to_string();
        // There is nowhere left to report a failure to write to stderr.
        let _ = BARS
            .suspend(|| writeln!(anstream::stderr(), "{style}{label}{style:#}{}", visible(&text)));
    }
}

/// Reports why a command could not do its job, and picks the exit status.
pub(crate) fn failure(error: &anyhow::Error) -> ExitCode {
    let kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
    if kind == Some(io::ErrorKind::BrokenPipe) {
        // The status that a shell gives for SIGPIPE. A closed pipe must not look like success.
        return ExitCode::from(141);
    }
    let red = AnsiColor::Red.on_default().bold();
    for (cause, depth) in error.chain().zip(0..) {
        let label = if depth == 0 { "error: " } else { "  cause: " };
        message(Verbosity::Quiet, red, label, hints::of_error(cause));
    }
    ExitCode::from(if error.is::<Interrupted>() { 130 } else { 2 })
}

/// Counts finished work: a bar on a terminal, plain lines elsewhere.
pub(crate) struct Progress {
    bar: ProgressBar,
    label: &'static str,
    lines_from: Verbosity,
}

impl Progress {
    /// Where there is no bar, each step is printed as a line at verbosity `lines_from` or above.
    pub(crate) fn new(label: &'static str, total: usize, lines_from: Verbosity) -> Self {
        let mut bar = ProgressBar::hidden();
        if verbosity() > Verbosity::Quiet {
            bar = BARS.add(bar);
        }
        bar.set_length(total as u64);
        if let Ok(style) = ProgressStyle::with_template(BAR_TEMPLATE) {
            bar.set_style(style.progress_chars("=> "));
        }
        bar.set_prefix(label);
        bar.tick();
        Self { bar, label, lines_from }
    }

    /// Counts one finished item, described by `text`.
    pub(crate) fn step(&self, text: impl Display) {
        self.bar.inc(1);
        let text = one_line(&text.to_string(), 2 * MAX_CELL_CHARS);
        if self.bar.is_hidden() {
            let total = self.bar.length().unwrap_or_default();
            let line = format_args!("{} {}/{total} {text}", self.label, self.bar.position());
            message(self.lines_from, Style::new(), "", line);
        } else {
            self.bar.set_message(text);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
