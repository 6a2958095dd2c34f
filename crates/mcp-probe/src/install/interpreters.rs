//! The versions of Node and Python on this machine.

use std::env;
use std::path::{Path, PathBuf};

use tooltally_net::program;

use super::session::Session;
use super::step::{Failure, Result};
use crate::{files::paths_in, pattern::pattern, runtime};

/// A version's numbers, which compare in order.
pub(super) type Version = Vec<u64>;
/// An installed Node or Python.
pub(super) type Runtime = (Version, PathBuf);

/// Where version managers and CI images keep one folder for each version: a variable that moves
/// the manager's root, the root's usual place in the home, and the path below it.
type Manager = (&'static str, &'static str, &'static str);

const NODE_MANAGERS: &[Manager] = &[
    ("NVM_DIR", ".nvm", "versions/node"),
    ("FNM_DIR", ".local/share/fnm", "node-versions"),
    ("VOLTA_HOME", ".volta", "tools/image/node"),
    ("ASDF_DATA_DIR", ".asdf", "installs/nodejs"),
    ("MISE_DATA_DIR", ".local/share/mise", "installs/node"),
    ("N_PREFIX", "/usr/local", "n/versions/node"),
    ("RUNNER_TOOL_CACHE", "/opt/hostedtoolcache", "node"),
];
const PYTHON_MANAGERS: &[Manager] = &[
    ("PYENV_ROOT", ".pyenv", "versions"),
    ("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", ""),
    ("ASDF_DATA_DIR", ".asdf", "installs/python"),
    ("MISE_DATA_DIR", ".local/share/mise", "installs/python"),
    ("RUNNER_TOOL_CACHE", "/opt/hostedtoolcache", "Python"),
];
const PYTHON_MINORS: std::ops::Range<u32> = 9..25;

impl Session<'_> {
    pub(super) async fn node(&self) -> Result<&Path> {
        let node = self.installer.node.get_or_init(|| runtime::find("node")).await;
        node.as_deref().ok_or_else(|| Failure::missing("node"))
    }

    pub(super) async fn python(&self) -> Result<&Path> {
        let python = self.installer.python.get_or_init(|| runtime::find("python3")).await;
        python.as_deref().ok_or_else(|| Failure::missing("python3"))
    }
}

/// Every Node on the machine, oldest first.
pub(super) async fn all_nodes() -> Vec<Runtime> {
    by_version(runtime::all_on_path("node"), NODE_MANAGERS, "node").await
}

/// The newest Python of each minor version on the machine, oldest first.
pub(super) async fn all_pythons() -> Vec<Runtime> {
    let names = PYTHON_MINORS.map(|minor| format!("python3.{minor}")).chain(["python3".into()]);
    let on_path = names.flat_map(|name| runtime::all_on_path(&name)).collect();
    let mut pythons = by_version(on_path, PYTHON_MANAGERS, "python3").await;
    pythons.reverse();
    pythons.dedup_by_key(|(version, _)| version.get(1).copied());
    pythons.reverse();
    pythons
}

async fn by_version(mut programs: Vec<PathBuf>, managers: &[Manager], name: &str) -> Vec<Runtime> {
    for (variable, usual, below) in managers {
        let root =
            env::var_os(variable).map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(usual)));
        for folder in root.into_iter().flat_map(|root| paths_in(root.join(below))) {
            let places = ["", "installation", "x64", "arm64"];
            programs.extend(places.map(|place| folder.join(place).join("bin").join(name)));
        }
    }
    // A script here is a version manager's shim, which cannot run confined.
    programs.retain(|program| program.is_file() && runtime::interpreter_of(program).is_none());
    let mut found = Vec::new();
    for program in programs {
        found.extend(version_of(&program).await.map(|version| (version, program)));
    }
    found.sort();
    found
}

/// The first version in the output of `--version`.
pub(super) async fn version_of(program: &Path) -> Option<Version> {
    let text = program::ask(program, &["--version"]).await.ok()?;
    let numbers = pattern!(r"[0-9]+(?:\.[0-9]+){0,2}").find(&text)?;
    numbers.as_str().split('.').map(|number| number.parse().ok()).collect()
}

pub(super) fn dotted(version: &[u64]) -> String {
    version.iter().map(u64::to_string).collect::<Vec<_>>().join(".")
}
