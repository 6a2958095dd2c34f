//! Listing a project's servers in the form that is pinned, and pinning them.

use tooltally_core::{Conditions, Observation, Reason, ToolSet};
use tooltally_mcp_probe::ProberOptions;

use crate::changes::RuleMatch;
use crate::error::Result;
use crate::lock::{LockFile, ToolListing};
use crate::project::{Event, Project};
use crate::subject::Subject;

/// Stands for the project's folder, which differs from machine to machine.
const WORKSPACE: &str = "${workspaceFolder}";

/// What became of one server's pin.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum LockResult {
    /// It has a pin for the first time.
    Pinned,
    /// It listed what was pinned.
    Unchanged,
    /// It listed something else, which is now pinned.
    Updated,
    /// It could not be listed, so its old pin stays.
    Kept,
    /// It is switched off or gone, and so is its pin.
    Removed,
    /// It could not be listed, and has no pin.
    #[strum(serialize = "not pinned")]
    NotPinned,
}

/// One server in the report of [`Project::lock`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ServerLock {
    /// Its name in the config file and the lock file.
    pub name: String,
    /// Its id, which a local command lacks.
    pub server: Option<String>,
    /// What became of its pin.
    pub result: LockResult,
    /// The text rules that match now, and did not match the old pin.
    pub new_text_rules: Vec<RuleMatch>,
    /// Its probe, if that gave no list.
    pub unlisted: Option<Observation>,
}

impl ServerLock {
    /// Whether it should have given a list, and did not.
    pub fn has_failed(&self) -> bool {
        let is_failure = |seen: &Observation| {
            self.result == LockResult::Kept || !seen.reason.is_not_for_probing()
        };
        self.unlisted.as_ref().is_some_and(is_failure)
    }
}

impl Project {
    /// Probes the selected servers, and brings their pins up to date. The caller saves the pins.
    pub async fn lock(
        self,
        pins: &mut LockFile,
        options: ProberOptions,
        on_event: impl FnMut(Event<'_>),
    ) -> Result<Vec<ServerLock>> {
        let gone = self.only_pinned(pins)?;
        let mut report = Vec::new();
        for answer in self.list(options, on_event).await {
            let subject = answer.subject;
            let (name, is_disabled) = (subject.name(), answer.seen.reason == Reason::Disabled);
            let (old, listed) = (pins.servers.get(name), answer.listed());
            let result = match (old, &listed) {
                (Some(old), Some(new)) if old.compare(new).is_empty() => LockResult::Unchanged,
                (Some(_), Some(_)) => LockResult::Updated,
                (None, Some(_)) => LockResult::Pinned,
                (Some(_), None) if is_disabled => LockResult::Removed,
                (Some(_), None) => LockResult::Kept,
                (None, None) => LockResult::NotPinned,
            };
            let before = old.map(|old| old.tools.clone()).unwrap_or_default();
            let new_text_rules =
                listed.map_or(Vec::new(), |new| RuleMatch::between(&before, new.tools));
            match listed {
                Some(listed) => pins.pin(name, &listed),
                None if is_disabled => drop(pins.servers.remove(name)),
                None => {}
            }
            let unlisted = (answer.tools.is_none() && !is_disabled).then_some(answer.seen);
            let (name, server) = (name.to_owned(), subject.id.clone());
            report.push(ServerLock { name, server, result, new_text_rules, unlisted });
        }
        report.extend(gone.into_iter().map(|name| {
            let (server, result) =
                (pins.servers.remove(&name).and_then(|pin| pin.server), LockResult::Removed);
            ServerLock { name, server, result, new_text_rules: Vec::new(), unlisted: None }
        }));
        Ok(report)
    }

    /// Checks the selection, and returns the selected names that only the lock file has.
    pub(crate) fn only_pinned(&self, pins: &LockFile) -> Result<Vec<String>> {
        self.check_names(&Vec::from_iter(pins.servers.keys().map(String::as_str)))?;
        let selected = pins.servers.keys().filter(|name| self.selection.includes(name));
        let gone =
            selected.filter(|name| self.subjects.iter().all(|subject| subject.name() != *name));
        Ok(gone.cloned().collect())
    }

    /// Lists the subjects, in their order.
    pub(crate) async fn list(
        &self,
        options: ProberOptions,
        on_event: impl FnMut(Event<'_>),
    ) -> Vec<Answer<'_>> {
        let credentials = self.selection.with_credentials;
        let results = self.observe(options, on_event).await.into_iter();
        results.map(|(subject, seen)| Answer::new(subject, seen, credentials)).collect()
    }
}

/// A server's answer, in the form that is pinned.
pub(crate) struct Answer<'a> {
    pub subject: &'a Subject,
    pub seen: Observation,
    tools: Option<ToolSet>,
    conditions: Conditions,
    credentials: bool,
}

impl<'a> Answer<'a> {
    fn new(subject: &'a Subject, seen: Observation, credentials: bool) -> Self {
        let (mut tools, mut conditions) = (seen.tools_to_compare(), seen.conditions.clone());
        if let Some(entry) = &subject.entry {
            let workspace = entry.workspace.to_string_lossy();
            // A workspace of `/` would match inside every path, so it is not replaced.
            let portable = |text: &str| match &*workspace {
                "" | "/" => text.to_owned(),
                folder => text.replace(folder, WORKSPACE),
            };
            let guessed = conditions.args.iter().skip(entry.arguments.len());
            conditions.args =
                entry.arguments.iter().chain(guessed).map(|text| portable(text)).collect();
            let json = tools.as_ref().and_then(|tools| serde_json::to_string(tools).ok());
            tools = json.and_then(|json| serde_json::from_str(&portable(&json)).ok()).or(tools);
        }
        Self { subject, seen: subject.mask_arguments(seen), tools, conditions, credentials }
    }

    pub(crate) fn listed(&self) -> Option<ToolListing<'_>> {
        Some(ToolListing {
            server: self.subject.id.as_deref(),
            version: self.seen.version.as_deref(),
            tools: self.tools.as_ref()?,
            conditions: &self.conditions,
            credentials: self.credentials,
        })
    }
}
