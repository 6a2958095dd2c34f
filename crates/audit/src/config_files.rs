//! Finds config files, and the project that each belongs to.

use std::io;
use std::path::{Path, PathBuf};

use tooltally_core::client_config::{self, ClientConfig, Context, MAX_CONFIG_BYTES, PROJECT_FILES};

use crate::error::{Error, Result};
use crate::input;

pub(crate) struct ConfigFile {
    pub path: PathBuf,
    bytes: Vec<u8>,
    /// The folder that its relative paths start from.
    pub workspace: PathBuf,
}

impl ConfigFile {
    /// With `real`, references to variables get their values from our environment.
    pub(crate) fn parse(&self, real: bool) -> Result<ClientConfig> {
        let (home, environment) = (std::env::home_dir(), |name: &str| std::env::var(name).ok());
        let context = Context {
            path: Some(&self.path),
            workspace: Some(&self.workspace),
            home: home.as_deref(),
            variables: real.then_some(&environment),
        };
        let config = client_config::read(&self.bytes, &context);
        config.map_err(|error| Error::Config(self.path.display().to_string(), error))
    }
}

pub(crate) fn named_or_found(named: &[PathBuf]) -> Result<Vec<ConfigFile>> {
    let paths = if named.is_empty() { in_project(Path::new("")) } else { named.to_vec() };
    if paths.is_empty() {
        return Err(Error::NoConfig);
    }
    let open = |path: PathBuf| {
        let bytes = input::read(&path, MAX_CONFIG_BYTES as u64)?;
        let workspace =
            workspace_of(&path).map_err(|error| Error::Read(input::name(&path), error))?;
        Ok(ConfigFile { bytes, workspace, path })
    };
    paths.into_iter().map(open).collect()
}

fn in_project(root: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in PROJECT_FILES.iter().map(|name| root.join(name)) {
        let mut inside: Vec<_> =
            path.read_dir().into_iter().flatten().flatten().map(|e| e.path()).collect();
        inside.retain(|path| {
            path.extension().is_some_and(|kind| kind == "json" || kind == "yaml" || kind == "yml")
        });
        inside.sort();
        found.extend(inside.into_iter().chain([path]).filter(|path| path.is_file()));
    }
    found
}

/// `.vscode/mcp.json` belongs to the folder above `.vscode`.
fn workspace_of(file: &Path) -> io::Result<PathBuf> {
    let folder = match std::path::absolute(file)?.parent() {
        // A pipe, as from `<(…)`, has no folder of its own.
        Some(folder) if file.is_file() => folder.canonicalize()?,
        _ => std::env::current_dir()?,
    };
    let client_folders = PROJECT_FILES.iter().filter_map(|name| Some(name.split_once('/')?.0));
    let is_client_dir = |folder: &&Path| client_folders.clone().any(|name| folder.ends_with(name));
    let own = folder.ancestors().take(2).find(is_client_dir);
    Ok(own.and_then(Path::parent).unwrap_or(&folder).to_owned())
}
