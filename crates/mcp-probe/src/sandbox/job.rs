//! What to run, and what it may touch.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::{Helper, SandboxKind};

/// The memory that a confined server may use, in each process and in all together.
pub(super) const MAX_MEMORY_BYTES: u64 = 2 << 30;
/// How many processes a confined server may have at once.
pub(super) const MAX_PROCESSES: usize = 128;
/// How many threads those processes may have together.
pub(super) const MAX_THREADS: u64 = 2048;
/// How much a confined server may write.
pub(super) const MAX_DISK_BYTES: u64 = 1 << 30;

/// A program to run under supervision.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Job {
    pub program: PathBuf,
    pub args: Vec<String>,
    /// Set on top of the bare environment, or of ours with `inherit_env`.
    pub env: BTreeMap<String, String>,
    /// Whether to keep our own environment and home. Only an unconfined job may.
    pub inherit_env: bool,
    /// Folders put at the front of `PATH`.
    pub path: Vec<PathBuf>,
    /// The working folder, when it is not the scratch folder.
    pub cwd: Option<PathBuf>,
    /// What it may read beyond the system.
    pub readable: Vec<PathBuf>,
    /// The paths in `readable` that are the user's own, and so may hold credentials.
    #[serde(skip)]
    pub users_files: Vec<PathBuf>,
    /// What it may write beyond its scratch folder.
    pub writable: Vec<PathBuf>,
    /// The real paths of what stays unreadable although it lies inside something readable.
    #[serde(skip)]
    pub hidden: Vec<PathBuf>,
    /// Whether a hidden file opens as an empty one, where the sandbox can do that.
    pub hidden_look_empty: bool,
    /// Folders that it expects to exist, but may not look into.
    pub stand_ins: Vec<PathBuf>,
    pub network: bool,
}

impl Job {
    pub(crate) fn new(program: impl Into<PathBuf>) -> Self {
        Self { program: program.into(), ..Self::default() }
    }

    /// Every path that the job may read, the system included.
    pub(crate) fn all_readable(&self) -> impl Iterator<Item = &Path> {
        let system = super::system::READABLE.iter().map(Path::new);
        system.chain(self.readable.iter().map(PathBuf::as_path))
    }

    pub(crate) fn may_read(&self, path: &Path) -> bool {
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let is_hidden_within = |readable: &Path| {
            self.hidden.iter().any(|h| real.starts_with(h) && h.starts_with(readable))
        };
        self.all_readable().any(|shown| path.starts_with(shown) && !is_hidden_within(shown))
    }

    /// Lets the job read a file or folder of the user's, without the credentials in it.
    pub(crate) fn allow_users_files(&mut self, path: PathBuf) {
        self.readable.push(path.clone());
        self.users_files.push(path);
    }

    pub(crate) fn args<S: AsRef<OsStr>>(mut self, args: impl IntoIterator<Item = S>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_string_lossy().into_owned()));
        self
    }

    pub(crate) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.insert(name.to_owned(), value.as_ref().to_string_lossy().into_owned());
        self
    }
}

/// Everything the helper needs. It is passed in the environment, since command lines are public.
/// The hidden paths can be too many for a variable, so they are passed in a file.
#[derive(Serialize, Deserialize)]
pub(super) struct Orders {
    pub job: Job,
    pub kind: SandboxKind,
    pub wrapper: Option<PathBuf>,
    pub helper: Helper,
    /// The folder that holds all that the job may write. The supervisor removes it.
    pub scratch_root: PathBuf,
    /// The prober's process id. The job is stopped when that process ends.
    pub parent: u32,
}

impl Orders {
    pub(super) const VARIABLE: &str = "TOOLTALLY_SANDBOX_ORDERS";

    /// Writes the file, and returns the value of [`Self::VARIABLE`].
    pub(super) fn send(&self) -> io::Result<String> {
        let paths = self.job.hidden.iter().flat_map(|path| [path.as_os_str().as_bytes(), b"\0"]);
        fs::write(self.hidden_list(), paths.collect::<Vec<_>>().concat())?;
        Ok(serde_json::to_string(self)?)
    }

    /// Reads what [`Self::send`] wrote.
    pub(super) fn receive() -> io::Result<Self> {
        let json = std::env::var(Self::VARIABLE).map_err(io::Error::other)?;
        let mut orders: Self = serde_json::from_str(&json)?;
        let list = fs::read(orders.hidden_list())?;
        let paths = list.split(|byte| *byte == 0).filter(|path| !path.is_empty());
        orders.job.hidden = paths.map(|path| OsStr::from_bytes(path).into()).collect();
        Ok(orders)
    }

    pub(super) fn hidden_list(&self) -> PathBuf {
        self.scratch_root.join("hidden")
    }

    /// The job's home, working folder and `TMPDIR`.
    pub(super) fn home(&self) -> PathBuf {
        home_in(&self.scratch_root)
    }

    /// Every folder that the job may write.
    pub(super) fn writable(&self) -> Vec<PathBuf> {
        self.job.writable.iter().cloned().chain([self.home()]).collect()
    }
}

pub(super) fn home_in(scratch_root: &Path) -> PathBuf {
    scratch_root.join("home")
}

/// Why the helper ended a job, or never started it.
#[derive(Debug, Clone, thiserror::Error, Serialize, Deserialize)]
pub(crate) enum Refusal {
    #[error("it went past the limit on {0}")]
    Limit(String),
    #[error("could not start {0}")]
    NotStarted(String),
    #[error("{0}")]
    Setup(String),
}

impl Refusal {
    pub(super) fn setup(cause: impl ToString) -> Self {
        Self::Setup(cause.to_string())
    }

    pub(super) fn not_started(program: &Path, error: &io::Error) -> Self {
        Self::NotStarted(format!("{}: {error}", program.display()))
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self::setup(error)
    }
}
