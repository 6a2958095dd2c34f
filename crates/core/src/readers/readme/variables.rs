//! Which words of a README are environment variables, and what it says of them.

use super::Example;
use crate::Variable;

const MAX_VARIABLES: usize = 64;
const MAX_EXAMPLE_BYTES: usize = 200;

/// Endings that mark a variable even where the text does not say that it is one.
const KNOWN_SUFFIXES: [&str; 8] =
    ["_KEY", "_TOKEN", "_SECRET", "_PASSWORD", "_URL", "_URI", "_DSN", "_PAT"];

/// Beginnings of sample values, and of variables that belong to the runtime.
const IGNORED_PREFIXES: [&str; 10] = [
    "YOUR_",
    "MY_",
    "INSERT_",
    "NODE_",
    "NPM_",
    "PYTHON",
    "UV_",
    "LD_",
    "HTTP_PROXY",
    "HTTPS_PROXY",
];

/// A variable named in a sentence, list or table.
pub(super) struct Mention {
    name: String,
    /// Whether the text calls it required or optional, if either.
    required: Option<bool>,
    example: Option<String>,
}

pub(super) fn is_variable(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_uppercase())
        && word.len() <= 100
        && word.contains('_')
        && !word.ends_with('_')
        && word.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit() || b == b'_')
        && !IGNORED_PREFIXES.iter().any(|start| word.starts_with(start))
}

/// The variables in some text. `surroundings` is lower-case text that may say what they are.
fn names_in<'a>(text: &'a str, surroundings: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let announced = ["environment", "env var", "variable", ".env", "环境变量"]
        .iter()
        .any(|phrase| surroundings.contains(phrase));
    (text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'))
        .filter(|word| is_variable(word))
        .filter(move |word| announced || KNOWN_SUFFIXES.iter().any(|ending| word.ends_with(ending)))
}

/// Whether lower-case text says "required" (true), "optional" (false) or neither.
fn requirement(text: &str) -> Option<bool> {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    if says(&["optional", "not required", "required if", "required for", "required when", "可选"])
    {
        return Some(false);
    }
    says(&["required", "requires", "must ", "mandatory", "need to set", "必需", "必填"])
        .then_some(true)
}

pub(super) fn mentions_in_prose(text: &str, context: &str) -> Vec<Mention> {
    if !text.contains('_') {
        return Vec::new();
    }
    let lower = text.to_ascii_lowercase();
    let has_default = lower.contains("default").then_some(false);
    let required = requirement(&lower).or(has_default).or_else(|| requirement(context));
    // An item that opens with a name describes that one, and only refers to any others.
    let subject =
        text.trim_start_matches('`').split(['`', ':', ' ']).next().filter(|w| is_variable(w));
    (names_in(subject.unwrap_or(text), &format!("{context} {lower}")))
        .map(|name| Mention { name: name.to_owned(), required, example: None })
        .collect()
}

pub(super) fn mentions_in_row(header: &[String], row: &[String], context: &str) -> Vec<Mention> {
    let cell = |titles: &[&str]| {
        let is_titled = |title: &String| titles.iter().any(|t| title.to_lowercase().contains(t));
        Some(row.get(header.iter().position(is_titled)?)?.trim())
    };
    let value = |titles| {
        let cell = cell(titles)?;
        cell.strip_prefix('`')?.split('`').next().or(Some(cell))
    };
    let ticked = cell(&["required"]).map(|cell| {
        let cell = cell.to_lowercase();
        ["yes", "true", "required", "✅", "✓", "✔"].iter().any(|tick| cell.starts_with(tick))
    });
    let required = ticked
        .or_else(|| requirement(&row.join(" ").to_ascii_lowercase()))
        .or_else(|| value(&["default"]).map(|_| false))
        .or_else(|| requirement(context));
    let example = value(&["example"]).or_else(|| value(&["default"])).and_then(example);
    let surroundings = format!("{context} {}", header.join(" ").to_ascii_lowercase());
    // Later cells describe the variable, and may name others.
    let names = row.iter().map(|cell| names_in(cell, &surroundings).collect::<Vec<_>>());
    (names.take(3).find(|names| !names.is_empty()).unwrap_or_default().into_iter())
        .map(|name| Mention { name: name.to_owned(), required, example: example.clone() })
        .collect()
}

/// A sample value, if it shows anything of the real one's shape.
fn example(value: &str) -> Option<String> {
    let lower = value.to_ascii_lowercase();
    let is_blank = ["your", "my-", "my_", "insert", "replace", "xxx", "...", "*"]
        .iter()
        .any(|start| lower.starts_with(start) && !value.contains('@'));
    let is_template = value.contains(['<', '$', '{', '[']);
    (!value.is_empty() && !is_blank && !is_template && value.len() <= MAX_EXAMPLE_BYTES)
        .then(|| value.to_owned())
}

/// Merges everything said about each variable. `configs` are the entries that start the package.
pub(super) fn collect(
    configs: &[&Example],
    examples: &[Example],
    mentions: &[Mention],
) -> Vec<Variable> {
    // The first config entry's variables count as required, unless some entry sets none.
    let all_set_some = configs.iter().all(|config| !config.variables.is_empty());
    let implied = configs.first().filter(|_| all_set_some).map_or(&[][..], |c| &c.variables);
    let assigned = || configs.iter().copied().chain(examples).flat_map(|e| &e.variables);

    let mut variables: Vec<Variable> = Vec::new();
    for name in assigned().map(|(name, _)| name).chain(mentions.iter().map(|m| &m.name)) {
        if variables.len() == MAX_VARIABLES {
            break;
        }
        if selects_transport(name) || variables.iter().any(|known| known.name == *name) {
            continue;
        }
        let said = || mentions.iter().filter(|mention| mention.name == *name);
        variables.push(Variable {
            name: name.clone(),
            required: (said().find_map(|mention| mention.required))
                .unwrap_or_else(|| implied.iter().any(|(set, _)| set == name)),
            example: (assigned().filter(|(set, _)| set == name))
                .find_map(|(_, value)| example(value))
                .or_else(|| said().find_map(|mention| mention.example.clone())),
        });
    }
    variables
}

/// Whether setting this variable could make the server use HTTP instead of stdio.
fn selects_transport(name: &str) -> bool {
    ["TRANSPORT", "MCP_PORT", "MCP_HOST", "HTTP_PORT", "HTTP_HOST", "SSE_"]
        .iter()
        .any(|part| name.contains(part))
}
