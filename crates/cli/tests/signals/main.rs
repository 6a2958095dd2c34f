//! Discovery and signals through the real command, against mocks of every service.

mod growth;

use std::collections::BTreeSet;
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;
use tooltally_census::records::Figure;
use tooltally_test_support::services::{Package, Repository, Services, TOKEN};
use tooltally_test_support::{CLOSED_PORT, Project, Run, eventually};

const RUN: &[&str] = &["run", "--skip", "probe"];

async fn services() -> Services {
    Services::start(jiff::civil::date(2027, 1, 4)).await
}

/// A project whose package managers and endpoints lead to the mocks.
fn project(services: &Services, settings: &str) -> Project {
    let url = services.url();
    let project = (Project::new().env("GITHUB_TOKEN", TOKEN).env("TOOLTALLY_NOW", &services.now()))
        .env("NPM_CONFIG_REGISTRY", &format!("{url}/npm-registry"))
        .env("UV_DEFAULT_INDEX", &format!("{url}/python-index/simple"))
        .env("PIP_INDEX_URL", &format!("{url}/python-index/simple"));
    project
        .write("tally/tooltally.toml", format!("{settings}\n[endpoints]\ndefault = \"{url}\"\n"));
    project
}

fn lines(project: &Project, file: &str) -> Vec<Value> {
    let text = project.read(&format!("tally/public/data/{file}.jsonl"));
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[tokio::test]
async fn a_run_discovers_and_fills_every_signal_and_keeps_the_token_to_itself() {
    let services = services().await;
    {
        let mut world = services.world();
        let listed = tooltally_test_support::services::record(
            "io.github.acme/tides",
            "npm:tides",
            Some("acme/tides"),
            "active",
            "2026-12-01T00:00:00Z",
        );
        world.registry.push(listed);
        world.npm.insert(
            "tides".into(),
            Package::steady(30).from("acme/tides").keywords(&["mcp-server"]),
        );
        let config = r#"{"mcpServers": {"tides": {"command": "npx", "args": ["tides"]}}}"#;
        world.repositories.insert(
            "acme/tides".into(),
            Repository { tagged: true, ..Repository::new(12).file("mcp.json", config) },
        );
    }
    let settings = "[discover]\nsources = [\"registry\", \"github\", \"npm\"]\n[signals]\nexact-counts = true\n\
                    [[library]]\nrepository = \"acme/bot\"\n";
    let project =
        project(&services, &format!("{settings}{}", tooltally_test_support::services::PRODUCT));
    let run = project.run(&[RUN, &["--json", "--verbose"]].concat()).expect_code(0);
    assert_eq!(run.row()["gaps"], serde_json::json!([]), "{run}");
    project.run(&["verify", "tally/public/data"]).expect_code(0);

    let all = ["servers", "products", "libraries"].map(|file| lines(&project, file));
    let [[server], [product], _] = all.each_ref().map(Vec::as_slice) else { panic!("{all:?}") };
    assert_eq!(server["sources"], serde_json::json!(["registry", "github", "npm"]));
    assert_eq!(
        [&server["signals"]["downloads_30d"], &product["signals"]["downloads_30d"]],
        [900, 4500]
    );
    assert_eq!(product["signals"]["merge_rate"], 0.75);
    let is_filled = |figure: &Figure| {
        all.iter().flatten().any(|line| line["signals"][figure.as_str()].is_number())
    };
    let empty: Vec<_> =
        Figure::all().filter(|figure| !is_filled(figure)).map(Figure::as_str).collect();
    assert_eq!(
        empty,
        ["stars_delta", "config_count_delta", "dependents_delta"],
        "these take a week"
    );

    assert_eq!(services.count("python-index/pypi/acme-bot/json"), 1);
    assert!(!run.to_string().contains(TOKEN));
    let files = walkdir::WalkDir::new(project.path("..")).into_iter().flatten();
    for file in files.filter(|entry| entry.file_type().is_file()) {
        let bytes = std::fs::read(file.path()).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains(TOKEN), "{file:?}");
    }
}

