//! `tooltally score`

mod print;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use tooltally_audit::input;
use tooltally_core::text::nearest;
use tooltally_pipeline::settings::from_toml;
use tooltally_scoring::table::Table;
use tooltally_scoring::{Formula, Weights};

use crate::{answer::Answer, output};
use print::Format;

const MAX_TABLE: u64 = 2 << 30;
const MAX_WEIGHTS: u64 = 1 << 20;
/// How similar a column name must be to count as a typo. It is high, as most others are unrelated.
const TYPO: f64 = 0.88;

const EXAMPLES: &str = "Examples:
  tooltally score pulse agents.csv
  tooltally score pulse agents.csv --explain cline
  tooltally score usage servers.jsonl --weights weights.toml --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, after_long_help = format!("{}\n\n{EXAMPLES}", columns_help()))]
pub(crate) struct Args {
    /// What to score
    #[arg(value_parser = formulas(), ignore_case = true)]
    formula: Formula,
    /// CSV, TSV, JSON or JSON Lines with an `id` column, or `-` for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// A TOML or JSON file of weights and scales; what it leaves out keeps its default
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Show the working of one row
    #[arg(long, value_name = "ID", conflicts_with_all = ["csv", "top"])]
    explain: Option<String>,
    /// Print only the first N rows
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Print one JSON object a row, with its working
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print CSV, with the points that each term adds
    #[arg(long)]
    csv: bool,
}

fn formulas() -> impl TypedValueParser<Value = Formula> {
    let value = |formula: &Formula| PossibleValue::new(formula.as_str()).help(formula.meaning());
    PossibleValuesParser::new(Formula::ALL.iter().map(value))
        .try_map(|name| name.parse::<Formula>())
}

fn columns_help() -> String {
    let line = |formula: &Formula| {
        let names: Vec<_> = formula.columns().iter().map(|column| column.name).collect();
        format!("\n  {formula}: {}", names.join(", "))
    };
    format!("Columns, each optional:{}", Formula::ALL.iter().map(line).collect::<String>())
}

pub(super) fn run(args: Args) -> Result<Answer> {
    let weights = args.weights.as_deref().map(read_weights).transpose()?.unwrap_or_default();
    let table = with_text(&args.file, MAX_TABLE, |name, text| {
        Table::score(text, args.formula, &weights).map_err(|error| anyhow!("{name}: {error}"))
    })?;
    for ignored in table.ignored_columns() {
        let is_close = |meant: &&str| strsim::jaro_winkler(&ignored.to_lowercase(), meant) > TYPO;
        if let Some(meant) = nearest(ignored, table.absent_columns()).filter(is_close) {
            output::warning(format!("ignored the column `{ignored}`; did you mean `{meant}`?"));
        }
    }
    match args.explain {
        Some(id) => explain_row(&table, id.trim(), args.json)?,
        None => {
            let format = match (args.json, args.csv) {
                (true, _) => Format::Json,
                (_, true) => Format::Csv,
                _ => Format::Columns,
            };
            let count = table.len().min(args.top.unwrap_or(usize::MAX));
            print::ranking(&table, count, &args.formula.blank(&weights), format)?;
        }
    }
    Ok(Answer::Yes)
}

fn with_text<T>(path: &Path, limit: u64, read: impl FnOnce(&str, &str) -> Result<T>) -> Result<T> {
    let (name, bytes) = (input::name(path), input::read(path, limit)?);
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed, "{name} is not UTF-8 text; in a spreadsheet, save it as \"CSV UTF-8\"");
    ensure!(!text.contains('\0'), "{name} holds NUL bytes; save it as plain UTF-8 text");
    ensure!(!text.trim().is_empty(), "{name} is empty");
    read(&name, &text)
}

fn read_weights(path: &Path) -> Result<Weights> {
    with_text(path, MAX_WEIGHTS, |name, text| {
        let weights: Weights = if text.trim_start().starts_with('{') {
            serde_json::from_str(text).map_err(|error| anyhow!("{name}: {error}"))?
        } else {
            from_toml(name, text)?
        };
        weights.check().with_context(|| format!("{name} cannot be used"))?;
        Ok(weights)
    })
}

fn explain_row(table: &Table<'_>, id: &str, as_json: bool) -> Result<()> {
    let Some(row) = table.ids().position(|other| other == id).and_then(|at| table.row(at)) else {
        match nearest(id, table.ids()) {
            Some(meant) => bail!("no row has the id `{id}`; did you mean `{meant}`?"),
            None => bail!("no row has the id `{id}`"),
        }
    };
    if as_json {
        return output::json(&row);
    }
    let place = row.rank.map_or("no rank".into(), |rank| format!("rank {rank} of {}", table.len()));
    output::line(format_args!("{id}: {place}\n{}", row.score))
}
