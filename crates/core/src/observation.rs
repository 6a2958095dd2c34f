//! Everything that one probe of one server found.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Hint, Item, Outcome, Reason, ToolSet, closed_list};

/// The result of probing a server. A server's failure is an observation, not an error.
///
/// In JSON, `reason` comes with the `outcome` that it implies.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Observation {
    /// The package version that was tried. A remote server or local command has none.
    pub version: Option<String>,
    /// When the registry says that version was published.
    pub published_at: Option<Timestamp>,
    /// What a user with no set-up would get, and why.
    #[serde(flatten, with = "with_outcome")]
    pub reason: Reason,
    /// One line on what happened. It may quote the server.
    pub detail: Option<String>,
    /// What to do next.
    pub hint: Option<Hint>,
    /// The protocol revision of the exchange.
    pub protocol: Option<String>,
    /// The tools, when a list was obtained under [`Self::conditions`].
    pub tools: Option<ToolSet>,
    /// The resources, when a list was obtained.
    pub resources: Option<Vec<Item>>,
    /// The resource templates, when a list was obtained.
    pub resource_templates: Option<Vec<Item>>,
    /// The prompts, when a list was obtained.
    pub prompts: Option<Vec<Item>>,
    /// [`ToolSet::description_sha256`] of `tools`.
    pub description_sha256: Option<String>,
    /// What went wrong without costing the result, and what a strict client would reject.
    pub warnings: Vec<String>,
    /// How each list went.
    pub lists: ListResults,
    /// What the server was given in the start that produced the lists.
    pub conditions: Conditions,
    /// What the server said of itself.
    pub handshake: Option<Handshake>,
    /// The grounds for the outcome.
    pub evidence: Evidence,
    /// How long each step took.
    pub timings: Timings,
}

impl Observation {
    /// An observation with a reason, that reason's usual hint, and nothing else yet.
    pub fn new(reason: Reason) -> Self {
        Self {
            version: None,
            published_at: None,
            reason,
            detail: None,
            hint: reason.hint().map(|_| Hint::Usual(reason)),
            protocol: None,
            tools: None,
            resources: None,
            resource_templates: None,
            prompts: None,
            description_sha256: None,
            warnings: Vec::new(),
            lists: ListResults::default(),
            conditions: Conditions::default(),
            handshake: None,
            evidence: Evidence::default(),
            timings: Timings::default(),
        }
    }

    /// Adds the line that says what happened.
    #[must_use]
    pub fn with_detail(mut self, detail: impl Into<String>) -> Self {
        self.detail = Some(detail.into());
        self
    }

    /// Says which version was probed.
    pub fn with_version(mut self, version: Option<String>) -> Self {
        self.version = version;
        self
    }

    /// Changes the reason, and the hint with it.
    pub fn set_reason(&mut self, reason: Reason) {
        self.reason = reason;
        self.hint = reason.hint().map(|_| Hint::Usual(reason));
    }

    /// Sets the tools, and their hash with them.
    pub fn set_tools(&mut self, tools: ToolSet) {
        self.description_sha256 = Some(tools.description_sha256());
        self.tools = Some(tools);
    }

    /// The outcome that the reason implies.
    pub fn outcome(&self) -> Outcome {
        self.reason.outcome()
    }

    /// Its reason and what happened, as one line.
    pub fn cause(&self) -> String {
        format!("{}: {}", self.reason, self.detail.as_deref().unwrap_or(self.reason.meaning()))
    }

    /// The tools, unless the list was cut short. Only whole lists can be compared.
    pub fn whole_tools(&self) -> Option<&ToolSet> {
        self.tools.as_ref().filter(|_| self.lists.tools != ListResult::CutShort)
    }

    /// Like [`Self::whole_tools`], but a server that declares no tools has an empty list.
    pub fn tools_to_compare(&self) -> Option<ToolSet> {
        self.whole_tools().cloned().or((self.reason == Reason::NoTools).then_some(ToolSet::EMPTY))
    }

    /// The tools of the start that gave the outcome, before any guessing.
    pub fn unaided_tools(&self) -> Option<&ToolSet> {
        static NONE_LISTED: ToolSet = ToolSet::EMPTY;
        match (self.conditions.guessed, self.outcome()) {
            (false, _) => self.tools.as_ref(),
            // Guessing follows a start that worked only when that start listed nothing.
            (true, Outcome::Worked) => Some(&NONE_LISTED),
            (true, _) => None,
        }
    }
}

