//! Taking a value apart, since a server may quote any piece of what it was given.

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::credential::{
    is_among, is_labelled_token, is_path_token, is_plain, is_switch, looks_like_a_key,
    looks_like_a_token, names_a_credential, names_a_setting,
};

/// Real values nest a few levels, as in JSON inside a shell string inside an argument.
const MAX_DEPTH: usize = 8;
/// A shorter piece of a credential, such as `dark` in a cookie, is more likely an ordinary word.
const SHORTEST_INHERITED: usize = 8;
/// Arguments that are in too many error messages to mask.
const SUBCOMMANDS: &str = "serve server start mcp-server";
const SHELL_OPERATORS: [char; 7] = ['&', '|', ';', '\n', '(', ')', '`'];

/// What a piece of text is known to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Its name, place or shape says that it is a credential.
    Credential,
    /// It stands where a password may, as after the colon of `bob:swordfish`.
    PossiblePassword,
    /// Nothing says so, but it may be one.
    Value,
    /// It names a file that exists.
    FileName,
}

/// Collects the pieces of values, each with its kind.
pub(super) struct Parts<'a> {
    pub found: Vec<(String, Kind)>,
    is_file: &'a dyn Fn(&str) -> bool,
    depth: usize,
}

impl<'a> Parts<'a> {
    pub(super) fn new(is_file: &'a dyn Fn(&str) -> bool) -> Self {
        Self { found: Vec::new(), is_file, depth: 0 }
    }

    /// Adds the value of a variable, header, option or member.
    pub(super) fn named(&mut self, name: &str, value: &str) {
        let is_login = is_among(name.trim_start_matches('-'), "u user") && value.contains(':');
        let is_basic = is_among(name, "Basic");
        self.value(value, is_login || is_basic || names_a_credential(name));
        if is_basic && let Ok(login) = BASE64_STANDARD_NO_PAD.decode(value.trim_end_matches('=')) {
            self.value(str::from_utf8(&login).unwrap_or_default(), true);
        }
    }

    /// Adds a command's arguments. An option's name is no secret, and names the word after it.
    pub(super) fn arguments(&mut self, arguments: &[impl AsRef<str>]) {
        let mut name = "";
        for argument in arguments.iter().map(AsRef::as_ref) {
            // A password may look like a short option, or like a subcommand.
            let is_a_password =
                !argument.starts_with("--") && argument.len() > 3 && names_a_credential(name);
            let is_syntax = is_option(argument) || is_among(argument, SUBCOMMANDS);
            match argument.split_once('=') {
                Some((option, value)) if is_option(option) => self.named(option, value),
                _ if is_syntax && !is_a_password => {}
                _ => self.named(name, argument),
            }
            // A value attached to its option, as in MySQL's `-pPASSWORD`.
            if argument.starts_with('-') && !argument.starts_with("--") && !is_option(argument) {
                self.value(argument.get(2..).unwrap_or_default(), false);
            }
            let is_label = is_option(argument) || argument.ends_with([':', '=']);
            name = if is_label || is_among(argument, "Bearer Basic") { argument } else { "" };
        }
    }

    /// Adds what an address holds besides its host and the names in its path and query.
    pub(super) fn url(&mut self, url: &str) {
        let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
        // Parsed by hand: `Url` misreads a password with a bare `#` or `/`, which errors may quote.
        let login = rest.split('?').next().and_then(|start| start.rsplit_once('@'));
        // An `@` also begins a scope, as in `/@acme/tides`, and a version, as in `/tides@1`.
        let is_login = |login: &&str| match login.split_once('/') {
            Some((start, _)) => start.rsplit_once(':').is_some_and(|(_, end)| !is_port(end)),
            None => !login.is_empty(),
        };
        let login = login.map(|(login, _)| login).filter(is_login);
        if let Some(login) = login {
            self.login(scheme, login);
        }
        let rest = &rest[login.map_or(0, |login| login.len() + 1)..];
        let (path, query) = rest.split_once(['?', '#']).unwrap_or((rest, ""));
        for (before, segment) in path.split('/').zip(path.split('/').skip(1)) {
            if is_path_token(before, segment) {
                self.encoded(segment, is_labelled_token(before, segment));
            }
        }
        for item in query.split(['&', '#']) {
            match item.split_once('=').filter(|(_, value)| value.contains(|c| c != '=')) {
                Some((name, value)) => {
                    self.encoded(value, names_a_credential(name));
                    if looks_like_a_token(name) {
                        self.encoded(name, false);
                    }
                }
                None if item.strip_suffix('=').is_some_and(is_plain) => {}
                None => self.encoded(item, !is_plain(item)),
            }
        }
    }

