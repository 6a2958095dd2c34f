//! A subject's config entry, and the failures that the entry rather than the server causes.

use std::path::{Path, PathBuf};

use tooltally_core::{Hint, Observation, Outcome, Reason, client_config::Server, launch::Launch};

use super::{secrets, withheld::Withheld};

/// What a subject's entry in a config file says of it.
#[derive(Default)]
pub struct SubjectEntry {
    /// Its name, which is unique in the project.
    pub name: String,
    /// Whether it is switched off.
    pub disabled: bool,
    /// Whether a new release can change what runs.
    pub floats: bool,
    pub(crate) workspace: PathBuf,
    /// Its arguments as the file has them, which may be secret.
    pub(crate) arguments: Vec<String>,
    pub(super) withheld: Withheld,
    /// The variables and inputs that it refers to and that have no value here.
    pub(super) missing: Vec<String>,
    names_a_registry: bool,
}

impl SubjectEntry {
    pub(super) fn new(name: String, disabled: bool, workspace: &Path) -> Self {
        Self { name, disabled, workspace: workspace.to_owned(), ..Self::default() }
    }

    pub(super) fn learn(&mut self, written: &Server) {
        self.arguments = secrets::arguments(written).to_vec();
        match &written.launch {
            Launch::Package(package) => {
                self.floats = package.floats();
                self.names_a_registry = package.own_registry;
            }
            Launch::Image { version, .. } => {
                self.floats = version.as_deref().is_none_or(|tag| tag == "latest")
            }
            Launch::Local { .. } | Launch::Remote { .. } => {}
        }
    }

    /// Whether the server is given anything that is made up.
    pub fn has_placeholders(&self) -> bool {
        !self.withheld.is_empty()
    }

    /// Corrects a result for what the entry asks for and did not get.
    pub(super) fn adjust(&self, seen: &mut Observation) {
        use Reason::*;
        let outcome = seen.outcome();
        if !self.missing.is_empty() && (outcome.answered() || outcome == Outcome::NeedsConfig) {
            seen.set_reason(NeedsVariable);
            let names = self.missing.join(", ");
            seen.detail = Some(format!("the entry refers to {names}, which has no value here"));
            let is_input = self.missing.iter().all(|name| name.contains([':', '.']));
            let hint = if is_input { "only your client can supply it" } else { "export it" };
            seen.hint = Some(Hint::Text(format!("{hint}; a placeholder stood in for it")));
        } else if self.has_placeholders()
            && matches!(outcome, Outcome::NeedsConfig | Outcome::Partial)
        {
            seen.hint = Some(Hint::PassCredentials);
        }
        if self.names_a_registry {
            seen.warnings
                .push("the entry names a registry of its own, and yours was used instead".into());
            if matches!(seen.outcome(), Outcome::NotOnNpm | Outcome::NotOnPypi) {
                seen.set_reason(RegistryUnavailable);
            }
        }
    }
}
