//! Tells from a process's output why it did not answer.
//!
//! ```
//! use tooltally_core::Reason;
//! use tooltally_mcp_probe::diagnosis::{Circumstances, Stage, diagnose};
//!
//! let crashed = Circumstances { ended: true, confined: true, network: false };
//! let found = diagnose(Stage::Start, "Error: TIDES_KEY is not set", crashed).unwrap();
//! assert_eq!(found.reason, Reason::NeedsVariable);
//! assert_eq!(found.variables, ["TIDES_KEY"]);
//! ```

mod rules;

use tooltally_core::{Outcome, Reason, text::one_line};

use crate::pattern::pattern;
use crate::placeholder::changes_what_runs;

const MAX_QUOTE_CHARS: usize = 300;
/// Longer lines are minified source, which Node prints above an error. They could match any rule.
const MAX_PROSE_BYTES: usize = 1000;
const MAX_VARIABLES: usize = 16;

/// Who wrote the output.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// A server that was started.
    Start,
    /// An installer.
    Install,
    /// An install script or a source build.
    Script,
}

/// The conditions that the process ran under.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Circumstances {
    /// Whether it ended by itself, rather than being stopped.
    pub ended: bool,
    /// Whether it ran in a sandbox.
    pub confined: bool,
    /// Whether it could reach the network.
    pub network: bool,
}

/// A cause, with the words that show it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The cause.
    pub reason: Reason,
    /// The id of the rule that matched.
    pub rule: &'static str,
    /// The line that it matched.
    pub quote: String,
    /// The environment variables that were asked for.
    pub variables: Vec<String>,
}

/// Finds the cause that `output` states, if any rule knows its wording.
pub fn diagnose(stage: Stage, output: &str, circumstances: Circumstances) -> Option<Diagnosis> {
    let output = without_colour(output);
    let prose = || output.lines().map(str::trim_end).filter(|line| is_prose(line));
    // A warning, such as one about an optional key, explains a failure only if nothing else does.
    let statements: Vec<_> = prose().filter(|line| !is_remark(line)).collect();
    first_match(stage, &statements.join("\n"), circumstances).or_else(|| {
        let has_error = statements.iter().any(|line| is_error(line));
        let everything = prose().collect::<Vec<_>>().join("\n");
        first_match(stage, &everything, circumstances)
            .filter(|found| !found.reason.counts_against())
            .filter(|found| !has_error || found.reason.outcome() == Outcome::Error)
    })
}

/// The line that best says what went wrong, for output that no rule explains.
pub(crate) fn likeliest_error(output: &str) -> Option<String> {
    let output = without_colour(output);
    let mut lines = output.lines().filter(|line| is_prose(line) && !line.trim().is_empty());
    let stated = pattern!(r"^(?-u:[\w.]*)(?:Error|Exception)(?: \[[A-Z_]+\])?: ");
    (lines.clone().rfind(|line| stated.is_match(line)))
        .or_else(|| lines.clone().find(|line| is_error(line) && !line.contains("error code ")))
        .or_else(|| lines.next_back())
        .map(|line| one_line(line, MAX_QUOTE_CHARS))
}

pub(crate) fn without_colour(text: &str) -> std::borrow::Cow<'_, str> {
    if !text.contains('\x1b') {
        return text.into();
    }
    pattern!(r"\x1b\[[0-9;?]*[A-Za-z]").replace_all(text, "")
}

fn is_prose(line: &str) -> bool {
    let line = line.trim_start();
    let is_stack_frame = line.starts_with("File \"")
        || line.starts_with("at ")
            && (line.ends_with([')', '{']) || line.ends_with(char::is_numeric));
    !is_stack_frame && (line.len() <= MAX_PROSE_BYTES || line.starts_with(['{', '[']))
}

fn is_remark(line: &str) -> bool {
    let remark = pattern!(
        r"(?i-u)\bwarn(?:ing)?\b|Warning:|\boptional\b|\bdeprecat|using (?:the )?default|falling back|will be (?:disabled|unavailable|limited)|continuing|\bskipping\b|\btip:"
    );
    remark.is_match(line)
}

/// An error such as "missing 1 required positional argument" is a bug, not a missing setting.
fn is_programming_error(line: &str) -> bool {
    let complaint = pattern!(
        r"^(?:Syntax|Reference|Attribute|Name|Indentation|Import|ModuleNotFound)Error(?-u:\b)|(?-u:\b)ERR_[A-Z_]+\]|code: '[A-Z_]+'|(?:positional|keyword|keyword-only) argument|Cannot (?:read|set|destructure) propert|Cannot find (?:module|package)|is not a (?:function|constructor)"
    );
    complaint.is_match(line)
}

fn is_error(line: &str) -> bool {
    pattern!(r"(?i-u)error\b|exception\b|\bfatal\b|\bpanic|traceback").is_match(line)
}