#[tokio::test]
async fn a_killed_run_loses_no_reading_and_repeats_almost_no_request() {
    let services = services().await;
    let mut settings = tooltally_test_support::services::PRODUCT.to_owned();
    for n in 0..60 {
        services.world().npm.insert(format!("@s/p{n}"), Package::steady(10));
        settings += &format!("[[server]]\nid = \"npm:@s/p{n}\"\n");
    }
    let project = project(&services, &settings);
    let mut answered = 0;
    services.fault(move |asked| {
        answered += usize::from(asked.is("npm-downloads"));
        (asked.is("npm-downloads") && answered > 30).then(|| {
            tooltally_test_support::services::html(200).set_delay(Duration::from_secs(3600))
        })
    });
    let mut child =
        project.command(RUN).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("30 packages are counted", || services.count("npm-downloads") > 30);
    child.kill().unwrap();
    child.wait().unwrap();
    let requests = |route| {
        BTreeSet::from_iter(
            services.asked(route).into_iter().map(|a| (a.service, a.path, a.query, a.body)),
        )
    };
    let (before, downloads_before) = (requests(""), requests("npm-downloads"));

    services.pass(0);
    project.run(RUN).expect_code(0);
    assert!(lines(&project, "servers").iter().all(|line| line["signals"]["downloads_7d"] == 70));
    assert_eq!(
        requests("npm-downloads").intersection(&downloads_before).count(),
        1,
        "the one in flight"
    );
    // Each other service may have had a request in flight, or one product half measured.
    let repeated = requests("").intersection(&before).count();
    assert!(repeated <= 25 && before.len() > 60, "{repeated} of {}", before.len());
}

#[test]
fn with_no_network_the_starter_roster_is_published_and_the_summary_says_why_it_is_empty() {
    let project = Project::new();
    project.run(&["init"]).expect_code(0);
    let starter = project.read("tally/tooltally.toml").replace("# sources = ", "sources = ");
    project.write(
        "tally/tooltally.toml",
        format!("{starter}\n[endpoints]\ndefault = \"{CLOSED_PORT}\"\n"),
    );
    let run = project.run(RUN).expect_code(0);
    assert!(run.stdout.contains("no service could be reached, so check the network"), "{run}");
    assert!(run.stdout.contains("discovery in registry stopped early"), "{run}");
    let products = lines(&project, "products");
    assert_eq!(products.len(), 22);
    let cline = products.iter().find(|product| product["id"] == "cline").unwrap();
    assert!(cline["signals"]["stars"].is_null());
    assert!(
        cline["provenance"]["stars"]["note"]
            .as_str()
            .unwrap()
            .contains("GitHub could not be reached")
    );
}

#[tokio::test]
async fn doctor_tries_the_services_only_when_asked() {
    let services = services().await;
    let project =
        project(&services, "[signals]\ndisable = [\"vs-marketplace\"]").without("GITHUB_TOKEN");
    project.run(&["doctor"]);
    assert_eq!(services.count(""), 0);
    services.fault(|asked| asked.is("tranco").then(|| tooltally_test_support::services::html(200)));
    let rows = project.run(&["doctor", "--online", "--json"]).expect_code(1).rows();
    let finding = |check: &str| {
        let row = rows.iter().find(|row| row["check"] == check)?;
        Some(format!("{}: {}", row["state"].as_str()?, row["detail"].as_str()?))
    };
    assert_eq!(finding("open-vsx").unwrap(), "ok: 5400 downloads of Cline");
    assert_eq!(finding("tranco").unwrap(), "problem: Tranco sent a web page instead of data");
    assert!(finding("github code search").unwrap().starts_with("absent: GitHub needs a token"));
    assert_eq!((finding("vs-marketplace"), services.count("vs-marketplace")), (None, 0));
}

#[test]
fn mistakes_in_these_tables_are_named() {
    let mistakes = [
        "[endpoints]\ngithb = \"http://127.0.0.1:9\"",
        "[endpoints]\ngithub = \"localhost:8080\"",
        "[signals]\nbudget = 30",
        "[discover]\nsources = [\"nmp\"]",
    ];
    let messages = mistakes.map(|settings| {
        let project = Project::new();
        project.write("tally/tooltally.toml", settings);
        Run::of(&mut project.command(&["run", "--skip", "discover,signals,probe"]))
            .expect_code(2)
            .stderr
    });
    insta::assert_snapshot!(messages.concat());
}

#[test]
fn the_page_of_sources_holds_every_source() {
    let rows = tooltally_census::Source::ALL.iter().map(|source| {
        let info = source.info();
        format!(
            "| {}, `{source}` | {} | {} | {} |\n",
            info.title,
            source.meaning(),
            info.limits,
            info.terms
        )
    });
    let rows: String = rows.collect();
    assert!(include_str!("../../../../docs/sources.md").contains(&rows), "it should hold:\n{rows}");
}
