//! One module for each subcommand.

mod backfill;
mod check;
mod diff;
mod doctor;
mod forget;
mod init;
mod lock;
mod manual;
mod merge;
mod plan;
mod probe;
mod publish;
mod run;
mod scan;
mod score;
mod serve;
mod source;
mod verify;
mod work;

use anyhow::Result;

use crate::answer::Answer;
use crate::runtime::{block_on, block_on_this_thread};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Start servers now, confined, and list their tools
    Probe(probe::Args),
    /// Compare the tools of two versions, addresses or saved lists
    Diff(diff::Args),
    /// Pin the tools of the servers in a config file
    Lock(lock::Args),
    /// Fail when a pinned server's tools have changed
    Check(check::Args),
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
    /// `definition` gives all the arguments, for the commands that describe them.
    pub(crate) fn run(self, definition: fn() -> clap::Command) -> Result<Answer> {
        match self {
            Self::Probe(args) => probe::run(args),
            Self::Diff(args) => diff::run(args),
            Self::Lock(args) => lock::run(args),
            Self::Check(args) => check::run(args),
            Self::Run(args) => block_on(run::run(args)),
            Self::Init(args) => init::run(args),
            Self::Doctor(args) => block_on(doctor::run(args)),
            Self::Backfill(args) => block_on(backfill::run(args)),
            Self::Plan(args) => block_on_this_thread(plan::run(args)),
            Self::Work(args) => block_on(work::run(args)),
            Self::Merge(args) => merge::run(args),
            Self::Publish(args) => publish::run(args),
            Self::Forget(args) => forget::run(args),
            Self::Serve(args) => serve::run(args),
            Self::Source(args) => source::run(args),
            Self::Verify(args) => verify::run(args),
            Self::Score(args) => score::run(args),
            Self::Scan(args) => scan::run(args),
            Self::Completions(args) => manual::completions(args, definition()),
            Self::Manual(args) => manual::manual(args, definition()),
        }
    }
}
