//! A comparison as lines of text. They must be readable without colour.

use serde_json::Value;
use tooltally_core::diff::{Edit, Fate, Span, ToolDiff, abridge};
use tooltally_core::text::counted;

use super::{Changes, RuleMatch, TokenChange};

const CONTEXT_CHARS: usize = 40;

/// What a piece of a line is, for a caller that has colours.
#[derive(Debug, Clone, Copy)]
pub enum Tone {
    /// Text that did not change, or our own.
    Plain,
    /// A tool's name or a summary.
    Heading,
    /// Text that was removed.
    Removed,
    /// Text that was added.
    Added,
    /// A breaking change or a rule's match.
    Alarm,
}

/// The pieces of a line.
#[derive(Debug, Clone)]
pub struct Line(pub Vec<(Tone, String)>);

impl Line {
    /// A line of one piece.
    pub fn of(tone: Tone, text: impl Into<String>) -> Self {
        Self(vec![(tone, text.into())])
    }

    /// Its pieces joined.
    pub fn text(&self) -> String {
        self.0.iter().map(|(_, piece)| piece.as_str()).collect()
    }
}

pub(super) fn of(changes: &Changes) -> Vec<Line> {
    let Changes { diff, new_text_rules, context_tokens } = changes;
    let mut lines = Vec::new();
    let mut matches = new_text_rules.iter().peekable();
    for tool in &diff.tools {
        lines.push(Line(Vec::new()));
        lines.extend(of_tool(tool));
        while let Some(found) = matches.next_if(|found| found.tool == tool.name) {
            let RuleMatch { rule, severity, excerpt, .. } = found;
            let text = format!("!   now matches the text rule {rule} ({severity}): {excerpt}");
            lines.push(Line::of(Tone::Alarm, text));
        }
    }
    if !diff.is_empty() {
        let count = |fate| diff.tools.iter().filter(|tool| tool.change == fate).count();
        let added = counted(count(Fate::Added), "tool");
        let (removed, changed) = (count(Fate::Removed), count(Fate::Changed));
        let mut summary = format!("{added} added, {removed} removed, {changed} changed");
        if diff.breaking_changes > 0 {
            summary += &format!("; {}", counted(diff.breaking_changes, "breaking change"));
        }
        lines.extend([Line(Vec::new()), Line::of(Tone::Heading, summary)]);
    }
    if let Some(TokenChange { old, new, vocabulary }) = *context_tokens {
        let change = new as i64 - old as i64;
        let text = format!("Context cost: {old} -> {new} tokens ({change:+}), in {vocabulary}");
        lines.push(Line::of(Tone::Plain, text));
    }
    lines
}

fn of_tool(tool: &ToolDiff) -> Vec<Line> {
    let mut lines = vec![match tool.change {
        Fate::Added => Line::of(Tone::Added, format!("+ {}", tool.name)),
        Fate::Removed => Line::of(Tone::Removed, format!("- {}", tool.name)),
        Fate::Changed => Line::of(Tone::Heading, format!("~ {}", tool.name)),
    }];
    let mut add = |path: &str, pieces: Vec<(Tone, String)>| {
        lines.push(Line([vec![(Tone::Plain, format!("    {path}: "))], pieces].concat()));
    };
    if !tool.description.is_empty() && tool.change != Fate::Removed {
        add("description", words(&tool.description));
    }
    let removed = |old: &Value| piece(&Span::Removed(old.to_string()));
    let added = |new: &Value| piece(&Span::Added(new.to_string()));
    for change in tool.paths() {
        let pieces = match &change.edit {
            Edit::Added { new } => vec![added(new)],
            Edit::Removed { old } => vec![removed(old)],
            Edit::Replaced { old, new } => vec![removed(old), added(new)],
            Edit::Reworded { words: spans } => words(spans),
            Edit::Reordered => vec![(Tone::Plain, "the same members in another order".into())],
        };
        add(&change.path, pieces);
    }
    for how in &tool.breaks {
        lines.push(Line::of(Tone::Alarm, format!("!   breaks callers: {how}")));
    }
    lines
}

fn words(spans: &[Span]) -> Vec<(Tone, String)> {
    abridge(spans, CONTEXT_CHARS).iter().map(piece).collect()
}

/// As `git diff --word-diff` marks them.
fn piece(span: &Span) -> (Tone, String) {
    match span {
        Span::Same(text) => (Tone::Plain, text.clone()),
        Span::Removed(text) => (Tone::Removed, format!("[-{text}-]")),
        Span::Added(text) => (Tone::Added, format!("{{+{text}+}}")),
    }
}
