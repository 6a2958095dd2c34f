//! The help and the docs say only what the command accepts, and it behaves in a shell.

mod features;
mod layout;

use std::path::{Path, PathBuf};
use std::process::Stdio;

use tooltally_test_support::Project;

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let files = [root.join("docs"), root].into_iter().flat_map(|folder| folder.read_dir().unwrap());
    let paths = files
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension() == Some("md".as_ref()));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// The words after `tooltally` on each line that runs it, up to what the shell would take.
fn commands_in(text: &str) -> Vec<Vec<String>> {
    let lines = text.lines().filter_map(|line| {
        let starts = ["tooltally ", "$ tooltally ", "- run: tooltally ", "cargo run --release -- "];
        starts.iter().find_map(|start| line.trim().strip_prefix(start)?.split("  ").next())
    });
    let ends_it = |word: &String| word.starts_with(['|', '>', '<', '&', '(', ';']) || word == "--";
    lines
        .map(|line| {
            shlex::split(line).unwrap().into_iter().take_while(|word| !ends_it(word)).collect()
        })
        .collect()
}

#[test]
fn every_command_in_the_docs_and_the_help_is_accepted() {
    let project = Project::new();
    let help = project.run(&["--help"]).expect_code(0).stdout;
    let listed =
        help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let mut commands = commands_in(help.split("Examples:").nth(1).unwrap());
    for name in names.filter(|name| !["", "help"].contains(name)) {
        let help = project.run(&[name, "--help"]).stdout;
        let examples = commands_in(help.split_once("Example").map_or("", |(_, examples)| examples));
        assert!(!examples.is_empty(), "{name} has no example");
        commands.extend(examples);
    }
    for (_, page) in pages() {
        commands.extend(page.split("```").skip(1).step_by(2).flat_map(commands_in));
    }
    assert!(commands.len() > 50);
    for words in commands.iter().filter(|words| !words.iter().any(|word| word.contains('$'))) {
        // Arguments are read in order, so a bad one is refused before the help is printed.
        let args: Vec<_> = words.iter().map(String::as_str).chain(["--help"]).collect();
        assert_eq!(project.run(&args).code, 0, "{words:?}");
    }
    project.run(&["probe", "--no-such-flag", "--help"]).expect_code(2);
}

#[test]
fn every_link_in_the_docs_leads_to_a_file() {
    for (path, page) in pages() {
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(
                path.parent().unwrap().join(target).exists(),
                "{} links to {target}",
                path.display()
            );
        }
    }
}

#[test]
fn completions_and_manual_pages_cover_the_commands() {
    let project = Project::new();
    assert!(
        project.run(&["completions", "bash"]).expect_code(0).stdout.contains("--require-store")
    );
    assert!(project.run(&["manual"]).expect_code(0).stdout.contains(".TH tooltally 1"));
    project.run(&["manual", "--out", "man"]).expect_code(0);
    assert!(project.read("man/tooltally-probe.1").contains("sandbox"));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let project = Project::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = project.command(&["probe", "--dry-run", "npm:tides"]);
    let ended = command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((ended.status.code(), &ended.stderr[..]), (Some(141), &b""[..]));
}

#[test]
fn colour_and_messages_can_be_switched_off() {
    let project = Project::new().env("CLICOLOR_FORCE", "1");
    assert!(!project.run(&["verify", "nowhere"]).to_string().contains('\x1b'));
    let project = project.without("NO_COLOR");
    assert!(project.run(&["lock"]).stderr.contains('\x1b'));

    project.write(".mcp.json", r#"{"mcpServers": {"a": {"command": "a"}}}"#);
    assert!(!project.run(&["probe", "--dry-run"]).stderr.is_empty());
    assert_eq!(project.run(&["probe", "--dry-run", "--quiet"]).stderr, "");
}
