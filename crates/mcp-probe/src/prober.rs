//! One entry point for packages, addresses and local commands.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use jiff::{Timestamp, civil::Date};
use tokio::sync::Semaphore;
use tooltally_core::{Observation, PackageId, ProbeSettings, Target, utc_day};
use url::Url;

use crate::http::{self, HostLimits, Remote};
use crate::install::{self, Installer};
use crate::launch::{self, Launcher, LocalCommand, Start};
use crate::sandbox::SandboxKind;
use crate::{Helper, Options, Revision};

/// Keeps sums of limits far from overflow.
const MAX_AT_ONCE: usize = 1 << 16;

/// How a [`Prober`] works.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ProberOptions {
    /// The deadline, the limits and what servers may reach.
    pub settings: ProbeSettings,
    /// The program that supervises and confines each server.
    pub helper: Helper,
    /// The folder for installed packages.
    pub cache: PathBuf,
    /// The only revision to ask for. Default: the newest that the server speaks.
    pub protocol: Option<Revision>,
    /// The sandbox to use. Default: the best that holds.
    pub sandbox: Option<SandboxKind>,
    /// Files and folders that every server may read, as absolute paths.
    pub allow_read: Vec<PathBuf>,
    /// Files that stay unreadable unless `allow_read` names them. The cache always does.
    pub hidden: Vec<PathBuf>,
    /// How many remote servers to probe at once. Default: [`Self::REMOTES_AT_ONCE`].
    pub remotes_at_once: NonZeroUsize,
    /// How to pace each remote host. Default: [`HostLimits::NONE`].
    pub host_limits: HostLimits,
    /// Whether bun and uv may be downloaded when they are not on `PATH`. Default: no.
    pub fetch_tools: bool,
    /// Whether to find out when each version was published, which is a larger request. Default: no.
    pub publish_times: bool,
    /// The present UTC day. A package whose version is not pinned is installed afresh each day.
    pub today: Date,
}

impl ProberOptions {
    /// How many remote servers are probed at once by default.
    pub const REMOTES_AT_ONCE: NonZeroUsize = NonZeroUsize::new(64).unwrap();

    /// The defaults, with the given helper and cache.
    pub fn new(helper: Helper, cache: PathBuf) -> Self {
        Self {
            settings: ProbeSettings::default(),
            helper,
            cache,
            protocol: None,
            sandbox: None,
            allow_read: Vec::new(),
            hidden: Vec::new(),
            remotes_at_once: Self::REMOTES_AT_ONCE,
            host_limits: HostLimits::NONE,
            fetch_tools: false,
            publish_times: false,
            today: utc_day(Timestamp::now()),
        }
    }
}

/// A server to probe, with all that it is given. It is exhaustive, so that code which withholds
/// credentials cannot overlook a new kind.
#[derive(Debug, Clone)]
pub enum Request {
    /// A package to install and start.
    Package {
        /// Which package.
        id: PackageId,
        /// Its version. Default: the latest.
        version: Option<String>,
        /// How to start it.
        start: Box<Start>,
    },
    /// A server at an address.
    Remote(Remote),
    /// A program that is on this machine.
    Command {
        /// Which program.
        command: LocalCommand,
        /// How to start it.
        start: Box<Start>,
    },
}

/// A target that the user chose. For an address that a stranger listed, use [`Prober::discovered`].
impl From<Target> for Request {
    fn from(target: Target) -> Self {
        match target {
            Target::Package { id, version } => Self::Package { id, version, start: Box::default() },
            Target::Url(url) => Self::Remote(Remote::typed(url)),
        }
    }
}

/// Probes any server. One prober serves any number of calls at once, each of which waits its turn.
///
/// ```no_run
/// # use tooltally_mcp_probe::{Helper, Prober, ProberOptions, Target};
/// # async fn example(helper: Helper) -> Result<(), Box<dyn std::error::Error>> {
/// let prober = Prober::new(ProberOptions::new(helper, "/var/cache/probes".into()));
/// let seen = prober.probe(&"npm:@playwright/mcp".parse::<Target>()?.into()).await;
/// println!("{}", seen.outcome());
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct Prober {
    launcher: Launcher,
    installer: Installer,
    http: http::Client,
    allow_private: bool,
    packages_in_flight: usize,
    remotes_in_flight: usize,
    /// Limits the package probes in flight, because each one keeps its install's folder open.
    package_slots: Semaphore,
    remote_slots: Semaphore,
}

impl Prober {
    /// Makes a prober, which costs nothing until it is used.
    pub fn new(options: ProberOptions) -> Self {
        let ProberOptions { settings, cache, host_limits, .. } = options;
        let usual = launch::Config::new(options.helper);
        let jobs = settings.jobs.map_or(usual.jobs, usize::from);
        let launcher = Launcher::new(launch::Config {
            sandbox: options.sandbox,
            options: Options { timeout: settings.timeout, protocol: options.protocol },
            jobs,
            network: settings.network,
            allow_read: options.allow_read,
            hidden: [options.hidden, vec![cache.clone()]].concat(),
            ..usual
        });
        let installer = Installer::new(install::Config {
            cache_limit: settings.cache_limit,
            jobs,
            fetch_tools: options.fetch_tools,
            publish_times: options.publish_times,
            today: options.today,
            ..install::Config::new(cache)
        });
        let http = http::Config { contact: settings.contact, host_limits, ..Default::default() };
        // Keep three times `jobs` in flight, so that installs overlap with running servers.
        let packages_in_flight = 3 * jobs.min(MAX_AT_ONCE);
        let remotes_in_flight = options.remotes_at_once.get().min(MAX_AT_ONCE);
        Self {
            launcher,
            installer,
            http: http::Client::new(http),
            allow_private: settings.allow_private,
            packages_in_flight,
            remotes_in_flight,
            package_slots: Semaphore::new(packages_in_flight),
            remote_slots: Semaphore::new(remotes_in_flight),
        }
    }

    /// Asks a server for its lists. A failure is an observation too. What the server said is not
    /// masked; [`Secrets`](tooltally_core::Secrets) does that.
    pub async fn probe(&self, request: &Request) -> Observation {
        let is_remote = matches!(request, Request::Remote(_));
        let _turn =
            if is_remote { &self.remote_slots } else { &self.package_slots }.acquire().await;
        let launcher = &self.launcher;
        // Processes are boxed, so that the thousands of futures of remote probes stay small.
        match request {
            Request::Package { id, version, start } => {
                Box::pin(self.installer.probe(launcher, id, version.as_deref(), start)).await
            }
            Request::Remote(remote) => self.http.probe(remote, &launcher.config.options).await,
            Request::Command { command, start } => {
                // Only a folder that exists can be hidden, and an install may begin at any time.
                self.installer.create_cache();
                Box::pin(launcher.probe(command, start)).await
            }
        }
    }

    /// A request for an address that a stranger listed. It stays on public addresses, unless the
    /// settings allow private ones.
    pub fn discovered(&self, url: Url) -> Request {
        let remote = if self.allow_private { Remote::typed } else { Remote::discovered };
        Request::Remote(remote(url))
    }

    /// How many package probes to keep in flight, so that installs overlap with running servers.
    pub fn packages_in_flight(&self) -> usize {
        self.packages_in_flight
    }

    /// How many requests of any kind to keep in flight.
    pub fn requests_in_flight(&self) -> usize {
        self.packages_in_flight.max(self.remotes_in_flight)
    }

    /// Its installer, which also has its clients for the package registries.
    pub fn installer(&self) -> &Installer {
        &self.installer
    }
}
