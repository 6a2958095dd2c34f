use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use proptest::prelude::*;
use tooltally_core::client_config::{ConfigError, Context, Dialect, EntryError, Server, read};
use tooltally_core::launch::Launch;

fn with_key(file: &str) -> tooltally_core::client_config::ClientConfig {
    let variables = |name: &str| name.ends_with("MY_KEY").then(|| "s3cret".to_owned());
    let workspace = Some(Path::new("/repo"));
    read(file.as_bytes(), &Context { variables: Some(&variables), workspace, ..Context::default() })
        .unwrap()
}

fn only_server(file: &str) -> Server {
    let [entry] = &with_key(file).entries[..] else { panic!("not one entry: {file}") };
    entry.server.clone().unwrap()
}

#[test]
fn every_dialect_gives_the_same_server() {
    let common = r#""command":"npx","args":["-y","tides","8"]"#;
    let json = |before: &str, key: &str, after: &str| {
        format!(r#"{{{before}{{"t":{{{common},"env":{{"K":"{key}"}}{after}}}"#)
    };
    let opencode =
        r#"{"t":{"type":"local","command":["npx","tides",8],"environment":{"K":"{env:MY_KEY}"}}}"#;
    for (dialect, file) in [
        (Dialect::Common, json(r#""mcpServers":"#, "${env:MY_KEY}", "}}")),
        (Dialect::ClaudeDesktop, json(r#""globalShortcut":"","mcpServers":"#, "s3cret", "}}")),
        (Dialect::ClaudeCode, json(r#""projects":{"/a":{"mcpServers":"#, "${MY_KEY:-x}", "}}}}")),
        (Dialect::VsCode, json(r#""inputs":[],"servers":"#, "${input:MY_KEY}", "}}")),
        (Dialect::VsCode, json(r#""mcp":{"servers":"#, "${env:MY_KEY}", "}}}")),
        (Dialect::Cline, json(r#""mcpServers":"#, "${env:MY_KEY}", r#","autoApprove":[]}}"#)),
        (Dialect::Gemini, json(r#""mcpServers":"#, "$MY_KEY", r#","trust":false}}"#)),
        (Dialect::Common, json(r#""mcpServers":"#, "$MY_KEY", "}}")),
        (Dialect::Common, format!(r#"{{"t":{{{common},"env":{{"K":"s3cret"}}}}}}"#)),
        (Dialect::Zed, json(r#""context_servers":"#, "s3cret", "}}")),
        (
            Dialect::Zed,
            r#"{"context_servers":{"t":{"command":{"path":"npx","args":["tides","8"],"env":{"K":"s3cret"}}}}}"#.into(),
        ),
        (Dialect::Opencode, format!(r#"{{"mcp":{opencode}}}"#)),
        (Dialect::Opencode, format!(r#"{{"mcp":{{"servers":{opencode}}}}}"#)),
        (
            Dialect::Codex,
            "# mine\nmodel = 'x'\n[mcp_servers.t]\ncommand = 'npx tides'\nargs = [8]\nenv.K = 's3cret'".into(),
        ),
        (
            Dialect::Continue,
            "mcpServers:\n- name: t\n  command: npx\n  args: [-y, tides, 8]\n  env:\n    K: ${{ secrets.MY_KEY }}".into(),
        ),
    ] {
        assert_eq!(with_key(&file).dialect, Some(dialect), "{file}");
        let server = only_server(&file);
        let Launch::Package(package) = &server.launch else { panic!("{file}") };
        assert_eq!((package.id.name(), package.args.join(" ")), ("tides", "8".into()), "{file}");
        assert_eq!(server.env, BTreeMap::from([("K".into(), "s3cret".into())]), "{file}");
    }
}

#[test]
fn every_dialect_gives_the_same_remote() {
    let headers = r#""headers":{"Authorization":"Bearer ${MY_KEY}"}"#;
    for file in [
        format!(r#"{{"mcpServers":{{"t":{{"serverUrl":"URL",{headers}}}}}}}"#),
        format!(r#"{{"mcpServers":{{"t":{{"httpUrl":"URL",{headers}}}}}}}"#),
        format!(
            r#"{{"mcpServers":{{"t":{{"transport":{{"type":"http","url":"URL",{headers}}}}}}}}}"#
        ),
        format!(r#"{{"mcpServers":[{{"name":"t","url":"URL","requestOptions":{{{headers}}}}}]}}"#),
        "[mcp_servers.t]\nurl = 'URL'\nbearer_token_env_var = 'MY_KEY'".into(),
        r#"{"mcpServers":{"t":{"command":"npx","env":{"AUTH":"Bearer ${MY_KEY}"},
            "args":["mcp-remote","URL","--header","Authorization:${AUTH}"]}}}"#
            .into(),
    ] {
        let server = only_server(&file.replace("URL", "https://u:p@t.example/mcp?key=k"));
        assert_eq!(server.id().unwrap(), "https://t.example/mcp?key=", "{file}");
        let Launch::Remote { headers, .. } = server.launch else { panic!("{file}") };
        assert_eq!(headers, [("Authorization".into(), "Bearer s3cret".into())], "{file}");
    }
}

#[test]
fn variables_without_a_value_stay_as_written_and_are_named() {
    let server = only_server(
        r#"{"servers":{"t":{"command":"C:\\Program Files\\t.exe","cwd":"${workspaceFolder}/x","timeout":30,
            "args":["${input:port}","${ZONE:-eu}","$5 {a}","${MY_KEY}","${"]}}}"#,
    );
    let args = ["${input:port}", "eu", "$5 {a}", "s3cret", "${"].map(String::from).into();
    assert_eq!(server.launch, Launch::Local { program: r"C:\Program Files\t.exe".into(), args });
    assert_eq!(server.referenced, ["MY_KEY", "ZONE", "input:port"]);
    assert_eq!(server.unresolved, ["input:port"]);
    assert_eq!(server.cwd.unwrap(), "/repo/x");
    assert_eq!(server.timeout, Some(Duration::from_secs(30)));
}

#[test]
fn a_bad_entry_costs_only_itself_and_order_is_kept() {
    let config = with_key(
        r#"{"mcpServers":{"z":{"command":"old"},"_note":"x","b":{"command":"x","args":"-y"},"c":7,
            "d":{"url":"unix:///s"},"e":{"uses":"a/b"},"z":{"command":"new","disabled":true}}}"#,
    );
    let results: Vec<_> = config
        .entries
        .iter()
        .map(|e| (e.name.as_str(), e.disabled, e.server.clone().err()))
        .collect();
    let wrong_type = EntryError::WrongType { member: "args", expected: "a list of strings" };
    assert_eq!(
        results,
        [
            ("z", true, None),
            ("b", false, Some(wrong_type)),
            ("c", false, Some(EntryError::NoServer)),
            ("d", false, Some(EntryError::NotHttp)),
            ("e", false, Some(EntryError::ProvidedElsewhere)),
        ]
    );
    assert_eq!(config.warnings, [r#""z" is defined twice; the last one counts"#]);
}

#[test]
fn a_syntax_error_gives_its_place_and_never_the_text() {
    let errors = [
        &b"{\n  \"a\": \"s3cret\"\n  \"b\": 1\n}"[..],
        b"{\r\n\"a\": \"C:\\Users\\s3cret\"}",
        b"[mcp_servers.t]\ncommand = s3cret",
        b"mcpServers:\n  - name: [s3cret\n  b: }",
        b"{\"a\": \"s3cret caf\xe9\"}",
    ]
    .map(|file| read(file, &Context::default()).unwrap_err().to_string());
    insta::assert_snapshot!(errors.join("\n"), @r"
    line 2, column 16: not valid JSON: Expected comma
    line 2, column 9: not valid JSON: Invalid escape; write each backslash twice
    line 2, column 11: not valid TOML: string values must be quoted, expected literal string
    line 3, column 4: not valid YAML: illegal placement of ':' indicator
    line 1, column 18: this is not UTF-8 text; save the file as UTF-8
    ");
}

#[test]
fn deep_nesting_is_refused() {
    for start in ["{\"a\":", "a = ", "a: "] {
        let file = format!("{start}{}", "[".repeat(100_000));
        let error = read(file.as_bytes(), &Context::default());
        assert!(matches!(error, Err(ConfigError::Syntax { .. })), "{start}");
    }
}

#[test]
fn windows_encodings_and_comments_change_nothing() {
    let plain = r#"{"mcpServers":{"é":{"command":"npx","args":["tides"]}}}"#;
    let saved = "\u{feff}// mine\r\n{\"mcpServers\":{\"é\":{\"command\":\"npx\",/**/\"args\":[\"tides\",],},}}\r\n";
    let utf16: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [saved.as_bytes(), &utf16] {
        assert_eq!(read(file, &Context::default()).unwrap(), with_key(plain));
    }
}

#[test]
fn a_file_without_servers_has_no_entries() {
    for file in
        ["", "{}", "// nothing", "[]", r#"{"mcpServers":{}}"#, r#"{"mcp":{"allowed":["a"]}}"#]
    {
        assert_eq!(with_key(file).entries, [], "{file}");
    }
}

proptest! {
    #[test]
    fn an_argument_is_unchanged_when_nothing_has_a_value(argument in "[$a-c{}é: ]{0,12}") {
        let file = serde_json::json!({"mcpServers": {"t": {"command": "x", "args": [argument]}}});
        let launch = Launch::Local { program: "x".into(), args: vec![argument] };
        prop_assert_eq!(only_server(&file.to_string()).launch, launch);
    }
}
