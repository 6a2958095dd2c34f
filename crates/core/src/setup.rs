//! What a server's publisher says it needs in order to start.

use serde::{Deserialize, Serialize};

/// The variables and arguments that a registry entry or README documents for a server.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    /// Environment variables, in the order documented.
    pub variables: Vec<Variable>,
    /// Alternative argument lists, likeliest first. An argument whose value the user must supply
    /// is written `<its name>`.
    pub arguments: Vec<Vec<String>>,
}

/// A documented environment variable.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Whether the publisher says that the server cannot start without it.
    pub required: bool,
    /// A default or sample value, which shows the expected shape.
    pub example: Option<String>,
}
