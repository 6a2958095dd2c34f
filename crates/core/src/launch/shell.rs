//! Wrappers that only pass a command on: `cmd /c`, `sh -c`, `env` and the like.

use super::flags::{Flags, among};

/// The command inside a wrapper, unless it uses shell features such as pipes or redirection.
pub(super) fn unwrap(wrapper: &str, args: &[String]) -> Option<Vec<String>> {
    match wrapper {
        "cmd" => windows_line(args, &["/c", "/k"]),
        "powershell" | "pwsh" => windows_line(args, &["-command", "-c"]),
        "sh" | "bash" | "zsh" | "dash" => {
            let [line] = Flags::read(args, |_| false).rest else { return None };
            let runs_line = |flag: &String| !flag.starts_with("--") && flag.contains('c');
            let is_plain = !line.contains(['&', '|', ';', '<', '>', '`', '$', '(', '\n']);
            (args[..args.len() - 1].iter().any(runs_line) && is_plain)
                .then(|| shlex::split(line))?
        }
        "env" | "exec" | "wsl" => {
            Some(Flags::read(args, among("-u --unset -d --distribution --user")).rest.to_vec())
        }
        _ => None,
    }
}

fn windows_line(args: &[String], switches: &[&str]) -> Option<Vec<String>> {
    let at = args.iter().position(|arg| switches.contains(&arg.to_ascii_lowercase().as_str()))?;
    let words = match &args[at + 1..] {
        [line] => split_line(line)?,
        words => words.to_vec(),
    };
    // An `&` inside a URL is taken as part of its query, not as an operator.
    let is_operator = |word: &String| !word.contains("://") && word.contains(['&', '|', ';']);
    let redirects = |word: &String| word.trim_start_matches('2').starts_with('>') || word == "<";
    (!words.iter().any(|word| is_operator(word) || redirects(word))).then_some(words)
}

/// Splits a line at unquoted spaces, keeping the backslashes of Windows paths.
pub(crate) fn split_line(line: &str) -> Option<Vec<String>> {
    shlex::split(&line.replace('\\', "\\\\"))
}
