//! What a config file's entry adds to a probe: causes that are not the server's.

use std::path::{Path, PathBuf};

use tooltally_census::{Observation, Outcome, Reason};
use tooltally_core::client_config::Server;
use tooltally_core::launch::Launch;

use super::{Withheld, secrets};

#[derive(Default)]
pub struct Entry {
    pub name: String,
    pub disabled: bool,
    /// Whether a new release can change what runs.
    pub floats: bool,
    pub workspace: PathBuf,
    /// Its arguments as the file has them, which may be secret.
    pub arguments: Vec<String>,
    pub withheld: Withheld,
    /// The references that its client would have to ask about.
    pub(super) wanted: Vec<String>,
    names_a_registry: bool,
}

impl Entry {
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

    pub fn has_placeholders(&self) -> bool {
        !self.withheld.is_empty()
    }

    /// Corrects a result for what the entry asks for and did not get.
    pub fn settle(&self, seen: &mut Observation) {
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
            seen.hint = Some(format!("{hint}; a placeholder stood in for it"));
        } else if self.has_placeholders()
            && matches!(seen.outcome(), Outcome::NeedsConfig | Outcome::Partial)
        {
            seen.hint = Some(
                "it was given placeholders; `--with-credentials` passes the real values".into(),
            );
        }
        if self.names_a_registry {
            seen.warnings
                .push("the entry names a registry of its own, and yours was used instead".into());
            if matches!(seen.outcome(), Outcome::NotOnNpm | Outcome::NotOnPypi) {
                seen.set_reason(RegistryUnavailable);
            }
        }
        if let Some(hint) = &mut seen.hint {
            *hint = hint.replace(
                "--trust NAME",
                &format!("--trust {}", shlex::try_quote(&self.name).unwrap_or_default()),
            );
        }
    }
}
