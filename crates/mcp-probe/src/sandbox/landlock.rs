//! Landlock's rules on files, TCP and signals.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, LandlockStatus, Ruleset,
    RulesetAttr, RulesetCreatedAttr, RulesetError, RulesetStatus, Scope, path_beneath_rules,
};

use super::job::{Job, Orders, Refusal};
use super::proc_files;
use crate::files::entries_in;

/// Folders that programs write by their fixed names. Each gets a private one.
pub(super) const PRIVATE_FOLDERS: [&str; 2] = ["/tmp", "/dev/shm"];

/// bwrap reads the whole mount table after each mount, so the time for many grows as their square.
const MAX_HIDDEN_BY_MOUNTS: usize = 300;

/// Whether hidden files are too many to cover with mounts, and Landlock can deny them instead.
pub(super) fn hides_with_landlock(orders: &Orders) -> bool {
    orders.job.hidden.len() > MAX_HIDDEN_BY_MOUNTS && is_enforced()
}

/// The newest rights that we ask for. An older kernel enforces those that it knows.
const RIGHTS: ABI = ABI::V9;
const DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

impl From<RulesetError> for Refusal {
    fn from(error: RulesetError) -> Self {
        Self::setup(error)
    }
}

/// Confines this process. Returns whether Landlock also stops it from signalling other processes.
pub(super) fn confine(orders: &Orders) -> Result<bool, Refusal> {
    let mut ruleset = Ruleset::default()
        .handle_access(AccessFs::from_all(RIGHTS))?
        .scope(Scope::from_all(RIGHTS))?;
    if !orders.job.network {
        ruleset = ruleset.handle_access(AccessNet::from_all(RIGHTS))?;
    }
    let mut grants = Grants::of(&orders.job);
    grants.whole.extend(proc_files::readable_by(std::process::id()));
    grants.names_only.insert("/proc".into());
    let status = (ruleset.create()?)
        .add_rules(path_beneath_rules(grants.whole, AccessFs::from_read(RIGHTS)))?
        .add_rules(path_beneath_rules(grants.names_only, AccessFs::ReadDir))?
        .add_rules(path_beneath_rules(DEVICES, AccessFs::from_file(RIGHTS)))?
        .add_rules(path_beneath_rules(orders.writable(), AccessFs::from_all(RIGHTS)))?
        .restrict_self()?;
    match status.landlock {
        LandlockStatus::Available { effective_abi, .. }
            if status.ruleset != RulesetStatus::NotEnforced =>
        {
            Ok(effective_abi >= ABI::V6)
        }
        _ => Err(Refusal::setup("this kernel does not enforce Landlock")),
    }
}

/// A read-only mount still lets a process write to the pipes and sockets in it. Where the kernel
/// can, this closes that gap.
pub(super) fn back_up_bubblewrap(orders: &Orders) -> Result<(), Refusal> {
    // Landlock forbids moving files between folders unless `Refer` is granted.
    let rights = AccessFs::WriteFile | AccessFs::ResolveUnix | AccessFs::Refer;
    let private = PRIVATE_FOLDERS.into_iter().chain(["/dev", "/proc"]).map(PathBuf::from);
    let writable: Vec<_> = private.chain(orders.writable()).collect();
    let mut ruleset = Ruleset::default().handle_access(rights)?;
    let mut readable = Vec::new();
    if hides_with_landlock(orders) {
        ruleset = ruleset.handle_access(AccessFs::ReadFile)?;
        let mut grants = Grants::of(&orders.job);
        // The private `/tmp` holds the mounts of whatever is in the real one.
        writable.iter().for_each(|folder| grants.add(folder.clone()));
        readable = grants.whole;
    }
    (ruleset.create()?.add_rules(path_beneath_rules(writable, rights))?)
        .add_rules(path_beneath_rules(readable, AccessFs::ReadFile))?
        .restrict_self()?;
    Ok(())
}

/// Whether this kernel enforces Landlock.
fn is_enforced() -> bool {
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    ruleset.handle_access(AccessFs::ReadFile).and_then(Ruleset::create).is_ok()
}

/// Landlock cannot take back part of a grant, so a folder that holds something hidden is granted
/// entry by entry.
struct Grants<'a> {
    hidden: HashSet<&'a Path>,
    /// The folders that hold something hidden, at any depth.
    divided: HashSet<&'a Path>,
    whole: Vec<PathBuf>,
    names_only: HashSet<PathBuf>,
}

impl<'a> Grants<'a> {
    fn of(job: &'a Job) -> Self {
        let mut grants = Self {
            hidden: job.hidden.iter().map(PathBuf::as_path).collect(),
            divided: job.hidden.iter().flat_map(|path| path.ancestors().skip(1)).collect(),
            whole: Vec::new(),
            names_only: HashSet::new(),
        };
        let readable: HashSet<_> = job.all_readable().flat_map(Path::canonicalize).collect();
        readable.into_iter().for_each(|path| grants.add(path));
        grants
    }

    fn add(&mut self, path: PathBuf) {
        if self.hidden.contains(&*path) || self.names_only.contains(&path) {
            return;
        }
        if !self.divided.contains(&*path) {
            return self.whole.push(path);
        }
        // Skip links: granting a link would grant its target.
        for entry in entries_in(&path) {
            if entry.file_type().is_ok_and(|kind| !kind.is_symlink()) {
                self.add(entry.path());
            }
        }
        self.names_only.insert(path);
    }
}
