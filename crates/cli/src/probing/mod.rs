//! One prober for packages, addresses and local commands, set up for this machine.

mod flags;
mod reading;
mod subject;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::{Stream, StreamExt, stream};
use tokio::sync::Semaphore;
use tooltally_census::{Observation, PackageId, utc_day};
use tooltally_mcp_probe::http::{self, AddressPolicy, HostLimits, Remote};
use tooltally_mcp_probe::install::{self, Installer};
use tooltally_mcp_probe::launch::{self, Launcher, Start};
use tooltally_mcp_probe::registry::{NpmRegistry, PythonIndex};
use tooltally_mcp_probe::sandbox::helper_main;
use tooltally_mcp_probe::source::parser_main;
use tooltally_mcp_probe::{Helper, Options, Revision};
use url::Url;

pub use self::flags::{Flags, Sandbox};
pub use self::reading::{is_not_for_probing, trouble, whole_list};
pub use self::subject::{Plan, Subject};

pub const SANDBOX_HELPER: &str = "sandbox-helper";
pub const SOURCE_PARSER: &str = "parse-source";
pub const REMOTES_AT_ONCE: usize = 64;

/// How to probe.
#[derive(Debug, Clone)]
pub struct Choices {
    pub timeout: Duration,
    pub protocol: Option<Revision>,
    pub network: bool,
    pub allow_private: bool,
    pub allow_read: Vec<PathBuf>,
    /// Files that stay unreadable unless `allow_read` names them.
    pub private: Vec<PathBuf>,
    pub cache_limit: u64,
    pub jobs: Option<NonZeroUsize>,
    pub contact: Option<String>,
    pub sandbox: Sandbox,
    /// Whether this is for a census, which paces each host and dates each version.
    pub census: bool,
}

impl Default for Choices {
    fn default() -> Self {
        let usual = crate::settings::Probe::default();
        Self {
            timeout: usual.timeout,
            protocol: None,
            network: usual.network,
            allow_private: usual.allow_private,
            allow_read: Vec::new(),
            private: Vec::new(),
            cache_limit: usual.cache_limit.as_u64(),
            jobs: None,
            contact: None,
            sandbox: Sandbox::Auto,
            census: false,
        }
    }
}

pub struct Prober {
    launcher: Launcher,
    installer: Installer,
    http: http::Client,
    options: Options,
    allow_private: bool,
    packages_in_flight: usize,
    remotes_in_flight: usize,
    /// Each package that has begun holds its install open, so not all may begin at once.
    package_slots: Semaphore,
    remote_slots: Semaphore,
}

impl Prober {
    pub fn new(choices: Choices) -> Result<Self> {
        let cache = cache_folder()?;
        let options = Options { timeout: choices.timeout, protocol: choices.protocol };
        let allow_read = choices.allow_read.iter().map(|path| {
            let real =
                path.canonicalize().with_context(|| format!("--allow-read {}", path.display()))?;
            Ok([std::path::absolute(path)?, real])
        });
        let allow_read = allow_read.collect::<Result<Vec<_>>>()?.concat();
        let hidden = [choices.private, vec![cache.clone()]].concat();
        let usual = launch::Config::new(helper(SANDBOX_HELPER)?);
        let jobs = choices.jobs.map_or(usual.jobs, usize::from);
        let launcher = Launcher::new(launch::Config {
            sandbox: choices.sandbox.kind(),
            options,
            jobs,
            network: choices.network,
            allow_read: allow_read
                .into_iter()
                .filter(|path| !path.iter().any(|part| part == ".."))
                .collect(),
            hidden,
            ..usual
        });
        let installer = Installer::new(install::Config {
            cache_limit: choices.cache_limit,
            jobs,
            fetch_tools: true,
            publish_times: choices.census,
            today: utc_day(crate::clock::now()?),
            ..install::Config::new(cache)
        });
        let host_limits = if choices.census { HostLimits::CENSUS } else { HostLimits::NONE };
        let http =
            http::Config { contact: choices.contact, host_limits, ..http::Config::default() };
        // As many installing, and as many waiting, as there are running.
        let packages_in_flight = 3 * jobs.min(1 << 16);
        let remotes_in_flight =
            choices.jobs.map_or(REMOTES_AT_ONCE, |jobs| jobs.get().min(1 << 16));
        Ok(Self {
            launcher,
            installer,
            http: http::Client::new(http),
            options,
            allow_private: choices.allow_private,
            packages_in_flight,
            remotes_in_flight,
            package_slots: Semaphore::new(packages_in_flight),
            remote_slots: Semaphore::new(remotes_in_flight),
        })
    }

