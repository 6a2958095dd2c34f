//! `tooltally lock` and `tooltally check`, and what they share.

pub mod check;
pub mod lock;

use std::path::PathBuf;

use anyhow::{Context, Result};
use bytesize::ByteSize;
use futures_util::StreamExt;
use tooltally_census::lock::{Listed, LockFile};
use tooltally_census::{Conditions, Observation, ToolSet};

use crate::configs::Selection;
use crate::input;
use crate::probing::{self, Flags, Subject, whole_list};

/// Stands for the project's folder, which differs from machine to machine.
const WORKSPACE: &str = "${workspaceFolder}";

#[derive(clap::Args)]
struct Shared {
    /// The lock file
    #[arg(long, value_name = "FILE", default_value = "tooltally.lock")]
    lockfile: PathBuf,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    flags: Flags,
}

/// A server's answer, in the form that is pinned.
struct Listing {
    seen: Observation,
    tools: Option<ToolSet>,
    conditions: Conditions,
}

impl Shared {
    fn read_lock(&self) -> Result<Option<LockFile>> {
        if !self.lockfile.exists() {
            return Ok(None);
        }
        let text = input::text(&self.lockfile, ByteSize::mib(256))?;
        let lock = (!text.trim().is_empty()).then(|| LockFile::read(&text)).transpose();
        lock.with_context(|| format!("could not use {}", self.lockfile.display()))
    }

    /// Lists the subjects, in their order.
    fn list(&self, subjects: &[Subject], private: Vec<PathBuf>) -> Result<Vec<Listing>> {
        let prober = self.flags.prober(private)?;
        let all = probing::probe_all(&prober, subjects).collect::<Vec<_>>();
        let mut results = super::block_on_this_thread(async { Ok(all.await) })?;
        results.sort_by_key(|(position, _)| *position);
        Ok(results
            .into_iter()
            .map(|(position, seen)| Listing::new(&subjects[position], seen))
            .collect())
    }
}

impl Listing {
    fn new(subject: &Subject, seen: Observation) -> Self {
        let (mut tools, mut conditions) = (whole_list(&seen), seen.conditions.clone());
        if let Some(entry) = &subject.entry {
            let workspace = entry.workspace.to_string_lossy();
            // The root would be found in every path.
            let portable = |text: &str| {
                if workspace.len() > 1 {
                    text.replace(&*workspace, WORKSPACE)
                } else {
                    text.to_owned()
                }
            };
            let guessed = conditions.args.iter().skip(entry.arguments.len());
            conditions.args =
                entry.arguments.iter().chain(guessed).map(|text| portable(text)).collect();
            let json = tools.as_ref().and_then(|tools| serde_json::to_string(tools).ok());
            tools = json.and_then(|json| serde_json::from_str(&portable(&json)).ok()).or(tools);
        }
        Self { seen, tools, conditions }
    }

    fn listed<'a>(&'a self, subject: &'a Subject, credentials: bool) -> Option<Listed<'a>> {
        let (server, version) = (subject.id.as_deref(), self.seen.version.as_deref());
        Some(Listed {
            server,
            version,
            tools: self.tools.as_ref()?,
            conditions: &self.conditions,
            credentials,
        })
    }
}
