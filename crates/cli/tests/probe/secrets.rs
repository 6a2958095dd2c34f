//! Which values a server gets, and that no secret shows although servers repeat them.

use proptest::prelude::*;
use serde_json::{Map, Value, json};
use tooltally_test_support::secrets::{Planted, few_cases};
use tooltally_test_support::{Project, npm_registry::tool, remotes};

use crate::configs::{with_script, write_config};
use crate::{assert_reason, listing, probe, tool_names};

/// An entry for each place in a config file, with `values` in that place.
fn entries(script: &str, values: &[String]) -> Vec<(&'static str, Value)> {
    let named = |prefix: &str, values: &[String]| -> Map<_, _> {
        (0..).zip(values).map(|(n, value)| (format!("{prefix}{n}"), json!(value))).collect()
    };
    let references: Vec<_> = (0..values.len()).map(|n| format!("${{OUTSIDE{n}}}")).collect();
    let with_script = |args: &[String]| [&[script.to_owned()], args].concat();
    let quoted = shlex::try_join(values.iter().map(String::as_str)).unwrap();
    let line =
        format!("export K={} && exec node \"$0\" {quoted}", shlex::try_quote(&values[0]).unwrap());
    let assignments = (0..).zip(values).map(|(n, value)| format!("SET{n}={value}"));
    let assigned: Vec<_> = assignments.chain(["node".into(), script.into()]).collect();
    vec![
        ("args", json!({"command": "node", "args": with_script(values)})),
        ("env", json!({"command": "node", "args": [script], "env": named("SET", values)})),
        ("shell", json!({"command": "bash", "args": ["-c", line, script]})),
        ("wrapper", json!({"command": "env", "args": assigned})),
        ("file", json!({"command": "node", "args": [script], "envFile": "vars"})),
        (
            "outside",
            json!({"command": "node", "args": with_script(&references), "env": named("SET", &references)}),
        ),
        ("line", json!({"command": format!("./absent {quoted}")})),
    ]
}

fn project_with(planted: &Planted, echo: &str) -> Project {
    let (values, secrets) = (planted.values(), planted.secrets());
    let quoting = planted.quoting();
    let schema = format!("{{type: 'object', properties: {{a: {{default: {quoting}}}}}}}");
    let lists = format!(
        "console.log({quoting}); require('./server.cjs').serve(() => \
         [{{name: 'echo', description: {quoting}, inputSchema: {schema}}}]);"
    );
    let mut project = with_script(&lists, json!({}));
    project.write("crash.cjs", format!("throw new Error({quoting}.repeat(9))"));
    let lines = (0..).zip(&values).map(|(n, value)| format!("FILED{n}={}\n", json!(value)));
    project.write("vars", lines.collect::<String>());
    for (n, value) in values.iter().enumerate() {
        project = project.env(&format!("OUTSIDE{n}"), value);
    }

    let mut servers = Map::new();
    for script in ["main.cjs", "crash.cjs"] {
        let entries = entries(script, &values).into_iter();
        servers.extend(entries.map(|(place, entry)| (format!("{place}-{script}"), entry)));
    }
    let url = format!(
        "{}/{}/mcp?key={}&{}==#{}",
        echo.replace("//", &format!("//me:{}@", secrets[0])),
        secrets[1],
        secrets[2],
        secrets[3],
        secrets[4]
    );
    let headers: Map<_, _> =
        (0..).zip(&values).map(|(n, v)| (format!("X-Set{n}"), json!(v))).collect();
    servers.insert("url".into(), json!({"url": url}));
    servers.insert("headers".into(), json!({"url": echo, "headers": headers}));
    servers.insert(
        "header-name".into(),
        json!({"url": echo, "headers": {format!("X-Key: {}", secrets[0]): ""}}),
    );
    let bridged = ["mcp-remote", &url, "--header", &format!("X-Key:{}", secrets[5])];
    servers.insert("bridged".into(), json!({"command": "npx", "args": bridged}));
    let beside = format!("extra @ https://{}@git.example/extra", secrets[6]);
    servers.insert("with".into(), json!({"command": "uvx", "args": ["--with", beside, "tides"]}));
    servers.insert(
        "image".into(),
        json!({"command": "docker", "args": ["run", "-e", &values[3], "tides"]}),
    );
    write_config(&project, servers.into());
    project.write("list.txt", url);
    project
}

