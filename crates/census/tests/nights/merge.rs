use std::fs;
use std::path::PathBuf;

use tooltally_census::{plan::ResultsWriter, store::Probed};

use super::*;

/// A store that has planned six packages, and a folder for its workers' files.
struct Matrix {
    store: Store,
    plan: Plan,
    folder: tempfile::TempDir,
}

impl Matrix {
    fn new() -> Self {
        let (store, plan) = (Store::in_memory().unwrap(), Self::plan(0));
        store.save_plan(&plan).unwrap();
        Self { store, plan, folder: tempfile::tempdir().unwrap() }
    }

    fn plan(day: i64) -> Plan {
        plan(day, "abcdef".chars().map(|name| tracked(&format!("npm:{name}"))))
    }

    /// The file of an honest worker, which found the tool `name` everywhere after `hours`.
    fn honest(&self, shard: &str, name: &str, hours: i64) -> Vec<u8> {
        let (mut file, shard) = (Vec::new(), shard.parse().unwrap());
        let mut writer = ResultsWriter::new(&mut file, &self.plan, shard).unwrap();
        for job in self.plan.shard(shard) {
            let observed_at = at(0) + SignedDuration::from_hours(hours);
            writer.write(&JobResult { observed_at, ..result(job, listing(&[name])) }).unwrap();
        }
        file
    }

    fn save(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(name);
        fs::write(&path, contents).unwrap();
        path
    }

    fn listed(&self) -> Vec<String> {
        let night = night(&self.store, 0);
        assert!(
            night.iter().all(|line| line.ends_with(" listed") || line.ends_with("not_attempted"))
        );
        night.iter().filter_map(|line| Some(line.strip_suffix(" listed")?.to_owned())).collect()
    }

    fn hashes(&self) -> Vec<String> {
        let history = self.store.history().unwrap();
        let night = history.night(self.plan.night()).unwrap();
        let sightings =
            self.store.tool_histories().unwrap().into_values().flat_map(|h| h.sightings);
        let nightly = night.iter().filter_map(|(_, found)| found.description_sha256.clone());
        nightly.chain(sightings.map(|seen| seen.description_sha256)).collect()
    }
}

#[test]
fn order_and_repetition_change_nothing_even_when_a_shard_ran_twice() {
    let merged = |batches: &[&[usize]]| {
        let matrix = Matrix::new();
        let files = [
            matrix.save("0", matrix.honest("0/2", "old", 1)),
            matrix.save("1", matrix.honest("1/2", "old", 1)),
            matrix.save("0 again", matrix.honest("0/2", "new", 2)),
        ];
        for batch in batches {
            let paths: Vec<_> = batch.iter().map(|at| files[*at].clone()).collect();
            assert_eq!(matrix.store.merge(&paths, Timestamp::MAX).unwrap().refusals, [""; 0]);
        }
        matrix.hashes()
    };
    let expected = merged(&[&[0, 1, 2]]);
    assert_eq!(expected.len(), 6 + 9);
    assert_eq!(expected[0], tools(&["new"]).description_sha256());
    assert_eq!(merged(&[&[2], &[1], &[0]]), expected);
    assert_eq!(merged(&[&[1, 0], &[2, 2], &[0, 1]]), expected);
}

#[test]
fn a_missing_shard_and_a_killed_worker_leave_servers_not_attempted_and_the_night_open() {
    let matrix = Matrix::new();
    let mut killed = matrix.honest("1/3", "a", 0);
    killed.truncate(killed.len() - 20);
    let files = [matrix.save("0", matrix.honest("0/3", "a", 0)), matrix.save("1", killed)];
    let merged = matrix.store.merge(&files, Timestamp::MAX).unwrap();
    assert_eq!(merged.refusals, [""; 0]);
    let short: Vec<_> =
        merged.shortfalls.iter().map(|s| (s.shard.to_string(), s.missing, s.servers)).collect();
    assert_eq!(short, [("1/3".into(), false, 1), ("2/3".into(), true, 2)]);
    assert_eq!(matrix.listed(), ["npm:a", "npm:b", "npm:d"]);
    assert_eq!(matrix.store.resume(&mut Matrix::plan(0)).unwrap().total(), 3);

    let late = ["1/3", "2/3"].map(|shard| matrix.save(&shard[..1], matrix.honest(shard, "a", 0)));
    assert_eq!(matrix.store.merge(&late, Timestamp::MAX).unwrap().shortfalls, []);
    assert_eq!(matrix.listed().len(), 6);
    assert_eq!(matrix.store.resume(&mut Matrix::plan(0)).unwrap().total(), 0);
}

