//! The real listings, tool lists and READMEs that generated servers are cut from.

use std::fs;

use anyhow::{Context, Result};
use serde_json::Value;
use tooltally_census::{Listing, RegistryRecord};

use crate::corpus;

/// Shorter files in the corpus are pointers to a README, not READMEs.
const MIN_README_BYTES: usize = 1000;

pub(super) struct Shapes {
    pub listings: Vec<Listing>,
    pub subjects: Vec<Subject>,
    /// The tools of every subject, one subject after another.
    pub tools: Vec<Value>,
    pub readmes: Vec<String>,
}

/// What one real server is about.
pub(super) struct Subject {
    pub description: String,
    pub first_tool: usize,
    pub tool_count: usize,
}

impl Shapes {
    pub(super) fn load() -> Result<Self> {
        let records = json_lines("registry/servers.jsonl")?;
        let records = records.iter().filter_map(|record| RegistryRecord::read(record).ok());
        let listings = records.filter(|record| record.is_latest).map(|r| r.listing).collect();
        let (mut subjects, mut tools) = (Vec::new(), Vec::new());
        for server in json_lines("tool-lists/servers.jsonl")? {
            let listed = server["tools"].as_array().context("a server has no tools")?;
            let description = server["description"].as_str().unwrap_or_default().to_owned();
            subjects.push(Subject {
                description,
                first_tool: tools.len(),
                tool_count: listed.len(),
            });
            tools.extend_from_slice(listed);
        }
        let mut readmes = Vec::new();
        for folder in fs::read_dir(corpus("readmes")?)? {
            readmes.extend(fs::read_to_string(folder?.path().join("README.md")));
        }
        readmes.retain(|readme| readme.len() >= MIN_README_BYTES);
        readmes.sort_unstable();
        Ok(Self { listings, subjects, tools, readmes })
    }
}

fn json_lines(relative: &str) -> Result<Vec<Value>> {
    let path = corpus(relative)?;
    let text = fs::read_to_string(&path).with_context(|| format!("could not read {relative}"))?;
    Ok(text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}
