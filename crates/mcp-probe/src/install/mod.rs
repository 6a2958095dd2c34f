//! Installs packages from npm and PyPI into a shared cache, and probes them.
//!
//! Downloading and unpacking use the network and the user's registry settings, and run none of a
//! package's code. Install scripts and source builds run confined and offline, on throwaway copies.

mod cache;
mod ecosystem;
mod egress;
mod eviction;
mod interpreters;
mod npm;
mod probe;
mod python;
mod scripts;
mod server;
mod session;
mod source_build;
mod step;
mod tools;

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::{Timestamp, civil::Date};
use tokio::sync::{OnceCell, RwLock, Semaphore};
use tooltally_core::{Observation, PackageId, Reason, Registry, readers, text::one_line, utc_day};

pub use self::tools::Program;
use self::{
    cache::Cache, ecosystem::Ecosystem, interpreters::Runtime, session::Session, step::Failure,
};
use crate::launch::{Launcher, Start};
use crate::registry::{NpmRegistry, PythonIndex, RegistryError};
use crate::runtime;

/// The usual folder for this user's cache, if the user has a home.
pub fn default_cache() -> Option<PathBuf> {
    let usual = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    let chosen = std::env::var_os("XDG_CACHE_HOME").filter(|folder| !folder.is_empty());
    let caches = chosen.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(usual)))?;
    Some(caches.join("tooltally"))
}

/// Where packages come from, and where they are kept.
#[derive(Debug, Clone)]
pub struct Config {
    /// The cache's folder.
    pub cache: PathBuf,
    /// Its size in bytes, without bun and uv. Default: 10 GB.
    pub cache_limit: u64,
    /// How many installs may run at once. Default: one for each processor.
    pub jobs: usize,
    /// Whether bun and uv may be downloaded when they are not on `PATH`. Default: no.
    pub fetch_tools: bool,
    /// Whether to find out when each version was published, which is a larger request. Default: no.
    pub publish_times: bool,
    /// The present UTC day. Dependencies move, so a package whose version is not pinned is
    /// installed afresh each day.
    pub today: Date,
    /// Sent to the registries.
    pub user_agent: String,
}

impl Config {
    /// The defaults, with the given cache.
    pub fn new(cache: PathBuf) -> Self {
        Self {
            cache,
            cache_limit: tooltally_core::ProbeSettings::DEFAULT_CACHE_LIMIT,
            jobs: std::thread::available_parallelism().map_or(2, usize::from),
            fetch_tools: false,
            publish_times: false,
            today: utc_day(Timestamp::now()),
            user_agent: tooltally_net::user_agent(None),
        }
    }
}

/// Installs and probes packages. One installer serves any number of probes at once.
#[derive(Debug)]
pub struct Installer {
    config: Config,
    npm: NpmRegistry,
    python_index: PythonIndex,
    slots: Semaphore,
    /// Installs take a read lock. Eviction, which clears their downloads, takes the write lock.
    downloading: RwLock<()>,
    own_uv: Option<PathBuf>,
    uv: OnceCell<PathBuf>,
    bun: OnceCell<Option<PathBuf>>,
    node: OnceCell<Option<PathBuf>>,
    python: OnceCell<Option<PathBuf>>,
    all_nodes: OnceCell<Vec<Runtime>>,
    all_pythons: OnceCell<Vec<Runtime>>,
}

impl Installer {
    /// An installer for the registries that npm and uv are configured to use.
    pub fn new(config: Config) -> Self {
        let own_uv = runtime::on_path("uv");
        let memo = config.cache.join("npm-registry");
        Self {
            npm: NpmRegistry::configured(&config.user_agent, Some(memo)),
            python_index: PythonIndex::configured(&config.user_agent, own_uv.clone()),
            slots: Semaphore::new(config.jobs.clamp(1, Semaphore::MAX_PERMITS)),
            config,
            own_uv,
            downloading: RwLock::default(),
            uv: OnceCell::new(),
            bun: OnceCell::new(),
            node: OnceCell::new(),
            python: OnceCell::new(),
            all_nodes: OnceCell::new(),
            all_pythons: OnceCell::new(),
        }
    }

    /// If this fails, installs fail too, and say why.
    pub(crate) fn create_cache(&self) {
        let _ = Cache::open(&self.config.cache);
    }

    /// The npm registry in use.
    pub fn npm(&self) -> &NpmRegistry {
        &self.npm
    }

    /// The Python index in use.
    pub fn python_index(&self) -> &PythonIndex {
        &self.python_index
    }

    /// Every version of a package, lowest first.
    pub async fn versions(&self, id: &PackageId) -> Result<Vec<readers::Version>, RegistryError> {
        ecosystem(id).versions(self, id).await
    }

    /// Installs a version, tag or range of a package, `None` being the latest, and probes it. An exact
    /// version that is in the cache needs no network.
    pub async fn probe(
        &self,
        launcher: &Launcher,
        id: &PackageId,
        version: Option<&str>,
        start: &Start,
    ) -> Observation {
        let probe = async {
            let mut extras = start.extra_requirements.iter();
            if let Some(extra) = extras.find(|text| !source_build::is_plain_requirement(text)) {
                let extra = one_line(extra, 80);
                let detail = format!("it is installed with {extra}, which is not on the index");
                return Err(Failure::new(Reason::UnsupportedForm, detail));
            }
            let cache = Cache::open(&self.config.cache)?;
            let sandbox = launcher.sandbox_for(start).await.map_err(Failure)?;
            let session = Session { installer: self, launcher, id, start, cache, sandbox };
            let seen = session.probe(version).await;
            session.evict().await;
            seen
        };
        probe.await.unwrap_or_else(|Failure(seen)| seen.with_version(version.map(str::to_owned)))
    }
}

impl Session<'_> {
    fn ecosystem(&self) -> &'static dyn Ecosystem {
        ecosystem(self.id)
    }
}

fn ecosystem(id: &PackageId) -> &'static dyn Ecosystem {
    match id.registry() {
        Registry::Npm => &npm::Npm,
        Registry::Pypi => &python::Python,
    }
}

/// The program that `npx` or `uvx` would run comes first, then those that sound like servers.
fn ranked_programs(id: &PackageId, programs: BTreeMap<String, PathBuf>) -> Vec<(String, PathBuf)> {
    let own_name = id.name().rsplit('/').next().unwrap_or_default().replace('_', "-");
    let mut programs: Vec<_> = programs.into_iter().collect();
    programs.sort_by_key(|(name, _)| {
        let lacks_word = ["mcp", "stdio", "serve"].map(|word| !name.contains(word));
        (name.replace('_', "-") != own_name, lacks_word, name.len())
    });
    programs
}
