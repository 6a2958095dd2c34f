//! Every way of altering a census that verification must notice.

use std::fs;

use jiff::civil::date;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tooltally_census::files::Manifest;
use tooltally_census::{Measure, Reading, Signal, Source, store::Learned, verify::verify};

use crate::fixture::Tally;

const MANIFESTS: [&str; 2] = ["manifest.json", "manifest/2027-02-01.json"];

fn edit_manifests(tally: &Tally, edit: impl Fn(&mut Vec<Value>)) {
    for path in MANIFESTS {
        let mut manifest: Value = serde_json::from_str(&tally.read(path)).unwrap();
        edit(manifest["files"].as_array_mut().unwrap());
        let manifest: Manifest = serde_json::from_value(manifest).unwrap();
        fs::write(tally.data(path), serde_json::to_string_pretty(&manifest).unwrap() + "\n")
            .unwrap();
    }
}

/// Makes the manifests fit whatever is on disk, as a careful forger would.
fn reseal(tally: &Tally) {
    edit_manifests(tally, |files| {
        files.retain_mut(|file| {
            let bytes = fs::read(tally.data(file["path"].as_str().unwrap()));
            let Ok(bytes) = bytes else { return false };
            file["bytes"] = json!(bytes.len());
            file["sha256"] = json!(hex::encode(Sha256::digest(bytes)));
            true
        });
    });
}

#[test]
fn changing_one_byte_of_any_file_or_removing_it_is_named() {
    let tally = Tally::with_two_nights();
    let files = tally.files();
    let data = files.iter().filter_map(|(path, bytes)| Some((path.strip_prefix("data/")?, bytes)));
    assert_eq!(data.clone().count(), 19);
    for (path, bytes) in data {
        let mut changed = if bytes.is_empty() { vec![0] } else { bytes.clone() };
        changed[bytes.len() / 2] ^= 1;
        fs::write(tally.data(path), changed).unwrap();
        assert!(tally.problems().contains(path), "{path}: {}", tally.problems());
        fs::write(tally.data(path), [bytes, &b"\n"[..]].concat()).unwrap();
        assert!(tally.problems().contains(path), "{path}: {}", tally.problems());
        fs::remove_file(tally.data(path)).unwrap();
        assert_eq!(tally.problems(), format!("{path}: is missing"));
        fs::write(tally.data(path), bytes).unwrap();
    }
    assert_eq!(tally.problems(), "");
}

#[test]
fn every_byte_of_the_list_of_versions_matters_though_no_hash_covers_it() {
    let tally = Tally::with_two_nights();
    let honest = tally.read("manifest.json");
    for at in honest.find("\"versions\"").unwrap()..honest.len() {
        let mut changed = honest.clone().into_bytes();
        changed[at] ^= 1;
        fs::write(tally.data("manifest.json"), changed).unwrap();
        assert!(tally.problems().contains("manifest.json"), "{}", &honest[at..]);
    }
}

#[test]
fn a_forgery_with_matching_hashes_is_caught_by_the_other_files() {
    let mut tally = Tally::with_two_nights();
    let days = (2..32).map(|day| (date(2027, 1, day), Some(if day < 12 { 30 } else { 20 })));
    let downloads = Reading {
        subject: "npm:tides".parse().unwrap(),
        signal: Signal::Downloads,
        source: Source::NpmDownloads,
        query: "tides".into(),
        day: date(2027, 2, 1),
        measure: Measure::Days(days.collect()),
    };
    tally.store.learn(&[Learned::Reading(downloads)]).unwrap();
    tally.publish("02-01");
    reseal(&tally);
    assert_eq!(tally.problems(), "");
    let (history, rankings) = ("server-history/2027-02.csv", "rankings/2027-02-01.json");
    let mut findings = Vec::new();
    for (path, old, new) in [
        (history, "no_answer,no_handshake", "worked,"),
        (history, "no_answer,no_handshake", "no_answer,test_error"),
        (history, "no_answer,", "asleep,"),
        (history, "npm:wreck", "npm:tides"),
        (history, "2027-02-01,no_answer", "2027-03-01,no_answer"),
        (history, "server,version", "version,server"),
        ("roster/2027-02-01.csv", "no_answer", "worked"),
        ("series.csv", "servers_broken,2027-02-01,0", "servers_broken,2027-02-01,"),
        ("series.csv", "tools_tracked.total,2027-02-01,3", "tools_tracked.total,2027-02-01,4"),
        ("series.json", "\"value\":1", "\"value\":2"),
        ("drift.csv", "tool_added,1,0", "tool_added,0,1"),
        ("drift.csv", "false,false,false", "true,false,false"),
        ("tool-history/2027-02.csv", "tool_added", "none"),
        ("tool-history/2027-01.csv", "first", "tool_removed"),
        ("schema.json", "\"untested_between\":", "\"untested\":"),
        ("servers.jsonl", "\"status\":\"working\"", "\"status\":\"great\""),
        ("servers.jsonl", "\"collapsed_into\":null", "\"collapsed_into\":\"npm:gone\""),
        ("servers.jsonl", "\"rank\":1", "\"rank\":7"),
        ("servers.jsonl", "\"downloads_30d\":700", "\"downloads_30d\":900"),
        (rankings, "\"rank\":1", "\"rank\":2"),
        (rankings, "\"startup\":\"pass\"", "\"startup\":\"fail\""),
        ("rankings/2027-01-31.json", "\"rank\":1", "\"rank\":2"),
    ] {
        let honest = tally.read(path);
        assert!(honest.contains(old), "{path} has no {old}");
        fs::write(tally.data(path), honest.replacen(old, new, 1)).unwrap();
        reseal(&tally);
        let problems = tally.problems();
        assert!(problems.contains(path), "{path} with {new}: {problems}");
        let shown = problems.lines().take(2).collect::<Vec<_>>().join("\n  ");
        findings.push(format!("{new}\n  {shown}"));
        fs::write(tally.data(path), honest).unwrap();
    }
    insta::with_settings!({ filters => vec![(r"\d+\.\d+|column \d+", "N")] }, {
        insta::assert_snapshot!("forgeries", findings.join("\n"));
    });
}

