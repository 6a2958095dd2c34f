//! The corpus of real data that `TOOLTALLY_CORPUS` names.
#![allow(dead_code, reason = "each feature's tests use a part of it")]

use serde::Deserialize;
use serde_json::Value;
pub(crate) use tooltally_test_support::corpus as path;

pub(crate) fn read(relative: &str) -> String {
    std::fs::read_to_string(path(relative)).unwrap()
}

#[derive(Deserialize)]
pub(crate) struct Server {
    pub name: String,
    pub description: String,
    /// Model-labelled by the data's publisher.
    pub category: Option<String>,
    pub tools: Vec<Value>,
}

pub(crate) fn servers() -> Vec<Server> {
    read("tool-lists/servers.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

pub(crate) fn member<'a>(tool: &'a Value, key: &str) -> &'a str {
    tool[key].as_str().unwrap_or_default()
}
