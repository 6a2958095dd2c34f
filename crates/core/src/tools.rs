//! Tool definitions, kept as the server sent them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, value::RawValue};
use sha2::{Digest, Sha256};

use crate::canonical::Canonical;
use crate::json::without_lone_surrogates;

/// One entry of a list, verbatim apart from line breaks between JSON tokens.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "Box<RawValue>")]
pub struct Item(Box<RawValue>);

impl Item {
    /// The entry as JSON text on one line.
    pub fn json(&self) -> &str {
        self.0.get()
    }
}

impl From<Box<RawValue>> for Item {
    fn from(raw: Box<RawValue>) -> Self {
        if !raw.get().contains('\n') && !raw.get().contains('\r') {
            return Self(raw);
        }
        // JSON strings cannot hold raw line breaks, so these and their indentation are layout.
        let joined = raw.get().split(['\n', '\r']).map(str::trim_ascii).collect();
        Self(RawValue::from_string(joined).unwrap_or(raw))
    }
}

impl PartialEq for Item {
    fn eq(&self, other: &Self) -> bool {
        self.json() == other.json()
    }
}

impl Eq for Item {}

/// A parsed view of a tool. Members are loosely typed, because servers send anything; an absent
/// one is `Null`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tool {
    /// The name that callers use.
    pub name: Value,
    /// The name that people see.
    pub title: Value,
    /// What the model is told about the tool.
    pub description: Value,
    /// The JSON Schema of its parameters.
    pub input_schema: Value,
    /// The JSON Schema of its result.
    pub output_schema: Value,
    /// Behavioural hints, such as `readOnlyHint`.
    pub annotations: Value,
}

impl Tool {
    /// Reads an item. One that is not a JSON object gives a tool with no members.
    pub fn read(item: &Item) -> Self {
        // Through `Value`, so that a repeated key keeps its last value as it does in clients.
        let mut members: Map<String, Value> = (serde_json::from_str(item.json()).ok())
            .or_else(|| read_leniently(item.json()))
            .unwrap_or_default();
        let mut take = |key| members.remove(key).unwrap_or_default();
        Self {
            name: take("name"),
            title: take("title"),
            description: take("description"),
            input_schema: take("inputSchema"),
            output_schema: take("outputSchema"),
            annotations: take("annotations"),
        }
    }

    /// The name, or `""` when it is not a string.
    pub fn name(&self) -> &str {
        self.name.as_str().unwrap_or_default()
    }

    /// The description, or `""` when it is not a string.
    pub fn description(&self) -> &str {
        self.description.as_str().unwrap_or_default()
    }

    /// Everything that a model or a person may read in it, one paragraph to a string: its name,
    /// title and description, then the strings and parameter names of its schemas and annotations.
    ///
    /// ```
    /// # use tooltally_core::ToolSet;
    /// let json = r#"[{"name":"add","inputSchema":{"type":"object","properties":{"a":{"title":"First"}}}}]"#;
    /// let tools: ToolSet = serde_json::from_str(json)?;
    /// assert_eq!(tools.tools().next().unwrap().text(), "add\n\na\n\nFirst\n\n");
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    pub fn text(&self) -> String {
        const KEYWORDS: [&str; 7] =
            ["type", "properties", "description", "title", "required", "object", "string"];
        fn gather(value: &Value, text: &mut String) {
            match value {
                Value::String(string) => add(string, text),
                Value::Array(items) => items.iter().for_each(|item| gather(item, text)),
                Value::Object(members) => members.iter().for_each(|(key, member)| {
                    add(key, text);
                    gather(member, text);
                }),
                _ => {}
            }
        }
        fn add(string: &str, text: &mut String) {
            if !KEYWORDS.contains(&string) {
                text.extend([string, "\n\n"]);
            }
        }

        let Self { name, title, description, input_schema, output_schema, annotations } = self;
        let mut text = String::new();
        for member in [name, title, description, input_schema, output_schema, annotations] {
            gather(member, &mut text);
        }
        text
    }

    /// The RFC 8785 form of what a model is given: name, description and input schema.
    pub fn definition(&self) -> String {
        String::from_utf8(Definition::of(self).bytes()).unwrap_or_default()
    }
}

/// The members of a tool that its hash covers.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Definition {
    #[serde(default)]
    name: Value,
    description: Option<Canonical>,
    input_schema: Option<Canonical>,
}

impl Definition {
    fn of(tool: &Tool) -> Self {
        Self {
            name: tool.name.clone(),
            description: canonical(&tool.description),
            input_schema: canonical(&tool.input_schema),
        }
    }

    /// The same as `of`, but quicker for an item that is well formed.
    fn read(item: &Item) -> Self {
        let object = Some(item.json()).filter(|json| json.starts_with('{'));
        (object.and_then(|json| serde_json::from_str(json).ok()))
            .unwrap_or_else(|| Self::of(&Tool::read(item)))
    }

