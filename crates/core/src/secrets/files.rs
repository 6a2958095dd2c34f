//! Which files of a project hold credentials, by their names.

use std::ffi::OsStr;
use std::path::Path;

/// Where clients look for a project's own servers, relative to its root. The last is a folder, of
/// which every file counts.
#[cfg_attr(not(feature = "client-config"), expect(unreachable_pub))]
pub const PROJECT_FILES: &[&str] = &[
    ".mcp.json",
    "mcp.json",
    ".cursor/mcp.json",
    ".vscode/mcp.json",
    ".vscode/settings.json",
    ".gemini/settings.json",
    ".codex/config.toml",
    ".zed/settings.json",
    ".roo/mcp.json",
    "opencode.json",
    "opencode.jsonc",
    ".continue/config.yaml",
    ".continue/mcpServers",
];

const OTHER_PATHS: &[&str] = &[
    ".claude.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
    "claude_desktop_config.json",
    "cline_mcp_settings.json",
    "mcp_config.json",
    "tooltally.toml",
    ".envrc",
    ".flaskenv",
    ".git-credentials",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    ".yarnrc",
    ".yarnrc.yml",
    "bunfig.toml",
    "pip.conf",
    "uv.toml",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".docker/config.json",
    ".streamlit/secrets.toml",
    ".aws",
    ".gnupg",
    ".kube",
    ".secrets",
    ".ssh",
];

/// A virtual environment is often a folder named `.env`, so these count for files only.
const FILE_PREFIXES: &[&str] = &[
    ".env.",
    ".env-",
    ".env_",
    ".envrc.",
    ".dev.vars",
    "census.db",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "id_rsa",
];
const FILE_SUFFIXES: &[&str] = &[".env", ".tfstate", ".tfvars", ".tfvars.json"];
const BACKUP_SUFFIXES: &[&str] = &[".backup", ".bak", ".old", ".orig", "~"];
/// The files under `.git` that hold the addresses of remotes, with their logins.
const GIT_FILES: &[&str] = &["config", "config.worktree", "FETCH_HEAD"];

/// Whether the file or folder `name` in `folder` is of a kind that holds credentials: an env file,
/// an MCP client's config, a package manager's or Git's settings, or a census's store or settings.
///
/// ```
/// # use tooltally_core::is_private_file;
/// assert!(is_private_file("server".as_ref(), ".env.local".as_ref(), false));
/// assert!(!is_private_file("server".as_ref(), "config".as_ref(), false));
/// ```
pub fn is_private_file(folder: &Path, name: &OsStr, is_folder: bool) -> bool {
    let name = name.as_encoded_bytes();
    let original = BACKUP_SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix.as_bytes()));
    let name = original.unwrap_or(name);
    let folder_name = folder.file_name().map(OsStr::as_encoded_bytes);
    let is_named = |path: &&str| match path.as_bytes().strip_suffix(name) {
        Some([]) => true,
        Some([parent @ .., b'/']) => folder_name == Some(parent),
        _ => false,
    };
    PROJECT_FILES.iter().chain(OTHER_PATHS).any(is_named)
        || !is_folder
            && (FILE_PREFIXES.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
                || FILE_SUFFIXES.iter().any(|suffix| name.ends_with(suffix.as_bytes()))
                || GIT_FILES.iter().any(is_named) && folder.iter().any(|part| part == ".git"))
}
