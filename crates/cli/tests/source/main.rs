//! What `tooltally source` prints, and what it leaves behind.

use serde_json::json;
use tooltally_test_support::npm_registry::Package;

use tooltally_test_support::{probing::tool_names as names, source::Setup};

const SERVER: &str = r#"import { SEARCH } from "./names.js";
server.tool(SEARCH, "Searches\nall \u001b[31mnotes", run);

server.tool("forget", run);
server.tool(process.argv[2], run);
"#;
const NAMES: &str = "// Names\nexport const SEARCH = 'search';";

#[test]
fn people_get_a_table_with_the_label_and_the_gaps() {
    let setup = Setup::new();
    setup.publish("notes", [("index.js", SERVER), ("names.js", NAMES)]).publish("wrapper", []);
    insta::assert_snapshot!(setup.project.run(&[
        "source",
        "npm:notes",
        "npm:wrapper",
        "npm:absent"
    ]));
}

#[test]
fn json_has_each_tools_file_and_line() {
    let setup = Setup::new();
    setup.publish("@team/notes", [("lib/index.js", SERVER), ("lib/names.js", NAMES)]);
    assert_eq!(
        setup.read(&["@team/notes@1.0.0"]).expect_code(0).row(),
        json!({
            "server": "npm:@team/notes",
            "version": "1.0.0",
            "tools": [
                {"name": "forget", "description": null, "file": "lib/index.js", "line": 4},
                {"name": "search", "description": "Searches\nall \u{1b}[31mnotes", "file": "lib/names.js", "line": 2},
            ],
            "incomplete": true,
            "warnings": ["lib/index.js registers tools whose names are only known at run time"],
            "error": null,
        })
    );
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let setup = Setup::new();
    let code = "#!/usr/bin/env node\nimport t from '../t.json';\nserver.tool('écho');\nserver.tool(t.name);\n";
    let data = "{\n\"name\": \"from_json\"}";
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    setup.publish("unix", [("bin/serve.js", code), ("t.json", data)]);
    setup.publish("windows", [("bin/serve.js", &*windows(code)), ("t.json", &*windows(data))]);
    setup.publish("no-extension", [("bin/serve", code), ("t.json", data)]);
    let rows = setup.read(&["unix", "windows", "no-extension"]).expect_code(0).rows();
    assert_eq!(names(&rows[0]), ["écho", "from_json"]);
    assert_eq!(rows[1]["tools"], rows[0]["tools"]);
    assert_eq!(names(&rows[2]), names(&rows[0]));
}

#[test]
fn nothing_is_run_or_written() {
    let setup = Setup::new();
    let mark =
        |name: &str| format!("require('fs').writeFileSync({:?}, '')", setup.project.path(name));
    let program = format!("{};\nif (0) server.tool('hello');", mark("started"));
    let scripts =
        ["preinstall", "install", "postinstall", "prepare"].map(|it| (it, "node mark.cjs"));
    let package = Package::script("marker", "1.0.0", &program)
        .file("mark.cjs", &mark("installed"))
        .with("scripts", scripts.into_iter().collect());
    setup.registry.publish(&package);
    assert_eq!(names(&setup.read(&["marker"]).expect_code(0).row()), ["hello"]);
    for folder in ["", "../home", "../tmp", "../cache"] {
        let entries = std::fs::read_dir(setup.project.path(folder)).into_iter().flatten();
        assert_eq!(entries.count(), 0, "something is in {folder:?}");
    }
    // The mark would show.
    assert!(std::process::Command::new("node").args(["-e", &program]).status().unwrap().success());
    assert!(setup.project.path("started").exists());
}

#[test]
fn other_kinds_of_target_are_refused_before_any_download() {
    let setup = Setup::new();
    let run = setup.project.run(&["source", "npm:notes", "pypi:mcp-server-time"]).expect_code(2);
    assert!(run.stderr.contains("try `tooltally probe pypi:mcp-server-time`"), "{run}");
    assert_eq!(setup.registry.requests(), [""; 0]);
}

#[test]
fn a_failing_registry_is_not_an_answer() {
    let setup = Setup::new();
    setup.publish("notes", []).registry.fail_with(Some(403));
    let row = setup.read(&["notes"]).expect_code(2).row();
    assert_eq!(row["tools"], json!(null));
    assert_eq!(row["error"], "the registry refused us with HTTP 403");
}

#[test]
fn a_damaged_package_is_an_answer_with_its_version() {
    let setup = Setup::new();
    setup.publish("notes", []).registry.replace_tarball("notes", "1.0.0", b"<html>".into(), true);
    let row = setup.read(&["notes"]).expect_code(1).row();
    assert_eq!((&row["tools"], &row["version"]), (&json!(null), &json!("1.0.0")));
}
