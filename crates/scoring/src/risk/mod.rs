//! What a server may need or reach: five signals, each either "yes" with its evidence, or unknown.
//!
//! A signal is never "no", because text can leave things out.
//!
//! ```
//! use tooltally_scoring::risk::{Hints, Origin, Profile, Signal};
//!
//! let mut risks = Profile::default();
//! risks.add_text(Origin::Readme, "# Setup\nSet TRACKER_API_KEY before you start it.");
//! risks.add_tool("delete_issue", Hints::default());
//!
//! let quote = |signal| risks.get(signal).map(|evidence| evidence.quote.as_str());
//! assert_eq!(quote(Signal::ApiTokens), Some("Set TRACKER_API_KEY before you start it."));
//! assert_eq!(quote(Signal::ExternalWrites), Some("delete_issue"));
//! assert_eq!(quote(Signal::Database), None);
//! ```

mod prose;
mod tools;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::named::named;
use crate::quote;

const QUOTE_BYTES: usize = 140;

named! {
    /// Something that a server may need or reach.
    #[non_exhaustive]
    pub enum Signal {
        /// It takes an API key, token or password.
        ApiTokens = "api_tokens",
        /// It reads or writes local files.
        Filesystem = "filesystem",
        /// It creates, changes or sends things in another system.
        ExternalWrites = "external_writes",
        /// It connects to a database.
        Database = "database",
        /// It uses the network.
        Network = "network",
    }
}

named! {
    /// Where evidence was found, from the most direct to the least.
    pub enum Origin {
        /// The address that it is served at.
        Address = "address",
        /// A tool's annotations.
        Annotation = "annotation",
        /// A variable, header or argument that it is started with.
        Variable = "variable",
        /// A tool's name.
        Tool = "tool",
        /// Its description.
        Description = "description",
        /// Its README.
        Readme = "readme",
    }
}

/// Why a signal is "yes".
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// Where it was found.
    pub origin: Origin,
    /// The words, on one line. They are a stranger's, so escape them wherever they are shown.
    pub quote: String,
}

/// The annotations that a tool declares. An absent one is no evidence either way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Hints {
    /// `readOnlyHint`.
    pub read_only: Option<bool>,
    /// `destructiveHint`.
    pub destructive: Option<bool>,
    /// `openWorldHint`.
    pub open_world: Option<bool>,
}

/// The evidence for each signal: the first that was found in the most direct [`Origin`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    signals: BTreeMap<Signal, Evidence>,
    destructive: Option<Evidence>,
}

/// What a piece of evidence shows.
#[derive(Debug, Clone, Copy)]
enum Hit {
    Signal(Signal),
    Destructive,
}

impl Profile {
    /// Looks for evidence in prose, a command, or the name of a variable. A mention that is
    /// denied, as in "no API key is needed", is passed over.
    pub fn add_text(&mut self, origin: Origin, text: &str) {
        for (finding, line, at) in prose::findings(text) {
            self.note(finding, origin, || quote::around(line, at, QUOTE_BYTES));
        }
    }

    /// Looks for evidence in a tool's name and annotations.
    pub fn add_tool(&mut self, name: &str, hints: Hints) {
        let shown = || quote::around(name, 0, QUOTE_BYTES);
        for (finding, hint) in tools::from_hints(hints) {
            self.note(finding, Origin::Annotation, || format!("{}: {hint}", shown()));
        }
        for finding in tools::from_name(name, hints) {
            self.note(finding, Origin::Tool, shown);
        }
    }

    /// Notes that the server is reached over the network, at `url`.
    pub fn add_remote(&mut self, url: &str) {
        let network = Hit::Signal(Signal::Network);
        self.note(network, Origin::Address, || quote::around(url, 0, QUOTE_BYTES));
    }

    /// Adds the evidence of another profile of the same server.
    pub fn merge(&mut self, other: &Self) {
        let signals = other.iter().map(|(signal, evidence)| (Hit::Signal(signal), evidence));
        let destructive = other.destructive().map(|evidence| (Hit::Destructive, evidence));
        for (finding, evidence) in signals.chain(destructive) {
            self.note(finding, evidence.origin, || evidence.quote.clone());
        }
    }

    /// The evidence for a signal, or `None` if it is unknown.
    pub fn get(&self, signal: Signal) -> Option<&Evidence> {
        self.signals.get(&signal)
    }

    /// The signals that are "yes", in the order of [`Signal::ALL`].
    pub fn iter(&self) -> impl Iterator<Item = (Signal, &Evidence)> {
        self.signals.iter().map(|(&signal, evidence)| (signal, evidence))
    }

    /// Evidence that it can delete, deploy or run arbitrary commands, which lowers its safety.
    pub fn destructive(&self) -> Option<&Evidence> {
        self.destructive.as_ref()
    }

    fn note(&mut self, finding: Hit, origin: Origin, quote: impl FnOnce() -> String) {
        let held = match finding {
            Hit::Signal(signal) => self.get(signal),
            Hit::Destructive => self.destructive(),
        };
        if held.is_none_or(|held| origin < held.origin) {
            let evidence = Evidence { origin, quote: quote() };
            match finding {
                Hit::Signal(signal) => self.signals.insert(signal, evidence),
                Hit::Destructive => self.destructive.replace(evidence),
            };
        }
    }
}
