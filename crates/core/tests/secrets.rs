//! Masking, and `Debug` output.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use tooltally_core::{Cut, Observation, Reason, Secrets, holds_a_credential};

fn of_arguments(arguments: &[&str]) -> Secrets {
    let mut secrets = Secrets::default();
    secrets.add_arguments(arguments, |name| name == "tides-server.py");
    secrets
}

/// A tool's description and the default in its schema, after masking. Both were `text`.
fn in_a_list(secrets: &Secrets, text: &str) -> [String; 2] {
    let mut seen = Observation::new(Reason::Listed);
    let tools = json!([{"name": "a", "description": text, "inputSchema": {"default": text}}]);
    seen.set_tools(serde_json::from_str(&tools.to_string()).unwrap());
    secrets.remove_from(&mut seen);
    let tool = seen.tools.unwrap().tools().next().unwrap();
    [tool.description().to_owned(), tool.input_schema["default"].as_str().unwrap().to_owned()]
}

#[test]
fn a_secret_is_masked_when_cut_escaped_or_overlapping() {
    let mut secrets = of_arguments(&["s3cret-long-value", "--key", "a\"b\"/c", "value-0f3a"]);
    let text = format!("key s3cret-{}value, or s3cr…", Cut::Bytes(9));
    assert_eq!(secrets.mask(&text), format!("key ***{}***, or ***…", Cut::Bytes(9)));
    assert_eq!(
        secrets.mask(r#"{"key":"a\"b\"/c"} ?key=a%22b%22%2Fc"#),
        r#"{"key":"***"} ?key=***"#
    );
    assert_eq!(secrets.mask("(s3cret-long-value-0f3a)"), "(***)");
    secrets.add_url(&"http://bob:p%40ssw0rd@tides.example".parse().unwrap());
    assert_eq!(secrets.mask("Basic Ym9iOnBAc3N3MHJk, p@ssw0rd"), "Basic ***, ***");
    assert_eq!(secrets.mask("no\nvalue"), "no\nvalue");
}

#[test]
fn a_password_that_is_a_plain_word_is_masked_everywhere() {
    for arguments in [
        &["--password", "letmein"][..],
        &["--login=bob:letmein"],
        &["-u", "bob:letmein"],
        &[r#"{"db": {"password": "letmein"}}"#],
        &["cd srv && PASSWORD=letmein node x"],
        &["--header", "X-Api-Key: letmein"],
        &["mysql://bob:letmein@db/app"],
        &["https://db.example/?token=letmein"],
        &["host=db password=letmein"],
        &["--dsn", "root:letmein@tcp(db:3306)/app"],
        &["bob:letmein@db.local"],
        &["jdbc:oracle:thin:scott/letmein@//db:1521/x"],
        &["redis://a:1,b:2,password=letmein"],
        &["--header", "Authorization: Basic Ym9iOmxldG1laW4="],
    ] {
        assert_eq!(
            in_a_list(&of_arguments(arguments), "is letmein"),
            ["is ***"; 2],
            "{arguments:?}"
        );
    }
}

#[test]
fn a_password_is_masked_whole_whatever_it_holds_and_wherever_it_stands() {
    for (password, arguments) in [
        ("Tr0(ub&4d", "--login bob:@"),
        ("pa,ss;w0rd", "bob:@"),
        ("my pass phrase", "--login bob:@"),
        ("ab?Cd9xyz", "postgres://me:@AT/app"),
        ("12/Cd9xyz", "postgres://me:@AT/app"),
        ("Zq8wPw1xAb", "-k@"),
        ("-swordfish", "--password @"),
        ("swordfish", r#"{"auth":{"value":"@"}}"#),
        ("swordfish", "--keys marlinspike,@"),
    ] {
        let fill = |word: &str| word.replace('@', password).replace("AT", "@db");
        let arguments: Vec<_> = arguments.split(' ').map(fill).collect();
        let secrets = of_arguments(&Vec::from_iter(arguments.iter().map(String::as_str)));
        assert_eq!(in_a_list(&secrets, password), ["***"; 2], "{arguments:?}");
    }
    assert_eq!(in_a_list(&of_arguments(&["bob:swordfish"]), "swordfish")[0], "***");
}

#[test]
fn a_list_of_tools_to_offer_is_no_secret() {
    let names = ["list_repository_issues", "browser.navigate", "listS3Buckets", "read_neo4j"];
    let tools =
        json!(names.map(|name| json!({"name": name, "description": format!("See {name}.")})));
    let mut seen = Observation::new(Reason::Listed);
    seen.set_tools(serde_json::from_str(&tools.to_string()).unwrap());
    of_arguments(&["--tools", &names[..3].join(","), "--user", "neo4j"]).remove_from(&mut seen);
    assert_eq!(json!(seen.tools), tools);
}

#[test]
fn settings_that_only_resemble_credentials_are_passed_and_kept_in_schemas() {
    for setting in [
        "TOOLS=listS3Buckets,getEc2Instances",
        "TOOLSETS=auth:read,repos",
        "URL=https://github.com/Acme/MyRepo2024",
        "TOKEN_URL=https://example.org/api/v2alpha1/token",
        "AUTH=basic",
        "PACKAGE=npm:tides@latest",
        "IMAGE=acme/tides:1@sha256:ab",
        "REMOTE=git@github.com:acme/tides.git",
    ] {
        let (name, value) = setting.split_once('=').unwrap();
        assert!(!holds_a_credential(name, value), "{setting}");
    }
    assert!(holds_a_credential("MYSQL_DSN", "root:swordfish@tcp(db:3306)/app"));
    for value in ["application/json", "America/New_York", "api.github.com", "python3.11", "created"]
    {
        assert_eq!(in_a_list(&of_arguments(&["--sort-key", value]), value)[1], value);
    }
}

#[test]
fn ordinary_words_and_file_names_are_spared_where_they_can_be() {
    let secrets = of_arguments(&[
        "tides-server.py",
        "tides",
        "--region",
        "eu-west-1",
        "postgres://postgres:postgres@db",
    ]);
    assert_eq!(
        in_a_list(&secrets, "postgres tides eu-west-1"),
        ["postgres tides ***", "postgres tides eu-west-1"]
    );
    assert_eq!(
        secrets.mask("tides-server.py: --region: no tides in riptides"),
        "tides-server.py: --region: no *** in riptides"
    );
}

#[test]
fn an_entry_that_only_javascript_reads_is_masked_too() {
    let mut seen = Observation::new(Reason::Listed);
    let tools =
        r#"[{"name":"\ud83d s3cret-1"},{"a":"s3cret-1","a":1},{"s3cret-1":[1e999,48151623]}]"#;
    seen.set_tools(serde_json::from_str(tools).unwrap());
    of_arguments(&["--key=s3cret-1", "--pin", "48151623"]).remove_from(&mut seen);
    let masked = serde_json::to_string(&seen.tools).unwrap();
    assert_eq!(masked, "[{\"name\":\"\u{fffd} ***\"},{\"a\":1},{\"***\":[null,\"***\"]}]");
}

#[cfg(feature = "client-config")]
#[test]
fn debug_output_holds_no_secret() {
    use tooltally_core::{Target, client_config};

    let url = "https://me:s3cret@a.example/s3cret-0f3a9c77/mcp?key=s3cret";
    let target: Target = url.parse().unwrap();
    let mut seen = Observation::new(Reason::Listed);
    seen.conditions.args.push("s3cret".into());
    let config = json!({"mcpServers": {
        "a": {"url": url, "headers": {"X-Key": "s3cret"}},
        "b": {"command": "npx", "args": ["tides", "s3cret"], "env": {"KEY": "s3cret"}},
        "c": {"command": "node", "args": ["s3cret"]},
    }});
    let config = client_config::read(config.to_string().as_bytes(), &<_>::default()).unwrap();
    let shown = format!("{target:?} {seen:?} {config:?} {:?}", of_arguments(&["s3cret"]));
    assert!(shown.contains("a.example") && !shown.contains("s3cret"), "{shown}");
}

/// Wraps a value as it is written inside another.
fn wrap(value: String, wrapping: u8) -> String {
    let encoded = || url::form_urlencoded::byte_serialize(value.as_bytes()).collect::<String>();
    match wrapping {
        0 => json!({"setting": value}).to_string(),
        1 => json!(["--flag", value]).to_string(),
        2 => format!("run --setting {} && true", shlex::try_quote(&value).unwrap()),
        3 => format!("https://a.example/mcp?setting={}", encoded()),
        _ => format!("SETTING={value}"),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 500, ..<_>::default() })]

    #[test]
    fn a_secret_is_found_inside_any_wrappings(
        secret in "[a-z]{3}[0-9]{2}[A-Za-z][A-Za-z0-9_+/.-]{3,30}[a-z]",
        wrappings in prop::collection::vec(0..5u8, 0..4),
    ) {
        let argument = wrappings.into_iter().fold(secret.clone(), wrap);
        let secrets = of_arguments(&[&argument]);
        prop_assert_eq!(secrets.mask(&format!("bad <{secret}>")), "bad <***>", "{}", argument);
        prop_assert_eq!(in_a_list(&secrets, &secret), ["***"; 2], "{}", argument);
    }

    #[test]
    fn masking_twice_changes_nothing(arguments in prop::collection::vec("[ab\"=: /@{}é…*-]{0,12}", 0..4), text in "[ab\"=: é…*]{0,30}") {
        let secrets = of_arguments(&Vec::from_iter(arguments.iter().map(String::as_str)));
        let masked = secrets.mask(&text);
        prop_assert_eq!(secrets.mask(&masked), masked);
    }
}
