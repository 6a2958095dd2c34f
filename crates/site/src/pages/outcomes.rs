//! How the checks went, over the whole catalogue.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use askama::Template;
use tooltally_census::files::{Count, FailureClass};
use tooltally_census::{Outcome, Reason, records::Status, report::Error};

use crate::layout::{Page, Section};
use crate::{Site, figures as f, markup::Sentence, nights::Nights, wording};

const CHART_DAYS: usize = 366;

/// How many servers have each status.
pub(super) struct Statuses(BTreeMap<Status, usize>);

impl Statuses {
    pub(super) fn of(site: &Site<'_>) -> Self {
        let groups = site.grouped(|server| server.status).into_iter();
        Self(groups.map(|(status, servers)| (status, servers.len())).collect())
    }

    pub(super) fn get(&self, status: Status) -> usize {
        self.0.get(&status).copied().unwrap_or(0)
    }

    /// Whether a check learned something about servers of this status.
    fn is_checked(status: Status) -> bool {
        !matches!(status, Status::LocalInstall | Status::Untested)
    }

    /// The denominator of every share.
    pub(super) fn checked(&self) -> usize {
        self.0.iter().filter(|(status, _)| Self::is_checked(**status)).map(|(_, count)| count).sum()
    }
}

#[derive(Template)]
#[template(path = "outcomes.html")]
struct Outcomes<'a> {
    site: &'a Site<'a>,
    statuses: Statuses,
    /// By outcome, then the commonest first.
    reasons: Vec<(Reason, usize)>,
    never_due: usize,
    families: Vec<Nights>,
}

impl Outcomes<'_> {
    fn reasons(&self, skipped: bool) -> Vec<(Reason, usize)> {
        let is_wanted =
            |(reason, _): &(Reason, _)| (reason.outcome() == Outcome::Skipped) == skipped;
        self.reasons.iter().copied().filter(is_wanted).collect()
    }

    fn count_title(count: Count) -> String {
        match count {
            Count::Attempted => "Tried".to_owned(),
            Count::Installed => "Answered".to_owned(),
            Count::Failed => "Gave no handshake, for any cause".to_owned(),
            Count::Broken => "Broken: the failure counts against the server".to_owned(),
            Count::Skipped => "Due, and skipped".to_owned(),
            Count::Class(FailureClass::TestError) => "No handshake: our error".to_owned(),
            Count::Class(FailureClass::NoHandshake) => "No handshake: no answer".to_owned(),
            Count::Class(class) => format!("No handshake: {}", class.as_str().replace('_', " ")),
        }
    }
}

pub(super) fn write(site: &Site<'_>) -> Result<(), Error> {
    let groups = site.grouped(|server| server.reason);
    let counts = groups.iter().filter_map(|(reason, servers)| Some(((*reason)?, servers.len())));
    let mut reasons: Vec<_> = counts.collect();
    reasons.sort_by_key(|&(reason, count)| (reason.outcome(), Reverse(count)));
    let outcomes = Outcomes {
        site,
        statuses: Statuses::of(site),
        reasons,
        never_due: groups.get(&None).map_or(0, Vec::len),
        families: Nights::all(&site.report.series),
    };
    let about = "How many MCP servers answer, need a key or fail, why, and what was not tried.";
    site.write_page(Page::new("outcomes.html", Section::Outcomes, "Outcomes", about), &outcomes)
}
