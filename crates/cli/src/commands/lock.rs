//! `tooltally lock`

use anyhow::{Result, ensure};
use serde_json::json;
use tooltally_audit::text::{counted, one_line};
use tooltally_audit::{LockFile, RuleMatch, ServerLock};
use tooltally_scoring::rules::Severity;

use crate::flags::{self, Locking};
use crate::output::{self, or_dash};
use crate::{answer::Answer, hints, runtime::block_on_this_thread};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tooltally lock
  tooltally lock --config .vscode/mcp.json --only github --with-credentials

Exits with 2 when a server could not be listed; its old entry is kept.")]
pub(crate) struct Args {
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    locking: Locking,
}

pub(super) fn run(Args { json, locking }: Args) -> Result<Answer> {
    let Locking { lockfile, configs, probing } = locking;
    let mut pins = LockFile::open(&lockfile)?.unwrap_or_default();
    let project = configs.read()?;
    ensure!(!project.is_empty(), "there is nothing to lock");
    let lock = project.lock(&mut pins, probing.options()?, flags::progress());
    let report = block_on_this_thread(async { Ok(lock.await?) })?;
    report.iter().for_each(warn);
    pins.save(&lockfile)?;

    let mut rows = Vec::new();
    for ServerLock { name, server, result, .. } in &report {
        let (pin, result) = (pins.servers.get(name), result.to_string());
        let version = pin.and_then(|pin| pin.version.as_ref());
        let tools = pin.map(|pin| pin.tools.len());
        if json {
            output::json(&json!({
                "name": name, "server": server, "version": version, "tool_count": tools, "result": result,
            }))?;
        }
        let server = or_dash(server.as_ref());
        rows.push(vec![name.clone(), server, or_dash(version), or_dash(tools), result]);
    }
    if !json {
        output::table(&["NAME", "SERVER", "VERSION", ">TOOLS", "RESULT"], rows)?;
    }
    let pinned = counted(pins.servers.len(), "server");
    output::note(format_args!("{} pins {pinned}", lockfile.display()));
    let failed = report.iter().filter(|server| server.has_failed()).count();
    ensure!(failed == 0, "could not list {}", counted(failed, "server"));
    Ok(Answer::Yes)
}

fn warn(ServerLock { name, new_text_rules, unlisted, .. }: &ServerLock) {
    for RuleMatch { tool, rule, severity, excerpt, .. } in new_text_rules {
        if *severity > Severity::Low {
            let text =
                format!("{name}: {tool} matches the text rule {rule} ({severity}): {excerpt}");
            output::warning(one_line(&text, 500));
        }
    }
    if let Some(seen) = unlisted {
        output::warning(format_args!("{name}: {}", hints::trouble(seen, Some(name)).join("\n  ")));
    }
}
