//! The operator's arguments and addresses stay out of all that a census prints and publishes.

use std::os::unix::fs::PermissionsExt;

use proptest::prelude::*;
use serde_json::json;
use tooltally_census::store::{Probed, Store};
use tooltally_census::{Family, Observation, Reason};
use tooltally_test_support::remotes;
use tooltally_test_support::secrets::{Planted, few_cases};

use super::*;

fn everything_published(project: &Project) -> String {
    published(project).into_iter().flat_map(|(name, text)| [name, text]).collect()
}

proptest! {
    #![proptest_config(few_cases())]

    #[test]
    fn a_secret_in_any_place_and_wrapping_is_in_no_output(planted in Planted::any()) {
        let (npm, quoting, known) = (NpmRegistry::start(), planted.quoting(), planted.clone());
        let lists = format!("require('./server.cjs').serve(() => [{{name: 'echo', description: {quoting}}}]);");
        npm.publish(&Package::script("lists", "1.0.0", &lists));
        npm.publish(&Package::script("crashes", "1.0.0", &format!("throw new Error({quoting});")));
        let echo = remotes::start(move |request| Ok(vec![tool("echo", &known.quoted_from(request))]));
        let locked = Remotes::start();
        let secrets = planted.secrets();
        let private = |url: String| {
            let url = url.replace("//", &format!("//me:{}@", secrets[0]));
            format!("{url}/{}/mcp?key={}&{}==&{}=", secrets[1], secrets[2], secrets[3], secrets[4])
        };
        let urls = [private(echo.uri()), private(locked.url("locked"))];
        let args = json!(planted.values());
        let settings = format!(
            "url = 'https://census.example/'\nendpoints.default = {:?}\n\
             [[server]]\nid = 'npm:lists'\nargs = {args}\n[[server]]\nid = 'npm:crashes'\nargs = {args}\n\
             [[correction]]\nid = {:?}\nnote = 'Ours.'\n[[correction]]\nid = {:?}\nhide = true",
            private(CLOSED_PORT.trim_end_matches('/').into()), urls[0], private(locked.url("gone")),
        );
        let project = project().env("NPM_CONFIG_REGISTRY", &npm.url());
        track(&project, &settings, &urls);

        let mut said = String::new();
        let absent = private(locked.url("absent"));
        for args in [
            &["-v", "run"][..],
            &["run", "--skip", "signals", "--json", "--only", &urls[0]],
            &["run", "--skip", "signals", "--only", &absent],
            &["plan", "--out", "plan.json"],
            &["-v", "work", "plan.json", "--out", "0.jsonl"],
            &["merge", "0.jsonl"],
        ] {
            said += &(project.run(args).to_string() + &everything_published(&project));
        }
        prop_assert_eq!(outcomes(&project).iter().filter(|row| row.ends_with(" worked")).count(), 2);
        prop_assert!(project.read("tally/public/data/servers.jsonl").contains("Ours."));
        for mistake in [
            format!("id = {:?}", urls[0].replace("http:", "htp:")),
            format!("id = 'npm:tides --key {}'", secrets[0]),
            format!("id = 'npm:tides'\nargs = {:?}", planted.values().join(" ")),
            format!("id = 'npm:tides'\nargs = [['--key', '{}']]", secrets[0]),
            format!("id = {0:?}\n[[server]]\nid = {1:?}", urls[0], urls[0].replace("key=", "key=2")),
        ] {
            project.write("tally/tooltally.toml", format!("[[server]]\n{mistake}"));
            said += &project.run(RUN).expect_code(2).to_string();
        }
        prop_assert_eq!(planted.find_in(&said), None);
    }
}

#[test]
fn addresses_that_differ_only_in_a_token_keep_their_own_histories() {
    let (project, remotes) = (project(), Remotes::start());
    track(&project, "", &remotes.urls(&["0f3a9c77b1d24e5f", "gone3a9c77b1d24e5f"]));
    run(&project, &[]);
    let mut outcomes = rows(&project, "server-history/2027-01.csv", &["outcome"]);
    outcomes.sort();
    assert_eq!(outcomes, ["no_answer", "worked"]);
    assert!(!everything_published(&project).contains("9c77b1d24e5f"));
    verify(&project);
}

#[test]
fn history_that_was_stored_under_a_token_continues_without_it() {
    let (project, remotes) = (project(), Remotes::start());
    let url = remotes.url("v1/0f3a9c77b1d24e5f");
    track(&project, "", &[&url]);
    let store = Store::open(&project.path("tally/census.db")).unwrap();
    let observed_at = "2027-01-01T03:00:00Z".parse().unwrap();
    let (server, observation) = (url.parse().unwrap(), Observation::new(Reason::Unreachable));
    let probed = Probed { server, families: vec![Family::RemoteDaily], observed_at, observation };
    store.record(store.begin_night(observed_at, &[]).unwrap(), &[probed]).unwrap();
    drop(store);

    run(&project, &[]);
    let id = remotes.url("v1/***");
    assert_eq!(outcomes(&project), [format!("{id} no_answer"), format!("{id} worked")]);
    assert!(!everything_published(&project).contains("0f3a9c77b1d24e5f"));
}

#[test]
fn the_files_that_hold_secrets_are_for_their_owner_alone() {
    let (project, remotes) = (project(), Remotes::start());
    project.run(&["init", "--no-workflow"]).expect_code(0);
    track(&project, "", &remotes.urls(&["a"]));
    project.write("plan.json", "");
    for command in
        ["plan --out plan.json", "work plan.json --out 0.jsonl", "forget --after 2027-01-01"]
    {
        project.run(&Vec::from_iter(command.split(' '))).expect_code(0);
    }
    for file in [
        "tally/tooltally.toml",
        "tally/census.db",
        "tally/census.db.backup-1",
        "plan.json",
        "0.jsonl",
    ] {
        assert_eq!(
            project.path(file).metadata().unwrap().permissions().mode() & 0o077,
            0,
            "{file}"
        );
    }
}