    pub async fn package(
        &self,
        id: &PackageId,
        version: Option<&str>,
        start: &Start,
    ) -> Observation {
        // Boxed, so that the thousands of futures of remote probes stay small.
        Box::pin(self.installer.probe(&self.launcher, id, version, start)).await
    }

    /// Probes an address that the operator typed or, when `discovered`, that a stranger listed.
    pub async fn remote(&self, url: Url, discovered: bool) -> Observation {
        let mut remote = Remote::typed(url);
        if discovered && !self.allow_private {
            remote.policy = AddressPolicy::PublicOnly;
        }
        self.http.probe(&remote, &self.options).await
    }

    /// Probes anything, once it is that subject's turn.
    pub async fn probe(&self, subject: &Subject) -> Observation {
        let is_remote = matches!(subject.plan, Plan::Remote(_));
        let _turn =
            if is_remote { &self.remote_slots } else { &self.package_slots }.acquire().await;
        let mut seen = self.carry_out(&subject.plan).await;
        if let Some(entry) = &subject.entry {
            let mut control = None;
            if let Some(plan) = entry.withheld.control(&subject.plan, &seen) {
                control = Some(Box::pin(self.carry_out(&plan)).await);
            }
            seen = entry.withheld.judge(seen, control);
        }
        subject.secrets.remove_from(&mut seen);
        subject.entry.iter().for_each(|entry| entry.settle(&mut seen));
        seen
    }

    async fn carry_out(&self, plan: &Plan) -> Observation {
        match plan {
            Plan::Package { id, version, start } => {
                self.package(id, version.as_deref(), start).await
            }
            Plan::Remote(remote) => self.http.probe(remote, &self.options).await,
            Plan::Command { command, start } => Box::pin(self.launcher.probe(command, start)).await,
            Plan::Settled(seen) => (**seen).clone(),
        }
    }

    /// Probes the subjects side by side, showing progress. Each result has its subject's position.
    pub fn probe_all(&self, subjects: &[Subject]) -> impl Stream<Item = (usize, Observation)> {
        let progress = crate::output::Progress::on_a_terminal("probing", subjects.len());
        let probe = async |(position, subject)| (position, self.probe(subject).await);
        (stream::iter(subjects.iter().enumerate())
            .map(probe)
            .buffer_unordered(self.subjects_in_flight()))
        .inspect(move |(at, seen)| {
            progress.step(format_args!("{} {}", subjects[*at].name(), seen.outcome()))
        })
    }

    /// How many packages to have begun at once, so that installs overlap with running servers.
    pub fn packages_in_flight(&self) -> usize {
        self.packages_in_flight
    }

    /// The same for subjects of any kind.
    pub fn subjects_in_flight(&self) -> usize {
        self.packages_in_flight.max(self.remotes_in_flight)
    }

    pub fn installer(&self) -> &Installer {
        &self.installer
    }

    pub fn npm(&self) -> &NpmRegistry {
        self.installer.npm()
    }

    pub fn python(&self) -> &PythonIndex {
        self.installer.python_index()
    }
}

/// This program, started with a hidden first argument.
pub fn helper(name: &str) -> Result<Helper> {
    let program = std::env::current_exe().and_then(|program| program.canonicalize());
    Ok(Helper {
        program: program.context("could not find our own program")?,
        args: vec![name.to_owned()],
    })
}

/// Does the job of the sandbox helper or the source parser, if this process was started as one.
pub fn serve_as_helper() -> Option<ExitCode> {
    let mut args = std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned());
    let main = match args.next()?.as_str() {
        SANDBOX_HELPER => helper_main,
        SOURCE_PARSER => parser_main,
        _ => return None,
    };
    Some(main(&args.collect::<Vec<_>>()))
}

pub fn cache_folder() -> Result<PathBuf> {
    let variable =
        |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let usual = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    let caches = || variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(usual)));
    let folder = variable("TOOLTALLY_CACHE").or_else(|| Some(caches()?.join("tooltally")));
    Ok(std::path::absolute(folder.context("there is no home folder; set TOOLTALLY_CACHE")?)?)
}
