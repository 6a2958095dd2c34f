//! Tools, resources and prompts, as a server's page lists them.

use askama::Template;
use serde_json::Value;
use tooltally_census::{Item, SourceTool, Tool, text::one_line};
use tooltally_core::json_schema::Schema;
use tooltally_scoring::rules::{self, Match, Severity};

use super::figures as f;
use super::markup::clip;

const MAX_NAME_CHARS: usize = 200;
const MAX_DESCRIPTION_CHARS: usize = 10_000;
const MAX_PARAMETER_CHARS: usize = 2_000;
const MAX_PARAMETERS: usize = 200;
const MAX_NESTING: usize = 3;

/// Each hint's key, then how it reads when true and when false.
const HINTS: [(&str, &str, &str); 4] = [
    ("readOnlyHint", "read-only", "writes"),
    ("destructiveHint", "destructive", "not destructive"),
    ("idempotentHint", "idempotent", "not idempotent"),
    ("openWorldHint", "open world", "closed world"),
];

/// One tool, resource or prompt: a line that opens to show the rest.
#[derive(Template, Default)]
#[template(path = "parts/tool.html")]
pub(super) struct ToolView {
    name: String,
    description: String,
    tokens: Option<u64>,
    /// The tone and text of what is worth seeing while it is closed.
    tags: Vec<(&'static str, String)>,
    /// Its title, hints and origin, in one line.
    notes: Vec<String>,
    /// The first match of each text rule that is not common in honest text.
    matches: Vec<Match>,
    parameters: Vec<Parameter>,
    has_more_parameters: bool,
}

struct Parameter {
    name: String,
    kind: String,
    required: bool,
    description: String,
}

fn text_of(value: &Value, max_chars: usize) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => clip(text, max_chars),
        other => clip(&other.to_string(), max_chars),
    }
}

impl ToolView {
    /// A tool that a server listed.
    pub(crate) fn listed(tool: &Tool, tokens: Option<u64>) -> Self {
        let mut view = Self {
            name: text_of(&tool.name, MAX_NAME_CHARS),
            description: text_of(&tool.description, MAX_DESCRIPTION_CHARS),
            tokens,
            ..Self::default()
        };
        let title = tool.title.as_str().or(tool.annotations["title"].as_str());
        view.notes.extend(title.map(|title| format!("“{}”", one_line(title, MAX_NAME_CHARS))));
        for (key, yes, no) in HINTS {
            match (key, tool.annotations[key].as_bool()) {
                (_, None) => {}
                ("readOnlyHint", Some(true)) => view.tags.push(("good", yes.to_owned())),
                ("destructiveHint", Some(true)) => view.tags.push(("warn", yes.to_owned())),
                (_, Some(hint)) => view.notes.push(if hint { yes } else { no }.to_owned()),
            }
        }
        if tool.output_schema.is_object() {
            view.notes.push("structured output".to_owned());
        }
        view.add_parameters("", Schema::new(&tool.input_schema), &mut Vec::new());
        view
    }

    pub(crate) fn with_rule_matches(mut self, tool: &Tool) -> Self {
        self.matches = rules::scan(&tool.text());
        self.matches.retain(|found| found.rule.severity > Severity::Low);
        self.matches.sort_by_key(|found| found.rule.id);
        self.matches.dedup_by_key(|found| found.rule.id);
        self.tags.extend(self.matches.iter().map(|found| ("warn", found.rule.id.to_owned())));
        self
    }

    pub(crate) fn from_source(tool: &SourceTool) -> Self {
        let description = tool.description.as_deref().unwrap_or_default();
        Self {
            name: clip(&tool.name, MAX_NAME_CHARS),
            description: clip(description, MAX_DESCRIPTION_CHARS),
            tags: vec![("none", "from source".to_owned())],
            notes: vec![format!("{}:{}", one_line(&tool.file, MAX_NAME_CHARS), tool.line)],
            ..Self::default()
        }
    }

