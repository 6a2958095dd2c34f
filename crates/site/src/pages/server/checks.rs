//! How one package or address has fared, with the evidence.

use askama::Template;
use tooltally_census::store::{Check, Dated};
use tooltally_census::{Outcome, Status, report::TargetDetails, text::one_line};

use crate::markup::{Sentence, clip};
use crate::{figures as f, wording};

const MAX_OUTPUT_CHARS: usize = 5_000;
const MAX_LINE_CHARS: usize = 400;
const MAX_WARNINGS: usize = 10;

#[derive(Template)]
#[template(path = "server/checks.html")]
pub(super) struct TargetView<'a> {
    details: &'a TargetDetails<'a>,
    /// Runs of consecutive equal results, oldest first: each run's tone, label and length.
    runs: Vec<(&'static str, String, usize)>,
}

impl<'a> TargetView<'a> {
    pub(super) fn new(details: &'a TargetDetails<'a>) -> Self {
        let alike = |a: &Check, b: &Check| wording::result(a.reason) == wording::result(b.reason);
        let runs = details.checks.chunk_by(alike).rev().map(|run| {
            let (tone, name) = wording::result(run[0].reason);
            let (first, last) = (run[run.len() - 1].day, run[0].day);
            (tone, format!("{name}, {}", f::days(first, last)), run.len())
        });
        Self { details, runs: runs.collect() }
    }

    /// The checks counted by outcome, such as `28 worked, 2 no answer`.
    fn tally(&self) -> String {
        let counted = Outcome::ALL.iter().filter_map(|&outcome| {
            let checks = self.details.checks.iter();
            let count = checks.filter(|check| check.reason.outcome() == outcome).count();
            (count > 0).then(|| format!("{} {count}", wording::outcome(outcome).1))
        });
        counted.collect::<Vec<_>>().join(" · ")
    }

    /// The newest attempt, if it was inconclusive and so did not decide the status.
    fn later_attempt(&self, deciding: &Dated) -> Option<&Check> {
        self.details.checks.first().filter(|check| check.day > deciding.night)
    }

    fn facts(&self, Dated { observation: seen, .. }: &Dated) -> String {
        let evidence = &seen.evidence;
        let facts = [
            seen.version.as_deref().map(|version| format!("version {}", one_line(version, 40))),
            seen.protocol.as_deref().map(|revision| format!("protocol {}", one_line(revision, 40))),
            had_own_arguments(self.details).then(|| "given arguments that we chose".to_owned()),
            evidence.exit_status.map(|status| format!("exit status {status}")),
            evidence.http_status.map(|status| format!("HTTP {status}")),
            evidence.oauth.as_ref().map(|_| "offers OAuth".to_owned()),
            evidence.install_scripts.then(|| "needs its install scripts".to_owned()),
        ];
        facts.into_iter().flatten().map(|fact| format!(" · {fact}")).collect()
    }

    /// The server's captured output. It is shown only when the server did not work.
    fn outputs(Dated { observation: seen, .. }: &Dated) -> Vec<(&'static str, String)> {
        let evidence = &seen.evidence;
        let outputs = [
            ("stderr", &evidence.stderr),
            ("stdout", &evidence.stdout),
            ("HTTP body", &evidence.http_body),
        ];
        let telling = outputs.into_iter().filter(|_| seen.outcome() != Outcome::Worked);
        let clipped = telling.map(|(name, text)| (name, clip(text, MAX_OUTPUT_CHARS)));
        clipped.filter(|(_, text)| !text.is_empty()).collect()
    }
}

/// Whether the outcome rests on the operator's arguments, which are never shown.
pub(super) fn had_own_arguments(details: &TargetDetails<'_>) -> bool {
    let given = details.observation.as_ref().map(|dated| &dated.observation.conditions);
    given.is_some_and(|given| {
        !given.guessed && !given.args.is_empty() && given.args != details.target.fixed_arguments
    })
}
