use tooltally_census::plan::{OutageWatch, ReachCount};

use super::*;

/// Runs a worker on the first `jobs` of a census's remotes. `up` says whether the nth of them
/// answers when `done` results are in. Returns how many were blamed and how many excused.
fn work(census: usize, jobs: usize, up: impl Fn(usize, usize) -> bool) -> (usize, usize) {
    let plan = plan(0, (0..census).map(|n| discovered(&format!("https://h{n}.example/"))));
    let reason = |job: &Job, done| {
        let position = plan.jobs.iter().position(|other| other == job).unwrap();
        if up(position, done) { Reason::NoTools } else { Reason::Unreachable }
    };
    let mut watch = OutageWatch::new(&plan);
    let mut recorded = Vec::new();
    for (done, job) in (1..).zip(&plan.jobs[..jobs]) {
        recorded.extend(watch.pass(job, result(job, Observation::new(reason(job, done)))));
        if watch.needs_network_check(done == jobs) {
            let mut roll = ReachCount::default();
            plan.witnesses.iter().for_each(|witness| roll.count(reason(witness, done)));
            recorded.extend(watch.settle(roll));
        }
    }
    recorded.extend(watch.release());
    assert_eq!(recorded.len(), jobs);
    let count = |reason| recorded.iter().filter(|(_, r)| r.observation.reason == reason).count();
    (count(Reason::Unreachable), count(Reason::OwnNetwork))
}

#[test]
fn when_nearly_nothing_can_be_reached_the_fault_is_ours() {
    assert_eq!(work(6, 6, |_, _| false), (0, 6));
    assert_eq!(work(50, 50, |n, _| n == 1), (0, 49));
}

#[test]
fn servers_that_are_down_among_others_are_not_excused() {
    assert_eq!(work(200, 200, |n, _| n % 10 != 9), (20, 0));
    assert_eq!(work(200, 200, |n, _| n % 3 == 0), (133, 0));
    assert_eq!(work(2, 2, |_, _| false), (2, 0));
}

#[test]
fn a_worker_with_only_dead_servers_asks_the_rest_of_the_census() {
    assert_eq!(work(100, 8, |n, _| n >= 8), (8, 0));
    assert_eq!(work(100, 2, |_, _| false), (0, 2));
}

#[test]
fn an_outage_that_begins_during_a_run_blames_nobody() {
    for outage in [256..301, 259..301, 100..130, 290..301] {
        assert_eq!(work(300, 300, |_, done| !outage.contains(&done)), (0, outage.len()));
    }
}
