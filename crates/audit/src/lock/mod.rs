//! A lock file: the tools of the servers that a project relies on, pinned.
//!
//! ```
//! use tooltally_audit::lock::{ToolListing, LockFile};
//! use tooltally_core::{Conditions, drift::read_tool_list};
//!
//! let tools = read_tool_list(br#"[{"name": "tide", "description": "Reads a table."}]"#)?;
//! let conditions = Conditions::default();
//! let listed = ToolListing { server: Some("npm:tides"), version: None, tools: &tools, conditions: &conditions, credentials: false };
//! let mut lock = LockFile::default();
//! lock.pin("tides", &listed);
//!
//! let lock = LockFile::read(&lock.to_string())?;
//! assert!(lock.servers["tides"].compare(&listed).is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod pin;

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::io::Write as _;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde::{Deserialize, Serialize};
use tooltally_core::json::JsonError;
use tooltally_core::text::is_hidden;

pub use self::pin::{Pin, PinChanges, PinnedConditions, ToolListing};
pub use crate::error::LockError;
use crate::error::{Error, LOCK_FORMAT};
use crate::input;

/// Pins by the names that a config file gives its servers. It displays as the file's text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LockFile {
    lockfile_version: u32,
    /// The pins.
    pub servers: BTreeMap<String, Pin>,
}

impl Default for LockFile {
    fn default() -> Self {
        Self { lockfile_version: LOCK_FORMAT, servers: BTreeMap::new() }
    }
}

impl LockFile {
    /// Reads a lock file, or gives `None` if it is missing or blank.
    pub fn open(path: &Path) -> Result<Option<Self>, Error> {
        if !path.exists() {
            return Ok(None);
        }
        let text = input::text(path, 256 << 20)?;
        let lock = (!text.trim().is_empty()).then(|| Self::read(&text)).transpose();
        lock.map_err(|error| Error::Lock(path.display().to_string(), error))
    }

    /// Writes a temporary file and renames it, so that a failure leaves the old file intact.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let replace = || {
            let path = std::path::absolute(path)?;
            let usual = PermissionsExt::from_mode(0o666);
            let mut draft = tempfile::Builder::new()
                .permissions(usual)
                .tempfile_in(path.parent().unwrap_or(&path))?;
            draft.write_all(self.to_string().as_bytes())?;
            draft.as_file().sync_all()?;
            draft.persist(path).map(drop).map_err(|error| error.error)
        };
        replace().map_err(|error| Error::Write(path.display().to_string(), error))
    }

    /// Reads the text of a lock file.
    pub fn read(text: &str) -> Result<Self, LockError> {
        #[derive(Deserialize)]
        struct Header {
            lockfile_version: u32,
        }

        let is_marker = |line: &str| {
            ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|mark| line.starts_with(mark))
        };
        if let Some(index) = text.lines().position(is_marker) {
            return Err(LockError::Conflict(index + 1));
        }
        match serde_json::from_str::<Header>(text).map_err(JsonError::from)?.lockfile_version {
            ..=LOCK_FORMAT => Ok(serde_json::from_str(text).map_err(JsonError::from)?),
            newer => Err(LockError::Newer(newer)),
        }
    }

    /// Adds or replaces a pin. Pinning the same again leaves the file as it was.
    pub fn pin(&mut self, name: &str, listed: &ToolListing<'_>) {
        let pin = Pin::new(listed, self.servers.get(name));
        self.servers.insert(name.to_owned(), pin);
    }
}

impl fmt::Display for LockFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Invisible characters are escaped, so that a reviewer can see them.
        for c in serde_json::to_string_pretty(self).map_err(|_| fmt::Error)?.chars() {
            if c >= '\u{7f}' && is_hidden(c) {
                for unit in c.encode_utf16(&mut [0; 2]) {
                    write!(f, "\\u{unit:04x}")?;
                }
            } else {
                f.write_char(c)?;
            }
        }
        f.write_char('\n')
    }
}
