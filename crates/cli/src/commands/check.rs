//! `tooltally check`

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use tooltally_audit::{Changes, CheckResult, LockFile, ServerCheck, text::counted};

use crate::changes::{self, Format};
use crate::flags::{self, Locking};
use crate::{answer::Answer, hints, output, runtime::block_on_this_thread};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tooltally check
  tooltally check --markdown >> \"$GITHUB_STEP_SUMMARY\"

Exits with 1 when anything differs from the lock file, and with 2 when a pinned server could not be listed.")]
pub(crate) struct Args {
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    locking: Locking,
}

#[derive(Serialize)]
struct Line<'a> {
    name: &'a str,
    server: Option<&'a str>,
    result: CheckResult,
    notes: &'a [String],
    #[serde(flatten)]
    changes: Option<&'a Changes>,
}

pub(super) fn run(Args { format, locking }: Args) -> Result<Answer> {
    let Locking { lockfile, configs, probing } = locking;
    let missing =
        || format!("there is no lock file {}; `tooltally lock` writes one", lockfile.display());
    let pins = LockFile::open(&lockfile)?.with_context(missing)?;
    let check = configs.read()?.check(&pins, probing.options()?, format.tokens, flags::progress());
    let report = block_on_this_thread(async { Ok(check.await?) })?;
    report.0.iter().try_for_each(|server| print(server, format))?;

    let not_listed = report.count(CheckResult::NotListed);
    ensure!(not_listed == 0, "could not list {}", counted(not_listed, "pinned server"));
    if let changed @ 1.. = report.count(CheckResult::Changed) {
        let changed = counted(changed, "server");
        output::note(format_args!(
            "{changed} changed; once you have read why, `tooltally lock` accepts it"
        ));
    }
    Ok(report.passed().context("there is no pinned server to check")?.into())
}

fn print(check: &ServerCheck, format: Format) -> Result<()> {
    let ServerCheck { name, server, result, notes, changes, .. } = check;
    let notes = &Vec::from_iter(notes.iter().flat_map(|note| hints::of_note(note, name)));
    let (server, changes) = (server.as_deref(), changes.as_ref());
    if format.json {
        return output::json(&Line { name, server, result: *result, notes, changes });
    }
    changes::print(&format!("{name}: {result}"), notes, changes, format)?;
    if changes.is_some_and(|changes| !changes.diff.is_empty()) {
        output::line("")?;
    }
    Ok(())
}
