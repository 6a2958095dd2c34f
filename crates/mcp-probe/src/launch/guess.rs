//! Chooses what to supply at the next start, from the documentation and the last complaint.

use std::collections::BTreeMap;

use tooltally_core::{Observation, Reason, Setup, Variable};

use super::Start;
use crate::diagnosis::without_colour;
use crate::pattern::pattern;
use crate::placeholder::{
    changes_what_runs, identifies_an_account, is_key, key_as_demanded, value_for,
};

/// Subcommands that start a server, likeliest first. No other is ever guessed.
const SERVING_WORDS: [&str; 7] = ["mcp", "mcp-server", "stdio", "serve", "server", "start", "run"];
const MAX_DOCUMENTED_VARIABLES: usize = 64;

/// What one start supplies beyond what the caller gave.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Guess {
    pub program: String,
    pub args: Vec<String>,
    pub variables: BTreeMap<String, String>,
}

impl Guess {
    pub(super) fn plain(program: &str) -> Self {
        Self { program: program.to_owned(), args: Vec::new(), variables: BTreeMap::new() }
    }

    pub(super) fn describe(&self, other_program: bool) -> String {
        let names: Vec<_> = self.variables.keys().map(String::as_str).collect();
        let parts = [
            other_program.then(|| format!("its program `{}`", self.program)),
            (!self.args.is_empty()).then(|| format!("the arguments `{}`", self.args.join(" "))),
            (!names.is_empty()).then(|| format!("{} set", names.join(", "))),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" and ")
    }
}

pub(super) struct Guesser<'a> {
    start: &'a Start,
    setup: Setup,
    programs: Vec<String>,
    tried: Vec<Guess>,
}

impl<'a> Guesser<'a> {
    pub(super) fn new(start: &'a Start, documented: Setup, programs: &[String]) -> Self {
        let mut setup = start.setup.clone();
        setup.variables.extend(documented.variables);
        setup.arguments.extend(documented.arguments);
        Self { start, setup, programs: programs.to_vec(), tried: vec![Guess::plain(&programs[0])] }
    }

    /// The likeliest start that has not been tried, given how the last one went.
    pub(super) fn next(&mut self, last: &Observation) -> Option<Guess> {
        use Reason::*;
        let current = self.tried.last()?;
        let output = format!("{}\n{}", last.evidence.stderr, last.evidence.stdout);
        let output = without_colour(&output);
        let mut asked =
            self.with_variables(current, last.evidence.variables.iter().map(String::as_str));
        if let Some(key) = key_as_demanded(&output) {
            let values = asked.variables.values_mut().chain(&mut asked.args);
            values.filter(|value| is_key(value)).for_each(|value| value.clone_from(&key));
        }
        let required = self.with_documented(&asked, |variable| variable.required);
        let by_variables = vec![
            required.clone(),
            self.with_documented(&required, |variable| identifies_an_account(&variable.name)),
        ];
        let by_arguments = self.by_arguments(&required, &output, last.reason);
        let all_variables = self.with_documented(&required, |variable| variable.example.is_some());

        let about_arguments =
            matches!(last.reason, NeedsArgument | NeedsSubcommand | ServesHttp | Exited | NotMcp);
        let (sooner, later) = match about_arguments {
            true => (by_arguments, by_variables),
            false => (by_variables, by_arguments),
        };
        let as_asked = (asked != *current).then_some(required);
        let mut guesses = as_asked.into_iter().chain(sooner).chain(later).chain([all_variables]);
        let guess = guesses.find(|guess| !self.tried.contains(guess))?;
        self.tried.push(guess.clone());
        Some(guess)
    }

    fn with_documented(&self, base: &Guess, wanted: impl Fn(&Variable) -> bool) -> Guess {
        let variables = self.setup.variables.iter().filter(|variable| wanted(variable));
        self.with_variables(base, variables.take(MAX_DOCUMENTED_VARIABLES).map(|v| v.name.as_str()))
    }

    fn with_variables<'n>(&self, base: &Guess, names: impl Iterator<Item = &'n str>) -> Guess {
        let is_name = |name: &str| pattern!("^[A-Za-z_][A-Za-z0-9_]{0,127}$").is_match(name);
        let mut guess = base.clone();
        let may_set = |name: &&str| is_name(name) && !changes_what_runs(name);
        for name in names.filter(may_set).filter(|name| !self.start.env.contains_key(*name)) {
            let mut documented = self.setup.variables.iter().filter(|it| it.name == name);
            let example = documented.find_map(|variable| variable.example.as_deref());
            guess.variables.entry(name.to_owned()).or_insert_with(|| value_for(name, example));
        }
        guess
    }

    fn by_arguments(&self, base: &Guess, output: &str, reason: Reason) -> Vec<Guess> {
        let with_args = |args: Vec<String>| Guess { args, ..base.clone() };
        let adding = |more: Vec<String>| with_args([base.args.clone(), more].concat());
        // Arguments that the caller gave would clash with a documented command line.
        let documented = self.setup.arguments.iter().filter(|_| self.start.args.is_empty());
        let documented =
            documented.filter(|args| !args.is_empty()).map(|args| with_args(filled(args)));
        let mut documented = documented.collect::<Vec<_>>().into_iter();
        let mut others = (self.programs.iter().filter(|program| **program != base.program))
            .map(|program| Guess { program: program.clone(), ..with_args(Vec::new()) });

        let mut guesses: Vec<_> = documented.by_ref().take(2).collect();
        if reason == Reason::ServesHttp {
            guesses.push(adding(vec!["--stdio".into()]));
            guesses.push(adding(vec!["--transport".into(), "stdio".into()]));
        } else if matches!(reason, Reason::NeedsArgument | Reason::NeedsSubcommand) {
            let subcommand = offered_subcommand(output, &base.args);
            let offered = subcommand.into_iter().chain(demanded_arguments(output));
            guesses.extend(offered.filter(|more| !base.args.ends_with(more)).map(adding));
        }
        // If only another program has "mcp" in its name, try that program before any arguments.
        match others.next() {
            Some(other) if other.program.contains("mcp") && !base.program.contains("mcp") => {
                guesses.insert(0, other);
            }
            other => guesses.extend(other),
        }
        guesses.extend(documented.chain(others));
        guesses
    }
}

