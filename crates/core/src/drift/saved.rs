//! Reading a `tools/list` result as people save it.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use crate::{Item, Reason, Tool, ToolSet, json::JsonError};

/// Why a file holds no tool list.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SavedListError {
    /// The bytes are not UTF-8.
    #[error("it is not UTF-8 text; save it as UTF-8")]
    Encoding,
    /// The text is not JSON. The message has the line and column.
    #[error("it is not valid JSON: {0}")]
    Syntax(JsonError),
    /// The JSON has none of the known shapes.
    #[error("it holds no tool list; expected an array of tools, or an object with `tools`")]
    NoList,
    /// The file records an exchange that gave no list.
    #[error("it records a listing that failed, so it holds no tool list")]
    FailedListing,
    /// The last page points to another.
    #[error("its last page has a `nextCursor`, so the list is incomplete; append the other pages")]
    Incomplete,
    /// The file records a probe that got only some of the pages.
    #[error("it records a listing that was cut short, so the list is incomplete")]
    CutShort,
    /// The file has more than one whole list.
    #[error("it holds more than one tool list; save each in a file of its own")]
    Several,
    /// An array of something other than tools.
    #[error("its entries have no `name`, so it is not a tool list")]
    NotTools,
}

/// Reads a saved tool list, keeping each tool verbatim.
///
/// It accepts an array of tools, a result (`{"tools": […]}`, which includes a line of
/// `tooltally probe --json`), a JSON-RPC response, a transcript or event stream with the pages of
/// one list, and one tool a line. A byte-order mark is ignored.
///
/// ```
/// # use tooltally_core::drift::read_tool_list;
/// let saved = br#"{"jsonrpc":"2.0","id":2,"result":{"tools":[{"name":"tide"}]}}"#;
/// assert_eq!(read_tool_list(saved)?.len(), 1);
/// # Ok::<(), tooltally_core::drift::SavedListError>(())
/// ```
pub fn read_tool_list(bytes: &[u8]) -> Result<ToolSet, SavedListError> {
    let text = str::from_utf8(bytes).map_err(|_| SavedListError::Encoding)?;
    let text = text.trim_start_matches('\u{feff}');
    let events = event_data(text);
    let mut list = List::default();
    for value in serde_json::Deserializer::from_str(events.as_deref().unwrap_or(text)).into_iter() {
        list.add(value.map_err(|error| SavedListError::Syntax(error.into()))?)?;
    }
    list.finish()
}

/// The `data:` of server-sent events, each on its own line so that errors keep their position.
fn event_data(text: &str) -> Option<String> {
    let is_stream = text.lines().any(|line| line.starts_with("data:"));
    let data = text.lines().map(|line| line.strip_prefix("data:").unwrap_or_default());
    is_stream.then(|| data.collect::<Vec<_>>().join("\n"))
}

#[derive(Default)]
struct List {
    items: Vec<Item>,
    /// Whether the latest page had no `nextCursor`. `None` until a page is read.
    is_complete: Option<bool>,
    failed: bool,
    loose_tools: Vec<Item>,
}

type Members<'a> = BTreeMap<String, &'a RawValue>;

impl List {
    fn add(&mut self, value: &RawValue) -> Result<(), SavedListError> {
        let Ok(entries) = serde_json::from_str::<Vec<&RawValue>>(value.get()) else {
            return self.add_message(value);
        };
        let is_message = |entry: &&RawValue| {
            let entry = members(entry);
            ["jsonrpc", "result", "tools"].iter().any(|key| entry.contains_key(*key))
                && !entry.contains_key("inputSchema")
        };
        if entries.first().is_some_and(is_message) {
            entries.into_iter().try_for_each(|entry| self.add_message(entry))
        } else {
            self.add_page(value.get(), None)
        }
    }

    fn add_message(&mut self, value: &RawValue) -> Result<(), SavedListError> {
        let outer = members(value);
        let result = outer.get("result").map(|result| members(result));
        let message = result.as_ref().unwrap_or(&outer);
        match message.get("tools") {
            Some(_) if gives_reason(&outer, Reason::ListCutShort) => {
                return Err(SavedListError::CutShort);
            }
            Some(tools) if tools.get().starts_with('[') => {
                let cursor = message.get("nextCursor").map(|cursor| cursor.get());
                return self.add_page(tools.get(), cursor);
            }
            Some(_) if gives_reason(&outer, Reason::NoTools) => return self.add_page("[]", None),
            Some(tools) => self.failed |= tools.get() == "null",
            None if outer.contains_key("error") => self.failed = true,
            None if outer.contains_key("name") && outer.contains_key("inputSchema") => {
                self.loose_tools.push(value.to_owned().into());
            }
            None => {}
        }
        Ok(())
    }

    fn add_page(&mut self, tools: &str, next_cursor: Option<&str>) -> Result<(), SavedListError> {
        if self.is_complete == Some(true) {
            return Err(SavedListError::Several);
        }
        self.is_complete = Some(matches!(next_cursor, None | Some("null" | "\"\"")));
        let tools: Vec<Item> =
            serde_json::from_str(tools).map_err(|error| SavedListError::Syntax(error.into()))?;
        self.items.extend(tools);
        Ok(())
    }

    fn finish(self) -> Result<ToolSet, SavedListError> {
        let is_named = |item| !Tool::read(item).name.is_null();
        let holds_tools = || self.items.is_empty() || self.items.iter().any(is_named);
        match self.is_complete {
            Some(false) => Err(SavedListError::Incomplete),
            Some(true) if holds_tools() => Ok(self.items.into()),
            Some(true) => Err(SavedListError::NotTools),
            None if !self.loose_tools.is_empty() => Ok(self.loose_tools.into()),
            None if self.failed => Err(SavedListError::FailedListing),
            None => Err(SavedListError::NoList),
        }
    }
}

/// The members of an object; anything else has none.
fn members(value: &RawValue) -> Members<'_> {
    serde_json::from_str(value.get()).unwrap_or_default()
}

/// Whether this is a line of `tooltally probe --json` with that reason.
fn gives_reason(line: &Members, reason: Reason) -> bool {
    line.get("reason").is_some_and(|text| text.get().trim_matches('"') == reason.as_str())
}
