//! `tooltally plan`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use tooltally_census::plan::Shard;

use crate::census_dir::{CensusDir, Intent};
use crate::clock::{self, Witnesses};
use crate::output::{self, counted};
use crate::{Answer, out_file, stages::probe};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tooltally run --skip probe,publish                       Discover, and collect signals
  tooltally plan --out plan.json
  tooltally work plan.json --shard 0/4 --out 0.jsonl       On each of four machines
  tooltally merge 0.jsonl 1.jsonl 2.jsonl 3.jsonl")]
pub struct Args {
    #[command(flatten)]
    dir: CensusDir,
    /// Where to write the plan. It holds the settings' arguments and URLs, so keep it private
    #[arg(long, value_name = "PLAN")]
    out: PathBuf,
    #[command(flatten)]
    only: probe::Only,
    /// Refuse to start a new history if DIR has no store
    #[arg(long)]
    require_store: bool,
    /// Print the plan's size as a JSON object
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> Result<Answer> {
    let now = clock::now()?;
    let settings = args.dir.settings()?;
    // It collects no signals, so it asks those services only where the settings name their address.
    let signals = settings.endpoints.default.is_some();
    clock::check(&settings, Witnesses { discovery: true, signals, registries: true }).await?;
    let intent =
        Intent { creates_store: !args.require_store, begins_night: Some(now), ..Intent::default() };
    let store = args.dir.open(&settings, intent)?;
    let (plan, _) = probe::schedule(&store, &settings, &args.only, now)?;
    store.save_plan(&plan)?;
    (out_file::create_plan(&args.out)?.write_all(&plan.to_json()))
        .with_context(|| format!("could not write {}", args.out.display()))?;

    let jobs = plan.shard(Shard::WHOLE);
    let remotes = jobs.iter().filter(|job| job.host().is_some()).count();
    let (night, packages) = (plan.night(), jobs.len() - remotes);
    if args.json {
        output::json(&serde_json::json!({
            "night": night, "hash": plan.hash(), "packages": packages, "remotes": remotes,
        }))?;
    } else {
        let (packages, remotes) = (counted(packages, "package"), counted(remotes, "remote"));
        let out = args.out.display();
        output::line(format_args!("Planned {packages} and {remotes} for {night}, in {out}"))?;
    }
    Ok(Answer::Yes)
}
