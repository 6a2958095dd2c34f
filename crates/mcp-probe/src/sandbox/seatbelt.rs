//! The profile for macOS's `sandbox-exec`.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::job::Orders;

pub(super) const PROGRAM: &str = "/usr/bin/sandbox-exec";

const BASE: &str = r#"(version 1)
(deny default)
(allow process-fork process-exec)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow ipc-posix-sem)
(allow file-read-metadata)
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(allow file-read* file-map-executable
  (subpath "/usr") (subpath "/bin") (subpath "/sbin") (subpath "/private/etc")
  (subpath "/System/Library") (subpath "/System/Volumes/Preboot/Cryptexes")
  (subpath "/Library/Frameworks") (subpath "/Library/Developer/CommandLineTools")
  (subpath "/private/var/db/dyld") (subpath "/private/var/db/timezone")
  (subpath "/opt/homebrew/Cellar") (subpath "/opt/homebrew/opt") (subpath "/opt/homebrew/lib")
  (subpath "/opt/homebrew/etc/openssl@3"))
"#;

const NETWORK: &str = r#"(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd"))
"#;

pub(super) fn command(program: &Path, orders: &Orders) -> Command {
    let (profile, paths) = profile(orders);
    let mut command = Command::new(program);
    for (index, path) in paths.iter().enumerate() {
        let real = path.canonicalize().unwrap_or_else(|_| path.clone());
        command.arg("-D").arg(format!("PATH_{index}={}", real.display()));
    }
    command.arg("-p").arg(profile);
    command
}

/// Paths are parameters, so that no file name can add a rule. The last matching rule wins.
fn profile(orders: &Orders) -> (String, Vec<PathBuf>) {
    let job = &orders.job;
    let (mut text, mut paths) = (BASE.to_owned(), Vec::new());
    let mut add = |rule: &str, path: &PathBuf| {
        text += &format!("({rule} (subpath (param \"PATH_{}\")))\n", paths.len());
        paths.push(path.clone());
    };
    let read = "allow file-read* file-map-executable";
    let is_in_hidden = |path: &&PathBuf| {
        job.hidden.iter().any(|hidden| path.starts_with(hidden) && *path != hidden)
    };
    let (inner, outer): (Vec<_>, Vec<_>) =
        job.readable.iter().chain([&orders.helper.program]).partition(is_in_hidden);
    outer.into_iter().for_each(|path| add(read, path));
    job.hidden.iter().for_each(|path| add("deny file-read-data", path));
    inner.into_iter().for_each(|path| add(read, path));
    for path in &orders.writable() {
        add("allow file-read* file-write* file-map-executable", path);
    }
    if job.network {
        text += NETWORK;
    }
    (text, paths)
}

#[cfg(test)]
mod tests {
    use super::super::{Helper, Job, SandboxKind};
    use super::*;

    #[test]
    fn the_profile_allows_only_the_jobs_paths() {
        let mut orders = Orders {
            job: Job {
                readable: vec!["/project".into(), "/project/cache/an \"install\"".into()],
                hidden: vec!["/project/cache".into()],
                ..Job::new("/usr/bin/node")
            },
            kind: SandboxKind::Seatbelt,
            wrapper: None,
            helper: Helper { program: "/tools/tooltally".into(), args: Vec::new() },
            scratch_root: "/scratch".into(),
            parent: 1,
        };
        let (offline, paths) = profile(&orders);
        insta::assert_snapshot!(format!("{offline}\n{paths:#?}"));
        orders.job.network = true;
        assert_eq!(profile(&orders).0, offline + NETWORK);
    }
}
