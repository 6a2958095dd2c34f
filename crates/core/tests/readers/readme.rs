use proptest::prelude::*;
use tooltally_core::Setup;
use tooltally_core::readers::readme;

fn setup(text: &str) -> Setup {
    readme::setup(text, &"npm:@acme/tides".parse().unwrap())
}

/// `NAME`, with `!` when required and `=example` when there is one.
fn variables(text: &str) -> Vec<String> {
    let describe = |variable: tooltally_core::Variable| {
        let example = variable.example.map(|example| format!("={example}")).unwrap_or_default();
        format!("{}{}{example}", variable.name, if variable.required { "!" } else { "" })
    };
    setup(text).variables.into_iter().map(describe).collect()
}

#[test]
fn config_blocks_read_alike_in_every_language() {
    for block in [
        r#""tides": { // a fragment
             "command": "npx", "args": ["-y", "@acme/tides", "serve", "--db=/path/to/a.db"],
             "env": {"TIDES_URL": "https://you.example", "TIDES_KEY": "<your key>",}, ..."#,
        r#"[mcp_servers.tides]
           command = "npx"
           args = ["-y", "@acme/tides", "serve", "--db", "C:\\data\\a.db"]
           env = { TIDES_URL = "https://you.example", TIDES_KEY = "your-key" }"#,
        "- name: tides\n  command: npx\n  args:\n    - -y\n    - '@acme/tides'\n    - serve\n    - --db\n    - ./a.db\n  env:\n    TIDES_URL: https://you.example\n    TIDES_KEY: ${{ secrets.KEY }}",
        "$ claude mcp add tides -e TIDES_URL=https://you.example \\\n  -e TIDES_KEY=<your key> -- npx -y @acme/tides serve --db ~/a.db",
    ] {
        let text = format!("# Tides\n\n```\n{block}\n```\n");
        assert_eq!(setup(&text).arguments, [["serve", "--db", "<file.db>"]], "{block}");
        assert_eq!(variables(&text), ["TIDES_URL!=https://you.example", "TIDES_KEY!"], "{block}");
        assert_eq!(setup(&text.replace('\n', "\r\n")), setup(&text), "{block}");
    }
}

#[test]
fn tables_lists_and_exports_name_variables() {
    let text = "\
| Variable | Required | Default | Meaning |
|---|---|---|---|
| `TIDES_TOKEN` | Yes | | Replaces OLD_TOKEN |
| TIDES_UNITS | No | `metric` | |
| TIDES_TRANSPORT | No | `stdio` | |

Optional environment variables:

- `TIDES_PORT_NAME`: the port

## Errors

It answers `NOT_FOUND`. You must supply TIDES_SECRET, not YOUR_API_KEY.

```sh
export TIDES_ZONE=eu
$env:TIDES_LANG = \"fr\"
```";
    assert_eq!(
        variables(text),
        [
            "TIDES_ZONE=eu",
            "TIDES_LANG=fr",
            "TIDES_TOKEN!",
            "TIDES_UNITS=metric",
            "TIDES_PORT_NAME",
            "TIDES_SECRET!"
        ]
    );
}

#[test]
fn chores_network_flags_and_other_packages_are_left_out() {
    let text = r#"```sh
npx @acme/tides --help
npx @acme/tides login
OTHER_KEY=1 npx other --other
npx @acme/tides --transport http --port 80 --key YOUR_API_KEY [--log level] > out.txt
tides /path/to/folder
tides /srv/data
```"#;
    assert_eq!(setup(text).arguments, [vec!["<directory>"], vec!["--key", "<api_key>"]]);
    assert!(variables(text).is_empty());
}

#[test]
fn started_packages_come_before_installed_ones() {
    let text = "`pip install -U tide-tables`, `npx -y @smithery/cli install x`, `npm install`, \
                `uv run local`, then `npx -y @acme/tides@latest`";
    let names: Vec<_> = readme::packages(text).iter().map(ToString::to_string).collect();
    assert_eq!(names, ["npm:@acme/tides", "pypi:tide-tables"]);
}

proptest! {
    #[test]
    fn any_text_gives_valid_variable_names(
        pieces in prop::collection::vec(
            prop::sample::select(vec![
                "```\n", "\n", " ", "\"", "'", "{", "[", "]", ":", "=", "<", ">", "- ", "é", "\\", "|",
                "`", "npx ", "docker run -", "command", "args", "@acme/tides", "A_KEY", "$", "--",
            ]),
            0..60,
        )
    ) {
        for variable in setup(&pieces.concat()).variables {
            prop_assert!(variable.name.contains("A_KEY") && variable.name.is_ascii());
        }
    }
}

#[test]
#[ignore = "needs TOOLTALLY_CORPUS"]
fn corpus_real_readmes_give_their_packages_and_set_up() {
    let read = |name: &str| {
        std::fs::read_to_string(crate::corpus("readmes").join(name).join("README.md")).unwrap()
    };
    for (name, package, variable, argument) in [
        (
            "reference-filesystem",
            "npm:@modelcontextprotocol/server-filesystem",
            None,
            Some("<directory>"),
        ),
        ("reference-git", "pypi:mcp-server-git", None, Some("--repository")),
        (
            "reference-memory",
            "npm:@modelcontextprotocol/server-memory",
            Some("MEMORY_FILE_PATH"),
            None,
        ),
    ] {
        let (text, package) = (read(name), package.parse().unwrap());
        assert_eq!(readme::packages(&text).first(), Some(&package), "{name}");
        let setup = readme::setup(&text, &package);
        let has_variable = |wanted| setup.variables.iter().any(|known| known.name == wanted);
        assert!(variable.is_none_or(has_variable), "{name}: {setup:?}");
        assert!(argument.is_none_or(|a| setup.arguments.concat().contains(&a.into())), "{name}");
    }
}