#[test]
fn a_file_cannot_be_dropped_together_with_its_manifest_entry() {
    for path in ["servers.jsonl", "server-history/2027-01.csv", "tool-history/2027-02.csv"] {
        let tally = Tally::with_two_nights();
        fs::remove_file(tally.data(path)).unwrap();
        reseal(&tally);
        assert_ne!(tally.problems(), "", "{path}");
    }
}

#[test]
fn an_added_file_is_named_and_a_hidden_one_is_not() {
    let tally = Tally::with_two_nights();
    for path in ["roster/2027-02-02.csv", ".DS_Store"] {
        fs::write(tally.data(path), "").unwrap();
    }
    assert_eq!(tally.problems(), "roster/2027-02-02.csv: is not listed in manifest.json");
}

#[test]
fn a_manifest_cannot_point_outside_its_folder() {
    let tally = Tally::with_two_nights();
    let outside = json!({ "path": "../../census.db", "sha256": "", "bytes": 0 });
    edit_manifests(&tally, |files| files.insert(0, outside.clone()));
    assert_eq!(tally.problems(), "manifest.json: \"../../census.db\" is outside the data folder");
}

#[test]
fn another_programs_census_with_the_same_columns_is_accepted() {
    let tally = Tally::with_two_nights();
    let mut schema: Value = serde_json::from_str(&tally.read("schema.json")).unwrap();
    let own = ["generator", "contact", "conventions", "outcomes"];
    schema.as_object_mut().unwrap().retain(|key, _| !own.contains(&key.as_str()));
    fs::write(tally.data("schema.json"), schema.to_string()).unwrap();
    let path = "tool-history/2027-01.csv";
    let theirs = tally.read(path).replace("00Z", "00.000Z").replace("nightly", "carried");
    fs::write(tally.data(path), theirs.replace("first", "not_yet_computed")).unwrap();
    for path in ["servers.jsonl", "products.jsonl", "libraries.jsonl"] {
        fs::remove_file(tally.data(path)).unwrap();
    }
    fs::remove_dir_all(tally.data("rankings")).unwrap();
    reseal(&tally);
    let verdict = verify(&tally.data(""));
    assert_eq!((verdict.problems, verdict.files), (vec![], 10));
}

#[test]
fn a_file_or_row_past_its_limit_is_refused() {
    use tooltally_census::files::{MAX_JSON_BYTES, MAX_ROW_BYTES};

    for (path, bytes) in [
        ("series.json", MAX_JSON_BYTES),
        ("servers.jsonl", MAX_ROW_BYTES),
        ("drift.csv", MAX_ROW_BYTES),
    ] {
        let tally = Tally::with_two_nights();
        fs::write(tally.data(path), tally.read(path) + &" ".repeat(bytes as usize + 65_536))
            .unwrap();
        reseal(&tally);
        let problems = tally.problems();
        assert!(problems.starts_with(path) && problems.contains("over the limit of"), "{problems}");
    }
}
