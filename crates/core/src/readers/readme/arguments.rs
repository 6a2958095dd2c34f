//! Turns documented arguments into lists that are worth trying.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::{Example, Origin};
use crate::launch::flags::among;

/// First arguments that make a program do something other than serve.
const OTHER_COMMANDS: &str = "-h --help help -v -V --version version install uninstall init setup \
    login logout auth configure config doctor test update upgrade list add remove";

const NETWORK_TRANSPORTS: [&str; 3] = ["http", "sse", "stream"];

/// Distinct lists: those from config blocks first, then the commonest, then the earliest.
pub(super) fn ranked(starts: &[(&Example, &[String])]) -> Vec<Vec<String>> {
    let mut ranks = HashMap::new();
    for (position, (example, args)) in starts.iter().enumerate() {
        let is_other_command = args.first().is_some_and(|word| among(OTHER_COMMANDS)(word));
        if example.origin != Origin::Config && is_other_command {
            continue;
        }
        let rank = ranks.entry(for_stdio(args)).or_insert((example.origin, Reverse(0), position));
        *rank = (rank.0.min(example.origin), Reverse(rank.1.0 + 1), rank.2);
    }
    let mut lists: Vec<_> = ranks.into_iter().collect();
    lists.sort_unstable_by_key(|(_, rank)| *rank);
    let mut lists: Vec<_> = lists.into_iter().map(|(list, _)| list).collect();
    // The empty list matters only when it is the usual choice among several.
    if lists.len() == 1 || lists.first().is_some_and(|first| !first.is_empty()) {
        lists.retain(|list| !list.is_empty());
    }
    lists
}

/// Drops what is optional or would make it listen on a port, and marks sample values.
fn for_stdio(args: &[String]) -> Vec<String> {
    let is_network = |text: &str| NETWORK_TRANSPORTS.iter().any(|name| text.contains(name));
    let (mut kept, mut words) = (Vec::new(), args.iter().peekable());
    let listens = args.iter().any(|word| !word.contains([':', '/', '.']) && is_network(word))
        || matches!(args, [flag, _] if flag == "--port");
    while let Some(word) = words.next() {
        let (flag, value) = match word.split_once('=') {
            Some((flag, value)) if flag.starts_with('-') => (flag, Some(value)),
            _ => (word.as_str(), None),
        };
        let next = value.or(words.peek().map(|next| next.as_str())).unwrap_or_default();
        let chooses_transport = matches!(flag, "--transport" | "-t" | "--mode") && is_network(next);
        if chooses_transport || (listens && matches!(flag, "--port" | "-p" | "--host")) {
            words.next_if(|_| value.is_none());
        } else if word.starts_with('[') {
            if !word.ends_with(']') {
                words.find(|word| word.ends_with(']'));
            }
        } else if word != "..." && !is_network_switch(flag) {
            match (value, placeholder(value.unwrap_or(word))) {
                (Some(_), Some(name)) => kept.extend([flag.to_owned(), name]),
                (None, Some(name)) => kept.push(name),
                (_, None) => kept.push(word.clone()),
            }
        }
    }
    kept
}

fn is_network_switch(word: &str) -> bool {
    matches!(word.replace('-', "").to_ascii_lowercase().as_str(), "http" | "sse" | "streamablehttp")
}

/// `<name>`, if the word only stands for a value of the user's.
fn placeholder(word: &str) -> Option<String> {
    if word.starts_with('-') || word.contains("://") {
        return None;
    }
    let is_path = word.starts_with(['/', '~'])
        || word.starts_with("./")
        || word.contains(":\\")
        || ["path/to", "${workspace", "${userHome"].iter().any(|start| word.starts_with(start));
    if is_path {
        let file = word.rsplit(['/', '\\']).next()?;
        return Some(match file.rsplit_once('.') {
            Some((stem, extension)) if !stem.is_empty() => format!("<file.{extension}>"),
            _ => "<directory>".into(),
        });
    }
    let lower = word.to_ascii_lowercase();
    let is_constant = word.contains('_') && !word.contains(|c: char| c.is_lowercase() || c == '=');
    let is_sample = word.starts_with(['<', '{', '$']) || lower.starts_with("your") || is_constant;
    let name = lower.rsplit(':').next()?.trim_matches(|c: char| !c.is_alphanumeric());
    let name = name.strip_prefix("your").map_or(name, |name| name.trim_start_matches(['-', '_']));
    (is_sample && !word.contains('"')).then(|| format!("<{name}>"))
}
