//! The `bwrap` command line: new namespaces, and a file system of only what is allowed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use super::job::Orders;
use super::landlock::{PRIVATE_FOLDERS, hides_with_landlock};

pub(super) fn command(program: &Path, orders: &Orders) -> io::Result<Command> {
    let mut bwrap = Command::new(program);
    bwrap.args(["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]);
    if orders.job.network {
        bwrap.arg("--share-net");
    }
    bwrap.args(["--proc", "/proc", "--dev", "/dev"]);
    for folder in PRIVATE_FOLDERS {
        // On disk beside the home, so that they count against the same limit.
        let private = orders.scratch_root.join(folder.replace('/', "_"));
        fs::create_dir(&private)?;
        bwrap.arg("--bind").arg(private).arg(folder);
    }

    let hidden_list = orders.hidden_list();
    let readable = mounts(orders.job.all_readable().chain([&*orders.helper.program, &hidden_list]));
    let writable = orders.writable();
    let is_shown = |path: &Path| readable.iter().any(|shown| path.starts_with(shown));
    let stand_ins = orders.job.stand_ins.iter().filter(|path| !is_shown(path));
    // bwrap creates the parents of a mount point. Below the private /tmp they would be writable.
    let mut sealed: BTreeSet<PathBuf> = (readable.iter().chain(&writable).chain(stand_ins.clone()))
        .filter(|path| path.starts_with("/tmp") && path.components().count() > 3)
        .map(|path| path.components().take(3).collect::<PathBuf>())
        .filter(|folder| !is_shown(folder))
        .collect();
    for folder in &sealed {
        bwrap.arg("--tmpfs").arg(folder);
    }
    for folder in stand_ins {
        bwrap.arg("--dir").arg(folder);
    }
    let mut hidden = Vec::new();
    for path in &readable {
        let real = path.canonicalize()?;
        if real != *path && real.is_file() && is_shown(&real) {
            // A runtime finds its libraries by where the link leads.
            bwrap.arg("--symlink").arg(real).arg(path);
            continue;
        }
        bwrap.arg("--ro-bind").arg(path).arg(path);
        let inside = orders.job.hidden.iter().filter_map(|hidden| hidden.strip_prefix(&real).ok());
        hidden.extend(inside.map(|rest| PathBuf::from_iter(path.iter().chain(rest))));
    }
    if hides_with_landlock(orders) {
        hidden.clear();
    }
    // bwrap mounts with `nodev`, so opening a file that is covered by /dev/null fails.
    let mut cover = PathBuf::from("/dev/null");
    if orders.job.hidden_look_empty {
        cover = orders.scratch_root.join("empty");
        fs::write(&cover, "")?;
    }
    for path in mounts(hidden.iter().map(PathBuf::as_path)) {
        if !path.is_dir() {
            bwrap.arg("--ro-bind").arg(&cover).arg(path);
            continue;
        }
        bwrap.arg("--tmpfs").arg(&path);
        for inner in orders.job.readable.iter().filter(|inner| inner.starts_with(&path)) {
            bwrap.arg("--ro-bind-try").arg(inner).arg(inner);
        }
        sealed.insert(path);
    }
    for folder in &writable {
        bwrap.arg("--bind").arg(folder).arg(folder);
    }
    for folder in sealed.iter().map(PathBuf::as_path).chain(["/dev", "/"].map(Path::new)) {
        bwrap.arg("--remount-ro").arg(folder);
    }
    bwrap.args(["--chdir", "/", "--"]);
    Ok(bwrap)
}

/// The paths that exist, without those that lie inside another.
fn mounts<'a>(paths: impl Iterator<Item = &'a Path>) -> Vec<PathBuf> {
    let sorted: BTreeSet<_> = paths.filter(|path| path.exists()).collect();
    let mut outermost: Vec<_> = sorted.into_iter().map(Path::to_owned).collect();
    outermost.dedup_by(|inner, outer| inner.starts_with(outer));
    outermost
}
