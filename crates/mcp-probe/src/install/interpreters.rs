//! The versions of Node and Python on this machine.

use std::env;
use std::path::{Path, PathBuf};

use tooltally_net::program;

use super::Session;
use super::step::Failure;
use crate::{pattern::pattern, runtime};

/// A version's numbers, which compare in order.
pub(super) type Version = Vec<u64>;

/// Where version managers and CI images keep one folder for each version: a variable that moves
/// the manager's root, the root's usual place in the home, and the path below it.
type VersionManager = (&'static str, &'static str, &'static str);

const NODE_MANAGERS: &[VersionManager] = &[
    ("NVM_DIR", ".nvm", "versions/node"),
    ("FNM_DIR", ".local/share/fnm", "node-versions"),
    ("VOLTA_HOME", ".volta", "tools/image/node"),
    ("ASDF_DATA_DIR", ".asdf", "installs/nodejs"),
    ("MISE_DATA_DIR", ".local/share/mise", "installs/node"),
    ("N_PREFIX", "/usr/local", "n/versions/node"),
    ("RUNNER_TOOL_CACHE", "/opt/hostedtoolcache", "node"),
];
const PYTHON_MANAGERS: &[VersionManager] = &[
    ("PYENV_ROOT", ".pyenv", "versions"),
    ("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", ""),
    ("ASDF_DATA_DIR", ".asdf", "installs/python"),
    ("MISE_DATA_DIR", ".local/share/mise", "installs/python"),
    ("RUNNER_TOOL_CACHE", "/opt/hostedtoolcache", "Python"),
];
const PYTHON_MINORS: std::ops::Range<u32> = 9..25;

impl Session<'_> {
    pub(super) async fn node(&self) -> Result<&Path, Failure> {
        let node = self.installer.node.get_or_init(|| runtime::find("node")).await;
        node.as_deref().ok_or_else(|| Failure::missing("node"))
    }

    pub(super) async fn python(&self) -> Result<&Path, Failure> {
        let python = self.installer.python.get_or_init(|| runtime::find("python3")).await;
        python.as_deref().ok_or_else(|| Failure::missing("python3"))
    }

    /// Every Node on the machine, oldest first.
    pub(super) async fn all_nodes(&self) -> &[(Version, PathBuf)] {
        let find = || by_version(runtime::all_on_path("node"), NODE_MANAGERS, "node");
        self.installer.all_nodes.get_or_init(find).await
    }

    /// One Python of each minor version on the machine, oldest first.
    pub(super) async fn all_pythons(&self) -> &[(Version, PathBuf)] {
        let find = || async {
            let names =
                PYTHON_MINORS.map(|minor| format!("python3.{minor}")).chain(["python3".into()]);
            let on_path = names.flat_map(|name| runtime::all_on_path(&name)).collect();
            let mut pythons = by_version(on_path, PYTHON_MANAGERS, "python3").await;
            pythons.reverse();
            pythons.dedup_by_key(|(version, _)| version.get(1).copied());
            pythons.reverse();
            pythons
        };
        self.installer.all_pythons.get_or_init(find).await
    }
}

async fn by_version(
    mut programs: Vec<PathBuf>,
    managers: &[VersionManager],
    name: &str,
) -> Vec<(Version, PathBuf)> {
    for (variable, usual, below) in managers {
        let root =
            env::var_os(variable).map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(usual)));
        for folder in
            root.into_iter().flat_map(|root| root.join(below).read_dir()).flatten().flatten()
        {
            let places = ["", "installation", "x64", "arm64"];
            programs.extend(places.map(|place| folder.path().join(place).join("bin").join(name)));
        }
    }
    let mut found = Vec::new();
    // A script in its place is a version manager's shim, which cannot run confined.
    for program in
        programs.into_iter().filter(|p| p.is_file() && runtime::interpreter_of(p).is_none())
    {
        found.extend(version_of(&program).await.map(|version| (version, program)));
    }
    found.sort();
    found
}

pub(super) async fn version_of(program: &Path) -> Option<Version> {
    version_in(&program::ask(program, &["--version"]).await.ok()?)
}

/// The first version in a text.
pub(super) fn version_in(text: &str) -> Option<Version> {
    let numbers = pattern!(r"[0-9]+(?:\.[0-9]+){0,2}").find(text)?;
    numbers.as_str().split('.').map(|number| number.parse().ok()).collect()
}

pub(super) fn spelled(version: &[u64]) -> String {
    version.iter().map(u64::to_string).collect::<Vec<_>>().join(".")
}
