//! How `diff` and `check` show what changed between two tool lists.

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use tooltally_audit::changes::{Changes, Line, Tone};
use tooltally_census::text::visible;

use crate::output;

#[derive(clap::Args, Clone, Copy)]
pub(crate) struct Format {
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

/// Prints a heading, notes below it, and the changes if there are any to show.
pub(crate) fn print(
    heading: &str,
    notes: &[String],
    changes: Option<&Changes>,
    format: Format,
) -> Result<()> {
    let mut lines = vec![Line::of(Tone::Heading, heading)];
    lines.extend(notes.iter().map(|note| Line::of(Tone::Plain, format!("  {note}"))));
    lines.extend(changes.into_iter().flat_map(Changes::lines));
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
            // Escape line breaks, so that untrusted text cannot fake a line of our output.
            let piece = visible(piece).replace('\n', "\\n").replace('\t', "\\t");
            let style = style(*tone);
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
