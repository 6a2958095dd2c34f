use std::fmt::Write;

use proptest::prelude::*;
use tooltally_scoring::readme::{Checks, Config, Point};
use tooltally_scoring::risk::{Hints, Origin, Profile, Signal};

use crate::{corpus, seeded};

/// Only the reference servers have whole READMEs; the rest are stubs that name their source.
///
/// The snapshot holds only verdicts, as the READMEs are others' text. `--nocapture` shows the quotes.
#[test]
#[ignore = "needs TOOLTALLY_CORPUS"]
fn corpus_real_readmes_get_sensible_grades() {
    let mut folders: Vec<_> =
        corpus::path("readmes").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    folders.sort();
    let mut grades = String::new();
    for folder in folders.iter().filter(|folder| folder.is_dir()) {
        let checks = Checks::of(&std::fs::read_to_string(folder.join("README.md")).unwrap());
        let name = folder.file_name().unwrap().display();
        println!("{name}: {}", serde_json::to_string(&checks).unwrap());
        let lacks = Point::ALL.iter().filter(|&&point| checks.evidence(point).is_none());
        let lacks: Vec<_> = lacks.map(|point| point.as_str()).collect();
        let signals = checks.risks.iter().map(|(signal, _)| signal.as_str());
        let risks: Vec<_> =
            signals.chain(checks.risks.destructive().map(|_| "destructive")).collect();
        let (config, safety) = (checks.config, checks.safety(&checks.risks));
        writeln!(
            grades,
            "{name}: config {config}, safety {safety:.0}, lacks [{}], risks [{}]",
            lacks.join(" "),
            risks.join(" ")
        )
        .unwrap();
    }
    insta::assert_snapshot!(grades);
}

#[test]
fn a_full_readme_covers_all_seven_points_with_any_line_ending() {
    let readme = "# tides\n\nTide tables for any harbour, as an MCP server.\n\n```sh\nnpx -y tides\n```\n\n\
        ```json\n{\"mcpServers\": {\"tides\": {\"command\": \"npx\", \"env\": {\"TIDES_API_KEY\": \"…\"}}}}\n```\n\n\
        **Examples**\n\nAsk when the tide turns.\n\n<h2>Security</h2>\n\nIt only reads.\n\nLicense\n---\n\nMIT\n";
    let checks = Checks::of(readme);
    assert_eq!((checks.documentation(), checks.config), (100.0, Config::Valid));
    assert_eq!(Checks::of(&format!("\u{feff}{}", readme.replace('\n', "\r\n"))), checks);
}

#[test]
fn badges_comments_and_code_comments_cover_nothing() {
    let readme = "# A rather long title that is no description of anything\n\n\
        [![License: MIT, with a long alternative text](a.svg)](b)\n\n<!-- ## Security -->\n\n```sh\n# Usage\n```";
    assert_eq!(Checks::of(readme).documentation(), 0.0);
}

#[test]
fn a_config_example_is_graded_as_it_would_work_when_pasted() {
    let cases = [
        (r#"{"mcpServers": {"a": {"url": "https://a.example/mcp"}}}"#, Config::Valid),
        (r#""mcpServers": {"a": {"command": "uvx", "args": ["a"]}},"#, Config::Fragment),
        (r#"{"mcpServers": {"a": {"command": "uvx",}}}"#, Config::Invalid),
        (r#"{"mcpServers": {"a": {"command": "uvx", "args": "a"}}}"#, Config::Invalid),
        (r#"{"mcpServers": {"a": {"command": "uvx", "env": {"PORT": 80}}}}"#, Config::Invalid),
        (r#"{"mcpServers": {"a": {"args": ["a"]}}}"#, Config::Invalid),
        (r#"{"mcpServers": {}}"#, Config::Invalid),
        (r#"{"name": "a"}"#, Config::Missing),
    ];
    for (example, expected) in cases {
        assert_eq!(Checks::of(&format!("```json\n{example}\n```")).config, expected, "{example}");
    }
}

#[test]
fn documenting_a_risk_halves_its_cost() {
    let mut risks = Profile::default();
    risks.add_tool("delete_branch", Hints::default());
    let safety = |readme: &str| Checks::of(readme).safety(&risks).round();
    assert_eq!([safety(""), safety("## Licence"), safety("## Security")], [40.0, 43.0, 63.0]);
}

fn shown(profile: &Profile) -> String {
    let signals = profile.iter().map(|(signal, _)| signal.as_str());
    signals.chain(profile.destructive().map(|_| "destructive")).collect::<Vec<_>>().join(" ")
}

#[test]
fn prose_is_evidence_unless_it_denies() {
    let cases = [
        ("Export GITHUB_TOKEN first.", "api_tokens"),
        ("No API key is required.", ""),
        ("An API key is not needed.", ""),
        ("It doesn't need an API key.\nUploads take an access token.", "api_tokens"),
        ("Set MAX_TOKENS to limit the answer.", ""),
        ("Connect with postgres://db/main.", "database"),
        ("Reads and writes files in allowed directories.", "filesystem"),
        ("Sends emails through the Gmail API.", "external_writes network"),
        ("It can execute arbitrary shell commands.", "destructive"),
    ];
    for (text, expected) in cases {
        let mut profile = Profile::default();
        profile.add_text(Origin::Description, text);
        assert_eq!(shown(&profile), expected, "{text}");
    }
}

#[test]
fn tool_names_and_annotations_are_evidence() {
    let none = Hints::default();
    let cases = [
        ("writeFile", none, "filesystem"),
        ("execute_sql", none, "database"),
        ("fetch_url", none, "network"),
        ("slack_post_message", none, "external_writes"),
        ("get_post", none, ""),
        ("list_deploy_keys", none, ""),
        ("run_command", none, "destructive"),
        ("delete_preview", Hints { read_only: Some(true), destructive: Some(true), ..none }, ""),
        (
            "tidy",
            Hints { destructive: Some(true), open_world: Some(true), ..none },
            "external_writes network destructive",
        ),
    ];
    for (name, hints, expected) in cases {
        let mut profile = Profile::default();
        profile.add_tool(name, hints);
        assert_eq!(shown(&profile), expected, "{name}");
    }
}

#[test]
fn the_most_direct_evidence_is_kept() {
    let mut profile = Checks::of("It can fetch any web page.").risks;
    let mut direct = Profile::default();
    direct.add_remote("https://tides.example/mcp");
    profile.merge(&direct);
    direct.merge(&Checks::of("It can fetch any web page.").risks);
    assert_eq!(profile, direct);
    assert_eq!(profile.get(Signal::Network).unwrap().origin, Origin::Address);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_markdown_is_graded_in_range(readme in r"(\PC{0,60}|\n|\n\n|```|# |\*\*|!\[|\]\(a\)|<h1>|<|\| |- |API_KEY |安装|mcpServers|npx é){0,25}") {
        let checks = Checks::of(&readme);
        prop_assert!((0.0..=100.0).contains(&checks.safety(&checks.risks)));
    }
}