fn first_match(stage: Stage, text: &str, circumstances: Circumstances) -> Option<Diagnosis> {
    let line_start =
        |at: usize| memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |at| at + 1);
    rules::of(stage).iter().filter(|rule| rule.applies(circumstances)).find_map(|rule| {
        let mut matches = rule.regex().captures_iter(text.as_bytes()).filter_map(|captures| {
            let from_match = &text[line_start(captures.get_match().start())..];
            let line = from_match.trim_start().lines().next()?;
            let named =
                captures.name("variable").map(|name| String::from_utf8_lossy(name.as_bytes()));
            let variables = match named {
                Some(name) => vec![name.to_ascii_uppercase()],
                None if rule.reason == Reason::NeedsVariable => variables_near(from_match),
                None => Vec::new(),
            };
            let is_request = rule.reason.outcome() == Outcome::NeedsConfig;
            (!is_request || !is_programming_error(line)).then_some((line, variables))
        });
        let (mut line, mut variables) = matches.next()?;
        for (later, more) in matches {
            // Node shows the statement that threw before the message that it made.
            if line.contains("throw ") {
                line = later;
            }
            variables.extend(more);
        }
        let mut seen = std::collections::HashSet::new();
        variables.retain(|name| !changes_what_runs(name) && seen.insert(name.clone()));
        variables.truncate(MAX_VARIABLES);
        let quote = one_line(line, MAX_QUOTE_CHARS);
        Some(Diagnosis { reason: rule.reason, rule: &rule.id, quote, variables })
    })
}

/// The variables on the first line or, when that only announces a list, on the next few.
fn variables_near(text: &str) -> Vec<String> {
    let mut lines = text.trim_start().lines();
    // Of alternatives, the first is enough, and setting them all can be an error.
    let alternatives = lines.next().into_iter().flat_map(|line| line.split(" or "));
    let mut named = alternatives.map(|part| variables_in(part).collect::<Vec<_>>());
    if let Some(on_first) = named.find(|names| !names.is_empty()) {
        return on_first;
    }
    lines.take(MAX_VARIABLES).flat_map(variables_in).collect()
}

fn variables_in(line: &str) -> impl Iterator<Item = String> {
    let name = pattern!(r"(?-u:\b)[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+(?-u:\b)");
    let is_code = |name: &str| {
        ["ERR_", "EAI_", "UND_ERR", "YOUR_"].iter().any(|prefix| name.starts_with(prefix))
            || ["_NOT_FOUND", "_ERROR", "_FAILED"].iter().any(|suffix| name.ends_with(suffix))
    };
    (name.find_iter(line).map(|name| name.as_str()))
        .filter(move |name| !is_code(name) && !changes_what_runs(name))
        .map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::rules::When;
    use super::*;

    const CRASHED: Circumstances = Circumstances { ended: true, confined: true, network: false };

    fn reason(output: &str) -> Option<Reason> {
        diagnose(Stage::Start, output, CRASHED).map(|found| found.reason)
    }

    #[test]
    fn each_example_is_diagnosed_by_its_own_rule() {
        for stage in [Stage::Start, Stage::Install, Stage::Script] {
            for rule in rules::of(stage) {
                let circumstances = Circumstances {
                    ended: rule.when != Some(When::Running),
                    network: rule.when == Some(When::Online),
                    confined: true,
                };
                let found = diagnose(stage, &rule.example, circumstances);
                assert_eq!(found.map(|found| found.rule), Some(&*rule.id), "{}", rule.example);
            }
        }
    }

    #[test]
    fn variables_are_named_in_many_wordings() {
        for (output, expected) in [
            ("\x1b[31mPlease export A_KEY and B_URL\x1b[0m", &["A_KEY", "B_URL"][..]),
            ("Missing environment variables:\n - A_KEY\n - NODE_OPTIONS", &["A_KEY"]),
            ("Missing key: pass --key or A_KEY, or set A_KEY_FILE", &["A_KEY"]),
            ("错误：缺少A_KEY环境变量", &["A_KEY"]),
            ("Erro: a variável A_KEY é obrigatória", &["A_KEY"]),
            ("Ошибка: не задан A_KEY", &["A_KEY"]),
            ("Traceback (most recent call last):\nKeyError: 'TOKEN'", &["TOKEN"]),
        ] {
            assert_eq!(
                diagnose(Stage::Start, output, CRASHED).unwrap().variables,
                expected,
                "{output}"
            );
        }
    }

    #[test]
    fn crashes_are_not_taken_for_requests() {
        let minified = format!("{} throw Error('A_KEY is required')", "var a=1;".repeat(200));
        for output in [
            "TypeError: Cannot read properties of undefined (reading 'x')\n    at loadConfig (required.js:1:2)",
            "Warning: A_KEY is not set\nTypeError: x is not a function",
            "SyntaxError: Invalid or unexpected token",
            "SyntaxError: missing ) after argument list",
            "TypeError: Server.__init__() got an unexpected keyword argument 'description'",
            "TypeError: run() missing 1 required positional argument: 'app'",
            "TypeError [ERR_INVALID_ARG_TYPE]: The \"cb\" argument must be of type function",
            &minified,
        ] {
            assert_eq!(reason(output), None, "{output}");
        }
        assert_eq!(reason("Error [ERR_MODULE_NOT_FOUND]: not found"), Some(Reason::MissingModule));
        assert_eq!(reason("Warning: A_KEY is not set"), Some(Reason::NeedsVariable));
    }
}
