//! `tooltally backfill`.

use std::sync::Arc;

use anyhow::{Result, ensure};
use jiff::civil::Date;
use tooltally_pipeline::{Intent, Worker};

use crate::flags::{CensusDir, Limits, Only, ReplaceHistory};
use crate::summary::{Probed, Summary};
use crate::{answer::Answer, machine, stages};

#[derive(clap::Args)]
#[command(after_help = "\
Takes the nightly roster, and up to 100 more PyPI servers that have started. Of each it probes the
newest 150 stable versions that tool history lacks, so running it again continues it.

Examples:
  tooltally backfill --since 2026-09-01
  tooltally backfill --since 2026-01-01 --only npm:@playwright/mcp --budget 30m")]
pub(crate) struct Args {
    #[command(flatten)]
    dir: CensusDir,
    /// The first day of publication to cover, as YYYY-MM-DD
    #[arg(long, value_name = "DATE")]
    since: Date,
    #[command(flatten)]
    only: Only,
    #[command(flatten)]
    limits: Limits,
    /// Change the store only, and leave DIR/public as it is
    #[arg(long)]
    no_publish: bool,
    #[command(flatten)]
    history: ReplaceHistory,
    /// Print the summary as a JSON object
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(args: Args) -> Result<Answer> {
    let now = machine::now()?;
    let settings = args.dir.folder().settings()?;
    let keeps_history = !args.no_publish && !args.history.replace_history;
    let intent = Intent { creates_store: true, keeps_history, ..Intent::default() };
    let pipeline = Arc::new(args.dir.open(settings, intent)?);
    let only = args.only.servers(&pipeline)?;
    let (plan, packages) = pipeline.backfill_packages(&only, now)?;
    ensure!(only.is_empty() || !packages.is_empty(), "--only names no package that may be probed");
    let worker = Worker::new(&plan, args.limits.worker()?);
    let (tally, gaps) =
        pipeline.backfill(&worker, &packages, args.since, stages::progress()).await?;
    let mut summary =
        Summary { probed: Some(Probed::new(&tally, "version")), gaps, published: None };
    if !args.no_publish {
        summary.published = Some(stages::publish_in_background(&pipeline, args.history).await?);
    }
    summary.print(args.json)?;
    Ok(Answer::Yes)
}
