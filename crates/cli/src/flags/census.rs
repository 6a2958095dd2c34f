//! The flags of the commands that work on a census.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use tooltally_census::ServerId;
use tooltally_pipeline::{Folder, Intent, Pipeline, Settings, WorkerOptions, settings};

use super::probing::Sandbox;
use crate::{hints, machine, output};

#[derive(Clone, clap::Args)]
pub(crate) struct CensusDir {
    /// The census's folder
    #[arg(long, value_name = "DIR", default_value = "tally")]
    pub dir: PathBuf,
}

#[derive(Clone, Copy, clap::Args)]
pub(crate) struct ReplaceHistory {
    /// Publish even if DIR/public has versions that the store lacks, and lose those
    #[arg(long)]
    pub replace_history: bool,
}

impl CensusDir {
    pub(crate) fn folder(&self) -> Folder {
        Folder(self.dir.clone())
    }

    pub(crate) fn open(&self, settings: Settings, intent: Intent) -> Result<Pipeline> {
        let pipeline = self.folder().open(settings, intent)?;
        let file = self.folder().settings_file();
        if !file.exists() {
            output::note(format_args!("no {}, so using the starter roster", file.display()));
        }
        Ok(pipeline)
    }
}

/// What the operator may narrow a night to.
#[derive(clap::Args)]
pub(crate) struct Only {
    /// Probe just these servers, whether or not they are due
    #[arg(long, value_name = "ID,…", value_delimiter = ',')]
    only: Vec<String>,
}

impl Only {
    /// The packages and remotes that were named, which is none when all are wanted.
    pub(crate) fn servers(&self, pipeline: &Pipeline) -> Result<Vec<ServerId>> {
        if self.only.is_empty() {
            return Ok(Vec::new());
        }
        let named = self.only.iter().map(|id| id.trim()).filter(|id| !id.is_empty());
        let servers = pipeline.find(&Vec::from_iter(named))?;
        ensure!(!servers.is_empty(), "--only names no server");
        Ok(servers)
    }
}

/// What the machine that probes may decide for itself.
#[derive(clap::Args)]
pub(crate) struct Limits {
    /// Start no probe after this long, such as 45m; the stalest go first
    #[arg(long, value_name = "DURATION", value_parser = settings::duration)]
    pub budget: Option<Duration>,
    /// How many packages to run at once [default: `jobs` in the settings, or one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// How to confine packages
    #[arg(long, value_name = "KIND", default_value = "auto")]
    sandbox: Sandbox,
}

impl Limits {
    pub(crate) fn worker(&self) -> Result<WorkerOptions> {
        let mut options = WorkerOptions::new(machine::prober_options()?, machine::source_parser()?);
        options.prober.settings.jobs = self.jobs;
        options.prober.sandbox = self.sandbox.kind();
        options.budget = self.budget;
        options.fixed_time = machine::fixed_time()?;
        options.word_hint = |hint| hints::worded(hint, None);
        Ok(options)
    }
}