/// Gives each `<blank>` a value, by its own name and by the option before it.
fn filled(args: &[String]) -> Vec<String> {
    let blank = pattern!("<[^<>]+>");
    let fill = |(index, arg): (usize, &String)| {
        let before = index.checked_sub(1).map(|before| args[before].as_str());
        let option =
            arg.split_once('=').map(|(option, _)| option).or(before).filter(|o| o.starts_with('-'));
        let value = |found: &regex::Captures<'_>| {
            let by_own_name = value_for(&found[0], None);
            match option {
                Some(option) if by_own_name == value_for("", None) => value_for(option, None),
                _ => by_own_name,
            }
        };
        blank.replace_all(arg, value).into_owned()
    };
    args.iter().enumerate().map(fill).collect()
}

/// A subcommand that a usage text lists, and that sounds like serving.
fn offered_subcommand(output: &str, given: &[String]) -> Option<Vec<String>> {
    let is_offered = |word: &str| {
        let heads_a_line = |line: &str| {
            line.starts_with([' ', '\t'])
                && line.split_whitespace().take(2).any(|first| first == word)
        };
        let quoted =
            [format!("'{word}'"), format!("\"{word}\""), format!("{{{word}"), format!(",{word}")];
        output.lines().any(heads_a_line) || quoted.iter().any(|form| output.contains(form))
    };
    let is_given = |word: &str| given.iter().any(|arg| arg == word);
    let word = SERVING_WORDS.into_iter().find(|word| !is_given(word) && is_offered(word))?;
    Some(vec![word.to_owned()])
}

/// The options that an error calls required, or else the blanks in a usage line.
fn demanded_arguments(output: &str) -> Option<Vec<String>> {
    let demand = pattern!(r"(?im-u)^[ -~]*\b(?:required|missing|must|specify|provide)\b[ -~]*");
    let option = pattern!(r"(--[a-z][a-z0-9-]*)");
    for line in demand.find_iter(output).map(|line| line.as_str()) {
        let names: Vec<_> =
            option.find_iter(line).map(|name| name.as_str()).filter(|n| *n != "--help").collect();
        if names.contains(&"--stdio") {
            return Some(vec!["--stdio".into()]);
        }
        let wanted = if line.contains(" or ") { &names[..names.len().min(1)] } else { &names };
        if !wanted.is_empty() {
            let args = wanted.iter().flat_map(|name| [name.to_string(), value_for(name, None)]);
            return Some(args.collect());
        }
    }
    let usage = pattern!(r"(?i-u)\busage:\s*([ -~]+)").captures(output)?;
    let mandatory = pattern!(r"\[[^\]]*\]").replace_all(&usage[1], "");
    let words = pattern!(r"<[^<>]+>|[^ ]+").find_iter(&mandatory).skip(1).map(|word| word.as_str());
    let as_argument = |word: &str| match word.contains("://") {
        true => Some(value_for("url", Some(word))),
        false => (word.starts_with('<') || option.is_match(word)).then(|| word.to_owned()),
    };
    let args: Vec<_> = words.filter_map(as_argument).collect();
    Some(filled(&args)).filter(|args| !args.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn complaints_give_arguments() {
        for (output, args) in [
            ("error: required option '--notes-dir <x>' not specified", "--notes-dir ."),
            (
                "tides: error: the following arguments are required: --host, --port",
                "--host placeholder.invalid --port 8080",
            ),
            ("You must specify one of --sse or --stdio", "--stdio"),
            ("Usage: tides [--verbose] <database path> [more]", "placeholder.db"),
            ("Usage: tides redis://host:port", "redis://placeholder.invalid"),
        ] {
            assert_eq!(demanded_arguments(output).unwrap().join(" "), args);
        }
        assert_eq!(demanded_arguments("Usage: tides [options]"), None);
    }

    #[test]
    fn only_a_serving_subcommand_is_guessed() {
        let usage = "Commands:\n  wipe    Delete all\n  serve   Start the server";
        assert_eq!(offered_subcommand(usage, &[]).unwrap(), ["serve"]);
        assert_eq!(offered_subcommand(usage, &["serve".into()]), None);
    }

    #[test]
    fn no_guess_sets_a_variable_that_changes_what_runs() {
        let variable =
            |name: &str| Variable { name: name.into(), required: true, example: Some("x".into()) };
        let variables = ["NODE_OPTIONS", "LD_PRELOAD", "PATH", "PYTHONPATH", "A=B", "A_KEY"]
            .map(variable)
            .into();
        let start = Start { setup: Setup { variables, arguments: Vec::new() }, ..Start::default() };
        let mut guesser = Guesser::new(&start, Setup::default(), &["tides".into()]);
        let crashed = Observation::new(Reason::Crashed);
        let guess = guesser.next(&crashed).unwrap();
        assert_eq!(guess.variables.keys().collect::<Vec<_>>(), ["A_KEY"]);
        assert_eq!(guesser.next(&crashed), None);
    }
}
