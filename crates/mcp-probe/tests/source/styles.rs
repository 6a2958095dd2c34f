//! Each file in `styles/` is a package in sections that start with `-- NAME`.
//!
//! `expected` has a line for each tool, and `incomplete` if the list must say so. `minified` is
//! the same code after `esbuild --bundle --minify --format=esm --packages=external`.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::Setup;

fn sections(text: &str) -> BTreeMap<&str, &str> {
    text.split("\n-- ").skip(1).map(|section| section.split_once('\n').unwrap()).collect()
}

fn lines(row: &Value) -> Vec<String> {
    let tools = row["tools"].as_array().unwrap().iter().map(|tool| {
        let parts = [tool["name"].as_str(), tool["description"].as_str()];
        parts.into_iter().flatten().collect::<Vec<_>>().join(": ")
    });
    let mut lines: Vec<_> =
        tools.chain((row["incomplete"] == true).then(|| "incomplete".into())).collect();
    lines.sort();
    lines
}

#[test]
fn each_style_reads_the_same_plain_and_minified() {
    let setup = Setup::new();
    let (mut expected, mut found) = (BTreeMap::new(), BTreeMap::new());
    for entry in std::fs::read_dir("tests/source/styles").unwrap() {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        let mut files = sections(&text);
        let mut tools: Vec<_> =
            files.remove("expected").unwrap().lines().map(String::from).collect();
        tools.sort();
        let mut minified = files.clone();
        minified.retain(|path, _| path.ends_with(".json"));
        minified.insert("index.js", files.remove("minified").unwrap());
        for (form, files) in [("plain", files), ("minified", minified)] {
            let name = format!("{}-{form}", path.file_stem().unwrap().display());
            let row = setup.publish(&name, files).read(&[&name]).expect_code(0).row();
            found.insert(name.clone(), lines(&row));
            expected.insert(name, tools.clone());
        }
    }
    assert!(expected.len() >= 40, "the styles are missing");
    found.retain(|name, tools| expected[name] != *tools);
    expected.retain(|name, _| found.contains_key(name));
    assert_eq!(found, expected);
}
