//! `tooltally plan`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use tooltally_census::plan::{PlanError, Shard};
use tooltally_core::text::counted;
use tooltally_pipeline::Intent;

use crate::flags::{CensusDir, Only};
use crate::{answer::Answer, machine, output, stages};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tooltally run --skip probe,publish                       Discover, and collect signals
  tooltally plan --out plan.json
  tooltally work plan.json --shard 0/4 --out 0.jsonl       On each of four machines
  tooltally merge 0.jsonl 1.jsonl 2.jsonl 3.jsonl")]
pub(crate) struct Args {
    #[command(flatten)]
    dir: CensusDir,
    /// Where to write the plan. It holds the settings' arguments and URLs, so keep it private
    #[arg(long, value_name = "PLAN")]
    out: PathBuf,
    #[command(flatten)]
    only: Only,
    /// Refuse to start a new history if DIR has no store
    #[arg(long)]
    require_store: bool,
    /// Print the plan's size as a JSON object
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(args: Args) -> Result<Answer> {
    let now = machine::now()?;
    let settings = args.dir.folder().settings()?;
    // `plan` collects no signals, so it checks those services' clocks only through a set endpoint.
    let signals = settings.endpoints.default.is_some();
    let sources = settings.sources(true, signals, true);
    stages::check_clock(&machine::services(&settings)?, &sources).await?;
    let intent =
        Intent { creates_store: !args.require_store, begins_night: Some(now), ..Intent::default() };
    let pipeline = args.dir.open(settings, intent)?;
    let (plan, _) = stages::schedule(&pipeline, &args.only, now)?;
    pipeline.store.save_plan(&plan)?;
    let out = args.out.display();
    match plan.save(&args.out) {
        Err(error @ PlanError::Foreign) => {
            bail!("{out} {error}; choose another --out, or remove it")
        }
        saved => saved.with_context(|| format!("could not write {out}"))?,
    }

    let jobs = plan.shard(Shard::WHOLE);
    let remotes = jobs.iter().filter(|job| job.host().is_some()).count();
    let (night, packages) = (plan.night(), jobs.len() - remotes);
    if args.json {
        output::json(&serde_json::json!({
            "night": night, "hash": plan.hash(), "packages": packages, "remotes": remotes,
        }))?;
    } else {
        let (packages, remotes) = (counted(packages, "package"), counted(remotes, "remote"));
        output::line(format_args!("Planned {packages} and {remotes} for {night}, in {out}"))?;
    }
    Ok(Answer::Yes)
}
