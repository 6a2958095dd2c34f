//! `tooltally check`

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use tooltally_census::Reason;
use tooltally_census::lock::Pin;

use super::{Listing, Shared};
use crate::Answer;
use crate::changes::{self, Changes, Format};
use crate::configs::Loaded;
use crate::output::{self, counted};
use crate::probing::{Plan, Subject, is_not_for_probing, trouble};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tooltally check
  tooltally check --markdown >> \"$GITHUB_STEP_SUMMARY\"

Exits with 1 when anything differs from the lock file, and with 2 when a pinned server could not be listed.")]
pub struct Args {
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Serialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Unchanged,
    Changed,
    NotListed,
    NotPinned,
    /// It is not pinned, and cannot be.
    Skipped,
}

#[derive(Serialize)]
struct Finding<'a> {
    name: &'a str,
    server: Option<&'a str>,
    result: Verdict,
    notes: Vec<String>,
    #[serde(flatten)]
    changes: Option<Changes>,
}

pub fn run(Args { format, shared }: Args) -> Result<Answer> {
    let missing = || {
        format!("there is no lock file {}; `tooltally lock` writes one", shared.lockfile.display())
    };
    let lock = shared.read_lock()?.with_context(missing)?;
    let Loaded { mut subjects, private } = shared.selection.load()?;
    shared
        .selection
        .apply(&mut subjects, &lock.servers.keys().map(String::as_str).collect::<Vec<_>>())?;
    let (pinned, unpinned): (Vec<_>, Vec<_>) =
        subjects.into_iter().partition(|subject| lock.servers.contains_key(subject.name()));
    let listings = shared.list(&pinned, private)?;

    let compare = |(subject, listing)| {
        compare(subject, listing, &lock.servers[Subject::name(subject)], &shared, format)
    };
    let mut findings: Vec<_> =
        pinned.iter().zip(&listings).map(compare).chain(unpinned.iter().map(not_pinned)).collect();
    for (name, pin) in lock.servers.iter().filter(|(name, _)| shared.selection.includes(name)) {
        if pinned.iter().all(|subject| subject.name() != name) {
            let notes = vec!["it is pinned, but is no longer in the config".into()];
            findings.push(Finding {
                name,
                server: pin.server.as_deref(),
                result: Verdict::Changed,
                notes,
                changes: None,
            });
        }
    }
    findings.iter().try_for_each(|finding| print(finding, format))?;

    let count = |verdict| findings.iter().filter(|finding| finding.result == verdict).count();
    let (changed, not_listed) = (count(Verdict::Changed), count(Verdict::NotListed));
    ensure!(not_listed == 0, "could not list {}", counted(not_listed, "pinned server"));
    let not_pinned = count(Verdict::NotPinned);
    ensure!(
        changed + not_pinned + count(Verdict::Unchanged) > 0,
        "there is no pinned server to check"
    );
    if changed > 0 {
        output::note(format_args!(
            "{} changed; once you have read why, `tooltally lock` accepts it",
            counted(changed, "server")
        ));
    }
    Ok((changed + not_pinned == 0).into())
}

fn compare<'a>(
    subject: &'a Subject,
    listing: &Listing,
    pin: &Pin,
    shared: &Shared,
    format: Format,
) -> Finding<'a> {
    let finding = |result, notes, changes| Finding {
        name: subject.name(),
        server: subject.id.as_deref(),
        result,
        notes,
        changes,
    };
    // The lock file may be a stranger's, so it cannot grant these itself.
    let mut lacking = [
        ("--with-credentials", pin.conditions.credentials && !shared.selection.with_credentials),
        ("--network", pin.conditions.network && !shared.flags.network),
    ]
    .into_iter();
    if let Some((flag, _)) = lacking.find(|(_, is_lacking)| *is_lacking) {
        return finding(
            Verdict::NotListed,
            vec![format!("it was locked with {flag}, so check it with that too")],
            None,
        );
    }
    let Some(listed) = listing.listed(subject, shared.selection.with_credentials) else {
        return finding(Verdict::NotListed, trouble(&listing.seen), None);
    };
    let found = pin.compare(&listed);
    let verdict = if found.is_empty() { Verdict::Unchanged } else { Verdict::Changed };
    let mut notes = found.conditions;
    if let (Some(old), Some(new)) = (pin.version.as_deref(), listed.version)
        && old != new
    {
        notes.push(format!("it was version {old}, and is now {new}"));
    }
    finding(verdict, notes, Some(Changes::new(found.tools, &pin.tools, listed.tools, format)))
}

fn not_pinned(subject: &Subject) -> Finding<'_> {
    let (result, note) = match &subject.plan {
        Plan::Settled(seen) if seen.reason == Reason::Disabled => {
            (Verdict::Skipped, "it is switched off".into())
        }
        Plan::Settled(seen) if is_not_for_probing(seen) => {
            (Verdict::Skipped, seen.detail.clone().unwrap_or_default())
        }
        _ => (
            Verdict::NotPinned,
            "lock it or, if it cannot be listed, leave it out with --except".into(),
        ),
    };
    Finding {
        name: subject.name(),
        server: subject.id.as_deref(),
        result,
        notes: vec![note],
        changes: None,
    }
}

fn print(finding: &Finding<'_>, format: Format) -> Result<()> {
    if format.json {
        return output::json(finding);
    }
    let verdict = match finding.result {
        Verdict::Unchanged => "unchanged",
        Verdict::Changed => "changed",
        Verdict::NotListed => "could not be listed",
        Verdict::NotPinned => "not pinned",
        Verdict::Skipped => "not checked",
    };
    changes::print(
        &format!("{}: {verdict}", finding.name),
        &finding.notes,
        finding.changes.as_ref(),
        format,
    )?;
    if finding.changes.as_ref().is_some_and(|changes| !changes.diff.is_empty()) {
        output::line("")?;
    }
    Ok(())
}
