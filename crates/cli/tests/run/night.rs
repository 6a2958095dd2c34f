//! Nights that go as planned.

use serde_json::json;

use super::*;

fn registry() -> NpmRegistry {
    let npm = NpmRegistry::start();
    npm.publish(&Package::server("tides", "1.0.0", &[tool("high", "High."), tool("low", "Low.")]));
    let broken = r#"
        const { McpServer } = require("@modelcontextprotocol/sdk/server/mcp.js");
        new McpServer({ name: "broken" }).tool("from_source", "Never listed.", async () => ({}));"#;
    npm.publish(&Package::script("broken", "2.0.0", broken));
    npm
}

fn entry(project: &Project, id: &str) -> serde_json::Value {
    let lines = project.read("tally/public/data/servers.jsonl");
    let mut entries = lines.lines().map(|line| serde_json::from_str(line).unwrap());
    entries.find(|entry: &serde_json::Value| entry["id"] == id).unwrap()
}

#[test]
fn a_night_is_published_and_the_same_clock_gives_the_same_bytes() {
    let (npm, remotes) = (registry(), Remotes::start());
    let mut servers = remotes.urls(&["locked", "open"]);
    servers.extend(["npm:tides", "npm:broken", "npm:absent", "pypi:moons"].map(String::from));
    let [first, second] = [(); 2].map(|()| project().env("NPM_CONFIG_REGISTRY", &npm.url()));
    track(&first, "", &servers);
    let night = run(&first, &[]);
    insta::with_settings!({filters => vec![(r"\d+ files, .*", "[SIZE]")]}, {
        insta::assert_snapshot!(night.stdout, @r"
        6 servers: 2 worked, 1 needs_config, 1 error, 1 no_answer, 1 not_on_npm
        Not measured:
          error (registry_unavailable): pypi:moons
            hint: check the network, and npm's or uv's registry settings
        Published 2027-01-02 to tally/public: [SIZE]
        ");
    });
    assert!(night.stderr.contains("npm:tides@1.0.0: worked, 2 tools"), "{night}");
    verify(&first);
    assert_eq!(
        rows(&first, "roster/2027-01-02.csv", &["server", "version", "outcome"]),
        [
            "npm:absent  not_on_npm",
            "npm:broken 2.0.0 no_answer",
            "npm:tides 1.0.0 worked",
            "pypi:moons  error"
        ]
    );
    let expected = published(&first);

    servers.reverse();
    track(&second, "", &servers);
    run(&second, &[]);
    assert_same_files(&expected, &published(&second));
    run(&first, &[]);
    assert_same_files(&expected, &published(&first));
    std::fs::remove_dir_all(first.path("tally/public")).unwrap();
    first.run(&["publish"]).expect_code(0);
    assert_same_files(&expected, &published(&first));
}

#[test]
fn source_is_read_once_for_each_version_when_there_is_no_sandbox() {
    let npm = registry();
    let project = project().env("NPM_CONFIG_REGISTRY", &npm.url());
    track(&project, "", &["npm:broken"]);
    let absent = if cfg!(target_os = "macos") { "landlock" } else { "seatbelt" };
    let downloads = || npm.requests().iter().filter(|path| path.ends_with(".tgz")).count();

    let night = run_on(&project, 2, &["--sandbox", absent]);
    assert!(night.stdout.contains("skipped (no_sandbox): npm:broken"), "{night}");
    run_on(&project, 3, &["--sandbox", absent]);
    assert_eq!(downloads(), 1);
    let broken = entry(&project, "npm:broken");
    assert_eq!((&broken["tools_origin"], &broken["tool_count"]), (&json!("source"), &json!(1)));
    assert_eq!(broken["status"], "untested");
    assert_eq!(rows(&project, "tool-history/2026-12.csv", &["server"]), [""; 0]);

    npm.publish(&Package::script("broken", "2.0.1", ""));
    run_on(&project, 4, &["--sandbox", absent]);
    assert_eq!(downloads(), 2);
}

#[test]
fn source_stands_in_for_a_server_that_gave_no_list() {
    let npm = registry();
    let project = project().env("NPM_CONFIG_REGISTRY", &npm.url());
    track(&project, "", &["npm:broken"]);
    run(&project, &[]);
    let broken = entry(&project, "npm:broken");
    assert_eq!(
        (&broken["tools_origin"], &broken["status"]),
        (&json!("source"), &json!("unconfirmed"))
    );
}

#[test]
fn the_operators_arguments_and_keys_are_used_and_never_shown() {
    let (npm, remotes) = (NpmRegistry::start(), Remotes::start());
    let echo = r#"require("./server.cjs").serve(() =>
        process.argv.slice(2).map((arg, n) => ({ name: "t" + n, description: arg })));"#;
    npm.publish(&Package::script("echo", "1.0.0", echo));
    let project = project().env("NPM_CONFIG_REGISTRY", &npm.url());
    let package = "[[server]]\nid = 'npm:echo'\nargs = ['--key', 's3cret-argument-1']";
    track(&project, package, &[remotes.url("locked?key=s3cret-query-1")]);
    let night = run(&project, &["--verbose"]);
    assert!(night.stderr.contains("npm:echo@1.0.0: worked, 2 tools"), "{night}");
    assert!(!night.to_string().contains("s3cret"), "{night}");
    for (name, text) in published(&project) {
        assert!(!text.contains("s3cret"), "{name}");
    }
}

