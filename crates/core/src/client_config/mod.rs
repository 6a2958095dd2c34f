//! Reads the server entries in an MCP client's config file.
//!
//! The file may be JSON (with comments and trailing commas), TOML or YAML, and its dialect is
//! recognised by content. One bad entry costs only that entry.
//!
//! ```
//! use tooltally_core::client_config::{Context, read};
//!
//! let file = br#"{"mcpServers": {
//!     "tides": {"command": "npx", "args": ["-y", "tides@1.2.0"], "env": {"KEY": "${TIDES_KEY}"}},
//! }}"#;
//! let config = read(file, &Context::default())?;
//! let server = config.entries[0].server.as_ref().unwrap();
//! assert_eq!(server.id().as_deref(), Some("npm:tides"));
//! assert_eq!(server.unresolved, ["TIDES_KEY"]);
//! # Ok::<(), tooltally_core::client_config::ConfigError>(())
//! ```

mod dialect;
mod entry;
mod interpolate;
mod syntax;
mod tree;

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::time::Duration;

pub use dialect::Dialect;
pub use entry::EntryError;
pub use syntax::{ConfigError, MAX_CONFIG_BYTES};

use crate::Target;
use crate::launch::Launch;
pub use crate::secrets::PROJECT_FILES;

/// What a file's variables stand for. By default nothing has a value.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    /// The file's path. It helps to tell apart dialects that look alike.
    pub path: Option<&'a Path>,
    /// The value of `${workspaceFolder}`.
    pub workspace: Option<&'a Path>,
    /// The value of `${userHome}`.
    pub home: Option<&'a Path>,
    /// Gives the value of each name in [`Server::referenced`]. A stranger's file can refer to any
    /// variable, so pass the real environment only when the user asks for that.
    pub variables: Option<&'a Variables<'a>>,
}

/// Gives a variable's value.
pub type Variables<'a> = dyn Fn(&str) -> Option<String> + 'a;

/// A client's config file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ClientConfig {
    /// Whose file it is, or `None` when it has no place for servers.
    pub dialect: Option<Dialect>,
    /// Its entries, in the file's order.
    pub entries: Vec<ConfigEntry>,
    /// Oddities that did not cost an entry, such as a name used twice.
    pub warnings: Vec<String>,
}

/// A named entry.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ConfigEntry {
    /// Its name, which is unique in the file.
    pub name: String,
    /// Whether it is switched off.
    pub disabled: bool,
    /// What it starts, or what is wrong with it.
    pub server: Result<Server, EntryError>,
}

/// How an entry starts or reaches its server. **Any part of it may hold a secret.**
#[derive(Clone, PartialEq, Eq)]
pub struct Server {
    /// What is really run, with its arguments or headers.
    pub launch: Launch,
    /// The variables to set.
    pub env: BTreeMap<String, String>,
    /// A file of further variables, which has not been read.
    pub env_file: Option<String>,
    /// The folder to start in.
    pub cwd: Option<String>,
    /// How long the client waits for it.
    pub timeout: Option<Duration>,
    /// What the entry refers to: `NAME` for an environment variable, and `input:ID`,
    /// `secrets.NAME` or `file:PATH` for what the client would supply.
    pub referenced: Vec<String>,
    /// Those of [`Self::referenced`] that have no value. They stay in the text as written.
    pub unresolved: Vec<String>,
}

impl Server {
    /// The package or URL to probe. An image, a local command, a range of versions and an address
    /// that is not a valid http(s) URL have none.
    pub fn target(&self) -> Option<Target> {
        match &self.launch {
            Launch::Package(package) => package.target(),
            Launch::Remote { url, .. } => {
                url.parse().ok().filter(|target| matches!(target, Target::Url(_)))
            }
            Launch::Image { .. } | Launch::Local { .. } => None,
        }
    }

    /// The server's [id](Target::id), `oci:IMAGE` for an image, or `None` for a local command.
    pub fn id(&self) -> Option<String> {
        match &self.launch {
            Launch::Package(package) => Some(package.id.to_string()),
            Launch::Image { name, .. } => Some(format!("oci:{name}")),
            _ => self.target().map(|target| target.id().to_string()),
        }
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Server").field("launch", &self.launch))
            .field("env", &self.env.keys())
            .field("unresolved", &self.unresolved)
            .finish_non_exhaustive()
    }
}

/// Reads a config file, in UTF-8 or, with a byte-order mark, UTF-16.
///
/// # Errors
///
/// Fails when the file is too large or is not valid JSON, TOML or YAML. A file without servers is
/// not an error: it has no entries.
pub fn read(file: &[u8], context: &Context) -> Result<ClientConfig, ConfigError> {
    let root = syntax::parse(file)?;
    let (dialect, found) = dialect::find_entries(&root, context.path);
    let mut config = ClientConfig { dialect, entries: Vec::new(), warnings: Vec::new() };
    let mut positions = BTreeMap::new();
    for found in found {
        let entry = entry::read(found, dialect, context);
        if let Some(&earlier) = positions.get(&entry.name) {
            config.warnings.push(format!("{:?} is defined twice; the last one counts", entry.name));
            config.entries[earlier] = entry;
        } else {
            positions.insert(entry.name.clone(), config.entries.len());
            config.entries.push(entry);
        }
    }
    Ok(config)
}