    fn login(&mut self, scheme: &str, login: &str) {
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        // In `postgres://postgres:postgres@db`, the password is a default that tool names contain.
        let is_dummy = is_plain(password) && (password == user || scheme.starts_with(password));
        self.encoded(password, !is_dummy);
        self.encoded(user, password.is_empty() && !is_plain(user));
        let sent: Vec<_> = percent_decode_str(&format!("{user}:{password}")).collect();
        if !password.is_empty() || !is_plain(user) || scheme.starts_with("http") {
            self.found.push((BASE64_STANDARD_NO_PAD.encode(sent), Kind::Value));
        }
    }

    fn encoded(&mut self, text: &str, is_credential: bool) {
        self.value(text, is_credential);
        for form in [text.to_owned(), text.replace('+', " ")] {
            let decoded = percent_decode_str(&form).decode_utf8_lossy();
            if decoded != text {
                self.value(&decoded, is_credential);
            }
        }
    }

    /// Adds a value, and each piece of it.
    pub(super) fn value(&mut self, text: &str, is_credential: bool) {
        let text = text.trim();
        if is_switch(text) {
            return;
        }
        if !is_credential && (self.is_file)(text) {
            return self.found.push((text.to_owned(), Kind::FileName));
        }
        if let Some((scheme, token)) = text.split_once(' ')
            && is_among(scheme, "Bearer Basic Token")
            && !token.trim().contains(' ')
        {
            return self.named(scheme, token.trim());
        }
        let is_key = text.starts_with("-----BEGIN") || is_token(text) && looks_like_a_key(text);
        let kind = if is_credential || is_key { Kind::Credential } else { Kind::Value };
        self.found.push((text.to_owned(), kind));
        if self.depth < MAX_DEPTH {
            self.depth += 1;
            self.split(text, is_credential);
            self.depth -= 1;
        }
    }

    fn split(&mut self, text: &str, is_credential: bool) {
        let is_json = text.starts_with(['{', '[', '"']);
        if let Some(json) = is_json.then(|| serde_json::from_str(text).ok()).flatten() {
            return self.json("", &json, is_credential);
        }
        self.password(text, is_credential);
        if text.contains(char::is_whitespace) && !is_json {
            self.shell(text);
        } else if text.split_once("://").is_some_and(|(scheme, _)| is_scheme(scheme)) {
            self.url(text);
            // JDBC puts its settings after semicolons, and Redis after commas.
            text.split([';', ',']).skip(1).for_each(|pair| self.value(pair, false));
        } else {
            self.pairs(text, is_credential);
        }
    }

    /// Adds the password of `user:password`, `user:password@host` or `user/password@host` whole,
    /// since it may hold any of the characters that divide other values.
    fn password(&mut self, text: &str, is_credential: bool) {
        let (scheme, rest) = text.split_once("://").unwrap_or(("", text));
        let (login, host) = rest.rsplit_once('@').unwrap_or((rest, ""));
        let mut add = |password: &str, is_sure: bool| {
            let kind = if is_sure { Kind::Credential } else { Kind::PossiblePassword };
            self.found.extend((!is_switch(password)).then(|| (password.to_owned(), kind)));
        };
        if let Some((_, password)) = text.split_once(':').filter(|_| scheme.is_empty()) {
            add(password.trim(), is_credential);
        }
        if host.is_empty() {
            return;
        }
        // An `@` also comes before a package's version and an image's digest.
        let is_a_login = scheme.is_empty()
            && !["latest", "next", "sha256:"].iter().any(|tag| host.starts_with(tag))
            && (!host.starts_with(char::is_numeric) || host.contains([':', '/']))
            && !login.contains(char::is_whitespace);
        if let Some((user, password)) = login.split_once(':').filter(|(a, b)| a != b) {
            add(password, is_a_login && !is_among(user, "github jsr mailto npm pypi"));
        }
        let is_path_or_scope = login.starts_with(['/', '.', '@']);
        if let Some((_, password)) = login.split_once('/').filter(|_| !is_path_or_scope) {
            add(password, is_a_login && host.contains(':'));
        }
    }

