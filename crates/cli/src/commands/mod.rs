//! One module for each subcommand.

mod backfill;
mod diff;
mod doctor;
mod forget;
mod init;
mod locking;
mod manual;
mod merge;
mod plan;
mod probe;
mod publish;
mod run;
mod scan;
mod score;
mod serve;
pub mod source;
mod verify;
mod work;

use std::future::Future;

use anyhow::{Context, Result};
use tokio::runtime::Builder;

use crate::Answer;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start servers now, confined, and list their tools
    Probe(probe::Args),
    /// Compare the tools of two versions, addresses or saved lists
    Diff(diff::Args),
    /// Pin the tools of the servers in a config file
    Lock(locking::lock::Args),
    /// Fail when a pinned server's tools have changed
    Check(locking::check::Args),
    /// Take a census: discover servers, collect signals, probe, and publish
    Run(run::Args),
    /// Write a commented settings file and a GitHub Actions workflow
    Init(init::Args),
    /// Check this machine's runtimes, sandboxes, registries and tokens
    Doctor(doctor::Args),
    /// Probe older versions of packages, for tool history
    Backfill(backfill::Args),
    /// Write down tonight's probing, for workers to share
    Plan(plan::Args),
    /// Carry out one shard of a plan
    Work(work::Args),
    /// Check workers' results, record them, and publish
    Merge(merge::Args),
    /// Rebuild everything published from the store, with no network
    Publish(publish::Args),
    /// Remove from the store what a wrong clock dated after a day
    Forget(forget::Args),
    /// Preview the site on loopback
    Serve(serve::Args),
    /// Read tools from an npm package's source, without running it
    Source(source::Args),
    /// Check that a published census is intact and consistent
    Verify(verify::Args),
    /// Score and rank a table of your own signals
    Score(score::Args),
    /// Look for text that a person should read in skill files and saved tool lists
    Scan(scan::Args),
    /// Print a shell's completion script
    Completions(manual::Completions),
    /// Print the manual page
    Manual(manual::Manual),
}

impl Command {
    pub fn run(self) -> Result<Answer> {
        match self {
            Self::Probe(args) => probe::run(args),
            Self::Diff(args) => diff::run(args),
            Self::Lock(args) => locking::lock::run(args),
            Self::Check(args) => locking::check::run(args),
            Self::Run(args) => block_on(run::run(args)),
            Self::Init(args) => init::run(args),
            Self::Doctor(args) => block_on(doctor::run(args)),
            Self::Backfill(args) => block_on(backfill::run(args)),
            Self::Plan(args) => block_on_this_thread(plan::run(args)),
            Self::Work(args) => block_on(work::run(args)),
            Self::Merge(args) => merge::run(args),
            Self::Publish(args) => publish::run(args),
            Self::Forget(args) => forget::run(args),
            Self::Serve(args) => block_on(serve::run(args)),
            Self::Source(args) => source::run(args),
            Self::Verify(args) => verify::run(args),
            Self::Score(args) => score::run(args),
            Self::Scan(args) => scan::run(args),
            Self::Completions(args) => manual::completions(args),
            Self::Manual(args) => manual::manual(args),
        }
    }
}

/// The user pressed Ctrl-C, or the system asked us to stop.
#[derive(Debug)]
pub struct Interrupted;

impl std::fmt::Display for Interrupted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("interrupted")
    }
}

/// Runs a command's async part. Ctrl-C or SIGTERM drops it, which ends every process it started.
fn block_on<T>(job: impl Future<Output = Result<T>>) -> Result<T> {
    block_with(Builder::new_multi_thread(), job)
}

/// The same for a job that spawns no work of its own, and so would only pay for more threads.
fn block_on_this_thread<T>(job: impl Future<Output = Result<T>>) -> Result<T> {
    block_with(Builder::new_current_thread(), job)
}

fn block_with<T>(mut builder: Builder, job: impl Future<Output = Result<T>>) -> Result<T> {
    use tokio::signal::unix::{SignalKind, signal};

    let runtime = builder.enable_all().build().context("could not start the async runtime")?;
    let result = runtime.block_on(async {
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut terminate = signal(SignalKind::terminate())?;
        tokio::select! {
            result = job => result,
            _ = interrupt.recv() => Err(anyhow::anyhow!(Interrupted)),
            _ = terminate.recv() => Err(anyhow::anyhow!(Interrupted)),
        }
    });
    // A DNS look-up that hangs must not hold up the exit.
    runtime.shutdown_timeout(std::time::Duration::from_millis(200));
    result
}
