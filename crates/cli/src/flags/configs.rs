//! The flags of the commands that read clients' config files.

use std::path::PathBuf;

use anyhow::Result;
use tooltally_audit::{Event, Project, Selection, text::counted};

use super::probing::Probing;
use crate::output::{Progress, Verbosity, note, warning};

/// Which servers to probe, and what to trust them with.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Config files")]
pub(crate) struct Configs {
    /// An MCP client's config file [default: those in this project]
    #[arg(long, value_name = "FILE")]
    pub config: Vec<PathBuf>,
    /// Only this entry
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// Leave out this entry
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    except: Vec<String>,
    /// Pass entries their credentials and the variables they refer to, instead of placeholders
    #[arg(long)]
    with_credentials: bool,
    /// Run this entry unconfined, with your rights and environment
    #[arg(long, value_name = "NAME")]
    trust: Vec<String>,
}

impl Configs {
    pub(crate) fn selection(&self) -> Selection {
        let Self { config, only, except, with_credentials, trust } = self.clone();
        Selection { configs: config, only, except, with_credentials, trust }
    }

    pub(crate) fn read(&self) -> Result<Project> {
        let tell = |event: Event<'_>| match event {
            Event::ConfigWarning(file, text) => warning(format!("{}: {text}", file.display())),
            Event::ConfigRead(file, 0) => note(format!("{} has no servers", file.display())),
            Event::ConfigRead(file, count) if self.config.is_empty() => {
                note(format!("read {}, with {}", file.display(), counted(count, "server")));
            }
            _ => {}
        };
        Ok(Project::read(self.selection(), tell)?)
    }
}

#[derive(clap::Args)]
pub(crate) struct Locking {
    /// The lock file
    #[arg(long, value_name = "FILE", default_value = "tooltally.lock")]
    pub lockfile: PathBuf,
    #[command(flatten)]
    pub configs: Configs,
    #[command(flatten)]
    pub probing: Probing,
}

/// Shows progress until it is dropped. Plain lines would repeat the results, so are verbose only.
pub(crate) fn progress() -> impl FnMut(Event<'_>) {
    let mut bar = None;
    move |event| match (event, &bar) {
        (Event::Probing(total), _) => {
            bar = Some(Progress::new("probing", total, Verbosity::Verbose))
        }
        (Event::Probed(name, outcome), Some(bar)) => bar.step(format_args!("{name} {outcome}")),
        _ => {}
    }
}
