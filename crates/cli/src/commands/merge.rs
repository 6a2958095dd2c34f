//! `tooltally merge`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use tooltally_census::store::{Merged, Shortfall};
use tooltally_core::text::counted;
use tooltally_pipeline::Intent;

use crate::flags::{CensusDir, ReplaceHistory};
use crate::summary::{Probed, Summary};
use crate::{answer::Answer, machine, output, stages};

#[derive(clap::Args)]
#[command(after_help = "\
Files may come in any order, late or twice. The exit status is 1 if a file or a line was refused;
the rest is still merged and published.

Examples:
  tooltally merge results/*.jsonl
  tooltally merge --dir census --no-publish 3.jsonl")]
pub(crate) struct Args {
    /// Files from `tooltally work`
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    dir: CensusDir,
    /// Change the store only, and leave DIR/public as it is
    #[arg(long)]
    no_publish: bool,
    #[command(flatten)]
    history: ReplaceHistory,
    /// Print the summary as a JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> Result<Answer> {
    let now = machine::now()?;
    let settings = args.dir.folder().settings()?;
    let keeps_history = !args.no_publish && !args.history.replace_history;
    let pipeline = args.dir.open(settings, Intent { keeps_history, ..Intent::default() })?;
    let Merged { tally, files, repeated, refusals, shortfalls, .. } =
        pipeline.store.merge(&args.files, now)?;
    if files + repeated == 0 {
        bail!("no file could be merged:\n  {}", refusals.join("\n  "));
    }
    if repeated > 0 {
        output::note(format_args!("passed over {} merged before", counted(repeated, "file")));
    }
    let refused = refusals.iter().map(|refusal| format!("refused {refusal}"));
    let gaps = shortfalls.iter().map(describe).chain(refused).collect();
    let mut summary =
        Summary { probed: Some(Probed::new(&tally, "server")), gaps, published: None };
    if !args.no_publish {
        summary.published = Some(stages::publish(&pipeline, now, args.history, true)?);
    }
    summary.print(args.json)?;
    Ok(refusals.is_empty().into())
}

fn describe(Shortfall { night, shard, missing, servers }: &Shortfall) -> String {
    let state = if *missing { "missing" } else { "incomplete" };
    format!("shard {shard} of {night} is {state}: {} not attempted", counted(*servers, "server"))
}
