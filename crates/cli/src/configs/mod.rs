//! The servers in MCP clients' config files, made ready to probe. A file may be a stranger's.

mod entry;
mod files;
mod plan;
mod secrets;
mod withheld;

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};
use tooltally_census::Secrets;
use tooltally_core::client_config::{self, Context};

pub use self::entry::Entry;
use self::files::ConfigFile;
pub use self::plan::of_command;
use self::withheld::Withheld;
use crate::output;
use crate::probing::Subject;
use crate::settings::nearest;

/// Which servers to probe, and what to trust them with.
#[derive(clap::Args)]
#[command(next_help_heading = "Config files")]
pub struct Selection {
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
    pub with_credentials: bool,
    /// Run this entry unconfined, with your rights and environment
    #[arg(long, value_name = "NAME")]
    trust: Vec<String>,
}

/// What was read.
#[derive(Default)]
pub struct Loaded {
    pub subjects: Vec<Subject>,
    /// Files with credentials, which no confined server may read.
    pub private: Vec<PathBuf>,
}

impl Selection {
    /// Reads the files that were named, or else the project's own.
    pub fn load(&self) -> Result<Loaded> {
        let mut loaded = Loaded::default();
        let (mut entries, mut names) = (Vec::new(), HashSet::new());
        for file in files::named_or_found(&self.config)? {
            let name = file.path.display();
            let [as_written, real] = [false, true].map(|real| read(&file, real));
            let (as_written, real) = (as_written?, real?);
            as_written
                .warnings
                .iter()
                .for_each(|warning| output::warning(format_args!("{name}: {warning}")));
            match (as_written.entries.len(), self.config.is_empty()) {
                (0, _) => output::note(format_args!("{name} has no servers")),
                (count, true) => output::note(format_args!(
                    "read {name}, with {}",
                    output::counted(count, "server")
                )),
                _ => {}
            }
            loaded.private.push(file.path.clone());
            let from_earlier_files = entries.len();
            for (mut written, real) in as_written.entries.into_iter().zip(real.entries) {
                let servers = real.server.iter();
                loaded.private.extend(servers.flat_map(|s| plan::env_files(s, &file.workspace)));
                // Projects often repeat one server for each client.
                if entries[..from_earlier_files].contains(&written) {
                    continue;
                }
                entries.push(written.clone());
                if !names.insert(written.name.clone()) {
                    written.name = format!("{} ({name})", written.name);
                }
                let subject = plan::of_entry(&file.workspace, written, real, self.with_credentials);
                loaded.subjects.push(subject);
            }
        }
        Ok(loaded)
    }

    /// Applies `--only`, `--except` and `--trust`, which may also name one of `others`.
    pub fn apply(&self, subjects: &mut Vec<Subject>, others: &[&str]) -> Result<()> {
        let known = || subjects.iter().map(Subject::name).chain(others.iter().copied());
        for (flag, names) in
            [("--only", &self.only), ("--except", &self.except), ("--trust", &self.trust)]
        {
            if let Some(unknown) = names.iter().find(|name| known().all(|known| known != *name)) {
                let hint =
                    nearest(unknown, known()).map(|name| format!("; did you mean {name:?}?"));
                let unknown = Secrets::mask_typed(unknown);
                bail!("{flag} {unknown:?} names no server{}", hint.unwrap_or_default());
            }
        }
        subjects.retain(|subject| self.includes(subject.name()));
        for subject in subjects {
            let trusted = self.trust.iter().any(|name| name == subject.name());
            if let Some(start) = subject.start_mut().filter(|_| trusted) {
                start.trusted = true;
                secrets::add_inherited(&mut subject.secrets);
            }
        }
        Ok(())
    }

    pub fn includes(&self, name: &str) -> bool {
        let is_in = |names: &[String]| names.iter().any(|listed| listed == name);
        (self.only.is_empty() || is_in(&self.only)) && !is_in(&self.except)
    }
}

/// The env files that this project's own entries name. They are private, whatever is being probed.
pub fn project_env_files() -> Vec<PathBuf> {
    let mut found = Vec::new();
    for file in files::named_or_found(&[]).unwrap_or_default() {
        let entries = read(&file, true).into_iter().flat_map(|config| config.entries);
        let servers = entries.flat_map(|entry| entry.server);
        found.extend(servers.flat_map(|server| plan::env_files(&server, &file.workspace)));
    }
    found
}

/// With `real`, references to variables get their values from our environment.
fn read(file: &ConfigFile, real: bool) -> Result<client_config::ClientConfig> {
    let (home, environment) = (std::env::home_dir(), |name: &str| std::env::var(name).ok());
    let context = Context {
        path: Some(&file.path),
        workspace: Some(&file.workspace),
        home: home.as_deref(),
        variables: real.then_some(&environment),
    };
    client_config::read(&file.bytes, &context)
        .with_context(|| format!("could not read {}", file.path.display()))
}
