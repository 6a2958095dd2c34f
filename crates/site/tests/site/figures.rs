//! The figures on the pages are those in `data/`.

use std::collections::HashMap;

use serde_json::Value;
use tooltally_site::{badge_path, library_path, product_path, server_path};

use crate::fixtures::harbour;
use crate::{Published, attributes};

fn lines(site: &Published, name: &str) -> Vec<Value> {
    let text = site.read(&format!("data/{name}.jsonl"));
    let lines = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    lines.filter(|line| line["collapsed_into"].is_null()).collect()
}

fn path(kind: &str, id: &str) -> String {
    match kind {
        "servers" => server_path(id),
        "products" => product_path(id),
        _ => library_path(id),
    }
}

fn figures(html: &str) -> HashMap<&str, &str> {
    attributes(html, "data-figure").into_iter().collect()
}

/// Asserts that a figure as shown is the published one, rounded, or a dash for null.
#[track_caller]
fn assert_shows(shown: &str, published: &Value, what: &str) {
    let Some(published) = published.as_f64() else { return assert_eq!(shown, "–", "{what}") };
    let word = shown.split(' ').next().unwrap();
    let digits = word.replace([',', '+', '%', '≈'], "").replace('−', "-");
    let scale = if word.ends_with('%') { 100.0 } else { 1.0 };
    let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let error = (digits.parse::<f64>().unwrap() - published * scale).abs();
    assert!(error <= 0.500_001 / 10_f64.powi(decimals as i32), "{what}: {shown} for {published}");
}

#[test]
fn each_entry_shows_its_published_signals_scores_and_tools() {
    let site = Published::new("entry-figures", &harbour(30));
    let mut compared = 0;
    for file in ["servers", "products", "libraries"] {
        for line in lines(&site, file) {
            let id = line["id"].as_str().unwrap();
            let page = site.read(&path(file, id));
            let shown = figures(&page);
            let mut expected: Vec<_> = line["provenance"]
                .as_object()
                .unwrap()
                .keys()
                .map(|name| (name.as_str(), &line["signals"][name]))
                .collect();
            let scores = line["scores"]
                .as_object()
                .unwrap()
                .iter()
                .map(|(name, placing)| (name.as_str(), &placing["score"]));
            let counts = [("tools", &line["tool_count"]), ("tokens", &line["context_tokens"])];
            expected.extend(scores.chain(counts).filter(|(_, value)| !value.is_null()));
            for (name, value) in expected {
                assert_shows(shown[name], value, &format!("{name} of {id}"));
                compared += 1;
            }
            if line["status"] == "working" {
                let tools = format!("{} tool", line["tool_count"]);
                assert!(site.read(&badge_path(id)).contains(&tools), "the badge of {id}");
            }
        }
    }
    assert!(compared > 200, "only {compared} figures were compared");
}

#[test]
fn each_ranking_has_the_published_order_and_scores() {
    let site = Published::new("ranking-figures", &harbour(30));
    let published: Value = serde_json::from_str(&site.read("data/rankings/latest.json")).unwrap();
    assert_eq!(published["rankings"].as_object().unwrap().len(), 6);
    for (formula, ranking) in published["rankings"].as_object().unwrap() {
        let kind = ranking["of"].as_str().unwrap();
        let page = site.read(&format!("rankings/{formula}.html"));
        let rows: Vec<_> =
            page.lines().filter(|line| line.starts_with("<tr data-category")).collect();
        let entries = ranking["entries"].as_array().unwrap();
        assert!(!entries.is_empty() && rows.len() >= entries.len(), "{formula}");
        for (row, entry) in rows.iter().zip(entries) {
            let id = entry["id"].as_str().unwrap();
            assert_eq!(attributes(row, "href")[0].0, format!("../{}", path(kind, id)), "{formula}");
            assert_shows(attributes(row, "data-v")[0].1, &entry["rank"], id);
            let score = row.rsplit_once("<b>").unwrap().1.trim_end_matches("</b>");
            assert_shows(score, &entry["score"], id);
        }
    }
}

#[test]
fn the_overviews_count_what_the_files_hold() {
    let site = Published::new("overview-figures", &harbour(30));
    let servers = lines(&site, "servers");
    let count =
        |field: &str, value: &str| servers.iter().filter(|line| line[field] == value).count();
    let checked = servers.len() - count("status", "untested") - count("status", "local_install");
    let listed = servers.iter().filter(|line| line["tools_origin"] == "server");
    let mut costs: Vec<_> = listed.map(|line| line["context_tokens"].as_u64().unwrap()).collect();
    costs.sort_unstable();
    let median = (costs[costs.len() / 2] + costs[(costs.len() - 1) / 2]) / 2;

    let home = site.read("index.html");
    let home = figures(&home);
    assert_eq!(home["servers"], servers.len().to_string());
    assert_eq!(home["working"], format!("{} of {checked}", count("status", "working")));
    assert_shows(home["median"], &median.into(), "the median");
    assert_eq!(home["changed"], "3", "Harbour Tides, Page Pilot and Postbag changed this week");

    let series: Value = serde_json::from_str(&site.read("data/series.json")).unwrap();
    let rows = series["rows"].as_array().unwrap();
    let outcomes = site.read("outcomes.html");
    let outcomes = figures(&outcomes);
    assert!(outcomes.len() > 30);
    for (name, shown) in outcomes {
        let published = match name.split_once('.') {
            None => count("status", name).into(),
            Some(("reason", reason)) => count("reason", reason).into(),
            Some(_) => rows.iter().rfind(|row| row["metric"] == name).unwrap()["value"].clone(),
        };
        assert_shows(shown, &published, name);
    }
}
