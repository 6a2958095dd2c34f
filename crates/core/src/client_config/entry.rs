//! Reads one entry, whichever dialect's members it uses.

use std::collections::BTreeMap;
use std::time::Duration;

use super::dialect::Found;
use super::interpolate::Interpolator;
use super::tree::Node;
use super::{ConfigEntry, Context, Dialect, Server};
use crate::launch::{Command, Launch, is_launcher, shell::split_line};

/// Why an entry gives nothing to probe. No value is quoted, as it may be a secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EntryError {
    /// It has neither a command nor a URL.
    #[error("it has neither `command` nor `url`")]
    NoServer,
    /// An extension or a hub supplies the command. Nothing is wrong with the entry.
    #[error("its command comes from an extension or a hub, and is not in this file")]
    ProvidedElsewhere,
    /// A member has the wrong type.
    #[error("`{member}` should be {expected}")]
    WrongType {
        /// The member's name.
        member: &'static str,
        /// What it should be.
        expected: &'static str,
    },
    /// Its address is a socket or pipe, or no URL at all.
    #[error("its address is not an http(s) URL")]
    NotHttp,
}

pub(super) fn read(found: Found, dialect: Option<Dialect>, context: &Context) -> ConfigEntry {
    let Found { name, node, excluded } = found;
    let is = |member, value| node.get(member).text() == Some(value);
    let reader = Reader { node, dialect, text: Interpolator::new(dialect, context) };
    ConfigEntry {
        name,
        disabled: excluded || is("disabled", "true") || is("enabled", "false"),
        server: reader.server(),
    }
}

struct Reader<'a> {
    node: &'a Node,
    dialect: Option<Dialect>,
    text: Interpolator<'a>,
}

impl<'a> Reader<'a> {
    fn server(mut self) -> Result<Server, EntryError> {
        let mut env = self.env()?;
        let prefers_url = self.kind().is_some_and(|kind| !matches!(kind, "stdio" | "local"));
        let (words, url) = (self.words(&env)?, self.string(&["httpUrl", "serverUrl", "url"])?);
        let launch = match (Command::read(&words), url) {
            (Some(command), url) if url.is_none() || !prefers_url => {
                env.extend(command.variables);
                command.launch
            }
            (_, Some(url)) => {
                let sse = self.kind() == Some("sse");
                Launch::Remote { url: url.trim().to_owned(), headers: self.headers()?, sse }
            }
            _ if self.is_provided_elsewhere() => return Err(EntryError::ProvidedElsewhere),
            _ => return Err(EntryError::NoServer),
        };
        let server = Server {
            launch,
            env,
            env_file: self.string(&["envFile"])?,
            cwd: self.string(&["cwd"])?,
            timeout: self.timeout(),
            referenced: self.text.referenced.into_iter().collect(),
            unresolved: self.text.unresolved.into_iter().collect(),
        };
        // An address that still has an unresolved variable in it cannot be judged.
        let is_literal =
            matches!(&server.launch, Launch::Remote { url, .. } if !url.contains(['$', '{']));
        if is_literal && server.target().is_none() { Err(EntryError::NotHttp) } else { Ok(server) }
    }

    /// The first of these members. Some dialects nest them in `command` or `transport`.
    fn member(&self, names: &[&'static str]) -> Option<(&'static str, &'a Node)> {
        let places = [self.node, self.node.get("command"), self.node.get("transport")];
        (names.iter().flat_map(|name| places.map(|place| (*name, place.get(name)))))
            .find(|(_, node)| **node != Node::Null)
    }

    fn kind(&self) -> Option<&'a str> {
        self.member(&["type", "transportType", "transport"])?.1.text()
    }

    fn is_provided_elsewhere(&self) -> bool {
        self.member(&["uses", "settings", "source"]).is_some()
            || matches!(self.node.members(), [(only, _)] if only == "enabled")
            || (self.dialect == Some(Dialect::Zed) && matches!(self.node, Node::Map(_)))
    }

