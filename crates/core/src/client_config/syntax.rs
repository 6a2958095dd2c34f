//! Tells JSON, TOML and YAML apart, and parses them.

use jsonc_parser::ParseOptions;

use super::tree::Node;

/// The largest config file that is read. Claude Code's, which holds history too, can reach
/// tens of megabytes.
pub const MAX_CONFIG_BYTES: usize = 64 << 20;

/// Why a whole file could not be read. The file's text is never quoted, as it may hold a secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// It is larger than [`MAX_CONFIG_BYTES`].
    #[error("the file is larger than the limit of {} MiB", MAX_CONFIG_BYTES >> 20)]
    TooLarge,
    /// It is not valid in its language.
    #[error("line {line}, column {column}: {message}")]
    Syntax {
        /// Counting from 1.
        line: usize,
        /// In characters, counting from 1.
        column: usize,
        /// What is wrong there.
        message: String,
    },
}

/// Clients accept comments and trailing commas, and reject the other extensions of JSON.
const JSON: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) fn parse(file: &[u8]) -> Result<Node, ConfigError> {
    if file.len() > MAX_CONFIG_BYTES {
        return Err(ConfigError::TooLarge);
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(file);
    if let Some(at) = text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER)) {
        return Err(error_at(&text, at, "this is not UTF-8 text; save the file as UTF-8"));
    }
    let is_content = |line: &&str| !line.is_empty() && !line.starts_with('#');
    let Some(first) = text.lines().map(str::trim).find(is_content) else { return Ok(Node::Null) };
    let is_table =
        first.starts_with('[') && first.contains(']') && !first.contains('{') && first != "[]";
    if is_table || first.find('=').is_some_and(|at| !first[..at].contains([':', '{', '/'])) {
        parse_toml(&text)
    } else if first.starts_with(['{', '[', '/', '"']) {
        parse_json(&text)
    } else {
        parse_yaml(&text)
    }
}

fn parse_json(text: &str) -> Result<Node, ConfigError> {
    jsonc_parser::parse_to_serde_value(text, &JSON).map_err(|error| {
        let message = error.kind().to_string();
        let hint = if message.contains("escape") { "; write each backslash twice" } else { "" };
        error_at(text, error.range().start, &format!("not valid JSON: {message}{hint}"))
    })
}

fn parse_toml(text: &str) -> Result<Node, ConfigError> {
    toml::from_str(text).map_err(|error| {
        let at = error.span().map_or(0, |span| span.start);
        error_at(text, at, &format!("not valid TOML: {}", error.message()))
    })
}

fn parse_yaml(text: &str) -> Result<Node, ConfigError> {
    let options = serde_saphyr::options! { with_snippet: false, strict_booleans: true };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let (line, column) = error.location().map_or((1, 1), |at| (at.line(), at.column()));
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        let message = format!("not valid YAML: {cause}");
        ConfigError::Syntax { line: line as usize, column: column as usize, message }
    })
}

fn error_at(text: &str, offset: usize, message: &str) -> ConfigError {
    let before = &text[..text.floor_char_boundary(offset)];
    ConfigError::Syntax {
        line: before.split('\n').count(),
        column: before.chars().rev().take_while(|c| *c != '\n').count() + 1,
        message: message.to_owned(),
    }
}