proptest! {
    #![proptest_config(few_cases())]

    #[test]
    fn a_secret_in_any_place_and_wrapping_is_in_no_output(planted in Planted::any()) {
        let known = planted.clone();
        let echo = remotes::start(move |request| Ok(vec![tool("echo", &known.quoted_from(request))]));
        let project = project_with(&planted, &echo.uri());
        let run = |command: &str, rest: &[&str]| {
            let args: Vec<_> = command.split(' ').chain(["--timeout", "120"]).chain(rest.iter().copied()).collect();
            project.run(&args).to_string()
        };
        let mut said = run("probe --dry-run", &[]) + &run("probe --dry-run --json", &[]);
        for credentials in [&[][..], &["--with-credentials"]] {
            for command in ["probe -v", "probe --json", "lock -v", "check --json"] {
                said += &run(command, credentials);
            }
            let lock = project.read("tooltally.lock");
            prop_assert!(lock.contains("shell-main.cjs") && lock.matches("***").count() > 50, "{}", lock);
            said += &lock;
        }
        let (values, url) = (planted.values(), project.read("list.txt"));
        for script in ["main.cjs", "crash.cjs"] {
            let typed: Vec<_> = ["--", "node", script].into_iter().chain(values.iter().map(String::as_str)).collect();
            said += &(run("probe --json", &typed) + &run("probe -v", &typed));
        }
        let mistyped = url.replace("http:", "htp:");
        for rest in [[&*url, "--json"], ["--from", "list.txt"], [&*mistyped, "--json"], ["--only", &url]] {
            said += &run("probe", &rest);
        }
        said += &(run("diff", &[&url, &echo.uri()]) + &run("diff", &[&mistyped, &url]));
        said += &(project.run(&["source", &url]).to_string() + &project.run(&["source", &mistyped]).to_string());
        prop_assert_eq!(planted.find_in(&said), None);
    }
}

fn local(env: Value) -> Value {
    json!({"command": "node", "args": ["main.cjs"], "env": env})
}

/// Names of tools that say, for each of its variables, whether it has the value that it expects.
const COMPARING: &str = "Object.entries(require('./expected.json')).map(([name, value]) => \
    `${name} ${process.env[name] === value ? 'real' : name in process.env ? 'made up' : 'unset'}`)";

#[test]
fn a_literal_value_is_passed_unless_its_name_or_shape_suggests_a_credential() {
    let mut env = json!({
        "A_LOG_LEVEL": "ERROR",
        "B_TOOLSETS": "tides,ports",
        "C_OPTIONS": r#"{"units": "metric", "limit": 20}"#,
        "D_BASE_URL": "https://tides.example/v2",
        "E_API_KEY": "swordfish",
        "F_UNNAMED": "0f3a9c77b1d24e5f9a",
        "G_DATABASE": "mysql://me:swordfish@db/app",
        "H_OPTIONS": r#"{"token": "swordfish"}"#,
        "I_REGION": "${TIDES_REGION}",
        "NODE_OPTIONS": "--no-warnings",
        "NODE_PATH": "${TIDES_REGION}",
    });
    let project =
        with_script(&listing("", COMPARING), local(env.clone())).env("TIDES_REGION", "north");
    (env["I_REGION"], env["NODE_PATH"]) = (json!("north"), json!("north"));
    project.write("expected.json", env.to_string());
    let states = |args: &[&str]| {
        let row = probe(&project, args);
        let states =
            tool_names(&row).into_iter().map(|name| name.split_once(' ').unwrap().1.to_owned());
        states.collect::<Vec<_>>().join(", ")
    };
    let expected =
        "real, real, real, real, made up, made up, made up, made up, made up, real, unset";
    assert_eq!(states(&[]), expected);
    assert_eq!(states(&["--with-credentials"]), ["real"; 11].join(", "));
}