    fn string(&mut self, names: &[&'static str]) -> Result<Option<String>, EntryError> {
        let Some((member, node)) = self.member(names) else { return Ok(None) };
        let text = node.text().ok_or(EntryError::WrongType { member, expected: "a string" })?;
        Ok((!text.is_empty()).then(|| self.text.fill(text)))
    }

    /// The program and its arguments.
    fn words(&mut self, env: &BTreeMap<String, String>) -> Result<Vec<String>, EntryError> {
        let mut words = match self.member(&["path", "command"]) {
            Some((_, Node::Text(line))) if !line.trim().is_empty() => command_words(line.trim()),
            Some((member, node @ Node::List(_))) => list(member, node)?,
            Some((member, Node::Bool(_))) => {
                return Err(EntryError::WrongType { member, expected: "a string" });
            }
            _ => return Ok(Vec::new()),
        };
        if let Some((member, args)) = self.member(&["args"]) {
            words.extend(list(member, args)?);
        }
        // `mcp-remote` fills in `${NAME}` itself, from the entry's `env`.
        if words.iter().any(|word| word.contains("mcp-remote")) {
            self.text.own = env.clone();
        }
        Ok(words.iter().map(|word| self.text.fill(word)).collect())
    }

    fn env(&mut self) -> Result<BTreeMap<String, String>, EntryError> {
        let mut env = BTreeMap::new();
        for passed in self.node.get("env_vars").items() {
            if let Some(name) = passed.text().or(passed.get("name").text()) {
                env.insert(name.to_owned(), self.text.named(name));
            }
        }
        for (name, value) in self.pairs(&["env", "environment"])? {
            env.insert(name.to_owned(), self.text.fill(value));
        }
        Ok(env)
    }

    fn headers(&mut self) -> Result<Vec<(String, String)>, EntryError> {
        let mut headers = Vec::new();
        let nested = pairs("headers", self.node.get("requestOptions").get("headers"))?;
        for (name, value) in self.pairs(&["headers", "http_headers"])?.into_iter().chain(nested) {
            headers.push((name.to_owned(), self.text.fill(value)));
        }
        for (name, variable) in self.pairs(&["env_http_headers"])? {
            headers.push((name.to_owned(), self.text.named(variable)));
        }
        let token = match self.node.get("bearer_token_env_var").text() {
            Some(variable) => Some(self.text.named(variable)),
            None => self.string(&["bearer_token", "apiKey"])?,
        };
        headers.extend(token.map(|token| ("Authorization".into(), format!("Bearer {token}"))));
        Ok(headers)
    }

    fn pairs(&self, names: &[&'static str]) -> Result<Vec<(&'a str, &'a str)>, EntryError> {
        self.member(names).map_or(Ok(Vec::new()), |(member, node)| pairs(member, node))
    }

    fn timeout(&self) -> Option<Duration> {
        let names = ["startup_timeout_sec", "startup_timeout_ms", "connectionTimeout", "timeout"];
        let (member, node) = self.member(&names)?;
        let number: f64 = node.text()?.parse().ok()?;
        let in_seconds = match (member, self.dialect) {
            ("timeout", Some(Dialect::Gemini | Dialect::Opencode)) => false,
            // Clients differ on the unit, so guess: 1000 or more is taken as milliseconds.
            ("timeout", dialect) => dialect == Some(Dialect::Cline) || number < 1000.0,
            _ => member.ends_with("_sec"),
        };
        Duration::try_from_secs_f64(if in_seconds { number } else { number / 1000.0 }).ok()
    }
}

/// Some clients take a whole command line in `command`, but a path may have spaces too.
fn command_words(line: &str) -> Vec<String> {
    let first = line.split(' ').next().unwrap_or(line);
    let is_line = line.starts_with('"') || is_launcher(first) || !first.contains(['/', '\\', '$']);
    is_line.then(|| split_line(line)).flatten().unwrap_or_else(|| vec![line.to_owned()])
}

fn list(member: &'static str, node: &Node) -> Result<Vec<String>, EntryError> {
    let words = node.items().iter().map(|item| item.text().map(str::to_owned));
    (words.collect::<Option<_>>().filter(|_| matches!(node, Node::List(_))))
        .ok_or(EntryError::WrongType { member, expected: "a list of strings" })
}

fn pairs<'a>(member: &'static str, node: &'a Node) -> Result<Vec<(&'a str, &'a str)>, EntryError> {
    let pairs = (node.members().iter().filter(|(_, value)| *value != Node::Null))
        .map(|(name, value)| Some((name.as_str(), value.text()?)));
    (pairs.collect::<Option<_>>().filter(|_| node.text().is_none() && node.items().is_empty()))
        .ok_or(EntryError::WrongType { member, expected: "a map of names to strings" })
}
