//! Anything that can be probed.

use tooltally_census::{Observation, PackageId, Secrets, Target};
use tooltally_mcp_probe::http::Remote;
use tooltally_mcp_probe::launch::{LocalCommand, Start};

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

#[derive(Clone)]
pub enum Plan {
    Package {
        id: PackageId,
        version: Option<String>,
        start: Box<Start>,
    },
    Remote(Remote),
    Command {
        command: LocalCommand,
        start: Box<Start>,
    },
    /// There is nothing to start, for this reason.
    Settled(Box<Observation>),
}

impl Subject {
    pub fn new(id: Option<String>, plan: Plan, entry: Option<Entry>, secrets: Secrets) -> Self {
        let program = match &plan {
            Plan::Command { command, .. } => Some(secrets.mask(&command.program)),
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
            Plan::Package { version, .. } => version.as_deref(),
            _ => None,
        }
    }

    pub fn start_mut(&mut self) -> Option<&mut Start> {
        match &mut self.plan {
            Plan::Package { start, .. } | Plan::Command { start, .. } => Some(start),
            Plan::Remote(_) | Plan::Settled(_) => None,
        }
    }
}

impl From<Target> for Subject {
    fn from(target: Target) -> Self {
        let id = Some(target.id().to_string());
        let mut secrets = Secrets::default();
        let plan = match target {
            Target::Package { id, version } => Plan::Package { id, version, start: Box::default() },
            Target::Url(url) => {
                secrets.add_url(&url);
                Plan::Remote(Remote::typed(url))
            }
        };
        Self::new(id, plan, None, secrets)
    }
}
