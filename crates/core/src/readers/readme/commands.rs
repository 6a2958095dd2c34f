//! Finds starts, installs and variables in shell commands.

use super::{Example, Origin, variables::is_variable};
use crate::launch::{Command, Launch, assignment, is_launcher, node, python};

pub(super) fn read(block: &str) -> Vec<Example> {
    let joined = block.replace("\\\r\n", " ").replace("\\\n", " ");
    let mut examples = Vec::new();
    for line in joined.lines() {
        let line = line.trim_start_matches(['$', '>', '%', ' ', '\t']);
        // PowerShell's `$env:NAME = "value"`. Its `$` was trimmed above as a prompt.
        let line = match line.strip_prefix("env:") {
            Some(assignment) => assignment.replacen(" = ", "=", 1),
            None => join_placeholders(line),
        };
        let words = shlex::split(&line).unwrap_or_default();
        let is_operator = |word: &String| ["&&", "||", "|", ";", "&"].contains(&word.as_str());
        examples.extend(words.split(is_operator).flat_map(examples_in));
    }
    examples
}

/// Makes `<your key>` one word.
fn join_placeholders(line: &str) -> String {
    let mut pieces = line.split('<');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |line, piece| match piece.split_once('>') {
        Some((name, rest)) if !name.starts_with(' ') => {
            line + "<" + &name.replace(' ', "-") + ">" + rest
        }
        _ => line + "<" + piece,
    })
}

fn examples_in(words: &[String]) -> Vec<Example> {
    let redirects = |word: &String| word.trim_start_matches('2').starts_with('>') || word == "<";
    let words = &words[..words.iter().position(redirects).unwrap_or(words.len())];
    let installed = installed(words);
    if !installed.is_empty() {
        let example = |launch| Example { origin: Origin::Install, launch, variables: Vec::new() };
        return installed.into_iter().map(Some).map(example).collect();
    }
    // The last launcher is the server's: an inspector or `claude mcp add` may come before it.
    let adds_to_client = words.windows(2).any(|pair| pair == ["mcp", "add"]);
    let start = (words.iter().rposition(|word| is_launcher(word) && !word.contains('/')))
        .or_else(|| words.iter().position(|word| adds_to_client && word == "--").map(|at| at + 1))
        .unwrap_or(0);
    let variables: Vec<_> = (words.iter())
        .filter_map(|word| assignment(word.strip_prefix("--env=").unwrap_or(word)))
        .filter(|(name, _)| is_variable(name))
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .collect();
    let launch = Command::read(&words[start..]).map(|command| command.launch);
    let origin = if adds_to_client { Origin::Config } else { Origin::Command };
    vec![Example { origin, launch, variables }]
}

/// The packages of `npm install -g`, `pip install` and the like.
fn installed(words: &[String]) -> Vec<Launch> {
    let is_verb = |word: &String| ["install", "i", "add"].contains(&word.as_str());
    let Some(verb) = words.iter().take(4).position(is_verb) else { return Vec::new() };
    let read = match words[..verb].last().map(String::as_str) {
        Some("npm" | "pnpm" | "bun" | "yarn" | "global") => node::package,
        Some("pip" | "pip3" | "pipx" | "uv" | "tool") => python::requirement,
        _ => return Vec::new(),
    };
    let specs = words[verb + 1..].iter().filter(|word| !word.starts_with('-'));
    specs.filter_map(|spec| read(spec)).map(Launch::Package).collect()
}
