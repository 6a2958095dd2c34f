//! Anything that can be probed.

use tooltally_census::{Observation, Secrets, Target};
use tooltally_mcp_probe::{Prober, Request, launch::Start};

use crate::configs::Entry;

pub struct Subject {
    /// A local command has none.
    pub id: Option<String>,
    /// The program of a local command, as it may be shown.
    program: Option<String>,
    pub plan: Plan,
    /// The config file's entry that it came from.
    pub entry: Option<Box<Entry>>,
    /// What to mask in all that is shown of it.
    pub secrets: Secrets,
}

pub enum Plan {
    Probe(Request),
    /// There is nothing to start, for this reason.
    Settled(Box<Observation>),
}

impl Subject {
    pub fn new(id: Option<String>, plan: Plan, entry: Option<Entry>, secrets: Secrets) -> Self {
        let program = match &plan {
            Plan::Probe(Request::Command { command, .. }) => Some(secrets.mask(&command.program)),
            _ => None,
        };
        Self { id, program, plan, entry: entry.map(Box::new), secrets }
    }

    /// What to call it. Arguments and query values are left out, as they may be secret.
    pub fn name(&self) -> &str {
        self.entry.as_ref().map_or(self.what(), |entry| &entry.name)
    }

    /// Its id, or its program.
    pub fn what(&self) -> &str {
        self.id.as_deref().or(self.program.as_deref()).unwrap_or("-")
    }

    pub fn version(&self) -> Option<&str> {
        match &self.plan {
            Plan::Probe(Request::Package { version, .. }) => version.as_deref(),
            _ => None,
        }
    }

    pub fn start_mut(&mut self) -> Option<&mut Start> {
        match &mut self.plan {
            Plan::Probe(Request::Package { start, .. } | Request::Command { start, .. }) => {
                Some(start)
            }
            Plan::Probe(Request::Remote(_)) | Plan::Settled(_) => None,
        }
    }

    /// Probes it, and masks its secrets in the result.
    pub async fn probe(&self, prober: &Prober) -> Observation {
        let mut seen = match (&self.plan, &self.entry) {
            (Plan::Probe(request), Some(entry)) => entry.withheld.probe(prober, request).await,
            (Plan::Probe(request), None) => prober.probe(request).await,
            (Plan::Settled(seen), _) => (**seen).clone(),
        };
        self.secrets.remove_from(&mut seen);
        self.entry.iter().for_each(|entry| entry.settle(&mut seen));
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
        Self::new(id, Plan::Probe(target.into()), None, secrets)
    }
}
