//! `tooltally probe`

mod in_order;
mod json;
mod list;
mod overview;
mod table;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use futures_util::StreamExt;
use tokio::task::spawn_blocking;
use tooltally_audit::{Project, Subject};
use tooltally_census::{Hint, Observation, Outcome, Target, ToolSet};
use tooltally_mcp_probe::Prober;
use tooltally_scoring::tokens::{self, ContextCost};

use self::in_order::InOrder;
use self::table::Table;
use crate::flags::{self, Configs, Probing};
use crate::{answer::Answer, hints, output, runtime::block_on_this_thread};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tooltally probe                     The servers in this project's config files
  tooltally probe npm:@modelcontextprotocol/server-memory pypi:mcp-server-time
  tooltally probe https://mcp.example.org/mcp --json
  tooltally probe -- node build/server.js --stdio

Exits with 1 when a server did not work.")]
pub(crate) struct Args {
    /// A URL, or npm:NAME or pypi:NAME with an optional @VERSION
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// A file with one target a line; `-` is standard input
    #[arg(long, value_name = "LIST")]
    from: Option<PathBuf>,
    /// Say what would be probed, and start nothing
    #[arg(long)]
    dry_run: bool,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    /// Count the tools' tokens in JSON too
    #[arg(long)]
    tokens: bool,
    /// A local command to probe
    #[arg(last = true)]
    command: Vec<String>,
    #[command(flatten)]
    configs: Configs,
    #[command(flatten)]
    flags: Probing,
}

/// Not a clap value parser, because clap's error would quote the text with its secrets.
fn target(text: &str) -> Result<Target> {
    let target = text.parse();
    ensure!(
        target.is_ok() || !std::path::Path::new(text).is_file(),
        "{text} is a file; use --config for a client's config, or --from for a list"
    );
    Ok(target?)
}

pub(super) fn run(args: Args) -> Result<Answer> {
    let listed = args.from.as_deref().map(list::read).transpose()?.unwrap_or_default();
    let typed = args.targets.iter().map(|text| target(text)).collect::<Result<Vec<_>>>()?;
    let mut subjects: Vec<_> = typed.into_iter().chain(listed).map(Subject::from).collect();
    if !args.command.is_empty() {
        subjects.push(Subject::of_command(&args.command)?);
    }
    let reads_configs = subjects.is_empty() || !args.configs.config.is_empty();
    let mut project =
        if reads_configs { args.configs.read()? } else { Project::new(args.configs.selection()) };
    project.prepend(subjects);
    let subjects = project.subjects()?;
    if args.dry_run {
        if args.json {
            subjects.iter().try_for_each(|subject| output::json(&json::Planned::of(subject)))?;
        } else {
            table::print_planned(subjects)?;
        }
        return Ok(Answer::Yes);
    }
    ensure!(!subjects.is_empty(), "there is nothing to probe");
    let prober = project.prober(args.flags.options()?);
    block_on_this_thread(probe_all(&prober, subjects, args.json, args.tokens || !args.json))
}

async fn probe_all(
    prober: &Prober,
    subjects: &[Subject],
    json: bool,
    with_tokens: bool,
) -> Result<Answer> {
    if with_tokens {
        spawn_blocking(tokens::preload);
    }
    let with_cost = async |(position, seen): (usize, Observation)| {
        // Count on another thread, so that this one keeps serving the other probes.
        let count = |tools: ToolSet| {
            spawn_blocking(move || ContextCost::of(tools.tools().map(|tool| tool.definition())))
        };
        let cost = match seen.tools.as_ref().filter(|_| with_tokens) {
            Some(tools) => count(tools.clone()).await.ok(),
            None => None,
        };
        (position, seen, cost)
    };
    let mut results = tooltally_audit::probe_all(prober, subjects, flags::progress())
        .map(with_cost)
        .buffer_unordered(prober.requests_in_flight());
    let (mut all_worked, mut lines, mut table) = (true, InOrder::default(), Table::new(subjects));
    while let Some((position, mut seen, cost)) = results.next().await {
        let subject = &subjects[position];
        all_worked &= seen.outcome() == Outcome::Worked
            || subject.entry.is_some() && seen.reason.is_not_for_probing();
        let entry = subject.entry.as_ref().map(|entry| entry.name.as_str());
        seen.hint = seen.hint.map(|hint| Hint::Text(hints::worded(&hint, entry)));
        if json {
            let line = json::Probed::new(subject, &seen, with_tokens.then_some(cost.as_ref()));
            lines.add(position, output::json_line(&line)?).try_for_each(output::prepared)?;
        } else {
            table.add(position, subject, &seen, cost.as_ref());
        }
    }
    drop(results);
    if !json {
        table.print()?;
    }
    Ok(all_worked.into())
}
