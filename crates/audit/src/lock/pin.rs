//! One server in a lock file.

use std::hash::{BuildHasher, RandomState};

use serde::ser::SerializeSeq;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};
use tooltally_core::{Conditions, Target, Tool, ToolSet, diff::Diff};

/// A server's whole tool list, and how it was obtained.
#[derive(Debug, Clone, Copy)]
pub struct ToolListing<'a> {
    /// Its id, which a local command lacks. It must hold no secret.
    pub server: Option<&'a str>,
    /// Its version, if it is a package.
    pub version: Option<&'a str>,
    /// Its tools.
    pub tools: &'a ToolSet,
    /// What it was given. The arguments are kept only as a salted hash.
    pub conditions: &'a Conditions,
    /// Whether its variables and headers had their real values.
    pub credentials: bool,
}

/// What a server listed when it was locked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    /// Its id, which a local command lacks.
    pub server: Option<String>,
    /// The version that was listed. Another with the same tools is no change.
    pub version: Option<String>,
    /// What it was given.
    pub conditions: PinnedConditions,
    /// Its tools. They are written sorted, with their keys in a fixed order.
    #[serde(serialize_with = "for_review")]
    pub tools: ToolSet,
}

/// The conditions of a listing, without anything secret.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PinnedConditions {
    /// A salt, a colon, and the SHA-256 of both it and the arguments, when there were any.
    pub arguments: Option<String>,
    /// The names of the variables or headers.
    pub variables: Vec<String>,
    /// Whether those had their real values.
    pub credentials: bool,
    /// Whether the server could reach the network.
    pub network: bool,
}

/// How a server differs from its pin.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PinChanges {
    /// How it is started differently, a sentence for each way.
    pub conditions: Vec<String>,
    /// How its tools differ.
    pub tools: Diff,
}

impl PinChanges {
    /// Whether it is as pinned.
    pub fn is_empty(&self) -> bool {
        self.conditions.is_empty() && self.tools.is_empty()
    }
}

impl Pin {
    pub(super) fn new(listed: &ToolListing<'_>, earlier: Option<&Self>) -> Self {
        let Conditions { args, variables, network, .. } = listed.conditions;
        let earlier_salt =
            earlier.and_then(|pin| Some(pin.conditions.arguments.as_ref()?.split_once(':')?.0));
        // A salt needs only to differ from other salts.
        let salt = earlier_salt
            .map_or_else(|| format!("{:016x}", RandomState::new().hash_one(())), str::to_owned);
        let hash = hex::encode(Sha256::digest(serde_json::json!([salt, args]).to_string()));
        Self {
            server: listed.server.map(str::to_owned),
            version: listed.version.map(str::to_owned),
            conditions: PinnedConditions {
                arguments: (!args.is_empty()).then(|| format!("{salt}:{hash}")),
                variables: variables.clone(),
                credentials: listed.credentials && !variables.is_empty(),
                network: *network,
            },
            tools: listed.tools.clone(),
        }
    }

    /// Compares a new listing with this one.
    pub fn compare(&self, listed: &ToolListing<'_>) -> PinChanges {
        let now = Self::new(listed, Some(self));
        let (old, new) = (&self.conditions, &now.conditions);
        // The first release left some tokens unmasked in ids, so mask the id again to compare it.
        let masked = |pin: &Self| {
            let target = pin.server.as_ref().and_then(|id| id.parse::<Target>().ok());
            target.map(|target| target.id().to_string()).or(pin.server.clone())
        };
        let id = |pin: &Self| masked(pin).unwrap_or_else(|| "a local command".into());
        let names =
            |names: &[String]| if names.is_empty() { "none".into() } else { names.join(", ") };
        let flag = |name: &str, now: bool| {
            format!("it was locked {} {name}", if now { "without" } else { "with" })
        };
        let differences = [
            (self.server != now.server && masked(self) != now.server)
                .then(|| format!("it was {}, and is now {}", id(self), id(&now))),
            (old.arguments != new.arguments).then(|| "its arguments changed".into()),
            (old.variables != new.variables).then(|| {
                let (old, new) = (names(&old.variables), names(&new.variables));
                format!("its variables or headers were {old}, and are now {new}")
            }),
            (old.credentials != new.credentials && old.variables == new.variables)
                .then(|| flag("credentials", new.credentials)),
            (old.network != new.network).then(|| flag("the network", new.network)),
        ];
        PinChanges {
            conditions: differences.into_iter().flatten().collect(),
            tools: Diff::between(&self.tools, listed.tools),
        }
    }
}

/// A tool with its name and description first, and the other keys sorted.
struct NameFirst(Map<String, Value>);

impl Serialize for NameFirst {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut members: Vec<_> = self.0.iter().collect();
        members.sort_by_key(|&(key, _)| (key != "name", key != "title", key != "description", key));
        to.collect_map(members)
    }
}

fn for_review<S: Serializer>(tools: &ToolSet, to: S) -> Result<S::Ok, S::Error> {
    let mut items: Vec<_> = tools.items().iter().collect();
    items.sort_by_cached_key(|item| {
        let tool = Tool::read(item);
        (tool.name().to_owned(), tool.definition())
    });
    let mut list = to.serialize_seq(None)?;
    for item in items {
        match serde_json::from_str(item.json()) {
            Ok(members) => list.serialize_element(&NameFirst(members))?,
            Err(_) => list.serialize_element(item)?,
        }
    }
    list.end()
}
