//! The parts of the machine that every confined process may read.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

pub(super) const SEARCH_PATH: &[&str] = &["/usr/local/bin", "/usr/bin", "/bin"];

/// Paths that do not exist are skipped.
pub(super) const READABLE: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc",
    "/nix/store",
    "/run/systemd/resolve/stub-resolv.conf",
    "/sys/devices/system",
    "/sys/fs/cgroup",
    "/sys/kernel/mm",
];

/// Settings that anyone may read, but that often hold tokens.
const TOKEN_HOLDERS: &[&str] = &[
    "/etc/environment",
    "/etc/npmrc",
    "/etc/pip.conf",
    "/etc/profile.d",
    "/etc/uv",
    "/etc/xdg/pip",
    "/etc/xdg/uv",
    "/usr/etc/npmrc",
    "/usr/local/etc/npmrc",
];

/// Whether a path is a part of the system that every job may read.
pub(crate) fn is_system(path: &Path) -> bool {
    READABLE.iter().any(|readable| path.starts_with(readable))
}

/// The system files to hide. A job that runs as root could otherwise read `/etc/shadow`.
pub(super) fn secrets() -> Vec<PathBuf> {
    let mut secrets: Vec<_> = TOKEN_HOLDERS.iter().flat_map(std::fs::canonicalize).collect();
    // Certificates and links fill most of /etc, and are public.
    let is_public = |path: &Path| path.ends_with("ssl/certs") || path.ends_with("etc/alternatives");
    let mut walk = walkdir::WalkDir::new("/etc").max_depth(3).into_iter();
    while let Some(entry) = walk.next() {
        let Some(entry) = entry.ok().filter(|entry| !entry.path_is_symlink()) else { continue };
        let private = entry.metadata().is_ok_and(|file| file.permissions().mode() & 0o004 == 0);
        if entry.file_type().is_dir() && (private || is_public(entry.path())) {
            walk.skip_current_dir();
        }
        if private {
            secrets.push(entry.into_path());
        }
    }
    secrets
}
