//! Servers that reach a night through discovery.

use serde_json::{Value, json};
use tooltally_census::store::{Learned, Store};
use tooltally_census::{Measure, Reading, Signal, Source};
use tooltally_test_support::serve;
use wiremock::{MockServer, Request, ResponseTemplate};

use super::*;

/// An official registry that lists `servers`, and the settings that discover them.
fn registry(servers: Vec<Value>) -> (MockServer, String) {
    let official = json!({"status": "active", "isLatest": true});
    let rows = servers.into_iter().map(|server| {
        json!({"server": server, "_meta": {"io.modelcontextprotocol.registry/official": official}})
    });
    let page = json!({"servers": rows.collect::<Value>(), "metadata": {}});
    let server = serve(move |_: &Request| ResponseTemplate::new(200).set_body_json(&page));
    let settings =
        format!("discover.sources = ['registry']\nendpoints.default = {:?}", server.uri());
    (server, settings)
}

fn package(name: &str, more: Value) -> Value {
    let mut package =
        json!({"registryType": "npm", "identifier": name, "transport": {"type": "stdio"}});
    package.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    json!({"name": format!("example.{name}/mcp"), "version": "1.0.0", "packages": [package]})
}

fn remote(name: &str, url: &str) -> Value {
    let remotes = json!([{"type": "streamable-http", "url": url}]);
    json!({"name": format!("example.{name}/mcp"), "version": "1.0.0", "remotes": remotes})
}

const NONE: &[&str] = &[];

#[test]
fn a_discovered_address_must_be_public_unless_the_settings_allow_it() {
    let (project, remotes) = (project(), Remotes::start());
    let (_registry, settings) = registry(vec![remote("a", &remotes.url("a"))]);
    track(&project, &settings, NONE);
    assert!(run(&project, &[]).stdout.contains("skipped (private_address)"));
    assert_eq!(remotes.take_asked(), NONE);

    track(&project, &format!("{settings}\nprobe.allow-private = true"), NONE);
    run(&project, &["--only", "example.a/mcp"]);
    assert_eq!(outcomes(&project), [remotes.url("a") + " worked"]);
}

#[test]
fn a_listings_arguments_and_variables_reach_its_server() {
    let npm = NpmRegistry::start();
    let script = r#"if (process.argv[2] !== "serve") throw new TypeError("broken");
        if (!process.env.TIDE_WORD) { console.error("An API key is required"); process.exit(1); }
        require("./server.cjs").serve(() => [{ name: "high", inputSchema: { type: "object" } }]);"#;
    npm.publish(&Package::script("tides", "1.0.0", script));
    let needs = json!({
        "packageArguments": [{"type": "positional", "value": "serve"}],
        "environmentVariables": [{"name": "TIDE_WORD", "isRequired": true}],
    });
    let (_registry, settings) = registry(vec![package("tides", needs)]);
    let project = project().env("NPM_CONFIG_REGISTRY", &npm.url());
    track(&project, &settings, NONE);
    let night = run(&project, &["--only", "npm:tides"]);
    assert!(night.stderr.contains("npm:tides@1.0.0: needs_config, 1 tool"), "{night}");
}

#[test]
fn a_server_that_is_probed_out_of_turn_gets_its_status_and_counts_in_no_sweep() {
    let npm = NpmRegistry::start();
    npm.publish(&Package::script("tides", "1.0.0", "throw new TypeError('broken');"));
    let (_registry, settings) = registry(vec![package("tides", Value::Null)]);
    let project = project().env("NPM_CONFIG_REGISTRY", &npm.url());
    track(&project, &format!("{settings}\nprobe.nightly = 0"), NONE);
    run_on(&project, 2, &["--only", "npm:tides"]);
    assert!(project.read("tally/public/data/servers.jsonl").contains(r#""reason":"crashed""#));
    for day in 3..=8 {
        run_on(&project, day, &["--only", "npm:tides"]);
    }
    let mut broken = rows(&project, "series.csv", &["metric", "value"]);
    broken.retain(|row| row.contains("servers_broken"));
    assert_eq!(broken, ["weekly_sweep.servers_broken 1"], "it is due on one day in seven");
    verify(&project);
}

#[test]
fn a_listed_address_keeps_its_path_even_if_the_settings_name_it_too() {
    let (project, remotes) = (project(), Remotes::start());
    let urls = remotes.urls(&["0f3a9c77b1d24e5f", "1f3a9c77b1d24e5f"]);
    let (_registry, settings) = registry(vec![remote("a", &urls[0]), remote("b", &urls[1])]);
    track(&project, &format!("{settings}\nprobe.allow-private = true"), &urls[..1]);
    run(&project, &[]);
    assert_eq!(outcomes(&project), [format!("{} worked", urls[0]), format!("{} worked", urls[1])]);
}

#[test]
fn of_thousands_the_most_downloaded_are_probed_nightly_and_the_rest_in_a_week() {
    const PACKAGES: usize = 2000;
    let listed = (0..PACKAGES).map(|number| package(&format!("p{number}"), Value::Null));
    let (_registry, settings) = registry(listed.collect());
    let project = project();
    track(&project, &format!("{settings}\nprobe.nightly = 3"), &["npm:ours"]);
    run(&project, &["--skip", "probe,publish"]);
    let week = |(name, daily): (&str, u64)| {
        let days = (25..=31).map(|day| (jiff::civil::date(2026, 12, day), Some(daily)));
        Learned::Reading(Reading {
            subject: name.parse().unwrap(),
            signal: Signal::Downloads,
            source: Source::NpmDownloads,
            query: name.into(),
            day: jiff::civil::date(2027, 1, 2),
            measure: Measure::Days(days.collect()),
        })
    };
    let downloads = [("npm:p7", 10), ("npm:p1999", 30), ("npm:p42", 20)].map(week);
    Store::open(&project.path("tally/census.db")).unwrap().learn(&downloads).unwrap();

    for day in 2..=8 {
        run_on(&project, day, &["--skip", "discover,publish", "--budget", "0s", "--quiet"]);
    }
    run_on(&project, 8, &["--skip", "discover,probe"]);
    verify(&project);
    assert_eq!(
        rows(&project, "roster/2027-01-02.csv", &["rank", "server", "weekly_downloads"]),
        ["1 npm:ours ", "2 npm:p1999 210", "3 npm:p42 140"]
    );
    let mut swept = rows(&project, "server-history/2027-01.csv", &["family", "server"]);
    swept.retain(|row| row.starts_with("weekly_sweep"));
    assert_eq!(swept.len(), PACKAGES);
    assert_eq!(std::collections::BTreeSet::from_iter(swept).len(), PACKAGES);
}

#[test]
fn sources_that_are_down_are_named_and_the_census_is_still_published() {
    let (project, remotes) = (project(), Remotes::start());
    let settings = format!(
        "discover.sources = ['registry']\nendpoints.default = {CLOSED_PORT:?}\n\
         [[library]]\nrepository = 'acme/tides'"
    );
    track(&project, &settings, &remotes.urls(&["a"]));
    let summary = project.run(&["run", "--json"]).expect_code(0).row();
    let gaps = summary["gaps"].to_string().to_lowercase();
    assert!(gaps.contains("registry") && gaps.contains("github"), "{summary}");
    assert_eq!(summary["probed"]["outcomes"], json!({"worked": 1}));
    verify(&project);
}
