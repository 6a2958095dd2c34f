//! Packages to probe, and checks of the results.

use serde_json::Value;

use crate::Project;
use crate::npm_registry::{NpmRegistry, Package, SERVER_JS};

/// A registry with these packages, and a project that uses it.
pub fn with_packages(packages: &[Package]) -> (NpmRegistry, Project) {
    let registry = NpmRegistry::start();
    for package in packages {
        registry.publish(package);
    }
    let project = Project::new().env("NPM_CONFIG_REGISTRY", &registry.url());
    (registry, project)
}

/// A project whose `main.cjs` is this script.
pub fn local_server(script: &str) -> Project {
    let project = Project::new();
    project.write("server.cjs", SERVER_JS);
    project.write("main.cjs", script);
    project
}

#[track_caller]
pub fn tool_names(row: &Value) -> Vec<&str> {
    let tools = row["tools"].as_array().unwrap_or_else(|| panic!("no tools in {row:#}"));
    tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect()
}

#[track_caller]
pub fn assert_reason(row: &Value, reason: &str) {
    assert_eq!(row["reason"], reason, "{row:#}");
}

/// A script that runs `before`, then lists a tool for each name in the expression `names`.
pub fn listing(before: &str, names: &str) -> String {
    format!(
        "{before}\nrequire('./server.cjs').serve(async () => \
         ({names}).map((name) => ({{name, inputSchema: {{type: 'object'}}}})));"
    )
}
