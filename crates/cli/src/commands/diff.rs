//! `tooltally diff`

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use tooltally_audit::{Changes, Project, Selection, Subject, input};
use tooltally_census::drift::read_tool_list;
use tooltally_census::{Conditions, Target, ToolSet};
use tooltally_mcp_probe::Prober;

use crate::changes::{self, Format};
use crate::{answer::Answer, flags::Probing, hints, output, runtime::block_on_this_thread};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tooltally diff npm:@playwright/mcp@0.0.82 npm:@playwright/mcp
  tooltally diff saved-tools.json https://mcp.example.org/mcp --markdown

Exits with 1 when the tools differ, and with 2 when either side could not be listed.")]
pub(crate) struct Args {
    /// A target, or a file with a saved `tools/list` result; `-` is standard input
    old: String,
    /// The same, to compare it with
    new: String,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    flags: Probing,
}

struct Side {
    label: String,
    tools: ToolSet,
    /// A saved list has none.
    conditions: Option<Conditions>,
}

#[derive(Serialize)]
struct Line<'a> {
    old: &'a str,
    new: &'a str,
    #[serde(flatten)]
    changes: &'a Changes,
}

pub(super) fn run(Args { old, new, format, flags }: Args) -> Result<Answer> {
    std::thread::spawn(tooltally_scoring::rules::preload);
    let prober = Project::new(Selection::default()).prober(flags.options()?);
    let both = async { tokio::try_join!(side(&prober, &old), side(&prober, &new)) };
    let (old, new) = block_on_this_thread(both)?;
    if old.conditions.as_ref().zip(new.conditions.as_ref()).is_some_and(|(old, new)| old != new) {
        output::warning(
            "the two needed different settings to list, which may explain a difference",
        );
    }
    let mut changes = Changes::between(&old.tools, &new.tools);
    if format.tokens {
        changes.count_tokens(&old.tools, &new.tools);
    }
    if format.json {
        output::json(&Line { old: &old.label, new: &new.label, changes: &changes })?;
    } else {
        let verdict = if changes.diff.is_empty() { ": no changes" } else { "" };
        let heading = format!("{} -> {}{verdict}", old.label, new.label);
        changes::print(&heading, &[], Some(&changes), format)?;
    }
    Ok(changes.diff.is_empty().into())
}

async fn side(prober: &Prober, named: &str) -> Result<Side> {
    let path = Path::new(named);
    if path.exists() || !named.contains(':') {
        let (label, text) = (input::name(path), input::text(path, 256 << 20)?);
        let tools =
            read_tool_list(text.as_bytes()).with_context(|| format!("could not read {label}"))?;
        return Ok(Side { label, tools, conditions: None });
    }
    let subject = Subject::from(named.parse::<Target>()?);
    let seen = subject.probe(prober).await;
    let mut label = subject.name().to_owned();
    label.extend(seen.version.iter().map(|version| format!("@{version}")));
    let Some(tools) = seen.tools_to_compare() else {
        bail!("could not list {label}: {}", hints::trouble(&seen, None).join("\n  "))
    };
    Ok(Side { label, tools, conditions: Some(seen.conditions) })
}