    /// Adds a piece of a value, which is a credential if that value is one.
    fn piece(&mut self, text: &str, of_a_credential: bool) {
        self.value(text, of_a_credential && text.len() >= SHORTEST_INHERITED);
    }

    fn json(&mut self, name: &str, json: &Value, in_a_credential: bool) {
        let is_named = names_a_credential(name);
        let in_a_credential = is_named || in_a_credential && !names_a_setting(name);
        match json {
            Value::String(text) if in_a_credential && !is_named => self.piece(text, true),
            Value::String(text) => self.named(name, text),
            Value::Number(number) => self.named(name, &number.to_string()),
            Value::Array(items) => {
                let words: Vec<_> = items.iter().filter_map(Value::as_str).collect();
                self.arguments(&words);
                let rest = items.iter().filter(|item| !item.is_string() || in_a_credential);
                rest.for_each(|item| self.json(name, item, in_a_credential));
            }
            Value::Object(members) => {
                for (key, member) in members {
                    if !is_plain(key) {
                        self.value(key, false);
                    }
                    self.json(key, member, in_a_credential);
                }
            }
            Value::Null | Value::Bool(_) => {}
        }
    }

    /// Reads text with spaces as commands. Prose and headers divide well enough that way too.
    fn shell(&mut self, text: &str) {
        let unquoted = || text.split_whitespace().map(str::to_owned).collect();
        let words: Vec<String> = shlex::split(text).unwrap_or_else(unquoted);
        let is_operator = |word: &String| word.chars().all(|c| SHELL_OPERATORS.contains(&c));
        for command in words.split(is_operator) {
            let is_program = |word: &&String| is_plain(word) && !word.starts_with('-');
            let skipped = usize::from(command.first().filter(is_program).is_some());
            self.arguments(&command[skipped..]);
        }
        // A shell would drop backslashes, and all that follows a `#`.
        let as_written = text.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
        for word in as_written.filter(|word| !word.contains(['"', '\''])) {
            if !is_plain(word) && !is_option(word) && !words.iter().any(|known| known == word) {
                self.value(word, false);
            }
        }
    }

    /// Divides `a=b;c=d`, `user:password`, `a,b` and broken JSON.
    fn pairs(&mut self, text: &str, is_credential: bool) {
        let items: Vec<_> = text.split(|c| ",;&|(){}[]<>`".contains(c)).collect();
        if items.len() > 1 {
            return items.into_iter().for_each(|item| self.piece(item, is_credential));
        }
        let unpadded = text.trim_end_matches('=');
        let unquoted = |text: &'_ str| text.trim_matches(|c| "\"'\\ ".contains(c)).to_owned();
        match unpadded.find(['=', ':']) {
            Some(at) => {
                let (name, value) = (unquoted(&text[..at]), unquoted(&text[at + 1..]));
                if !is_plain(&name) {
                    self.value(&name, false);
                }
                self.value(&value, is_credential || names_a_credential(&name));
                // As `user:password` is sent in an `Authorization` header.
                self.found.push((BASE64_STANDARD_NO_PAD.encode(text), Kind::Value));
            }
            None if unquoted(unpadded) != text => self.value(&unquoted(unpadded), is_credential),
            None => {
                let pieces = text.split(['@', '/', '\\', '"', '\'', '?', '#']);
                let odd = pieces.filter(|piece| *piece != text && is_path_token("", piece));
                odd.for_each(|piece| self.value(piece, false));
            }
        }
    }
}

/// Whether a word is only the name of an option, such as `-v` or `--api-key`.
fn is_option(word: &str) -> bool {
    match word.strip_prefix("--") {
        Some(name) => name.split('.').all(is_plain),
        None => word.starts_with('-') && (word.len() <= 3 || is_flag(word)),
    }
}

/// A long option with one dash, as Go's programs take them. `-pPASSWORD` is not one.
fn is_flag(word: &str) -> bool {
    is_plain(word) && !word.contains(char::is_uppercase)
}

fn is_port(text: &str) -> bool {
    text.parse::<u16>().is_ok()
}

fn is_scheme(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.:".contains(&byte))
}

/// Whether text has only the characters that keys are written with.
fn is_token(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.+/~".contains(&byte);
    text.trim_end_matches('=').bytes().all(is_allowed)
}