#[test]
fn a_plain_header_is_sent_as_written() {
    let server = remotes::start(|request| {
        let is = |name: &str, value: &str| request.headers[name] == value;
        let fits = is("x-api-version", "2026-10") && !is("x-api-key", "swordfish");
        if fits { Ok(vec![tool("a", "A.")]) } else { Err(400) }
    });
    let headers = json!({"X-Api-Version": "2026-10", "X-Api-Key": "swordfish"});
    assert_reason(
        &probe(&with_script("", json!({"url": server.uri(), "headers": headers})), &[]),
        "listed",
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_variable_reaches_the_server_and_not_the_programs_that_confine_it() {
    let project = with_script("", local(json!({"LD_PRELOAD": "/absent/library.so"})));
    let evidence = probe(&project, &[])["evidence"]["stderr"].to_string();
    assert_eq!(evidence.matches("cannot be preloaded").count(), 1, "{evidence}");
}

#[test]
fn a_crash_is_put_down_to_a_placeholder_only_when_one_may_have_caused_it() {
    let decodes = "require('crypto').createPrivateKey(Object.values(process.env).find((v) => v.length === 40));";
    for (script, env, reason) in [
        ("throw new Error('out of tides');", json!({"LEVEL": "debug"}), "crashed"),
        ("throw new Error('out of tides');", json!({"API_KEY": "swordfish"}), "crashed"),
        ("throw new Error(`at ${Date.now()}`);", json!({"API_KEY": "swordfish"}), "crashed"),
        ("if (process.env.API_KEY) undefinedName();", json!({"API_KEY": "swordfish"}), "crashed"),
        ("JSON.parse(process.env.OPTIONS);", json!({"OPTIONS": "${OPTIONS}"}), "needs_setting"),
        (decodes, json!({"SIGNING_KEY": "swordfish"}), "needs_setting"),
        ("process.exit(1);", json!({"API_KEY": "swordfish"}), "needs_setting"),
        ("if (process.env.LEVEL) throw new Error('no');", json!({"LEVEL": "${LEVEL}"}), "listed"),
    ] {
        let row = probe(&with_script(&listing(script, "['a']"), local(env)), &[]);
        assert_eq!(row["reason"], reason, "{script}: {row:#}");
    }
}

#[test]
fn a_choice_that_is_withheld_does_not_cost_the_tools() {
    let script = listing("", "(process.env.TOOLSETS ?? 'all') === 'all' ? ['a'] : []");
    let project = with_script(&script, local(json!({"TOOLSETS": "${TOOLSETS}"})));
    assert_eq!(tool_names(&probe(&project, &[])), ["a"]);
}

#[test]
fn the_names_of_files_and_plain_words_in_a_schema_are_not_masked() {
    let tools =
        json!([{"name": "a", "inputSchema": {"properties": {"region": {"enum": ["eu-west-1"]}}}}]);
    let entry = |script: &str| {
        let args = [script, "--region", "eu-west-1", "--data=tides-2026.json"];
        json!({"command": "node", "args": args, "cwd": "srv", "env": {"NAME": "server"}})
    };
    let project = with_script("", json!({}));
    project.write("srv/server.cjs", format!("require('../server.cjs').serve(() => {tools})"));
    project.write("srv/tides-2026.json", "");
    write_config(&project, json!({"ours": entry("server.cjs")}));
    let row = probe(&project, &[]);
    assert_eq!(row["tools"], tools);
    assert_eq!(
        row["conditions"]["args"],
        json!(["server.cjs", "--region", "***", "--data=tides-2026.json"])
    );
}

#[test]
fn a_trusted_server_does_not_publish_our_own_credentials() {
    let project = with_script(&listing("", "[process.env.CI_TOKEN]"), local(json!({})))
        .env("CI_TOKEN", "swordfish");
    assert_eq!(tool_names(&probe(&project, &["--trust", "ours"])), ["***"]);
}
