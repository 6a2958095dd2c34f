//! Fills in each dialect's references to variables.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{Context, Dialect};
use crate::launch::is_identifier;

/// A reference is short, and this keeps a text full of `${` from taking quadratic time.
const MAX_REFERENCE_BYTES: usize = 1024;

pub(super) struct Interpolator<'a> {
    dialect: Option<Dialect>,
    context: &'a Context<'a>,
    /// Variables that the entry sets for a program that fills in its own arguments.
    pub own: BTreeMap<String, String>,
    pub referenced: BTreeSet<String>,
    pub unresolved: BTreeSet<String>,
}

struct Reference<'a> {
    name: &'a str,
    default: Option<&'a str>,
    length: usize,
}

impl<'a> Interpolator<'a> {
    pub(super) fn new(dialect: Option<Dialect>, context: &'a Context<'a>) -> Self {
        let (own, referenced, unresolved) = Default::default();
        Self { dialect, context, own, referenced, unresolved }
    }

    pub(super) fn fill(&mut self, text: &str) -> String {
        let (mut filled, mut rest) = (String::new(), text);
        while let Some(at) = rest.find(['$', '{']) {
            filled += &rest[..at];
            rest = &rest[at..];
            let reference = self.reference(rest, rest.len() == text.len());
            let (written, after) = rest.split_at(reference.as_ref().map_or(1, |r| r.length));
            let value = reference.and_then(|found| self.value(found.name, found.default));
            filled += value.as_deref().unwrap_or(written);
            rest = after;
        }
        filled + rest
    }

    /// The value of a variable that is named without any syntax, as Codex does.
    pub(super) fn named(&mut self, name: &str) -> String {
        self.value(name, None).unwrap_or_else(|| format!("${{{name}}}"))
    }

    fn reference<'t>(&self, text: &'t str, starts_value: bool) -> Option<Reference<'t>> {
        let text = &text[..text.floor_char_boundary(MAX_REFERENCE_BYTES)];
        let between = |open: &str, close: &str| {
            let (inner, _) = text.strip_prefix(open)?.split_once(close)?;
            Some((inner.trim(), open.len() + inner.len() + close.len()))
        };
        let (inner, length) = match self.dialect {
            Some(Dialect::Opencode) if text.starts_with("{env:") || text.starts_with("{file:") => {
                between("{", "}")?
            }
            Some(Dialect::Codex) if self.own.is_empty() => return None,
            _ if text.starts_with("${") => between("${{", "}}").or_else(|| between("${", "}"))?,
            _ => {
                let bare = text.strip_prefix('$')?;
                let name = bare.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
                // A Gemini file may go unrecognised, so a whole value like `$API_KEY` counts too.
                let is_plain = starts_value && name == bare && name.contains('_');
                let counts = self.dialect == Some(Dialect::Gemini)
                    || (self.dialect == Some(Dialect::Common) && is_plain);
                (counts && is_identifier(name)).then_some((name, name.len() + 1))?
            }
        };
        let (name, default) = inner.split_once(":-").map_or((inner, None), |(n, d)| (n, Some(d)));
        Some(Reference { name: name.strip_prefix("env:").unwrap_or(name), default, length })
    }

    fn value(&mut self, name: &str, default: Option<&str>) -> Option<String> {
        let text = |path: Option<&Path>| path.map(|path| path.to_string_lossy().into_owned());
        let Context { workspace, home, .. } = *self.context;
        let built_in = match name {
            "workspaceFolder" | "workspaceRoot" | "CLAUDE_PROJECT_DIR" => text(workspace),
            "workspaceFolderBasename" => text(workspace.and_then(Path::file_name).map(Path::new)),
            "userHome" => text(home),
            "pathSeparator" | "/" => Some(std::path::MAIN_SEPARATOR_STR.to_owned()),
            _ => self.own.get(name).cloned(),
        };
        if built_in.is_some() {
            return built_in;
        }
        self.referenced.insert(name.to_owned());
        let value = (self.context.variables.and_then(|variables| variables(name)))
            .filter(|value| !value.is_empty() || default.is_none())
            .or(default.map(str::to_owned));
        if value.is_none() {
            self.unresolved.insert(name.to_owned());
        }
        value
    }
}
