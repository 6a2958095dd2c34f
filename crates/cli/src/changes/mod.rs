//! How `diff` and `check` show what changed between two tool lists.

mod lines;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use serde::Serialize;
use tooltally_census::ToolSet;
use tooltally_census::diff::Diff;
use tooltally_census::drift::differing_tools;
use tooltally_census::text::visible;
use tooltally_scoring::rules::Severity;
use tooltally_scoring::tokens::{ContextCost, VOCABULARY};

use self::lines::{Line, Tone};
use crate::output;

#[derive(clap::Args, Clone, Copy)]
pub struct Format {
    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,
    /// Print Markdown, as for a pull request
    #[arg(long, conflicts_with = "json")]
    pub markdown: bool,
    /// Also show the change in context cost
    #[arg(long)]
    pub tokens: bool,
}

#[derive(Serialize)]
pub struct Changes {
    #[serde(flatten)]
    pub diff: Diff,
    new_text_rules: Vec<RuleMatch>,
    #[serde(skip_serializing_if = "Option::is_none")]
    context_tokens: Option<Tokens>,
}

#[derive(Serialize)]
pub struct RuleMatch {
    pub tool: String,
    pub rule: &'static str,
    pub severity: Severity,
    pub excerpt: String,
}

#[derive(Serialize)]
struct Tokens {
    old: u64,
    new: u64,
    vocabulary: &'static str,
}

impl RuleMatch {
    /// The rules that match a tool of `new` and did not match it in `old`.
    pub fn between(old: &ToolSet, new: &ToolSet) -> Vec<Self> {
        let pairs = differing_tools(old, new);
        let matches = pairs.iter().flat_map(|pair| {
            tooltally_scoring::rules::new_matches(pair).into_iter().map(move |found| (pair, found))
        });
        let describe = |(pair, found): (
            &tooltally_census::drift::ToolPair,
            tooltally_scoring::rules::Match,
        )| Self {
            tool: pair.name().to_owned(),
            rule: found.rule.id,
            severity: found.rule.severity,
            excerpt: found.excerpt,
        };
        matches.map(describe).collect()
    }
}

impl Changes {
    pub fn new(diff: Diff, old: &ToolSet, new: &ToolSet, format: Format) -> Self {
        let cost =
            |tools: &ToolSet| ContextCost::of(tools.tools().map(|tool| tool.definition())).total;
        Self {
            diff,
            new_text_rules: RuleMatch::between(old, new),
            context_tokens: format.tokens.then(|| Tokens {
                old: cost(old),
                new: cost(new),
                vocabulary: VOCABULARY,
            }),
        }
    }
}

/// Prints a heading, notes below it, and the changes if there are any to show.
pub fn print(
    heading: &str,
    notes: &[String],
    changes: Option<&Changes>,
    format: Format,
) -> Result<()> {
    let mut lines = vec![Line::of(Tone::Heading, heading)];
    lines.extend(notes.iter().map(|note| Line::of(Tone::Plain, format!("  {note}"))));
    lines.extend(changes.into_iter().flat_map(lines::of));
    let style = |tone| match tone {
        _ if format.markdown => Style::new(),
        Tone::Plain => Style::new(),
        Tone::Heading => Style::new().bold(),
        Tone::Removed => AnsiColor::Red.on_default(),
        Tone::Added => AnsiColor::Green.on_default(),
        Tone::Alarm => AnsiColor::Yellow.on_default().bold(),
    };
    let mut text = String::new();
    for Line(pieces) in &lines {
        for (tone, piece) in pieces {
            // A line break in a stranger's text could pass for a line of ours.
            let (style, piece) =
                (style(*tone), visible(piece).replace('\n', "\\n").replace('\t', "\\t"));
            text += &format!("{style}{piece}{style:#}");
        }
        text.push('\n');
    }
    if format.markdown {
        // Inside a fence, nothing is a link, an image or a mention.
        let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run.max(2) + 1);
        text = format!("{fence}diff\n{text}{fence}\n");
    }
    output::styled(&text)
}
