//! What a config file's entry adds to a probe: causes that are not the server's.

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
    /// The references that its client would have to ask about.
    pub(super) wanted: Vec<String>,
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
                (self.floats, self.names_a_registry) = (package.floats(), package.own_registry);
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
    pub(super) fn settle(&self, seen: &mut Observation) {
        use Reason::*;
        if !self.wanted.is_empty()
            && (seen.outcome().answered() || seen.outcome() == Outcome::NeedsConfig)
        {
            seen.set_reason(NeedsVariable);
            seen.detail = Some(format!(
                "the entry refers to {}, which has no value here",
                self.wanted.join(", ")
            ));
            let is_input = self.wanted.iter().all(|name| name.contains([':', '.']));
            let hint = if is_input { "only your client can supply it" } else { "export it" };
            seen.hint = Some(Hint::Text(format!("{hint}; a placeholder stood in for it")));
        } else if self.has_placeholders()
            && matches!(seen.outcome(), Outcome::NeedsConfig | Outcome::Partial)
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
