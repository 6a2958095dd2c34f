//! The store, plans and merging, on real SQLite files.

mod admit;
mod backfill;
mod forget;
mod format;
mod kept;
mod merge;
mod outage;
mod queue;
mod readings;
mod record;
mod schedule;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use tooltally_census::plan::{Candidate, Job, JobResult, Plan, ProbeSettings};
use tooltally_census::store::Store;
use tooltally_census::{Observation, Reason, ServerId, ToolSet};

/// Three in the morning, `day` days into January 2027.
fn at(day: i64) -> Timestamp {
    "2027-01-01T03:00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_hours(24 * day)
}

fn id(text: &str) -> ServerId {
    text.parse().unwrap()
}

fn tools(names: &[&str]) -> ToolSet {
    let tools: Vec<_> = names.iter().map(|name| json!({"name": name})).collect();
    serde_json::from_str(&json!(tools).to_string()).unwrap()
}

fn listing(names: &[&str]) -> Observation {
    let mut seen = Observation::new(Reason::Listed);
    seen.set_tools(tools(names));
    seen
}

fn version(version: &str, seen: Observation) -> Observation {
    seen.with_version(Some(version.into()))
}

fn discovered(target: &str) -> Candidate {
    Candidate::new(Job::new(target.parse().unwrap()))
}

fn tracked(target: &str) -> Candidate {
    let job = Job { discovered: false, ..Job::new(target.parse().unwrap()) };
    Candidate { tracked: true, ..Candidate::new(job) }
}

fn plan(day: i64, candidates: impl IntoIterator<Item = Candidate>) -> Plan {
    Plan::new(at(day), ProbeSettings::default(), 500, candidates.into_iter().collect(), &[])
}

fn result(job: &Job, observation: Observation) -> JobResult {
    JobResult { server: job.target.id(), observed_at: at(0), observation, source: None }
}

/// A night's results, as `server reason`.
fn night(store: &Store, day: i64) -> Vec<String> {
    let history = store.history().unwrap();
    let results = history.night(tooltally_census::utc_day(at(day))).unwrap();
    results.iter().map(|(_, found)| format!("{} {}", found.server, found.reason)).collect()
}
