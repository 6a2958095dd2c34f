//! What a README shows of how to start something.

use crate::launch::Launch;

/// A way of starting something, or only of setting variables.
pub(super) struct Example {
    pub origin: Origin,
    pub launch: Option<Launch>,
    pub variables: Vec<(String, String)>,
}

/// Where an example was found, most trustworthy first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// An entry for a client's config file.
    Config,
    /// A shell command.
    Command,
    /// A command that installs a package without starting it.
    Install,
}
