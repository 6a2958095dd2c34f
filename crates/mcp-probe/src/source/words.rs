//! The names that MCP frameworks, and authors who imitate them, give to things.

/// What a call or a list declares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Tool,
    /// A prompt or a resource, or a function offered to a model that the server calls.
    Other,
}

/// Verbs that start the names of functions which take a declaration.
const VERBS: [&str; 8] = ["register", "add", "define", "create", "make", "build", "declare", "mcp"];

/// Calls whose first argument, or second after a server, is a tool's name or definition.
const FRAMEWORK_CALLS: [&str; 7] =
    ["tool", "registerTool", "registerToolTask", "registerAppTool", "addTool", "Tool", "McpTool"];

const HANDLER_KEYS: [&str; 12] = [
    "handler",
    "handle",
    "execute",
    "run",
    "callback",
    "cb",
    "call",
    "invoke",
    "fn",
    "func",
    "exec",
    "implementation",
];

const SCHEMA_KEYS: [&str; 8] =
    ["schema", "parameters", "params", "input", "inputs", "args", "shape", "input_schema"];

/// Keys of prompts, resources and parameters, which share `name` and `description` with tools.
const OTHER_KEYS: [&str; 9] = [
    "uri",
    "uriTemplate",
    "mimeType",
    "argsSchema",
    "generateMessages",
    "messages",
    "in",
    "positional",
    "usage",
];

/// Keys under which a definition's details lie, so that they are not its name.
const GROUP_KEYS: [&str; 12] = [
    "config",
    "definition",
    "def",
    "schema",
    "spec",
    "options",
    "meta",
    "metadata",
    "tool",
    "default",
    "example",
    "properties",
];

pub(super) fn is_framework_call(callee: &str) -> bool {
    FRAMEWORK_CALLS.contains(&callee) || callee == "MCPTool"
}

/// What a function declares, going by a name such as `defineTool` or `registerPrompt`.
pub(super) fn declared_by(callee: &str) -> Option<Kind> {
    let callee = callee.trim_start_matches(['_', '#']).trim_end_matches(char::is_numeric);
    let is = |noun: &str| {
        callee.eq_ignore_ascii_case(noun) || (callee.ends_with(noun) && registers(callee))
    };
    if is_framework_call(callee) || is("Tool") {
        Some(Kind::Tool)
    } else {
        ["Prompt", "Resource", "ResourceTemplate"].into_iter().any(is).then_some(Kind::Other)
    }
}

/// Whether a function's name is like `register` or `addThing`. Plain `add` is usually `Set.add`.
pub(super) fn registers(callee: &str) -> bool {
    callee != "add" && VERBS.iter().any(|verb| callee.starts_with(verb))
}

/// Whether a function takes a name, a description and more for something other than a tool.
pub(super) fn is_command_line_call(callee: &str) -> bool {
    ["command", "option", "argument"].iter().any(|word| mentions(callee, word))
}

pub(super) fn is_handler_key(key: &str) -> bool {
    HANDLER_KEYS.contains(&key)
}

pub(super) fn is_schema_key(key: &str) -> bool {
    SCHEMA_KEYS.contains(&key) || key.ends_with("Schema") || key.ends_with("Shape")
}

pub(super) fn is_other_key(key: &str) -> bool {
    OTHER_KEYS.contains(&key)
}

pub(super) fn is_group_key(key: &str) -> bool {
    GROUP_KEYS.contains(&key)
}

/// Whether a text is written as tools' names are, rather than as a title or a path.
pub(super) fn is_tool_name(text: &str) -> bool {
    text.len() <= super::MAX_NAME_BYTES
        && text.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && text.contains(char::is_alphabetic)
        && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.' | '/' | ':'))
}

/// Whether a text holds a lower-case word, in any case.
pub(super) fn mentions(text: &str, word: &str) -> bool {
    text.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
}
