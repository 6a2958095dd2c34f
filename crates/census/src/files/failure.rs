//! The coarse classes that failures are counted in.

use tooltally_core::closed_list;

use crate::Outcome;

closed_list! {
    /// Why an attempt did not end in a handshake. The list is closed.
    #[non_exhaustive]
    pub enum FailureClass {
        /// The package was found, but fetching or building it failed.
        InstallFailed = "install_failed",
        /// It was started or called, and no MCP handshake followed in time.
        NoHandshake = "no_handshake",
        /// It wants a key, argument or setting that a test without credentials lacks.
        NeedsConfig = "needs_config",
        /// npm or PyPI has no such package or version.
        NotOnRegistry = "not_on_registry",
        /// The package has no program to start.
        NoCommand = "no_command",
        /// The trouble was ours, and says nothing about the server.
        TestError = "test_error",
        /// Anything else. Only tool history has it, for a version that gave no list without failing.
        Other = "other",
    }
}

impl FailureClass {
    /// The name of this edition of the list.
    pub const VERSION: &'static str = "failure-classes/v1";

    /// The class of an outcome. One that answered, or was skipped, has none.
    pub fn of(outcome: Outcome) -> Option<Self> {
        match outcome {
            Outcome::Worked | Outcome::Partial | Outcome::Skipped => None,
            Outcome::Failed => Some(Self::InstallFailed),
            Outcome::NoAnswer => Some(Self::NoHandshake),
            Outcome::NeedsConfig => Some(Self::NeedsConfig),
            Outcome::NotOnNpm | Outcome::NotOnPypi => Some(Self::NotOnRegistry),
            Outcome::NoCommand => Some(Self::NoCommand),
            Outcome::Error => Some(Self::TestError),
        }
    }
}
