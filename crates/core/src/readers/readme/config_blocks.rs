//! Finds `command`, `args` and variables in a block of JSON, TOML or YAML, however incomplete.

use std::iter::Peekable;

use super::variables::is_variable;
use super::{Example, Origin};
use crate::launch::Command;

#[derive(Debug, PartialEq)]
enum Token {
    Key(String),
    Text(String),
    ListStart,
    ListEnd,
    /// The dash before an item of a YAML list.
    Item,
}

#[derive(Default)]
struct Draft {
    command: Vec<String>,
    args: Vec<String>,
    variables: Vec<(String, String)>,
}

pub(super) fn read(block: &str) -> Vec<Example> {
    let mut tokens = block.lines().flat_map(tokens_of).peekable();
    let (mut examples, mut draft) = (Vec::new(), Draft::default());
    while let Some(token) = tokens.next() {
        let Token::Key(key) = token else { continue };
        match key.as_str() {
            "command" | "cmd" | "path" => {
                let mut command = values(&mut tokens);
                // Only Zed calls the program `path`, and it puts `args` next.
                if key == "path" && tokens.peek() != Some(&Token::Key("args".into())) {
                    continue;
                }
                if let [line] = &command[..]
                    && !line.contains(['\\', '"'])
                {
                    command = line.split_whitespace().map(str::to_owned).collect();
                }
                if !draft.command.is_empty() {
                    examples.push(std::mem::take(&mut draft).finish());
                }
                draft.command = command;
            }
            "args" => draft.args = values(&mut tokens),
            name if is_variable(name) => {
                let value = values(&mut tokens).into_iter().next().unwrap_or_default();
                draft.variables.push((key, value));
            }
            _ => {}
        }
    }
    examples.push(draft.finish());
    examples
}

impl Draft {
    fn finish(mut self) -> Example {
        let command = (!self.command.is_empty())
            .then(|| Command::read(&[self.command, self.args].concat()))
            .flatten();
        let (launch, variables) = command.map(|c| (c.launch, c.variables)).unzip();
        self.variables.extend(variables.unwrap_or_default());
        Example { origin: Origin::Config, launch, variables: self.variables }
    }
}

/// The text or list of texts that follows a key.
fn values(tokens: &mut Peekable<impl Iterator<Item = Token>>) -> Vec<String> {
    let mut values = Vec::new();
    tokens.next_if_eq(&Token::ListStart);
    while let Some(token) = tokens.next_if(|token| matches!(token, Token::Text(_) | Token::Item)) {
        if let Token::Text(text) = token {
            values.push(text);
        }
    }
    values
}

fn tokens_of(line: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut rest = line.trim_start();
    if let Some(item) = rest.strip_prefix("- ") {
        tokens.push(Token::Item);
        rest = item;
    }
    loop {
        rest = rest.trim_start_matches([' ', '\t', ',', '{']);
        let mut chars = rest.chars();
        let text = match chars.next() {
            None | Some('#') => return tokens,
            Some('/') if rest.starts_with("//") || rest.starts_with("/*") => return tokens,
            Some(bracket @ ('[' | ']' | '}')) => {
                tokens.push(if bracket == '[' { Token::ListStart } else { Token::ListEnd });
                rest = chars.as_str();
                continue;
            }
            // A quote before a brace opens a whole document, passed to a shell command.
            Some('\'') if chars.as_str().starts_with('{') => {
                rest = chars.as_str();
                continue;
            }
            Some(quote @ ('"' | '\'')) => {
                let mut text = String::new();
                while let Some(c) = chars.next().filter(|c| *c != quote) {
                    text.extend(if c == '\\' { chars.next() } else { Some(c) });
                }
                rest = chars.as_str();
                text
            }
            Some(_) => {
                let (word, after) = rest.split_at(bare_word_length(rest));
                rest = after;
                word.to_owned()
            }
        };
        tokens.push(match rest.trim_start().strip_prefix([':', '=']) {
            Some(value) => {
                rest = value;
                Token::Key(text)
            }
            None => Token::Text(text),
        });
    }
}

/// A bare word ends at a space, at punctuation, or where it turns out to be a key. It is never empty.
fn bare_word_length(text: &str) -> usize {
    let ends = |(at, c): &(usize, char)| match c {
        ' ' | '\t' | ',' | ']' => true,
        ':' => matches!(text.as_bytes().get(at + 1), None | Some(b' ')),
        '=' => matches!(text.as_bytes().get(at + 1), Some(b'"' | b'[')) && !text.starts_with('-'),
        _ => false,
    };
    text.char_indices().skip(1).find(ends).map_or(text.len(), |(at, _)| at)
}
