//! `tooltally source` against a loopback registry, and against real packages.

mod bad_input;
mod command;
mod real;
mod styles;

use serde_json::Value;
use tooltally_test_support::npm_registry::{NpmRegistry, Package};
use tooltally_test_support::{Project, Run};

/// A registry, and a project that uses it.
struct Setup {
    registry: NpmRegistry,
    project: Project,
}

impl Setup {
    fn new() -> Self {
        let registry = NpmRegistry::start();
        let project = Project::new().env("NPM_CONFIG_REGISTRY", &registry.url());
        Self { registry, project }
    }

    /// Publishes version 1.0.0 with these files.
    fn publish<'a>(
        &self,
        name: &str,
        files: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> &Self {
        let empty = Package::script(name, "1.0.0", "").file("server.cjs", "");
        self.registry
            .publish(&files.into_iter().fold(empty, |it, (path, text)| it.file(path, text)));
        self
    }

    fn read(&self, names: &[&str]) -> Run {
        let mut command = self.project.command(&["source", "--json"]);
        Run::of(command.args(names.iter().map(|name| format!("npm:{name}"))))
    }
}

fn names(row: &Value) -> Vec<&str> {
    let tools = row["tools"].as_array().unwrap_or_else(|| panic!("no tools in {row}"));
    tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect()
}