    fn bytes(&self) -> Vec<u8> {
        let name = canonical(&self.name);
        let members = [
            (r#""description":"#, &self.description),
            (r#""inputSchema":"#, &self.input_schema),
            (r#""name":"#, &name),
        ];
        let mut pieces: Vec<&[u8]> = vec![b"{"];
        for (key, value) in members {
            if let Some(Canonical(value)) = value {
                let comma: &[u8] = if pieces.len() > 1 { b"," } else { b"" };
                pieces.extend([comma, key.as_bytes(), value]);
            }
        }
        pieces.push(b"}");
        pieces.concat()
    }
}

/// `None` for null. Only non-finite numbers could fail, and a `Value` holds none.
fn canonical(value: &Value) -> Option<Canonical> {
    Option::deserialize(value).unwrap_or_default()
}

/// Reads an object that clients accept and `Value` does not, so that changes to it still show.
/// A member with a number out of range, or nested too deeply, is kept as its text.
fn read_leniently(json: &str) -> Option<Map<String, Value>> {
    let json = without_lone_surrogates(json);
    let members: BTreeMap<String, &RawValue> = serde_json::from_str(&json).ok()?;
    let read = |raw: &RawValue| serde_json::from_str(raw.get()).unwrap_or(raw.get().into());
    Some(members.into_iter().map(|(name, raw)| (name, read(raw))).collect())
}

/// The tools of one `tools/list` exchange, in the server's order.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ToolSet(Vec<Item>);

impl ToolSet {
    /// No tools.
    pub const EMPTY: Self = Self(Vec::new());

    /// The entries as sent.
    pub fn items(&self) -> &[Item] {
        &self.0
    }

    /// Parses each entry.
    pub fn tools(&self) -> impl Iterator<Item = Tool> + '_ {
        self.0.iter().map(Tool::read)
    }

    /// How many entries there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether the server listed nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The hex SHA-256 of the sorted array of [`Tool::definition`]s. The order of tools and of
    /// keys never changes it.
    ///
    /// ```
    /// # use tooltally_core::ToolSet;
    /// let a: ToolSet = serde_json::from_str(r#"[{"name":"x","description":null},{"name":"y"}]"#)?;
    /// let b: ToolSet = serde_json::from_str(r#"[{"name":"y"},{"title":"X","name":"x"}]"#)?;
    /// assert_eq!(a.description_sha256(), b.description_sha256());
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    pub fn description_sha256(&self) -> String {
        let keyed =
            |tool: Definition| (tool.name.as_str().unwrap_or_default().to_owned(), tool.bytes());
        let mut definitions: Vec<_> = self.0.iter().map(Definition::read).map(keyed).collect();
        definitions.sort_unstable();
        let mut hash = Sha256::new_with_prefix("[");
        for (index, (_, definition)) in definitions.iter().enumerate() {
            hash.update(if index == 0 { "" } else { "," });
            hash.update(definition);
        }
        hex::encode(hash.chain_update("]").finalize())
    }
}

impl From<Vec<Item>> for ToolSet {
    fn from(items: Vec<Item>) -> Self {
        Self(items)
    }
}

/// Tools read from a package's source. They are inferred, and never count as an answer.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceList {
    /// The version that was read.
    pub version: String,
    /// The declarations found.
    pub tools: Vec<SourceTool>,
    /// Whether names are also built at run time, or a file could not be read.
    pub incomplete: bool,
    /// What was passed over, and why.
    pub warnings: Vec<String>,
}

/// A tool declared in a package's source.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceTool {
    /// Its name.
    pub name: String,
    /// Its description, when that is literal text.
    pub description: Option<String>,
    /// The file that declares it, relative to the package.
    pub file: String,
    /// The line of the declaration, counting from 1.
    pub line: u32,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_that_of_the_canonical_array() {
        let tools: ToolSet = serde_json::from_str(
            r#"[{"name":"b","inputSchema":{"z":1.0,"a":1e21},"description":"\u00e9"}, {"name":"a"}]"#,
        )
        .unwrap();
        let canonical =
            r#"[{"name":"a"},{"description":"é","inputSchema":{"a":1e+21,"z":1},"name":"b"}]"#;
        assert_eq!(tools.description_sha256(), hex::encode(Sha256::digest(canonical)));
    }

    #[test]
    fn an_odd_entry_is_hashed_as_its_definition() {
        for entry in [r#"{"name":"a","name":"b"}"#, r#"{"name":"\ud83d"}"#, r#"["a",1,2]"#, "{}"] {
            let tools: ToolSet = serde_json::from_str(&format!("[{entry}]")).unwrap();
            let array = format!("[{}]", Tool::read(&tools.items()[0]).definition());
            assert_eq!(tools.description_sha256(), hex::encode(Sha256::digest(array)), "{entry}");
        }
    }

    #[test]
    fn half_an_emoji_or_a_huge_number_does_not_hide_a_tool() {
        let json = r#"{"name":"a","description":"\\ud83d \ud83d\ude00 \ud83d","inputSchema":[1e999],"\udc00":0}"#;
        let tool = Tool::read(&serde_json::from_str(json).unwrap());
        assert_eq!((tool.name(), tool.description()), ("a", "\\ud83d 😀 \u{fffd}"));
        assert_eq!(tool.input_schema, "[1e999]");
    }

    #[test]
    fn an_item_keeps_its_text_on_one_line() {
        let item: Item = serde_json::from_str("{\r\n  \"z\": \" a\\n\",\n  \"a\": 1.0\n}").unwrap();
        assert_eq!(item.json(), r#"{"z": " a\n","a": 1.0}"#);
    }
}
