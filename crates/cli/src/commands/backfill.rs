//! `tooltally backfill`.

use std::sync::Arc;

use anyhow::Result;
use jiff::civil::Date;

use crate::census_dir::{CensusDir, Intent, ReplaceHistory};
use crate::stages::{self, probe};
use crate::{Answer, clock};

#[derive(clap::Args)]
#[command(after_help = "\
Takes the nightly roster, and up to 100 more PyPI servers that have started. Of each it probes the
newest 150 stable versions that tool history lacks, so running it again continues it.

Examples:
  tooltally backfill --since 2026-09-01
  tooltally backfill --since 2026-01-01 --only npm:@playwright/mcp --budget 30m")]
pub struct Args {
    #[command(flatten)]
    dir: CensusDir,
    /// The first day of publication to cover, as YYYY-MM-DD
    #[arg(long, value_name = "DATE")]
    since: Date,
    #[command(flatten)]
    only: probe::Only,
    #[command(flatten)]
    limits: probe::Limits,
    /// Change the store only, and leave DIR/public as it is
    #[arg(long)]
    no_publish: bool,
    #[command(flatten)]
    history: ReplaceHistory,
    /// Print the summary as a JSON object
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> Result<Answer> {
    let now = clock::now()?;
    let settings = args.dir.settings()?;
    let keeps_history = !args.no_publish && !args.history.replace_history;
    let intent = Intent { creates_store: true, keeps_history, ..Intent::default() };
    let store = Arc::new(args.dir.open(&settings, intent)?);
    let (plan, packages) = stages::backfill::packages(&store, &settings, &args.only, now)?;
    let mut summary =
        stages::backfill::run(&store, &plan, &packages, args.since, &args.limits).await?;
    if !args.no_publish {
        let published =
            stages::publish::in_background(&store, &settings, &args.dir, args.history).await?;
        summary.published = Some(published);
    }
    summary.print(args.json)?;
    Ok(Answer::Yes)
}