/// What a server was given when it listed. Lists are comparable only under equal conditions.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Conditions {
    /// Its arguments. Those that the user gave may be secret, so never publish them.
    pub args: Vec<String>,
    /// The names of the variables or headers that were set, sorted.
    pub variables: Vec<String>,
    /// Whether a started package could reach the network.
    pub network: bool,
    /// Whether the prober added placeholders or documented arguments to get the list.
    pub guessed: bool,
}

impl fmt::Debug for Conditions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Conditions").field("args", &crate::text::masks(&self.args)))
            .field("variables", &self.variables)
            .field("network", &self.network)
            .field("guessed", &self.guessed)
            .finish()
    }
}

closed_list! {
    /// How one list request went.
    pub enum ListResult {
        /// It was not asked for, as there was no handshake or the connection was lost.
        NotAsked = "not_asked",
        /// The server does not declare the capability.
        NotDeclared = "not_declared",
        /// Every page came back.
        Listed = "listed",
        /// Some pages came back.
        CutShort = "cut_short",
        /// The server does not know the method.
        Unsupported = "unsupported",
        /// It gave an error or no answer.
        Failed = "failed",
    }
}

/// A result for each list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListResults {
    /// `tools/list`.
    pub tools: ListResult,
    /// `resources/list`.
    pub resources: ListResult,
    /// `resources/templates/list`.
    pub resource_templates: ListResult,
    /// `prompts/list`.
    pub prompts: ListResult,
}

impl Default for ListResults {
    fn default() -> Self {
        let none = ListResult::NotAsked;
        Self { tools: none, resources: none, resource_templates: none, prompts: none }
    }
}

closed_list! {
    /// How messages travelled.
    #[non_exhaustive]
    pub enum Transport {
        /// A child process's standard input and output.
        Stdio = "stdio",
        /// Streamable HTTP.
        StreamableHttp = "streamable-http",
        /// The older HTTP with server-sent events.
        Sse = "sse",
    }
}

/// What a server said of itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Handshake {
    /// How it was reached.
    pub transport: Transport,
    /// Its name and version, as sent.
    pub server_info: Value,
    /// Its instructions to the model.
    pub instructions: Option<String>,
    /// Its capabilities, as sent.
    pub capabilities: Value,
    /// The revisions that it spoke or advertised, oldest first.
    pub revisions: Vec<String>,
}

/// The grounds for an outcome. All text is the server's, cut to its head and tail.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Evidence {
    /// The program that was started, without its arguments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<String>,
    /// Its exit status; 128 plus the number of a signal that ended it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_status: Option<i32>,
    /// What it, or its installer, wrote to stderr.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    /// What it wrote to stdout that was not MCP.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stdout: String,
    /// The variables that it asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<String>,
    /// Whether its install scripts had to be run.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub install_scripts: bool,
    /// The HTTP status that decided the outcome.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub http_status: Option<u16>,
    /// The body of that HTTP answer.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub http_body: String,
    /// Its OAuth protected-resource metadata, when offered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oauth: Option<Value>,
}

/// Milliseconds spent on each step that was reached.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Timings {
    /// Resolving and installing.
    pub install_ms: Option<u64>,
    /// From starting or connecting to the end of the handshake.
    pub handshake_ms: Option<u64>,
    /// Fetching the lists.
    pub list_ms: Option<u64>,
}

mod with_outcome {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::{Outcome, Reason};

    #[derive(Serialize, Deserialize)]
    struct Pair {
        outcome: Outcome,
        reason: Reason,
    }

    pub(super) fn serialize<S: Serializer>(reason: &Reason, to: S) -> Result<S::Ok, S::Error> {
        Pair { outcome: reason.outcome(), reason: *reason }.serialize(to)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Reason, D::Error> {
        let Pair { outcome, reason } = Pair::deserialize(from)?;
        if reason.outcome() != outcome {
            return Err(D::Error::custom(format_args!("{reason} is not a reason for {outcome}")));
        }
        Ok(reason)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_round_trips_and_refuses_a_reason_of_another_outcome() {
        let mut seen = Observation::new(Reason::NeedsVariable);
        seen.set_tools(serde_json::from_str(r#"[{"z":1.0,"name":"a"}]"#).unwrap());
        let json = serde_json::to_string(&seen).unwrap();
        assert_eq!(serde_json::from_str::<Observation>(&json).unwrap(), seen);
        let mismatched = json.replace("needs_config", "worked");
        assert!(serde_json::from_str::<Observation>(&mismatched).is_err());
    }
}
