//! The inputs of the four formulas that score servers.

use jiff::{Timestamp, civil::Date};
use tooltally_scoring::risk::Profile;
use tooltally_scoring::{Benchmark, Directory, ProbeResult, Repository, Score, Usage};

use super::documentation::Readme;
use crate::records::{Derived, ServerRecord, ToolsOrigin};
use crate::{Outcome, Reason, RepositoryFacts, Signal, Status, utc_day};

#[derive(Debug)]
pub(super) struct Inputs {
    pub directory: Directory,
    pub usage: Usage,
    pub repository: Repository,
    pub benchmark: Benchmark,
}

impl Inputs {
    pub(super) fn new(
        line: &ServerRecord,
        readme: Option<&Readme>,
        risks: &Profile,
        facts: Option<&RepositoryFacts>,
        released: Option<Timestamp>,
        today: Date,
    ) -> Self {
        let signals = &line.signals;
        let stars = signals.count(Signal::Stars);
        let stars_delta = signals.delta(Derived::StarsDelta);
        let downloads_30d = signals.count(Derived::Downloads30d);
        let pushed = facts.and_then(|facts| facts.pushed_at).map(utc_day);
        let days_since =
            |day: Date| (today.duration_since(day).as_hours() / 24).try_into().unwrap_or(0);
        let directory = Directory {
            stars,
            downloads_30d,
            days_since_update: line.updated.map(days_since),
            answered: match line.status {
                Status::Working | Status::NeedsKey => Some(true),
                Status::NotAnswering => Some(false),
                Status::Unconfirmed | Status::LocalInstall | Status::Untested => None,
            },
        };
        let repository = Repository {
            stars,
            forks: signals.count(Signal::Forks),
            watchers: signals.count(Signal::Watchers),
            days_since_push: pushed.map(days_since),
            stars_delta: stars_delta.or(signals.delta(Derived::StarsGained7d)),
            days_since_release: released.map(utc_day).map(days_since),
            has_license: facts.map(|_| line.licence.is_some()),
            archived: facts.map(|facts| facts.archived),
        };
        let has_list = line.tools_origin == Some(ToolsOrigin::Server) && line.tool_count > Some(0);
        let probe = line.reason.map_or(ProbeResult::Inconclusive, |r| probe_result(r, has_list));
        let probed = Benchmark::from_probe(probe);
        Self {
            directory,
            usage: Usage { config_count: signals.count(Signal::ConfigCount), downloads_30d },
            repository,
            benchmark: readme.map_or(probed, |readme| readme.checks.grade(probed, risks)),
        }
    }

    pub(super) fn scores(&self) -> [Score; 4] {
        let Self { directory, usage, repository, benchmark } = self;
        [directory.score(), usage.score(), repository.score(), benchmark.score()]
    }
}

/// How far a probe got. Only what counts against a server can fail a part of the benchmark.
fn probe_result(reason: Reason, has_list: bool) -> ProbeResult {
    use Reason::*;
    match reason.outcome() {
        Outcome::Worked => ProbeResult::Listed,
        Outcome::Partial => ProbeResult::ListFailed,
        Outcome::NeedsConfig if has_list => ProbeResult::Listed,
        Outcome::NeedsConfig => ProbeResult::NeedsConfig,
        Outcome::Skipped => ProbeResult::Skipped,
        _ if !reason.counts_against() => ProbeResult::Inconclusive,
        Outcome::Failed | Outcome::NotOnNpm | Outcome::NotOnPypi => ProbeResult::InstallFailed,
        _ => match reason {
            Silent | NotMcp | HandshakeRefused | OverLimit | HttpStatus | BadRedirect => {
                ProbeResult::NoHandshake
            }
            _ => ProbeResult::DidNotStart,
        },
    }
}
