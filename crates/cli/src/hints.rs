//! What to do next, in terms of this command's flags. The libraries state only causes.

use std::error::Error;

use tooltally_audit::{self as audit, NameList, Note};
use tooltally_census::report::{self, Warning};
use tooltally_census::text::{counted, one_line};
use tooltally_census::{Hint, Observation, Reason, store::StoreError};
use tooltally_pipeline as pipeline;

pub(crate) fn of_reason(reason: Reason) -> Option<&'static str> {
    use Reason::*;
    Some(match reason {
        NeedsNetwork => "try again with `--network`; install scripts never get the network",
        RuntimeMissing | Internal => "run `tooltally doctor`",
        SandboxRefused => "try bubblewrap, `--allow-read PATH` or `--network`",
        DiskTrouble => "free some space, or move the cache with `TOOLTALLY_CACHE`",
        PrivateAddress => "set `allow-private` if that is intended",
        Silent => "check that it serves MCP on start, or raise `--timeout`",
        SilentOffline => "try again with `--network`, or raise `--timeout`",
        _ => return reason.hint(),
    })
}

/// `entry` is the server's name in a config file, if it has one.
pub(crate) fn worded(hint: &Hint, entry: Option<&str>) -> String {
    match hint {
        Hint::Usual(reason) => of_reason(*reason).unwrap_or_default().into(),
        Hint::AllowRead(path) => format!("let it read that path with `--allow-read {path}`"),
        Hint::RunUnconfined => {
            let name = shlex::try_quote(entry.unwrap_or("NAME")).unwrap_or_default();
            format!("it needs its own folder or your home; `--trust {name}` runs it unconfined")
        }
        Hint::PassCredentials => {
            "it was given placeholders; `--with-credentials` passes the real values".into()
        }
        other => other.to_string(),
    }
}

/// Why a server did not work, then what to do about it.
pub(crate) fn trouble(seen: &Observation, entry: Option<&str>) -> Vec<String> {
    let hint = seen.hint.iter().map(|hint| format!("hint: {}", worded(hint, entry)));
    [seen.cause()].into_iter().chain(hint).map(|line| one_line(&line, 400)).collect()
}

pub(crate) fn of_note(note: &Note, entry: &str) -> Vec<String> {
    let also = |flag| format!("it was locked with {flag}, so check it with that too");
    vec![match note {
        Note::Unlisted(seen) => return trouble(seen, Some(entry)),
        Note::NeedsCredentials => also("--with-credentials"),
        Note::NeedsNetwork => also("--network"),
        Note::NeedsPin => format!("{note} with --except"),
        _ => note.to_string(),
    }]
}

pub(crate) fn of_warning(warning: &Warning) -> String {
    match warning {
        Warning::ClockBehind(_) => format!(
            "{warning}; check the clock and TOOLTALLY_NOW, or remove that version with `tooltally forget`"
        ),
        Warning::TooLarge(_) => format!("{warning}; set or lower `keep-months` under [publish]"),
        _ => warning.to_string(),
    }
}

/// An error's message, with the flag that it concerns or the next step.
pub(crate) fn of_error(error: &(dyn Error + 'static)) -> String {
    let of_audit = || error.downcast_ref().and_then(of_audit);
    of_audit().or_else(|| error.downcast_ref().and_then(of_pipeline)).unwrap_or(error.to_string())
}

fn of_audit(error: &audit::Error) -> Option<String> {
    Some(match error {
        audit::Error::NoConfig => format!("{error}; name one with --config"),
        audit::Error::UnknownName { list: NameList::Only, .. } => format!("--only {error}"),
        audit::Error::UnknownName { list: NameList::Except, .. } => format!("--except {error}"),
        audit::Error::UnknownName { list: NameList::Trust, .. } => format!("--trust {error}"),
        _ => return None,
    })
}

fn of_pipeline(error: &pipeline::Error) -> Option<String> {
    use pipeline::Error::*;
    Some(match error {
        Store(StoreError::Missing(_)) => format!(
            "{error}; check --dir, restore the store, or start a new history with a plain \
             `tooltally run`"
        ),
        Report(report::Error::LosesHistory { .. }) => format!(
            "{error}; restore the newest store, or pass --replace-history to publish without them"
        ),
        SettingsLost(_) => {
            format!("{error}; restore that file, or write a new one with `tooltally init`")
        }
        ClockBehind { today, later_nights, nights, .. } => format!(
            "{error}; correct the clock or, if those records are wrong, run `tooltally forget \
             --after {today}`, which would remove {later_nights} of its {}",
            counted(*nights, "night")
        ),
        UnknownServer { nearest: Some(meant), .. } => {
            format!("--only: {error}; did you mean {meant}?")
        }
        UnknownServer { .. } => format!("--only: {error}; add it under [[server]]"),
        NothingToProbe(_) => format!("--only: {error}"),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use tooltally_census::Outcome;

    use super::*;

    /// `UPDATE_EXPECT=1` rewrites the tables.
    #[test]
    fn the_page_of_outcomes_follows_the_types() {
        const MARK: &str = "<!-- The rest is generated from the types. -->\n";
        let page = expect_test::expect_file!["../../../docs/outcomes.md"];
        let mut text = page.data().split(MARK).next().unwrap().to_owned() + MARK;
        for outcome in Outcome::ALL {
            write!(text, "\n## `{outcome}`\n\n{}\n\n", outcome.meaning()).unwrap();
            text += "| Reason | Meaning | Counts against it | What to do |\n|---|---|---|---|\n";
            for reason in Reason::ALL.iter().filter(|reason| reason.outcome() == *outcome) {
                let counts = if reason.counts_against() { "yes" } else { "no" };
                let hint = of_reason(*reason).unwrap_or("-");
                writeln!(text, "| `{reason}` | {} | {counts} | {hint} |", reason.meaning())
                    .unwrap();
            }
        }
        page.assert_eq(&text);
    }
}
