//! For tests that use the real registries.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::{Project, Run};

/// A folder that holds bun and uv, as the command itself fetches them.
static INSTALLERS: LazyLock<PathBuf> = LazyLock::new(|| {
    let project = Project::new().with_real_registries();
    let targets =
        ["npm:@modelcontextprotocol/server-memory@2026.8.31", "pypi:mcp-server-time@2026.10.19"];
    Run::of(project.command(&["probe", "--timeout", "120"]).args(targets)).expect_code(0);
    let folder = super::program().with_file_name("installers");
    std::fs::create_dir_all(&folder).unwrap();
    for tool in project.path("../cache/tools").read_dir().unwrap().flatten() {
        let name = tool.file_name().into_string().unwrap();
        // Another test program may be running the one that is there.
        let draft = folder.join(format!("draft-{}", std::process::id()));
        std::fs::copy(tool.path(), &draft).unwrap();
        std::fs::rename(draft, folder.join(name.split('-').next().unwrap())).unwrap();
    }
    assert!(folder.join("bun").exists() && folder.join("uv").exists());
    folder
});

pub fn installers() -> &'static Path {
    &INSTALLERS
}

impl Project {
    /// Puts bun and uv on `PATH`.
    pub fn with_installers(self) -> Self {
        self.env("PATH", &format!("{}:{}", installers().display(), std::env::var("PATH").unwrap()))
    }
}
