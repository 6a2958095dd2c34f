//! `tooltally probe`, `diff`, `lock`, `check` and `doctor`, with real processes.

mod cache;
mod command;
mod configs;
mod diagnosis;
mod diff;
mod locking;
#[cfg(target_os = "linux")]
mod memory;
mod npm;
#[cfg(target_os = "linux")]
mod private_files;
mod python;
mod real_servers;
#[cfg(target_os = "linux")]
mod sandbox;
mod second_try;
mod secrets;

use serde_json::Value;
use tooltally_test_support::Project;
use tooltally_test_support::npm_registry::{NpmRegistry, Package};

/// A registry with these packages, and a project that uses it.
fn with_packages(packages: &[Package]) -> (NpmRegistry, Project) {
    let registry = NpmRegistry::start();
    for package in packages {
        registry.publish(package);
    }
    let project = Project::new().env("NPM_CONFIG_REGISTRY", &registry.url());
    (registry, project)
}

/// The result for one target, with time enough for a busy machine.
#[track_caller]
fn probe(project: &Project, args: &[&str]) -> Value {
    project.run(&[&["probe", "--json", "--timeout", "120"], args].concat()).row()
}

#[track_caller]
fn tool_names(row: &Value) -> Vec<&str> {
    let tools = row["tools"].as_array().unwrap_or_else(|| panic!("no tools in {row:#}"));
    tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_reason(row: &Value, reason: &str) {
    assert_eq!(row["reason"], reason, "{row:#}");
}

/// A script that runs `before`, then lists a tool for each name in the expression `names`.
fn listing(before: &str, names: &str) -> String {
    format!(
        "{before}\nrequire('./server.cjs').serve(async () => \
         ({names}).map((name) => ({{name, inputSchema: {{type: 'object'}}}})));"
    )
}
