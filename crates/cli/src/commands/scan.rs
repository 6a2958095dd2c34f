//! `tooltally scan`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use tooltally_audit::scan::{self, Scanned, TextMatch};
use tooltally_core::text::{counted, one_line};
use tooltally_scoring::rules::Severity;

use crate::{answer::Answer, output};

#[derive(clap::Args)]
#[command(after_help = "A match is a pattern for a person to read, not a verdict.

Examples:
  tooltally scan ~/.claude/skills
  tooltally scan tools.json --fail-on medium
  tooltally probe npm:@modelcontextprotocol/server-memory --json | tooltally scan -")]
pub(crate) struct Args {
    /// Skill files, saved tool lists, folders of them, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Exit with 1 on a match of this severity or above
    #[arg(long, value_enum, default_value = "high", value_name = "SEVERITY")]
    fail_on: FailOn,
    /// Print one JSON object a match
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FailOn {
    Low,
    Medium,
    High,
    Never,
}

impl FailOn {
    fn severity(self) -> Option<Severity> {
        match self {
            Self::Low => Some(Severity::Low),
            Self::Medium => Some(Severity::Medium),
            Self::High => Some(Severity::High),
            Self::Never => None,
        }
    }
}

#[derive(Default)]
struct Totals {
    files: usize,
    tools: usize,
    unreadable: usize,
    binary: usize,
    severities: Vec<Severity>,
}

pub(super) fn run(args: Args) -> Result<Answer> {
    let mut totals = Totals::default();
    for result in scan::files(&args.paths) {
        match result {
            Ok(Some(Scanned { path, tools, matches, without_a_list, .. })) => {
                for server in without_a_list {
                    let server = server.as_deref().unwrap_or("a server");
                    output::warning(format_args!("{path}: {server} has no tool list"));
                }
                totals.files += 1;
                totals.tools += tools;
                totals.severities.extend(matches.iter().map(|found| found.severity));
                matches.iter().try_for_each(if args.json { output::json } else { print })?;
            }
            Ok(None) => totals.binary += 1,
            Err(error) => {
                totals.unreadable += 1;
                output::failure(&error.into());
            }
        }
    }
    if totals.files > 0 {
        output::note(totals.summary());
    }
    ensure!(totals.unreadable == 0, "{} could not be scanned", counted(totals.unreadable, "file"));
    ensure!(totals.files > 0, "there is no text file to scan");
    let worst = totals.severities.into_iter().max();
    Ok(args.fail_on.severity().is_none_or(|least| worst < Some(least)).into())
}

fn print(finding: &TextMatch) -> Result<()> {
    let TextMatch { path, server, tool, line, rule, severity, summary, excerpt, .. } = finding;
    let mut place = one_line(path, usize::MAX);
    place.extend(line.map(|line| format!(":{line}")));
    place.extend(server.iter().map(|server| format!(", {}", one_line(server, 100))));
    place.extend(tool.iter().map(|tool| format!(", tool {}", one_line(tool, 100))));
    output::line(format_args!("{place}: {severity}: {summary} [{rule}]\n    {excerpt}"))
}

impl Totals {
    fn summary(&self) -> String {
        let mut text = format!("Scanned {}", counted(self.files, "file"));
        if self.tools > 0 {
            text += &format!(" with {}", counted(self.tools, "tool"));
        }
        if self.binary > 0 {
            text += &format!(", and passed over {}", counted(self.binary, "binary file"));
        }
        let of_severity = |severity: &Severity| {
            let count = self.severities.iter().filter(|&other| other == severity).count();
            (count > 0).then(|| format!("{count} {severity}"))
        };
        let counts: Vec<_> = Severity::ALL.iter().rev().filter_map(of_severity).collect();
        match self.severities.len() {
            0 => format!("{text}: no rule matched."),
            all => format!(
                "{text}: {} ({}). A match is a pattern to read, not a verdict.",
                counted(all, "match"),
                counts.join(", ")
            ),
        }
    }
}
