//! One bad record costs only itself.

use serde_json::json;
use tooltally_test_support::serve;
use wiremock::{Request, ResponseTemplate};

use super::*;

/// JSON values that JavaScript reads and `serde_json` does not, and one that is only large.
fn odd_values() -> [String; 4] {
    let deep = "[".repeat(5000) + &"]".repeat(5000);
    [r#""Half \ud83d""#.into(), "1e999".into(), deep, json!("x".repeat(20 << 20)).to_string()]
}

fn entry_ids(project: &Project) -> Vec<String> {
    let lines = project.read("tally/public/data/servers.jsonl");
    let id = |line| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()["id"].as_str().unwrap().to_owned()
    };
    lines.lines().map(id).collect()
}

#[test]
fn an_odd_description_stops_no_crawl() {
    let service = serve(|request: &Request| {
        let page = |key: &str, record: &str| {
            let record = |(n, odd): (usize, &String)| {
                record.replace("@N@", &n.to_string()).replace("@ODD@", odd)
            };
            let records: Vec<_> = odd_values().iter().enumerate().map(record).collect();
            format!(r#"{{"total": 4, "total_count": 4, "{key}": [{}]}}"#, records.join(","))
        };
        ResponseTemplate::new(200).set_body_string(match request.url.path() {
            "/mcp-registry/v0.1/servers" => {
                page("servers", r#"{"server": {"name": "a.b/s@N@", "description": @ODD@}}"#)
            }
            "/npm/-/v1/search" => {
                page("objects", r#"{"package": {"name": "p@N@", "description": @ODD@}}"#)
            }
            _ => page("items", r#"{"full_name": "acme/r@N@", "license": @ODD@}"#),
        })
    });
    let (project, url) = (project(), service.uri());
    let settings = format!(
        "discover.sources = ['registry', 'npm', 'github']\n[endpoints]\ndefault = '{url}'\nnpm-registry = '{url}/npm'"
    );
    track(&project, &settings, &[""; 0]);
    assert_eq!(run(&project, &["--skip", "probe", "--json"]).row()["gaps"], json!([]));
    assert_eq!(entry_ids(&project).len(), 12);
    verify(&project);
}

#[test]
fn a_package_with_an_odd_description_is_on_npm_and_works() {
    let npm = NpmRegistry::start();
    let names = ["half", "huge-number", "deep"];
    for (name, odd) in names.iter().zip(odd_values()) {
        let placeholder = json!(format!("odd {name}"));
        npm.write_as(&placeholder, &odd);
        let package = Package::server(name, "1.0.0", &[tool("high", "High.")]);
        npm.publish(
            &package.with(if *name == "half" { "description" } else { "extra" }, placeholder),
        );
    }
    let project = project().env("NPM_CONFIG_REGISTRY", &npm.url());
    track(&project, "", &["npm:half", "npm:huge-number"]);
    run(&project, &[]);
    assert_eq!(outcomes(&project), ["npm:half worked", "npm:huge-number worked"]);
    let deep = project.run(&["probe", "--json", "npm:deep"]).row();
    assert_eq!(deep["version"], "1.0.0", "{deep}");
}

#[test]
fn one_listing_cannot_fill_a_night() {
    let remotes: Vec<_> =
        (0..5000).map(|n| json!({"url": format!("https://r{n}.example/mcp")})).collect();
    let packages: Vec<_> =
        (0..5000).map(|n| json!({"registryType": "npm", "identifier": format!("p{n}")})).collect();
    let listing = |name, from| json!({"server": {"name": name, "remotes": remotes[from..], "packages": packages}});
    let page = json!({"servers": [listing("a.b/many", 0), listing("a.b/the-same", 2500)]});
    let registry = serve(move |_: &Request| ResponseTemplate::new(200).set_body_json(&page));
    let project = project();
    let settings =
        format!("discover.sources = ['registry']\nendpoints.default = {:?}", registry.uri());
    track(&project, &settings, &[""; 0]);
    run(&project, &["--skip", "probe,publish"]);
    let planned = project.run(&["plan", "--out", "plan.json", "--json"]).expect_code(0).row();
    assert_eq!((&planned["remotes"], &planned["packages"]), (&json!(100), &json!(100)));
}
