//! Runs the real binary in a folder of its own.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

/// Nothing listens on the discard port, so a request that a test did not expect fails at once.
pub const CLOSED_PORT: &str = "http://127.0.0.1:9/";

/// The one binary of the package under test, as Cargo names it to the test.
pub fn program() -> PathBuf {
    let is_binary = |name: &OsString| name.to_string_lossy().starts_with("CARGO_BIN_EXE_");
    let binary = std::env::vars_os().find(|(name, _)| is_binary(name));
    binary.expect("run this test through `cargo test`").1.into()
}

/// A working folder, a home and a cache, with both registries pointed at a closed port.
pub struct Project {
    root: TempDir,
    env: Vec<(String, Option<String>)>,
}

impl Project {
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        for folder in ["project", "home", "tmp"] {
            std::fs::create_dir(root.path().join(folder)).unwrap();
        }
        let path = |name: &str| root.path().join(name).display().to_string();
        let (home, cache, tmp) = (path("home"), path("cache"), path("tmp"));
        Self { root, env: Vec::new() }
            .env("HOME", &home)
            .env("TMPDIR", &tmp)
            .env("TOOLTALLY_CACHE", &cache)
            .env("NPM_CONFIG_REGISTRY", CLOSED_PORT)
            .env("UV_DEFAULT_INDEX", CLOSED_PORT)
            .env("PIP_INDEX_URL", CLOSED_PORT)
            .env("NO_COLOR", "1")
            .env("RUST_BACKTRACE", "0")
            .without("GITHUB_TOKEN")
            .without("TOOLTALLY_NOW")
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.into(), Some(value.into())));
        self
    }

    /// Uses the registries that this machine's npm and uv are configured with.
    pub fn with_real_registries(mut self) -> Self {
        let kept = ["HOME", "NPM_CONFIG_REGISTRY", "UV_DEFAULT_INDEX", "PIP_INDEX_URL"];
        self.env.retain(|(name, _)| !kept.contains(&name.as_str()));
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.env.push((name.into(), None));
        self
    }

    /// A path inside the working folder. `../home`, `../cache` and `../tmp` lie beside it.
    pub fn path(&self, relative: &str) -> PathBuf {
        match relative.strip_prefix("../") {
            Some(beside) => self.root.path().join(beside),
            None => self.root.path().join("project").join(relative),
        }
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, relative: &str) -> String {
        std::fs::read_to_string(self.path(relative)).unwrap_or_else(|e| panic!("{relative}: {e}"))
    }

    /// The command, ready for more settings or for `spawn`.
    pub fn command(&self, args: &[&str]) -> Command {
        self.command_of(&program(), args)
    }

    /// The same for another program, such as a copy of the binary.
    pub fn command_of(&self, program: &Path, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(self.path("")).stdin(Stdio::null());
        for (name, value) in &self.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }
}

/// What a finished command left. Its `Display` suits a snapshot.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn expect_code(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self}");
        self
    }

    /// The objects printed by `--json`.
    pub fn rows(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The one object printed by `--json`.
    #[track_caller]
    pub fn row(&self) -> Value {
        let mut rows = self.rows();
        assert_eq!(rows.len(), 1, "{self}");
        rows.remove(0)
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "exit: {}\n--- stdout\n{}--- stderr\n{}", self.code, self.stdout, self.stderr)
    }
}

/// Waits for something that another process will soon make true.
#[track_caller]
pub fn eventually(what: &str, mut is_true: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !is_true() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// The ids of the live processes whose command line holds `marker`.
pub fn processes_marked(marker: &str) -> Vec<String> {
    let listing = Run::of(Command::new("ps").args(["-axww", "-o", "pid=,args="])).stdout;
    let marked = listing.lines().filter(|line| line.contains(marker));
    marked.filter_map(|line| line.split_whitespace().next().map(str::to_owned)).collect()
}