#[test]
fn a_bad_line_costs_only_itself() {
    let matrix = Matrix::new();
    let text = |shard| String::from_utf8(matrix.honest(shard, "a", 0)).unwrap();
    let (own, other) = (text("0/2"), text("1/2"));
    let (own, other): (Vec<_>, Vec<_>) = (own.lines().collect(), other.lines().collect());
    let stranger = own[1].replace("npm:a", "npm:stranger");
    let lines = [own[0], other[1], &stranger, "{broken", own[1], own[1], own[2], own[3], ""];
    let merged =
        matrix.store.merge(&[matrix.save("0", lines.join("\r\n"))], Timestamp::MAX).unwrap();
    let refused: Vec<_> =
        merged.refusals.iter().map(|why| why.split(':').nth(1).unwrap()).collect();
    assert_eq!(refused, ["2", "3", "4", "6"], "{:?}", merged.refusals);
    assert_eq!(matrix.listed(), ["npm:a", "npm:c", "npm:e"]);
}

#[test]
fn files_of_other_plans_and_other_kinds_change_nothing() {
    let mut matrix = Matrix::new();
    matrix.plan = Matrix::plan(1);
    let files = [
        matrix.save("foreign", matrix.honest("0/1", "a", 0)),
        matrix.save("plan", matrix.plan.to_json()),
        matrix.save("empty", ""),
        matrix.folder.path().join("absent"),
        matrix.folder.path().to_owned(),
    ];
    let merged = matrix.store.merge(&files, Timestamp::MAX).unwrap();
    assert_eq!((merged.files, merged.refusals.len()), (0, 5));
    assert_eq!(matrix.store.nights().unwrap(), []);
}

#[test]
fn a_workers_wrong_clock_dates_nothing_in_the_future() {
    for hours in [30, 24 * 365] {
        let matrix = Matrix::new();
        let now = at(0) + SignedDuration::from_hours(2);
        matrix.store.merge(&[matrix.save("0", matrix.honest("0/1", "a", hours))], now).unwrap();
        assert!(matrix.store.tool_history(&id("npm:a")).unwrap().sightings[0].observed_at <= now);
    }
}

#[test]
fn forgetting_a_misdated_plan_brings_back_those_that_it_outdated() {
    let matrix = Matrix::new();
    let files = [matrix.save("0", matrix.honest("0/1", "a", 0))];
    matrix.store.save_plan(&Matrix::plan(400)).unwrap();
    assert_eq!(matrix.store.merge(&files, at(1)).unwrap().files, 0);
    matrix.store.forget_after(matrix.plan.night()).unwrap();
    assert_eq!(matrix.store.merge(&files, at(1)).unwrap().files, 1);
}

#[test]
fn a_result_that_names_an_address_with_its_token_continues_that_history() {
    let url = "https://tides.example/Zk39dkA83jfLq02mXy77/mcp";
    for is_masked_first in [false, true] {
        let matrix = Matrix { plan: plan(1, [tracked(url)]), ..Matrix::new() };
        let (store, tracked) = (&matrix.store, [url.parse().unwrap()]);
        let observation = listing(&["old"]);
        let probed =
            Probed { server: id(url), families: Vec::new(), observed_at: at(0), observation };
        store.record(store.begin_night(at(0), &[]).unwrap(), &[probed]).unwrap();
        store.save_plan(&matrix.plan).unwrap();
        if is_masked_first {
            store.catalogue(&tracked, &[]).unwrap();
        }
        let file = String::from_utf8(matrix.honest("0/1", "new", 24)).unwrap();
        let file = matrix.save("0", file.replace("https://tides.example/***/mcp", url));
        assert_eq!(store.merge(&[file], at(1)).unwrap().refusals, [""; 0]);
        store.catalogue(&tracked, &[]).unwrap();
        let histories = store.tool_histories().unwrap();
        let lengths = histories.iter().map(|(id, history)| (id.as_str(), history.sightings.len()));
        assert_eq!(Vec::from_iter(lengths), [("https://tides.example/***/mcp", 2)]);
    }
}
