//! Packages to read from source.

use crate::npm_registry::{NpmRegistry, Package};
use crate::{Project, Run, probing::with_packages};

/// A registry, and a project that uses it.
pub struct Setup {
    pub registry: NpmRegistry,
    pub project: Project,
}

impl Setup {
    pub fn new() -> Self {
        let (registry, project) = with_packages(&[]);
        Self { registry, project }
    }

    /// Publishes version 1.0.0 with these files.
    pub fn publish<'a>(
        &self,
        name: &str,
        files: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> &Self {
        let empty = Package::script(name, "1.0.0", "").file("server.cjs", "");
        self.registry
            .publish(&files.into_iter().fold(empty, |it, (path, text)| it.file(path, text)));
        self
    }

    pub fn read(&self, names: &[&str]) -> Run {
        let mut command = self.project.command(&["source", "--json"]);
        Run::of(command.args(names.iter().map(|name| format!("npm:{name}"))))
    }
}
