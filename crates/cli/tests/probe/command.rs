//! What people type, and what they read.

use serde_json::json;
use tooltally_test_support::Project;
use tooltally_test_support::npm_registry::{Package, SERVER_JS, tool};

use crate::{assert_reason, listing, probe, with_packages};

#[test]
fn several_servers_make_a_table_with_the_causes_below() {
    let keyed = listing("if (!process.env.MOON_KEY) throw 'MOON_KEY is not set';", "['phase']");
    let (_registry, project) = with_packages(&[
        Package::server(
            "tides",
            "1.2.0",
            &[tool("next_tide", "When the tide turns."), tool("ports", "Lists ports.")],
        ),
        Package::script("moons", "0.3.1", &keyed),
        Package::script("wreck", "2.0.0", "throw new TypeError('\\x1b[2Jno \\x1b]0;hull\\x07')"),
    ]);
    insta::assert_snapshot!(project.run(&[
        "probe",
        "--timeout",
        "120",
        "npm:tides",
        "npm:moons",
        "npm:wreck",
        "npm:stars"
    ]));
    insta::assert_snapshot!(project.run(&["probe", "--timeout", "120", "npm:tides"]));
}

#[test]
fn json_holds_the_tools_verbatim_and_null_for_what_was_not_listed() {
    let project = Project::new();
    project.write("server.cjs", SERVER_JS);
    project.write(
        "tools.json",
        r#"[{"x-extra": [1], "name": "a", "inputSchema": {"type": "object"}}]"#,
    );
    let run = project
        .run(&["probe", "--json", "--timeout", "120", "--", "node", "server.cjs"])
        .expect_code(0);
    assert!(run.stdout.contains(r#""tools":[{"x-extra":[1],"name":"a","#), "{run}");
    let row = run.row();
    for (key, value) in [
        ("server", json!(null)),
        ("version", json!(null)),
        ("prompts", json!(null)),
        ("warnings", json!([])),
    ] {
        assert_eq!(row.get(key), Some(&value), "{key}");
    }
    assert_reason(&probe(&project, &["--", "no-such-program"]), "no_program");
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let project = Project::new();
    let dry_run = |bytes: &[u8]| {
        project.write("list.txt", bytes);
        project.run(&["probe", "--from", "list.txt", "--dry-run", "--json"])
    };
    let clean = dry_run(b"npm:tides@1.0.0\npypi:Moon_Phase\nhttps://a.example/mcp?key=s3cret\n")
        .expect_code(0);
    insta::assert_snapshot!(clean.stdout, @r#"
    {"server":"npm:tides","version":"1.0.0"}
    {"server":"pypi:moon-phase","version":null}
    {"server":"https://a.example/mcp?key=","version":null}
    "#);
    let untidy = "\u{feff}# ours\r\n npm:tides@1.0.0 # pinned\r\n\r\n\"pypi:Moon_Phase\",\r\nhttps://a.example/mcp?key=s3cret";
    assert_eq!(dry_run(untidy.as_bytes()).stdout, clean.stdout);
    assert_eq!(
        dry_run(&untidy.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).stdout,
        clean.stdout
    );
    insta::assert_snapshot!(dry_run(b"npm:tides\n\nmoons\n"));
}

#[test]
fn json_has_tokens_only_when_asked() {
    let project = Project::new();
    project.write("server.cjs", SERVER_JS);
    project.write(
        "tools.json",
        json!([tool("a", "One."), tool("b", "Two, and some more.")]).to_string(),
    );
    assert_eq!(probe(&project, &["--", "node", "server.cjs"]).get("context_tokens"), None);
    let row = probe(&project, &["--tokens", "--", "node", "server.cjs"]);
    let each: Vec<u64> = serde_json::from_value(row["tool_tokens"].clone()).unwrap();
    assert!(0 < each[0] && each[0] < each[1], "{row}");
    assert_eq!(
        (&row["context_tokens"], &row["token_band"]),
        (&json!(each[0] + each[1]), &json!("light"))
    );
}

#[test]
fn doctor_says_what_is_missing_and_shows_no_secret() {
    let project = Project::new()
        .env("GITHUB_TOKEN", "s3cret")
        .env("NPM_CONFIG_REGISTRY", "http://me:s3cret@127.0.0.1:9/s3cret/");
    let healthy = project.run(&["doctor"]).expect_code(0);
    assert!(!healthy.to_string().contains("s3cret"), "{healthy}");

    project.write("tally/tooltally.toml", "titel = 'Ours'");
    let sick = project.env("PATH", "/nonexistent").run(&["doctor", "--json"]).expect_code(1).rows();
    let problems: Vec<_> =
        sick.iter().filter(|row| row["state"] == "problem").map(|row| &row["check"]).collect();
    assert_eq!(problems, ["node", "npm", "settings"]);
}

#[test]
fn a_name_that_could_be_a_path_or_flag_reaches_no_installer() {
    let (registry, project) = with_packages(&[]);
    for target in [
        "npm:../x",
        "npm:--flag",
        "npm:https://a.example/x.tgz",
        "npm:a@file:..",
        "pypi:a b",
        "pypi:-e",
    ] {
        project.run(&["probe", target]).expect_code(2);
    }
    assert_eq!(registry.requests(), [""; 0]);
}
