//! Scanning one file, as tool lists if it holds any and as text if not.

use std::path::PathBuf;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tooltally_core::drift::{SavedListError, read_tool_list};
use tooltally_core::{Item, Tool, ToolSet, limited};
use tooltally_scoring::rules::{self, Match, Severity};

use crate::error::{Error, Result};
use crate::input;

const MAX_FILE: u64 = 1 << 30;
/// How much of a file in a folder is read to tell whether it is text.
const HEAD_BYTES: u64 = 4096;

pub(super) struct Source {
    pub path: PathBuf,
    /// Whether the user named it, rather than its folder.
    pub is_named: bool,
}

/// What was found in one file.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Scanned {
    /// The file's name.
    pub path: String,
    /// How many tools it lists. A text has none.
    pub tools: usize,
    /// The matches of the text rules.
    pub matches: Vec<TextMatch>,
    /// The ids of its servers that have no tool list, where it gives one.
    pub without_a_list: Vec<Option<String>>,
}

/// A match of a text rule, and its place.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct TextMatch {
    /// The file's name.
    pub path: String,
    /// The line, in a text.
    pub line: Option<usize>,
    /// The server, in a file that names its servers.
    pub server: Option<String>,
    /// The tool, in a list.
    pub tool: Option<String>,
    /// The rule's id.
    pub rule: &'static str,
    /// The rule's severity.
    pub severity: Severity,
    /// What the matching text does.
    pub summary: &'static str,
    /// The text that matches.
    pub excerpt: String,
}

impl TextMatch {
    fn new(path: &str, server: Option<&String>, tool: Option<&str>, found: Match) -> Self {
        let rules::Rule { id: rule, severity, summary, .. } = *found.rule;
        Self {
            path: path.into(),
            line: None,
            server: server.cloned(),
            tool: tool.map(str::to_owned),
            rule,
            severity,
            summary,
            excerpt: found.excerpt,
        }
    }
}

/// A line of `tooltally probe --json`, or of any file with one server a line.
#[derive(Default, Deserialize)]
struct ProbeLine {
    server: Option<String>,
    name: Option<String>,
    // Required, though it may be null, so that other JSON is not taken for an empty list.
    #[serde(deserialize_with = "Option::deserialize")]
    tools: Option<ToolSet>,
    handshake: Option<Handshake>,
}

/// What a server tells the model about itself.
#[derive(Deserialize)]
struct Handshake {
    instructions: Option<String>,
}

impl ProbeLine {
    fn id(&self) -> Option<&String> {
        self.server.as_ref().or(self.name.as_ref())
    }

    fn has_schemas(&self) -> bool {
        self.tools.iter().flat_map(ToolSet::tools).any(|tool| !tool.input_schema.is_null())
    }
}

/// Gives `None` for a binary file in a folder.
pub(super) fn scan(source: &Source) -> Result<Option<Scanned>> {
    if !source.is_named && starts_as_binary(source) {
        return Ok(None);
    }
    let path = input::name(&source.path);
    let bytes = input::read(&source.path, MAX_FILE)?;
    // A stray byte must not keep the rest of a file from being read.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    if is_binary(&text) {
        return Err(Error::NotText(path));
    }
    if source.is_named && text.trim().is_empty() {
        return Err(Error::Empty(path));
    }
    let is_json = source.path.extension().is_some_and(|end| end == "json" || end == "jsonl");
    match tool_lists(&text) {
        // JSON found in a folder is a tool list only if it has schemas. Otherwise it is text.
        Ok(lists) if source.is_named || lists.iter().any(ProbeLine::has_schemas) => {
            Ok(Some(scan_lists(&path, &lists)))
        }
        Err(error) if source.is_named && (is_json || text.trim_start().starts_with('{')) => {
            Err(Error::NotAToolList(path, error))
        }
        _ => {
            let with_line = |found: Match| TextMatch {
                line: Some(found.line),
                ..TextMatch::new(&path, None, None, found)
            };
            let matches = rules::scan(&text).into_iter().map(with_line).collect();
            Ok(Some(Scanned { path, tools: 0, matches, without_a_list: Vec::new() }))
        }
    }
}

fn starts_as_binary(source: &Source) -> bool {
    let head = std::fs::File::open(&source.path).and_then(|file| limited::head(file, HEAD_BYTES));
    head.is_ok_and(|head| is_binary(&encoding_rs::UTF_8.decode(&head).0))
}

/// Whether over a tenth of its start is NULs or invalid UTF-8. A lower threshold would let a few
/// such bytes hide a text from the scan.
fn is_binary(text: &str) -> bool {
    let head = || text.chars().take(HEAD_BYTES as usize);
    10 * head().filter(|&c| c == '\0' || c == char::REPLACEMENT_CHARACTER).count() > head().count()
}

fn tool_lists(text: &str) -> std::result::Result<Vec<ProbeLine>, SavedListError> {
    let lines = serde_json::Deserializer::from_str(text).into_iter();
    match lines.collect::<serde_json::Result<Vec<ProbeLine>>>() {
        Ok(servers) if servers.iter().any(|line| line.tools.is_some()) => Ok(servers),
        _ => {
            let tools = Some(read_tool_list(text.as_bytes())?);
            Ok(vec![ProbeLine { tools, ..ProbeLine::default() }])
        }
    }
}

fn scan_lists(path: &str, lists: &[ProbeLine]) -> Scanned {
    let items = lists.iter().flat_map(|line| {
        line.tools.iter().flat_map(ToolSet::items).map(move |item| (line.id(), item))
    });
    let items: Vec<(_, &Item)> = items.collect();
    let matches = items.par_iter().flat_map_iter(|&(server, item)| {
        let tool = Tool::read(item);
        let found = rules::scan(&tool.text()).into_iter();
        found.map(move |found| TextMatch::new(path, server, Some(tool.name()), found))
    });
    let mut matches: Vec<_> = matches.collect();
    for line in lists {
        let instructions = line.handshake.iter().filter_map(|it| it.instructions.as_deref());
        let found = instructions.flat_map(rules::scan);
        matches.extend(found.map(|found| TextMatch::new(path, line.id(), None, found)));
    }
    let unlisted = lists.iter().filter(|line| line.tools.is_none());
    let without_a_list = unlisted.map(|line| line.id().cloned()).collect();
    Scanned { path: path.to_owned(), tools: items.len(), matches, without_a_list }
}