    /// A resource, resource template or prompt.
    pub(crate) fn offered(item: &Item) -> Self {
        let item: Value = serde_json::from_str(item.json()).unwrap_or_default();
        let notes = ["uri", "uriTemplate", "mimeType"].iter().filter_map(|key| item[key].as_str());
        let arguments = item["arguments"].as_array().map_or(&[][..], Vec::as_slice);
        let parameters = arguments.iter().take(MAX_PARAMETERS).map(|argument| Parameter {
            name: text_of(&argument["name"], MAX_NAME_CHARS),
            kind: String::new(),
            required: argument["required"] == true,
            description: text_of(&argument["description"], MAX_PARAMETER_CHARS),
        });
        Self {
            name: text_of(&item["name"], MAX_NAME_CHARS),
            description: text_of(&item["description"], MAX_PARAMETER_CHARS),
            notes: notes.map(|note| one_line(note, MAX_NAME_CHARS)).collect(),
            parameters: parameters.collect(),
            has_more_parameters: arguments.len() > MAX_PARAMETERS,
            ..Self::default()
        }
    }

    /// Required parameters come first, each followed by its own members. `open` holds the schemas
    /// being listed, since one may refer to itself.
    fn add_parameters<'a>(&mut self, prefix: &str, object: Schema<'a>, open: &mut Vec<&'a Value>) {
        let is_open = open.iter().any(|outer| std::ptr::eq(*outer, object.value()));
        if is_open || open.len() == MAX_NESTING {
            return;
        }
        open.push(object.value());
        let required = object.required();
        let mut members = Vec::from_iter(object.properties());
        members.sort_by_key(|(name, _)| !required.contains(name));
        for (name, schema) in members {
            if self.parameters.len() == MAX_PARAMETERS {
                self.has_more_parameters = true;
                break;
            }
            let path = format!("{prefix}{}", one_line(name, MAX_NAME_CHARS));
            self.parameters.push(Parameter {
                name: path.clone(),
                kind: kind_of(schema),
                required: required.contains(name),
                description: text_of(schema.keyword("description"), MAX_PARAMETER_CHARS),
            });
            for alternative in schema.alternatives() {
                match alternative.items() {
                    Some(items) => self.add_parameters(&format!("{path}[]."), items, open),
                    None => self.add_parameters(&format!("{path}."), alternative, open),
                }
            }
        }
        open.pop();
    }
}

/// Such as `array of string`, or `"m" | "ft", default "m"`.
fn kind_of(schema: Schema<'_>) -> String {
    let plain = |schema: Schema<'_>| match (schema.values(), schema.types()) {
        (Some(values), _) if !values.is_empty() => {
            values.iter().map(ToString::to_string).collect::<Vec<_>>().join(" | ")
        }
        (_, Some(types)) => types.join(" | "),
        _ => "any".to_owned(),
    };
    let mut kind = plain(schema);
    if let Some(items) = schema.items() {
        kind = format!("{kind} of {}", plain(items));
    }
    for (key, words) in [("minimum", "at least"), ("maximum", "at most"), ("default", "default")] {
        let value = schema.keyword(key);
        if !value.is_null() {
            kind = format!("{kind}, {words} {value}");
        }
    }
    one_line(&kind, MAX_PARAMETER_CHARS)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn parameters_are_listed_through_references_lists_and_loops() {
        let input_schema = json!({
            "$defs": {"Stop": {"properties": {"port": {"type": "string"}, "next": {"$ref": "#/$defs/Stop"}}}},
            "required": ["unit"],
            "properties": {
                "first": {"$ref": "#/$defs/Stop", "description": "Where to begin"},
                "tags": {"type": "array", "items": {"type": "string"}},
                "unit": {"anyOf": [{"enum": ["m", "ft"]}, {"type": "null"}], "default": "m"},
            },
        });
        let view = ToolView::listed(&Tool { input_schema, ..Tool::default() }, None);
        let lines =
            view.parameters.iter().map(|p| format!("{}: {} {}", p.name, p.kind, p.description));
        assert_eq!(
            lines.collect::<Vec<_>>(),
            [
                r#"unit: "m" | "ft", default "m" "#,
                "first: object Where to begin",
                "first.next: object ",
                "first.port: string ",
                "tags: array of string ",
            ]
        );
    }
}
