//! `tooltally publish`.

use anyhow::Result;

use crate::census_dir::{CensusDir, Intent, ReplaceHistory};
use crate::{Answer, clock, output, stages};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tooltally publish                 After changing a correction, a gap or keep-months
  tooltally publish --data-only     Write DIR/public/data, and no site")]
pub struct Args {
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

pub fn run(args: Args) -> Result<Answer> {
    let now = clock::now()?;
    let settings = args.dir.settings()?;
    let keeps_history = !args.history.replace_history;
    let store = args.dir.open(&settings, Intent { keeps_history, ..Intent::default() })?;
    let options = stages::publish::options(&settings, now, args.history);
    let published = stages::publish::run(&store, &options, &args.dir, !args.data_only)?;
    if args.json { output::json(&published) } else { output::line(published) }?;
    Ok(Answer::Yes)
}
