//! `publish` and `verify` on a store that is filled directly.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use tooltally_census::store::{Probed, Store};
use tooltally_census::{Family, Observation, Reason};
use tooltally_test_support::{Project, Run};

const NOW: &str = "2027-01-05T03:00:00Z";
const VERIFY: [&str; 2] = ["verify", "tally/public/data"];

/// A census of one night, not yet published.
fn census(servers: usize) -> Project {
    let project = Project::new().env("TOOLTALLY_NOW", NOW);
    let ids: Vec<_> = (0..servers).map(|number| format!("npm:s{number}")).collect();
    let tables = ids.iter().map(|id| format!("[[server]]\nid = \"{id}\"\n"));
    project.write("tally/tooltally.toml", tables.collect::<String>());
    let probed = ids.iter().map(|id| Probed {
        server: id.parse().unwrap(),
        families: vec![Family::Nightly],
        observed_at: NOW.parse().unwrap(),
        observation: Observation::new(Reason::Crashed),
    });
    let store = Store::open(&project.path("tally/census.db")).unwrap();
    let night = store.begin_night(NOW.parse().unwrap(), &[]).unwrap();
    store.record(night, &probed.collect::<Vec<_>>()).unwrap();
    project
}

fn published(servers: usize) -> Project {
    let project = census(servers);
    project.run(&["publish"]).expect_code(0);
    project
}

#[test]
fn verify_finds_the_data_from_any_of_the_three_folders() {
    let project = published(2);
    for folder in ["tally", "tally/public", "tally/public/data"] {
        let run = project.run(&["verify", folder]).expect_code(0);
        assert!(run.stdout.starts_with("Verified 2027-01-05: 10 files, "), "{run}");
    }
    let row = project.run(&["verify", "--json", "tally"]).row();
    assert_eq!(row["passed"], true);
    assert!(row["scores_recomputed"].as_u64().unwrap() >= 2, "{row}");
}

#[test]
fn verify_exits_with_1_and_names_each_altered_file() {
    let project = published(2);
    let history = "tally/public/data/server-history/2027-01.csv";
    project.write(history, project.read(history).replace("npm:s1", "npm:s2"));
    let drift = "tally/public/data/drift.csv";
    project.write(drift, project.read(drift).replace('\n', "\r\n"));
    fs::remove_file(project.path("tally/public/data/series.json")).unwrap();
    project.write("tally/public/data/\u{1b}[2J.csv", "");
    insta::assert_snapshot!(project.run(&VERIFY), @r"
    exit: 1
    --- stdout
    drift.csv: has 217 bytes; the manifest says 216
    series.json: is missing
    server-history/2027-01.csv: its SHA-256 is not the one in the manifest
    <U+001B>[2J.csv: is not listed in manifest.json
    Not verified: 4 problems
    --- stderr
    ");
}

#[test]
fn a_wrong_folder_is_not_a_failed_verification() {
    let project = Project::new();
    insta::assert_snapshot!(project.run(&VERIFY), @r"
    exit: 2
    --- stdout
    --- stderr
    error: could not open the folder tally/public/data
      cause: No such file or directory (os error 2)
    ");
    insta::assert_snapshot!(project.run(&["publish"]), @r"
    exit: 2
    --- stdout
    --- stderr
    error: there is no store at tally/census.db; check --dir, restore the store, or start a new history with a plain `tooltally run`
    ");
    assert!(!project.path("tally").exists());
}

#[test]
fn publish_gives_the_same_bytes_after_the_folder_is_deleted() {
    let project = published(3);
    fs::rename(project.path("tally/public"), project.path("before")).unwrap();
    project.run(&["publish"]).expect_code(0);
    let mut diff = project.command_of("diff".as_ref(), &["-r", "before", "tally/public"]);
    Run::of(&mut diff).expect_code(0);
}

#[test]
fn a_kill_at_any_moment_leaves_a_census_that_verifies() {
    let project = published(100);
    project.write("tally/public/CNAME", "census.example");
    // Each publication is killed later than the one before, until one ends first.
    for step in 0.. {
        let mut publish = project.command(&["publish"]);
        publish.env("TOOLTALLY_NOW", "2027-01-06T03:00:00Z").stdout(Stdio::null());
        let mut child = publish.spawn().unwrap();
        std::thread::sleep(Duration::from_millis(5).mul_f64(1.4f64.powi(step)));
        child.kill().unwrap();
        let status = child.wait().unwrap();
        let version =
            project.run(&["verify", "--json", "tally"]).expect_code(0).row()["version"].take();
        assert_eq!(project.read("tally/public/CNAME"), "census.example");
        if let Some(code) = status.code() {
            assert_eq!((code, version.as_str()), (0, Some("2027-01-06")));
            break;
        }
    }
    assert!(!project.path("tally/.public.next").exists());
}

#[test]
fn a_disk_that_fills_up_leaves_the_old_version() {
    let project = published(100);
    let before = project.read("tally/public/data/manifest.json");
    // With the signal ignored, a write past the limit fails as it does on a full disk.
    let script = "trap '' XFSZ; ulimit -f 100; exec \"$0\" publish";
    let args = ["-c", script, env!("CARGO_BIN_EXE_tooltally")];
    let mut publish = project.command_of("sh".as_ref(), &args);
    let run = Run::of(publish.env("TOOLTALLY_NOW", "2027-01-06T03:00:00Z")).expect_code(2);
    assert!(run.stderr.contains("could not"), "{run}");
    assert_eq!(project.read("tally/public/data/manifest.json"), before);
    project.run(&VERIFY).expect_code(0);
    assert!(!project.path("tally/.public.next").exists());
}
