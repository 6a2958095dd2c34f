//! Precision and recall on real servers, against the lists that they gave when run.

use std::collections::BTreeSet;
use std::io::Read;

use serde_json::Value;
use tooltally_mcp_probe::registry::NpmRegistry;
use tooltally_test_support::{Project, corpus};

use crate::names;

/// Tools that these versions declare but do not list by default, model-labelled from their source.
const OFF_BY_DEFAULT: &str = include_str!("off_by_default.txt");

/// All the JavaScript, TypeScript and JSON in a package.
async fn code_of(npm: &NpmRegistry, id: &str, version: &str) -> String {
    let id = id.parse().unwrap();
    let tarball = npm.tarball(&id, &npm.manifest(&id, Some(version)).await.unwrap()).await.unwrap();
    let mut code = Vec::new();
    for entry in tar::Archive::new(flate2::read::GzDecoder::new(&tarball[..])).entries().unwrap() {
        let mut entry = entry.unwrap();
        if [&b"js"[..], b"ts", b".json"].iter().any(|end| entry.path_bytes().ends_with(end)) {
            entry.read_to_end(&mut code).unwrap();
        }
    }
    String::from_utf8_lossy(&code).into_owned()
}

/// A mean of shares, each package counting once. A share of nothing is left out.
#[derive(Default)]
struct Mean(Vec<f64>);

impl Mean {
    fn add(&mut self, all: &BTreeSet<&str>, is_hit: impl Fn(&str) -> bool) {
        let hits = all.iter().filter(|name| is_hit(name)).count();
        self.0.extend((!all.is_empty()).then(|| hits as f64 / all.len() as f64));
    }

    fn report(&self, what: &str) -> f64 {
        let mean = self.0.iter().sum::<f64>() / self.0.len() as f64;
        println!("{what}: {mean:.3} over {} packages", self.0.len());
        mean
    }
}

#[tokio::test]
#[ignore = "needs TOOLTALLY_CORPUS and the npm registry"]
async fn corpus_precision_and_recall_reach_85_percent() {
    let servers: Vec<Value> =
        serde_json::from_slice(&std::fs::read(corpus("real-servers.json")).unwrap()).unwrap();
    let npm = NpmRegistry::configured("tooltally-tests", None);
    let project = Project::new().with_real_registries();
    let [mut precision, mut strict, mut recall, mut overall] = <[Mean; 4]>::default();
    for server in &servers {
        let (id, version) = (server["id"].as_str().unwrap(), server["version"].as_str().unwrap());
        let live: BTreeSet<_> =
            server["tools"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        if !id.starts_with("npm:") || live.is_empty() {
            continue;
        }
        let row =
            project.run(&["source", "--json", &format!("{id}@{version}")]).expect_code(0).row();
        let found: BTreeSet<_> = names(&row).into_iter().collect();
        let code = code_of(&npm, id, version).await;
        let is_literal =
            |name: &&str| ['"', '\'', '`'].iter().any(|q| code.contains(&format!("{q}{name}{q}")));
        let literal: BTreeSet<_> = live.iter().copied().filter(is_literal).collect();
        let off = OFF_BY_DEFAULT
            .split("\n\n")
            .map(str::split_whitespace)
            .find(|it| it.clone().next() == Some(id));
        let off: BTreeSet<_> = off.into_iter().flatten().collect();

        precision.add(&found, |name| live.contains(name) || off.contains(name));
        strict.add(&found, |name| live.contains(name));
        recall.add(&literal, |name| found.contains(name));
        overall.add(&live, |name| found.contains(name));
        let listed = found.intersection(&live).count();
        println!(
            "{id}: found {}, {listed} of {} listed, {} literal",
            found.len(),
            live.len(),
            literal.len()
        );
        assert!(listed == live.len() || row["incomplete"] == true, "{id} claims to be complete");
    }
    strict.report("precision, counting tools that are off by default as mistakes");
    overall.report("recall of all names");
    assert!(precision.report("precision") >= 0.85);
    assert!(recall.report("recall of names that are string literals") >= 0.85);
}
