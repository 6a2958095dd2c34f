//! `tooltally run`: the stages, in order.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use tooltally_pipeline::{Intent, Worker};

use crate::flags::{CensusDir, Limits, Only, ReplaceHistory};
use crate::summary::{Probed, Summary};
use crate::{answer::Answer, machine, stages};

/// Discovery and signals may each take a quarter of the budget, but at least this long.
const MIN_STAGE_BUDGET: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Stage {
    /// Find servers in the sources that the settings name
    Discover,
    /// Collect downloads, stars and other signals
    Signals,
    /// Start each server that is due, and ask for its tools
    Probe,
    /// Rebuild DIR/public
    Publish,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tooltally run                                 Take tonight's census, into tally/public
  tooltally run --require-store --budget 3h     The same from a scheduler
  tooltally run --skip discover,signals --only npm:@playwright/mcp")]
pub(crate) struct Args {
    #[command(flatten)]
    dir: CensusDir,
    /// Stages to leave out
    #[arg(long, value_name = "STAGE,…", value_delimiter = ',', ignore_case = true)]
    skip: Vec<Stage>,
    #[command(flatten)]
    only: Only,
    #[command(flatten)]
    limits: Limits,
    /// Refuse to start a new history if DIR has no store
    #[arg(long)]
    require_store: bool,
    #[command(flatten)]
    history: ReplaceHistory,
    /// Print the summary as a JSON object
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(args: Args) -> Result<Answer> {
    let Args { dir, skip, only, mut limits, require_store, history, json } = args;
    let runs = |stage| !skip.contains(&stage);
    let (began, stopwatch) = (machine::now()?, Instant::now());
    let mut settings = dir.folder().settings()?;
    let (discovery, signals) = (runs(Stage::Discover), runs(Stage::Signals));
    let registries = signals || runs(Stage::Probe);
    let services = &machine::services(&settings)?;
    stages::check_clock(services, &settings.sources(discovery, signals, registries)).await?;
    let intent = Intent {
        creates_store: !require_store,
        keeps_history: runs(Stage::Publish) && !history.replace_history,
        begins_night: Some(began),
    };
    if let Some(share) = limits.budget.map(|budget| (budget / 4).max(MIN_STAGE_BUDGET)) {
        settings.discover.budget = settings.discover.budget.min(share);
        settings.signals.budget = settings.signals.budget.min(share);
    }
    let pipeline = Arc::new(dir.open(settings, intent)?);
    let mut summary = Summary::default();
    if runs(Stage::Discover) {
        summary.gaps.extend(stages::discover(&pipeline, services, began).await?);
    }
    if runs(Stage::Signals) {
        let only = only.servers(&pipeline)?;
        summary.gaps.extend(stages::signals(&pipeline, services, began, only).await?);
    }
    let mut completed = None;
    if runs(Stage::Probe) {
        let (plan, mut tally) = stages::schedule(&pipeline, &only, began)?;
        limits.budget = limits.budget.map(|budget| budget - stopwatch.elapsed().min(budget / 2));
        let worker = Worker::new(&plan, limits.worker()?);
        pipeline.probe(&worker, &mut tally, stages::progress()).await?;
        completed = tally.is_complete().then_some(plan);
        summary.probed = Some(Probed::new(&tally, "server"));
    }
    if runs(Stage::Publish) {
        summary.published = Some(stages::publish_in_background(&pipeline, history).await?);
    }
    // Only now, so that a run killed while publishing does not probe everything again.
    if let Some(plan) = completed {
        pipeline.store.finish_plan(&plan)?;
    }
    summary.print(json)?;
    Ok(Answer::Yes)
}
