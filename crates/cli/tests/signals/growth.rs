//! The ways in which services misreport use, from their answers to the published figure.

use jiff::{ToSpan, civil::Date};
use serde_json::{Value, json};
use tooltally_test_support::services::{Package, Reply, Services, TOKEN};
use tooltally_test_support::{Project, Run};

const TODAY: Date = jiff::civil::date(2027, 1, 20);

/// Collects the servers' signals on the mock's day, and returns each published line by id.
fn collect(project: &Project, services: &Services, servers: &[impl AsRef<str>]) -> Value {
    let tables = servers.iter().map(|id| format!("[[server]]\nid = {:?}\n", id.as_ref()));
    project.write("tally/tooltally.toml", services.endpoints() + &tables.collect::<String>());
    let mut run = project.command(&["run", "--skip", "probe"]);
    Run::of(run.env("TOOLTALLY_NOW", services.now())).expect_code(0);
    project.run(&["verify", "tally/public/data"]).expect_code(0);
    let file = project.read("tally/public/data/servers.jsonl");
    let lines = file.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    lines.map(|line| (line["id"].as_str().unwrap().to_owned(), line)).collect()
}

/// A figure, followed by its note.
fn figure(line: &Value, name: &str) -> String {
    match line["provenance"][name]["note"].as_str() {
        Some(note) => format!("{} ({note})", line["signals"][name]),
        None => line["signals"][name].to_string(),
    }
}

#[tokio::test]
async fn npms_lost_days_steps_spikes_and_launches_give_honest_figures() {
    let count = |name, day: Date| match (name, (TODAY - day).get_days()) {
        ("launched", 22..) | ("young", 10..) => 0,
        ("lost-its-own-days", 3 | 4) | ("not-counted-yet", 1) => 0,
        ("partly-counted", 1) => 200,
        ("spiked", 20) => 30_000,
        ("stepped", ..=20) => 10_000,
        ("weekdays", _) if day.weekday().to_monday_one_offset() > 5 => 100,
        ("young", _) => 7,
        _ => 1000,
    };
    let services = Services::start(TODAY).await;
    services.world().npm_lost.insert(TODAY - 40.days());
    let names =
        "launched lost-its-own-days not-counted-yet partly-counted spiked stepped weekdays young";
    let mut ids = Vec::new();
    for name in names.split(' ') {
        services.world().npm.insert(name.into(), Package::new(move |day| count(name, day)));
        ids.push(format!("npm:{name}"));
    }
    let lines = collect(&Project::new(), &services, &ids);
    let described = ids.iter().map(|id| {
        let (line, names) = (&lines[id], ["downloads_30d", "growth_7d", "growth_30d"]);
        let figures = names.map(|name| format!("  {name}: {}\n", figure(line, name)));
        format!("{id}, to {}\n{}", line["provenance"]["downloads_30d"]["day"], figures.concat())
    });
    insta::assert_snapshot!(described.collect::<String>());
}

#[tokio::test]
async fn a_throttled_day_keeps_the_last_figure_and_never_gives_zero() {
    let (project, services) = (Project::new(), Services::start(TODAY).await);
    services.world().npm.extend(["known", "new"].map(|name| (name.into(), Package::steady(1000))));
    collect(&project, &services, &["npm:known"]);
    services.pass(1);
    services.fault(|asked| {
        asked.is("npm-downloads").then(|| Reply::new(429).insert_header("retry-after", "3600"))
    });
    let lines = collect(&project, &services, &["npm:known", "npm:new"]);
    let (known, new) = (&lines["npm:known"], &lines["npm:new"]);
    assert_eq!(known["signals"]["downloads_30d"], 30_000);
    assert_eq!(known["provenance"]["downloads_30d"]["day"], "2027-01-19");
    assert_eq!(new["signals"]["downloads_30d"], Value::Null);
    assert_eq!(new["scores"]["usage"], json!({"score": null, "rank": null}));
}

#[tokio::test]
async fn a_stall_at_clickpy_ends_the_window_early_and_says_so() {
    let services = Services::start(TODAY).await;
    services.world().pypi.insert("tides".into(), Package::steady(1745));
    services.world().clickpy_lost.extend((1..=8).map(|days| TODAY - days.days()));
    let line = &collect(&Project::new(), &services, &["pypi:tides"])["pypi:tides"];
    assert_eq!(figure(line, "downloads_7d"), "12215 (stale: the figures end on 2027-01-11)");
    assert_eq!(figure(line, "growth_7d"), "0.0 (stale: the figures end on 2027-01-11)");
}

#[tokio::test]
async fn pypis_change_of_counting_is_not_a_fall() {
    let services = Services::start(jiff::civil::date(2026, 9, 15)).await;
    let count = |day| if day < jiff::civil::date(2026, 8, 24) { 900 } else { 600 };
    services.world().pypi.insert("tides".into(), Package::new(count));
    let line = &collect(&Project::new(), &services, &["pypi:tides"])["pypi:tides"];
    assert_eq!(figure(line, "growth_30d"), "null (the source changed how it counts on 2026-08-24)");
    assert_eq!(figure(line, "growth_7d"), "0.0");
}

/// Has code search give these totals by package. A search for any other times out halfway.
fn searches_find(services: &Services, totals: Value) {
    services.fault(move |asked| {
        let package =
            asked.is("github/search/code").then(|| asked.param("q"))?.split('"').nth(1)?;
        let total = totals[package].as_u64();
        Some(Reply::new(200).set_body_json(json!({
            "total_count": total.unwrap_or(1), "incomplete_results": total.is_none(), "items": [],
        })))
    });
}

#[tokio::test]
async fn only_exact_and_sizeable_changes_in_searches_are_trends() {
    let project = Project::new().env("GITHUB_TOKEN", TOKEN);
    let services = Services::start(TODAY).await;
    let ids = ["npm:cut-short", "npm:estimated", "npm:noisy", "npm:rising", "npm:newcomer"];
    searches_find(
        &services,
        json!({"cut-short": 300, "estimated": 3584, "noisy": 40, "rising": 200}),
    );
    let lines = collect(&project, &services, &ids[..4]);
    assert_eq!(figure(&lines["npm:rising"], "config_count_delta"), "null (no prior data)");

    services.pass(7);
    searches_find(
        &services,
        json!({"estimated": 3840, "noisy": 42, "rising": 230, "newcomer": 900}),
    );
    let lines = collect(&project, &services, &ids);
    assert_eq!(
        ids.map(|id| figure(&lines[id], "config_count_delta")),
        ["null (not measured)", "null (estimated total)", "2 (noise)", "30", "null (new)"]
    );
    assert_eq!(lines["npm:cut-short"]["signals"]["config_count"], 300);
    let rankings = project.read("tally/public/data/rankings/latest.json");
    let trend = &serde_json::from_str::<Value>(&rankings).unwrap()["trends"][0];
    assert_eq!(trend["movers"], json!([{"id": "npm:rising", "delta": 30}]));
    assert_eq!(trend["new_faces"], json!(["npm:newcomer"]));
}
