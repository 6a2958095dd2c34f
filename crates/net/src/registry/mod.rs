//! Clients of the npm registry and the Python index.
//!
//! Each takes its address, or looks up the one that npm, uv or pip is configured to use. The
//! look-up happens once, on first use. Only the user's and the machine's settings count: those in
//! the current folder may be a stranger's, who could have a token sent anywhere.

mod error;
mod fetch;
mod integrity;
mod npm;
mod npm_settings;
mod python;
mod tool;

pub use error::RegistryError;
pub use fetch::MAX_TARBALL_BYTES;
pub use npm::NpmRegistry;
pub use npm_settings::NpmSettings;
pub use python::PythonIndex;
