//! `tooltally publish`.

use anyhow::Result;
use tooltally_pipeline::Intent;

use crate::flags::{CensusDir, ReplaceHistory};
use crate::{answer::Answer, machine, output, stages};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tooltally publish                 After changing a correction, a gap or keep-months
  tooltally publish --data-only     Write DIR/public/data, and no site")]
pub(crate) struct Args {
    #[command(flatten)]
    dir: CensusDir,
    /// Publish the data files without the site
    #[arg(long)]
    data_only: bool,
    #[command(flatten)]
    history: ReplaceHistory,
    /// Print the result as a JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> Result<Answer> {
    let now = machine::now()?;
    let settings = args.dir.folder().settings()?;
    let keeps_history = !args.history.replace_history;
    let pipeline = args.dir.open(settings, Intent { keeps_history, ..Intent::default() })?;
    let published = stages::publish(&pipeline, now, args.history, !args.data_only)?;
    if args.json { output::json(&published) } else { output::line(published) }?;
    Ok(Answer::Yes)
}
