//! The stages of a run, each with what the operator is told of it.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use jiff::Timestamp;
use tooltally_census::plan::{Plan, Tally};
use tooltally_census::text::counted;
use tooltally_census::{Crawl, ServerId, Source, report, utc_day};
use tooltally_pipeline::{Event, Pipeline};
use tooltally_signals::{Config, Http, collect, discover, online};

use crate::flags::{Only, ReplaceHistory};
use crate::output::{self, Progress, Verbosity};
use crate::{hints, machine, summary::Published};

const BETWEEN_NOTES: Duration = Duration::from_secs(15);

/// Refuses a system clock that these services contradict.
pub(crate) async fn check_clock(services: &Config, sources: &[Source]) -> Result<()> {
    let (http, now) = (Http::new(services.clone()), Timestamp::now());
    if machine::fixed_time()?.is_none()
        && let Some(theirs) = online::contradicting_time(&http, sources, now).await
    {
        bail!(
            "this machine's clock says {now:.0}, and the census's services say {theirs:.0}; correct \
             the clock, and remove any night that it misdated with `tooltally forget --after {}`",
            utc_day(theirs)
        );
    }
    Ok(())
}

/// Crawls the sources that the settings name, and returns a line for each that was not read in full.
pub(crate) async fn discover(
    pipeline: &Pipeline,
    services: &Config,
    now: Timestamp,
) -> Result<Vec<String>> {
    let Pipeline { store, settings, .. } = pipeline;
    let (http, sources) = (Http::new(services.clone()), &settings.discover.sources);
    if sources.is_empty() {
        return Ok(Vec::new());
    }
    output::note("discovering servers");
    let mut gaps = Vec::new();
    let crawls = discover::discover(&http, store, sources, now, settings.discover.budget).await?;
    for Crawl { source, reached, total, problem, .. } in crawls {
        let short_of = total.filter(|total| reached < *total);
        let coverage = short_of
            .map_or(format!("{reached} listed"), |all| format!("{reached} of {all} reached"));
        output::note(format_args!("{source}: {coverage}"));
        if let Some(problem) = problem {
            gaps.push(format!("discovery in {source} stopped early ({coverage}): {problem}"));
        } else if short_of.is_some() {
            gaps.push(format!("discovery in {source}: {coverage}"));
        }
    }
    Ok(gaps)
}

/// Collects what is due, and returns a line for each cause that left something unmeasured.
pub(crate) async fn signals(
    pipeline: &Pipeline,
    services: &Config,
    now: Timestamp,
    only: Vec<ServerId>,
) -> Result<Vec<String>> {
    output::note("collecting signals");
    let (http, options) = (Http::new(services.clone()), pipeline.settings.collection(now, only));
    let last_note = Mutex::new(Instant::now());
    let note = |collect::Progress { done, due }| {
        output::note(format_args!("signals: {done} of {due} look-ups"))
    };
    let note_at_times = |progress| {
        let mut last_note = last_note.lock().unwrap_or_else(PoisonError::into_inner);
        if last_note.elapsed() >= BETWEEN_NOTES {
            *last_note = Instant::now();
            note(progress);
        }
    };
    let summary = collect::collect(&http, &pipeline.store, &options, &note_at_times).await?;
    note(summary.progress());
    Ok(summary.gaps())
}

pub(crate) fn schedule(pipeline: &Pipeline, only: &Only, now: Timestamp) -> Result<(Plan, Tally)> {
    let (plan, done) = pipeline.schedule(&only.servers(pipeline)?, now)?;
    if done.total() > 0 {
        let (night, done) = (plan.night(), counted(done.total(), "server"));
        output::note(format_args!("continuing the night of {night}, with {done} done"));
    }
    Ok((plan, done))
}

/// Shows how far a worker has come, until it is dropped.
pub(crate) fn progress() -> impl FnMut(Event<'_>) {
    let mut bar = None;
    move |event| match (event, &bar) {
        (Event::VersionsDue(server, due), _) => output::note(format_args!(
            "{server}: {} to probe, {} known, {} prerelease or yanked",
            counted(due.versions.len(), "version"),
            due.known,
            due.unstable
        )),
        (Event::Probing(total), _) => bar = Some(Progress::new("probe", total, Verbosity::Normal)),
        (Event::Probed(line), Some(bar)) => bar.step(line),
        (Event::CheckingNetwork, _) => {
            output::detail("many servers cannot be reached, so checking our own network")
        }
        _ => {}
    }
}

/// Rebuilds `public/`, and prints any warnings.
pub(crate) fn publish(
    pipeline: &Pipeline,
    now: Timestamp,
    history: ReplaceHistory,
    with_site: bool,
) -> Result<Published> {
    let mut options = pipeline.settings.publication(now);
    options.replace_history = history.replace_history;
    let published = pipeline.publish(&options, with_site)?;
    published.warnings.iter().map(hints::of_warning).for_each(output::warning);
    let report::Published { version, files, bytes, .. } = published;
    Ok(Published { version, path: pipeline.public.display().to_string(), files, bytes })
}

/// Publishes as of now, on another thread so that Ctrl-C need not wait for it.
pub(crate) async fn publish_in_background(
    pipeline: &Arc<Pipeline>,
    history: ReplaceHistory,
) -> Result<Published> {
    let (pipeline, now) = (pipeline.clone(), machine::now()?);
    tokio::task::spawn_blocking(move || publish(&pipeline, now, history, true)).await?
}