#[test]
fn only_probes_what_it_names_and_keeps_the_rest_of_the_night() {
    let (project, remotes) = (project(), Remotes::start());
    track(&project, "", &remotes.urls(&["a", "b", "c"]));
    run(&project, &[]);
    let whole = outcomes(&project);
    remotes.take_asked();
    run(&project, &["--only", &remotes.urls(&["a", "c"]).join(",")]);
    assert_eq!(remotes.take_asked(), ["a", "c"]);
    assert_eq!(outcomes(&project), whole);

    track(&project, "", &["npm:tides"]);
    let slip = project.run(&[RUN, &["--only", "npm:tidse"]].concat()).expect_code(2);
    assert!(slip.stderr.contains("has no npm:tidse; did you mean npm:tides?"), "{slip}");
    project.run(&[RUN, &["--only", ""]].concat()).expect_code(2);

    track(&project, "", &["npm:tides", "npm:moons"]);
    run_on(&project, 3, &["--only", "npm:tides"]);
    verify(&project);
}

#[test]
fn a_spent_budget_leaves_servers_not_attempted_and_they_go_first_next_time() {
    let (project, remotes) = (project(), Remotes::start());
    let urls = remotes.urls(&["a", "b", "c", "d", "e", "f"]);
    track(&project, "", &urls);
    let none = run(&project, &["--budget", "0s", "--json"]).row();
    assert_eq!(none["probed"]["unmeasured"]["not_attempted"], json!(urls));
    assert_eq!(remotes.take_asked(), [""; 0]);
    assert!(outcomes(&project).iter().all(|row| row.ends_with(" skipped")));
    verify(&project);

    run(&project, &["--only", &urls[..5].join(",")]);
    let mut plan = project.command(&["plan", "--out", "plan.json"]);
    Run::of(plan.env("TOOLTALLY_NOW", "2027-01-03T03:00:00Z")).expect_code(0);
    let plan: serde_json::Value = serde_json::from_str(&project.read("plan.json")).unwrap();
    assert_eq!(plan["jobs"][0]["target"], urls[5]);
}

#[test]
fn the_budget_ends_a_night_that_hanging_servers_would_drag_out() {
    let (project, remotes) = (project(), Remotes::start());
    let urls: Vec<_> = (0..400).map(|n| remotes.url(&format!("slow{n}"))).collect();
    track(&project, "[probe]\ntimeout = 1", &urls);
    let summary = run(&project, &["--budget", "1s", "--json"]).row();
    let left = summary["probed"]["unmeasured"]["not_attempted"].as_array().unwrap().len();
    assert!(left >= 392, "{summary}");
    assert!(summary["probed"]["outcomes"]["no_answer"].is_null(), "{summary}");
}

#[test]
fn skipped_stages_do_nothing() {
    let (project, remotes) = (project(), Remotes::start());
    track(&project, "", &remotes.urls(&["a"]));
    run(&project, &["--skip", "probe,publish"]);
    assert_eq!(remotes.take_asked(), [""; 0]);
    run(&project, &["--skip", "publish"]);
    assert_eq!(remotes.take_asked(), ["a"]);
    assert!(!project.path("tally/public").exists());
}

#[test]
fn a_correction_keeps_a_server_from_being_contacted() {
    let (project, remotes) = (project(), Remotes::start());
    let url = remotes.url("b");
    let correction = format!("[[correction]]\nid = '{url}'\nprobe = false\nnote = 'Asked.'");
    track(&project, &correction, &remotes.urls(&["a", "b"]));
    let night = run(&project, &[]);
    assert_eq!(remotes.take_asked(), ["a"]);
    assert!(night.stdout.contains(&format!("skipped (disabled): {url}")), "{night}");
}

#[test]
#[ignore = "needs the package registries and TOOLTALLY_CORPUS"]
fn corpus_with_no_settings_the_starter_roster_of_real_servers_is_published() {
    let project = project().with_real_registries();
    let night = run(&project, &["--json"]);
    verify(&project);
    let known =
        std::fs::read_to_string(tooltally_test_support::corpus("real-servers.json")).unwrap();
    let roster = rows(&project, "roster/2027-01-02.csv", &["server", "outcome"]);
    assert!(roster.len() >= 10, "{night}");
    for (server, outcome) in roster.iter().filter_map(|row| row.split_once(' ')) {
        assert!(known.contains(&format!("{server:?}")), "{server}");
        assert!(matches!(outcome, "worked" | "needs_config"), "{night}");
    }
}
