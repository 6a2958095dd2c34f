//! Comparing a project's servers with their pins.

use std::fmt;

use serde::Serialize;
use tooltally_core::{Observation, Reason};
use tooltally_mcp_probe::ProberOptions;

use crate::changes::Changes;
use crate::error::Result;
use crate::lock::{LockFile, Pin};
use crate::pinning::Answer;
use crate::project::{Event, Project};
use crate::subject::{Action, Subject};

/// How one server compares with its pin.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum CheckResult {
    /// It is as pinned.
    Unchanged,
    /// It differs, or has left the config.
    Changed,
    /// It is pinned, and gave no list.
    #[strum(serialize = "could not be listed")]
    NotListed,
    /// It has no pin.
    #[strum(serialize = "not pinned")]
    NotPinned,
    /// It has no pin, and cannot have one.
    #[strum(serialize = "not checked")]
    Skipped,
}

/// Something to know about a result, apart from changes to tools.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Note {
    /// It was locked with its credentials, and this check did not pass them.
    NeedsCredentials,
    /// It was locked with the network, and this check did not allow it.
    NeedsNetwork,
    /// It should be locked or left out.
    NeedsPin,
    /// This probe gave no list.
    Unlisted(Box<Observation>),
    /// Anything else, such as another version or other arguments.
    Text(String),
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NeedsCredentials => "it was locked with its credentials",
            Self::NeedsNetwork => "it was locked with the network",
            Self::NeedsPin => "lock it or, if it cannot be listed, leave it out",
            Self::Unlisted(seen) => return f.write_str(&seen.cause()),
            Self::Text(text) => text,
        })
    }
}

/// One server in a [`CheckReport`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ServerCheck {
    /// Its name in the config file or the lock file.
    pub name: String,
    /// Its id, which a local command lacks.
    pub server: Option<String>,
    /// How it compares.
    pub result: CheckResult,
    /// What else to know.
    pub notes: Vec<Note>,
    /// How its tools differ, if they were compared.
    pub changes: Option<Changes>,
}

/// The pinned servers, then those with no pin, then the pins that have no server.
#[derive(Debug, Clone)]
pub struct CheckReport(pub Vec<ServerCheck>);

impl CheckReport {
    /// How many servers have a result.
    pub fn count(&self, result: CheckResult) -> usize {
        self.0.iter().filter(|server| server.result == result).count()
    }

    /// Whether all is as pinned. `None` means that the check cannot tell: a pinned server could not
    /// be listed, or there was nothing to check.
    pub fn passed(&self) -> Option<bool> {
        let is_empty = self.count(CheckResult::Skipped) == self.0.len();
        let differing = self.count(CheckResult::Changed) + self.count(CheckResult::NotPinned);
        (!is_empty && self.count(CheckResult::NotListed) == 0).then_some(differing == 0)
    }
}

impl Project {
    /// Probes the selected servers that are pinned, and compares them with their pins. With
    /// `count_tokens`, the report also has the change in context cost.
    pub async fn check(
        mut self,
        pins: &LockFile,
        options: ProberOptions,
        count_tokens: bool,
        on_event: impl FnMut(Event<'_>),
    ) -> Result<CheckReport> {
        let (gone, network) = (self.only_pinned(pins)?, options.settings.network);
        let unpinned =
            self.subjects.extract_if(.., |subject| !pins.servers.contains_key(subject.name()));
        let unpinned: Vec<_> = unpinned.map(|subject| without_a_pin(&subject)).collect();
        let compared = self.list(options, on_event).await.into_iter().map(|answer| {
            let subject = answer.subject;
            let pin = &pins.servers[subject.name()];
            // The lock file is untrusted, so it cannot grant credentials or the network itself.
            if pin.conditions.credentials && !self.selection.with_credentials {
                row(subject, CheckResult::NotListed, Note::NeedsCredentials)
            } else if pin.conditions.network && !network {
                row(subject, CheckResult::NotListed, Note::NeedsNetwork)
            } else {
                compare(answer, pin, count_tokens)
            }
        });
        let gone = gone.into_iter().map(|name| {
            let notes = vec![Note::Text("it is pinned, but is no longer in the config".into())];
            let server = pins.servers[&name].server.clone();
            ServerCheck { name, server, result: CheckResult::Changed, notes, changes: None }
        });
        Ok(CheckReport(compared.chain(unpinned).chain(gone).collect()))
    }
}

fn compare(answer: Answer<'_>, pin: &Pin, count_tokens: bool) -> ServerCheck {
    let subject = answer.subject;
    let Some(listed) = answer.listed() else {
        return row(subject, CheckResult::NotListed, Note::Unlisted(Box::new(answer.seen)));
    };
    let found = pin.compare(&listed);
    let result = if found.is_empty() { CheckResult::Unchanged } else { CheckResult::Changed };
    let versions = pin.version.as_deref().zip(listed.version).filter(|(old, new)| old != new);
    let version = versions.map(|(old, new)| format!("it was version {old}, and is now {new}"));
    let notes = found.conditions.into_iter().chain(version).map(Note::Text).collect();
    let mut changes = Changes::of_diff(found.tools, &pin.tools, listed.tools);
    if count_tokens {
        changes.count_tokens(&pin.tools, listed.tools);
    }
    let (name, server) = (subject.name().to_owned(), subject.id.clone());
    ServerCheck { name, server, result, notes, changes: Some(changes) }
}

fn without_a_pin(subject: &Subject) -> ServerCheck {
    let why = match &subject.action {
        Action::Settled(seen) if seen.reason == Reason::Disabled => "it is switched off".into(),
        Action::Settled(seen) if seen.reason.is_not_for_probing() => {
            seen.detail.clone().unwrap_or_default()
        }
        _ => return row(subject, CheckResult::NotPinned, Note::NeedsPin),
    };
    row(subject, CheckResult::Skipped, Note::Text(why))
}

fn row(subject: &Subject, result: CheckResult, note: Note) -> ServerCheck {
    let (name, server) = (subject.name().to_owned(), subject.id.clone());
    ServerCheck { name, server, result, notes: vec![note], changes: None }
}
