use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use tooltally_census::plan::{Shard, is_sweep_day};
use tooltally_census::{Family, utc_day};

use super::*;

fn popular(name: &str, weekly_downloads: Option<u64>) -> Candidate {
    Candidate { no_setup: true, weekly_downloads, ..discovered(name) }
}

fn ids(plan: &Plan) -> Vec<String> {
    plan.jobs.iter().map(|job| job.target.id().to_string()).collect()
}

#[test]
fn the_roster_is_the_tracked_then_the_most_downloaded_without_set_up() {
    let mut refused = popular("npm:refused", Some(1000));
    refused.job.skip = Some(Reason::Disabled);
    let candidates = vec![
        popular("npm:unmeasured", None),
        popular("npm:zero", Some(0)),
        popular("npm:tie-b", Some(7)),
        popular("npm:tie-a", Some(7)),
        Candidate { no_setup: false, ..popular("npm:needs-key", Some(900)) },
        refused,
        tracked("pypi:ours"),
        tracked("https://ours.example/mcp"),
    ];
    let roster = |size| {
        let plan = Plan::new(at(0), ProbeSettings::default(), size, candidates.clone(), &[]);
        plan.roster
            .iter()
            .map(|place| format!("{} {}", place.rank, place.server))
            .collect::<Vec<_>>()
    };
    assert_eq!(roster(4), ["1 pypi:ours", "2 npm:tie-a", "3 npm:tie-b", "4 npm:zero"]);
    assert_eq!(roster(0), ["1 pypi:ours"]);
}

#[test]
fn a_week_reaches_each_server_as_often_as_its_family_says() {
    let candidates = vec![
        tracked("npm:ours"),
        popular("npm:top", Some(9)),
        popular("npm:plain", Some(1)),
        discovered("npm:needs-key"),
        discovered("https://far.example/mcp"),
    ];
    let mut counts = BTreeMap::new();
    for day in 0..7 {
        for job in Plan::new(at(day), ProbeSettings::default(), 2, candidates.clone(), &[]).jobs {
            for family in job.families {
                *counts.entry(format!("{} {family}", job.target)).or_insert(0) += 1;
            }
        }
    }
    insta::assert_json_snapshot!(counts, @r#"
    {
      "https://far.example/mcp remote_daily": 7,
      "npm:needs-key setup_sweep": 1,
      "npm:ours top500_nightly": 7,
      "npm:plain weekly_sweep": 1,
      "npm:top top500_nightly": 7,
      "npm:top weekly_sweep": 1
    }
    "#);
}

#[test]
fn the_sweep_day_follows_the_hash_of_the_id() {
    // SHA-256("npm:tides") begins c15fd93f, which is 5 modulo 7. 2027-01-01 is day 20819, which is 1.
    let days: Vec<_> =
        (0..7).filter(|day| is_sweep_day(&id("npm:tides"), utc_day(at(*day)))).collect();
    assert_eq!(days, [4]);
}

#[test]
fn the_stalest_come_first() {
    let attempted = |name, day: Option<i64>| Candidate {
        last_attempt: day.map(|day| utc_day(at(day))),
        ..tracked(name)
    };
    let candidates =
        [attempted("npm:a", Some(4)), attempted("npm:b", Some(1)), attempted("npm:c", None)];
    assert_eq!(ids(&plan(5, candidates)), ["npm:c", "npm:b", "npm:a"]);
}

#[test]
fn a_named_server_is_planned_alone_on_any_day() {
    for day in 0..7 {
        let candidates = vec![tracked("npm:ours"), discovered("npm:other")];
        let plan = Plan::new(at(day), ProbeSettings::default(), 9, candidates, &[id("npm:other")]);
        assert_eq!(ids(&plan), ["npm:other"]);
        let is_due = tooltally_census::plan::is_sweep_day(&id("npm:other"), plan.night());
        assert_eq!(plan.jobs[0].families, Vec::from_iter(is_due.then_some(Family::SetupSweep)));
    }
}

#[test]
fn shards_outside_their_division_are_refused() {
    for text in ["4/4", "0/0", "-1/4", "1", "a/b", "0/100000"] {
        assert!(text.parse::<Shard>().is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn shards_divide_a_plan_evenly_and_keep_hosts_whole(
        packages in 0..60usize,
        hosts in prop::collection::vec(1..12usize, 0..30),
        count in 1..9usize,
    ) {
        let mut candidates: Vec<_> = (0..packages).map(|n| tracked(&format!("npm:p{n}"))).collect();
        for (host, size) in hosts.iter().enumerate() {
            candidates.extend((0..*size).map(|n| discovered(&format!("https://h{host}.example/{n}"))));
        }
        let whole = plan(0, candidates.clone());
        prop_assert_eq!(whole.hash(), plan(0, candidates.into_iter().rev()).hash());
        prop_assert_eq!(&Plan::from_json(&whole.to_json()).unwrap(), &whole);

        let first: Shard = format!("0/{count}").parse().unwrap();
        let shards: Vec<_> = first.siblings().map(|shard| whole.shard(shard)).collect();
        let given: BTreeSet<_> = shards.iter().flatten().map(|job| &job.target).collect();
        prop_assert_eq!((given.len(), shards.concat().len()), (whole.jobs.len(), whole.jobs.len()));
        let hosts_of = |jobs: &Vec<&Job>| jobs.iter().filter_map(|job| job.host()).collect::<BTreeSet<_>>().len();
        prop_assert_eq!(shards.iter().map(hosts_of).sum::<usize>(), hosts.len());
        let spread = |remote: bool| {
            let sizes = shards.iter().map(|jobs| jobs.iter().filter(|job| job.host().is_some() == remote).count());
            sizes.clone().max().unwrap() - sizes.min().unwrap()
        };
        prop_assert!(spread(false) <= 1);
        prop_assert!(spread(true) <= hosts.iter().copied().max().unwrap_or(0));
    }
}
