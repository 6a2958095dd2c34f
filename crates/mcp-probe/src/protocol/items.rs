//! The four lists, and what a strict client would reject in their entries.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, value::RawValue};
use tooltally_core::text::one_line;

use super::message::{self, present};

/// One of the lists that a server can offer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Kind {
    #[default]
    Tools,
    Resources,
    Templates,
    Prompts,
}

impl Kind {
    pub(super) fn method(self) -> &'static str {
        match self {
            Self::Tools => "tools/list",
            Self::Resources => "resources/list",
            Self::Templates => "resources/templates/list",
            Self::Prompts => "prompts/list",
        }
    }

    pub(super) fn capability(self) -> &'static str {
        match self {
            Self::Tools => "tools",
            Self::Resources | Self::Templates => "resources",
            Self::Prompts => "prompts",
        }
    }
}

/// Flaws by kind, so that a thousand alike make one warning.
#[derive(Default)]
pub(super) struct Flaws(BTreeMap<&'static str, (usize, Vec<String>)>);

impl Flaws {
    pub(super) fn note(&mut self, flaw: &'static str, key: Option<&str>) {
        let (count, examples) = self.0.entry(flaw).or_default();
        *count += 1;
        if let Some(key) = key.filter(|_| examples.len() < 5) {
            examples.push(format!("`{}`", one_line(key, 80)));
        }
    }

    pub(super) fn warnings(&self, kind: Kind) -> impl Iterator<Item = String> {
        self.0.iter().map(move |(flaw, (count, examples))| {
            let entries = if *count == 1 { "entry" } else { "entries" };
            let mut warning = format!("{}: {count} {entries} {flaw}", kind.method());
            if !examples.is_empty() {
                let more = if *count > examples.len() { ", …" } else { "" };
                warning += &format!(": {}{more}", examples.join(", "));
            }
            warning
        })
    }
}

/// What one entry is called, and what is wrong with it.
pub(super) struct Review {
    pub key: Option<String>,
    pub flaws: Vec<&'static str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawItem<'a> {
    #[serde(borrow)]
    name: Option<&'a RawValue>,
    uri: Option<&'a RawValue>,
    uri_template: Option<&'a RawValue>,
    input_schema: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "present")]
    description: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "present")]
    title: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "present")]
    output_schema: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "present")]
    annotations: Option<&'a RawValue>,
}

pub(super) fn review(kind: Kind, json: &str) -> Review {
    let Some(entry) = message::object::<RawItem>(json) else {
        return Review { key: None, flaws: vec!["other than an object with distinct members"] };
    };
    let opens =
        |member: Option<&RawValue>, with| member.is_none_or(|raw| raw.get().starts_with(with));
    let name = entry.name.and_then(message::string);
    let key = match kind {
        Kind::Tools | Kind::Prompts => name.clone(),
        Kind::Resources => entry.uri.and_then(message::string),
        Kind::Templates => entry.uri_template.and_then(message::string),
    };
    let tool = kind == Kind::Tools;
    let checks = [
        (name.is_none(), "without a `name`"),
        (kind == Kind::Resources && key.is_none(), "without a `uri`"),
        (kind == Kind::Templates && key.is_none(), "without a `uriTemplate`"),
        (!opens(entry.description, '"'), "with a `description` that is not a string"),
        (!opens(entry.title, '"'), "with a `title` that is not a string"),
        (!opens(entry.annotations, '{'), "with `annotations` that are not an object"),
        (!opens(entry.output_schema, '{'), "with an `outputSchema` that is not an object"),
        (
            tool && !entry.input_schema.is_some_and(describes_object),
            "without an `inputSchema` of type `object`",
        ),
        (
            tool && entry.input_schema.is_some_and(has_bad_header),
            "with an invalid `x-mcp-header`, which HTTP clients must hide",
        ),
        (
            tool && name.is_some_and(|name| !is_tool_name(&name)),
            "with a name that is not 1 to 128 of `A-Za-z0-9_.-`",
        ),
    ];
    let flaws = checks.into_iter().filter_map(|(found, flaw)| found.then_some(flaw)).collect();
    Review { key: key.map(String::from), flaws }
}

fn is_tool_name(name: &str) -> bool {
    (1..=128).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
}

fn describes_object(schema: &RawValue) -> bool {
    #[derive(Deserialize)]
    struct Schema<'a> {
        #[serde(borrow)]
        r#type: &'a RawValue,
    }

    // Nearly every schema starts like this, which saves parsing the rest.
    schema.get().starts_with(r#"{"type":"object""#)
        || message::object::<Schema>(schema.get()).is_some_and(|s| s.r#type.get() == r#""object""#)
}

/// Whether a parameter asks to travel in a header whose name is malformed or taken, or has a type
/// that no header can carry.
fn has_bad_header(schema: &RawValue) -> bool {
    const KEY: &str = "x-mcp-header";

    fn any_bad(schema: &Value, taken: &mut std::collections::HashSet<String>) -> bool {
        let bad = schema.get(KEY).is_some_and(|header| {
            let name = header.as_str().unwrap_or_default().to_ascii_lowercase();
            let is_token =
                |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
            name.is_empty()
                || !name.bytes().all(is_token)
                || matches!(schema["type"].as_str(), Some("object" | "array" | "null"))
                || !taken.insert(name)
        });
        let mut parameters =
            schema["properties"].as_object().into_iter().flat_map(|all| all.values());
        bad || parameters.any(|parameter| any_bad(parameter, taken))
    }

    schema.get().contains(KEY)
        && serde_json::from_str(schema.get())
            .is_ok_and(|schema| any_bad(&schema, &mut <_>::default()))
}

#[cfg(test)]
mod tests {
    use super::super::{limits, message::is_within_limits};
    use super::*;

    #[test]
    fn brackets_in_strings_are_not_nesting() {
        let nested = |levels| format!("{}{}", "[".repeat(levels), "]".repeat(levels));
        assert!(is_within_limits(&nested(limits::ITEM_DEPTH)));
        assert!(!is_within_limits(&nested(limits::ITEM_DEPTH + 1)));
        assert!(is_within_limits(&format!(r#"["\"{}"]"#, nested(500))));
        assert!(!is_within_limits(&format!("[{}0]", "0,".repeat(limits::ITEM_VALUES))));
    }

    #[test]
    fn header_annotations_are_checked() {
        for (parameters, bad) in [
            (r#""a":{"type":"string","x-mcp-header":"Region"}"#, false),
            (r#""x-mcp-header":{"type":"string"}"#, false),
            (r#""a":{"type":"string","x-mcp-header":"My Region"}"#, true),
            (r#""a":{"type":"array","x-mcp-header":"A"}"#, true),
            (r#""a":{"x-mcp-header":"A"},"b":{"x-mcp-header":"a"}"#, true),
        ] {
            let tool = format!(
                r#"{{"name":"t","inputSchema":{{"properties":{{{parameters}}},"type":"object"}}}}"#
            );
            assert_eq!(review(Kind::Tools, &tool).flaws.len(), usize::from(bad), "{parameters}");
        }
    }
}
