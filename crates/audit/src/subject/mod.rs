//! Anything that can be probed.

mod entry;
mod plan;
mod secrets;
mod withheld;

use tooltally_core::{Observation, Secrets, Target};
use tooltally_mcp_probe::{Prober, Request};

pub use self::entry::SubjectEntry;
pub(crate) use self::plan::env_files;

/// A server to probe: a target, a command, or an entry of a config file.
#[non_exhaustive]
pub struct Subject {
    /// Its id. A local command has none.
    pub id: Option<String>,
    /// The program of a local command, as it may be shown.
    program: Option<String>,
    /// What probing it would do.
    pub action: Action,
    /// The config file's entry that it came from.
    pub entry: Option<Box<SubjectEntry>>,
    /// What to mask in all that is shown of it.
    pub secrets: Secrets,
}

/// What probing a subject would do.
pub enum Action {
    /// Start or contact a server.
    Probe(Request),
    /// Nothing, since this result is known already.
    Settled(Box<Observation>),
}

impl Subject {
    fn new(id: Option<String>, action: Action, secrets: Secrets) -> Self {
        let program = match &action {
            Action::Probe(Request::Command { command, .. }) => Some(secrets.mask(&command.program)),
            _ => None,
        };
        Self { id, program, action, entry: None, secrets }
    }

    /// What to call it. Arguments and query values are left out, as they may be secret.
    pub fn name(&self) -> &str {
        self.entry.as_ref().map_or(self.what(), |entry| &entry.name)
    }

    /// Its id, or its program.
    pub fn what(&self) -> &str {
        self.id.as_deref().or(self.program.as_deref()).unwrap_or("-")
    }

    /// The version that is asked for, if it is a package.
    pub fn version(&self) -> Option<&str> {
        match &self.action {
            Action::Probe(Request::Package { version, .. }) => version.as_deref(),
            _ => None,
        }
    }

    pub(crate) fn trust(&mut self) {
        if let Action::Probe(Request::Package { start, .. } | Request::Command { start, .. }) =
            &mut self.action
        {
            start.trusted = true;
            secrets::add_inherited(&mut self.secrets);
        }
    }

    /// Probes it, and masks its secrets in the result.
    pub async fn probe(&self, prober: &Prober) -> Observation {
        self.mask_arguments(self.observe(prober).await)
    }

    pub(crate) fn mask_arguments(&self, mut seen: Observation) -> Observation {
        seen.conditions.args.iter_mut().for_each(|arg| *arg = self.secrets.mask(arg));
        seen
    }

    /// Probes it, and masks all but the arguments.
    pub(crate) async fn observe(&self, prober: &Prober) -> Observation {
        let mut seen = match (&self.action, &self.entry) {
            (Action::Probe(request), Some(entry)) => entry.withheld.probe(prober, request).await,
            (Action::Probe(request), None) => prober.probe(request).await,
            (Action::Settled(seen), _) => (**seen).clone(),
        };
        self.secrets.remove_from(&mut seen);
        self.entry.iter().for_each(|entry| entry.adjust(&mut seen));
        seen
    }
}

impl From<Target> for Subject {
    fn from(target: Target) -> Self {
        let id = Some(target.id().to_string());
        let mut secrets = Secrets::default();
        if let Target::Url(url) = &target {
            secrets.add_url(url);
        }
        Self::new(id, Action::Probe(target.into()), secrets)
    }
}
