//! A wrong clock, an older store and missing settings do not damage the record.

use std::fs;

use jiff::{SignedDuration, Timestamp, fmt::rfc2822::DateTimePrinter};
use tooltally_test_support::serve;
use wiremock::{Request, ResponseTemplate};

use super::*;

fn at(project: &Project, now: &str, args: &[&str]) -> Run {
    Run::of(project.command(args).env("TOOLTALLY_NOW", format!("{now}T03:00:00Z")))
}

/// A census of one remote, with nights on 2 and 3 January.
fn two_nights(remotes: &Remotes) -> Project {
    let project = project();
    track(&project, "", &remotes.urls(&["a"]));
    remotes.set_tools("a", vec![tool("high", "High.")]);
    run_on(&project, 2, &[]);
    run_on(&project, 3, &[]);
    project
}

/// Runs commands that must be refused and change nothing, and returns what the last one said.
#[track_caller]
fn refused(project: &Project, now: &str, commands: &[&[&str]]) -> String {
    let before = (published(project), fs::read(project.path("tally/census.db")).ok());
    let said = commands.iter().map(|args| at(project, now, args).expect_code(2).stderr);
    let said = said.collect::<Vec<_>>().pop().unwrap();
    assert_same_files(&before.0, &published(project));
    assert!(before.1 == fs::read(project.path("tally/census.db")).ok(), "the store changed");
    said
}

#[test]
fn a_night_before_the_latest_is_refused_and_late_files_are_still_merged() {
    let remotes = Remotes::start();
    let project = two_nights(&remotes);
    at(&project, "2027-01-04", &["plan", "--out", "late.json"]).expect_code(0);
    at(&project, "2027-01-04", &["work", "late.json", "--out", "late.jsonl"]).expect_code(0);
    run_on(&project, 5, &[]);

    let said = refused(&project, "2027-01-03", &[&["plan", "--out", "plan.json"], RUN]);
    assert!(said.contains("`tooltally forget --after 2027-01-03`"), "{said}");
    assert!(said.contains("remove 1 of its 3 nights") && !project.path("plan.json").exists());
    at(&project, "2027-01-05", &["merge", "late.jsonl"]).expect_code(0);
    assert_eq!(outcomes(&project).len(), 4);
}

#[test]
fn forgetting_a_night_a_year_ahead_leaves_the_census_as_if_it_had_not_been() {
    let remotes = Remotes::start();
    let (wrong, right) = (two_nights(&remotes), two_nights(&remotes));
    let settings = wrong.read("tally/tooltally.toml");
    track(&wrong, "", &remotes.urls(&["a", "only-in-the-future"]));
    at(&wrong, "2028-01-04", RUN).expect_code(0);
    remotes.set_tools("a", vec![tool("low", "Low.")]);
    at(&wrong, "2028-01-05", RUN).expect_code(0);
    wrong.write("tally/tooltally.toml", settings);
    refused(&wrong, "2027-01-04", &[RUN]);

    let forgotten = wrong.run(&["forget", "--after", "2027-01-04", "--json"]).expect_code(0).row();
    assert_eq!((&forgotten["nights"], &forgotten["versions"]), (&2.into(), &2.into()));
    at(&wrong, "2027-01-04", &["publish"]).expect_code(0);
    assert!(wrong.read("tally/public/data/servers.jsonl").contains(r#""tool_count":1"#));
    run_on(&wrong, 4, &[]);
    run_on(&right, 4, &[]);
    assert_same_files(&published(&wrong), &published(&right));

    let nothing = wrong.run(&["forget", "--after", "2027-01-04"]).expect_code(0);
    assert_eq!(nothing.stdout, "Nothing in the store is dated after 2027-01-04\n");
    fs::rename(wrong.path(forgotten["backup"].as_str().unwrap()), right.path("tally/census.db"))
        .unwrap();
    assert!(at(&right, "2027-01-04", RUN).stderr.contains("records of 2028-01-05"));
}

#[test]
fn a_system_clock_that_the_services_contradict_is_refused() {
    let service = |hours: i64, age: &'static str| {
        let date = Timestamp::now() + SignedDuration::from_hours(hours);
        let date = DateTimePrinter::new().timestamp_to_rfc9110_string(&date).unwrap();
        serve(move |_: &Request| {
            ResponseTemplate::new(404).insert_header("date", &date).insert_header("age", age)
        })
    };
    let (behind, right, cached) = (service(-48, "0"), service(20, "0"), service(-48, "172800"));
    let (project, remotes) = (Project::new(), Remotes::start());
    let ask = |default: &str, github: &str| {
        let settings = format!("[endpoints]\ndefault = {default:?}\ngithub = {github:?}");
        track(&project, &settings, &remotes.urls(&["a"]));
        [&["plan", "--out", "plan.json"][..], &["run"]].map(|args| project.run(args))
    };
    for said in ask(&behind.uri(), &right.uri()) {
        assert!(said.expect_code(2).stderr.contains("this machine's clock says"));
    }
    assert!(!project.path("tally/census.db").exists());
    at(&project, "2026-01-01", &["run"]).expect_code(0);
    for (default, github) in [(&*right.uri(), &*behind.uri()), (&cached.uri(), CLOSED_PORT)] {
        ask(default, github).into_iter().for_each(|said| drop(said.expect_code(0)));
    }
}

#[test]
fn an_older_or_missing_store_does_not_replace_what_was_published() {
    let remotes = Remotes::start();
    let project = two_nights(&remotes);
    let store = project.path("tally/census.db");
    let older = fs::read(&store).unwrap();
    run_on(&project, 4, &[]);

    fs::write(&store, older).unwrap();
    let said = refused(
        &project,
        "2027-01-05",
        &[&["publish"], &["backfill", "--since", "2027-01-01"], RUN],
    );
    assert!(
        said.contains("1 version, up to 2027-01-04") && said.contains("--replace-history"),
        "{said}"
    );
    fs::remove_file(&store).unwrap();
    refused(&project, "2027-01-04", &[RUN]);
    project.write("tally/public/data/manifest.json", "damaged");
    assert!(refused(&project, "2027-01-05", &[RUN]).contains("3 versions"));

    run_on(&project, 5, &["--replace-history"]);
    run_on(&project, 6, &[]);
    assert_eq!(outcomes(&project).len(), 2);
    verify(&project);
}

#[test]
fn the_starter_roster_does_not_stand_in_for_settings_that_have_gone() {
    let remotes = Remotes::start();
    let project = two_nights(&remotes);
    fs::remove_file(project.path("tally/tooltally.toml")).unwrap();
    let replacing = [RUN, &["--replace-history"]].concat();
    let commands = [&["publish"][..], &["plan", "--out", "plan.json"], &replacing, RUN];
    assert!(refused(&project, "2027-01-04", &commands).contains("built from other settings"));

    // A store of format 1 does not say what settings it had.
    let unmark = |project: &Project| {
        let db = rusqlite::Connection::open(project.path("tally/census.db")).unwrap();
        assert_eq!(db.execute("DELETE FROM bookmarks", []).unwrap(), 1);
    };
    unmark(&project);
    refused(&project, "2027-01-04", &[RUN]);
    let starter = super::project();
    run_on(&starter, 2, &["--budget", "0s"]);
    run_on(&starter, 3, &["--budget", "0s"]);
    unmark(&starter);
    run_on(&starter, 4, &["--budget", "0s"]);
}
