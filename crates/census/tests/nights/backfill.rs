use tooltally_census::store::backfill::{self, Due, MAX_VERSIONS};
use tooltally_census::{readers::Version, utc_day};

use super::*;

#[test]
fn the_newest_stable_versions_since_the_day_are_due_until_they_are_known() {
    let release = |day: i64| Version {
        version: format!("1.0.{day}"),
        published_at: Some(at(day)),
        prerelease: day == 170,
        yanked: day == 171,
    };
    let mut versions: Vec<_> = (0..180).map(release).collect();
    versions.push(Version { published_at: None, ..release(999) });
    let (store, server) = (Store::in_memory().unwrap(), id("npm:tides"));
    for (number, seen) in [
        ("1.0.179", listing(&["a"])),
        ("1.0.178", Observation::new(Reason::Crashed)),
        ("1.0.177", Observation::new(Reason::RegistryUnavailable)),
    ] {
        store.record_backfill(&server, at(200), &version(number, seen)).unwrap();
    }
    let due = Due::select(versions, utc_day(at(10)), &store.tool_history(&server).unwrap());
    assert_eq!((due.known, due.unstable, due.over_cap, due.undated), (2, 2, 18, 1));
    assert_eq!(due.versions.len(), MAX_VERSIONS - 2);
    assert_eq!(due.versions[0].version, "1.0.177");
    assert_eq!(store.nights().unwrap(), []);
}

#[test]
fn it_covers_the_roster_and_the_pypi_servers_that_have_started() {
    let mut refused = tracked("npm:refused");
    refused.job.skip = Some(Reason::Disabled);
    let swept = ["pypi:starts", "pypi:crashes", "npm:starts"];
    let mut candidates = vec![tracked("npm:ours"), refused, tracked("https://ours.example/")];
    candidates.extend(swept.map(discovered));
    let plan = Plan::new(at(0), ProbeSettings::default(), 9, candidates.clone(), &swept.map(id));
    let store = Store::in_memory().unwrap();
    store.begin_plan(&plan).unwrap();
    let results = plan.jobs.iter().map(|job| {
        let starts = job.target.to_string().ends_with("starts");
        (job, result(job, if starts { listing(&[]) } else { Observation::new(Reason::Crashed) }))
    });
    store.record_jobs(&plan, results.collect()).unwrap();
    let jobs = backfill::servers(&store, &plan.roster, candidates).unwrap();
    let targets: Vec<_> = jobs.iter().map(|job| job.target.to_string()).collect();
    assert_eq!(targets, ["npm:ours", "pypi:starts"]);
}
