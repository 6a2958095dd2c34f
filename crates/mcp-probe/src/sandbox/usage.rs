//! Measures what a job's processes hold, through `/proc`. Without it, only the disk is measured.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::process::{Pid, getpid};

use super::SandboxKind;
use super::job::{MAX_DISK_BYTES, MAX_MEMORY_BYTES, MAX_PROCESSES, MAX_THREADS, Orders, Refusal};
use crate::files::{paths_in, tree_bytes};

const SHORTEST_DISK_INTERVAL: Duration = Duration::from_millis(100);
/// Walking a large folder takes at most this share of the time.
const DISK_WALK_SHARE: u32 = 20;

/// Every process below this one, parents first.
pub(super) fn descendants() -> Vec<Pid> {
    let mut found = children(getpid());
    let mut next = 0;
    while let Some(&pid) = found.get(next) {
        found.extend(children(pid));
        next += 1;
    }
    found
}

fn entries(pid: Pid, folder: &str) -> impl Iterator<Item = PathBuf> {
    paths_in(format!("/proc/{}/{folder}", pid.as_raw_pid()))
}

fn children(pid: Pid) -> Vec<Pid> {
    let lists =
        entries(pid, "task").filter_map(|task| fs::read_to_string(task.join("children")).ok());
    let lists: String = lists.collect();
    lists.split_whitespace().filter_map(|child| Pid::from_raw(child.parse().ok()?)).collect()
}

/// Compares a job's use of the machine with the limits.
pub(super) struct Meter {
    /// bubblewrap itself is two of the processes.
    own_processes: usize,
    folders: Vec<PathBuf>,
    bytes_at_start: u64,
    next_disk_check: Instant,
}

impl Meter {
    pub(super) fn new(orders: &Orders) -> Result<Self, Refusal> {
        let pid = std::process::id();
        if cfg!(target_os = "linux")
            && !Path::new(&format!("/proc/{pid}/task/{pid}/children")).exists()
        {
            return Err(Refusal::setup("this kernel does not list a process's children in /proc"));
        }
        let mut folders = orders.job.writable.clone();
        folders.push(orders.scratch_root.clone());
        Ok(Self {
            own_processes: if orders.kind == SandboxKind::Bubblewrap { 2 } else { 0 },
            bytes_at_start: folders.iter().map(|folder| tree_bytes(folder)).sum(),
            folders,
            next_disk_check: Instant::now() + SHORTEST_DISK_INTERVAL,
        })
    }

    pub(super) fn check(&mut self, last_time: bool) -> Result<(), Refusal> {
        let past = |limit: String| Err(Refusal::Limit(limit));
        let processes = descendants();
        if processes.len() > MAX_PROCESSES + self.own_processes {
            return past(format!("processes, {MAX_PROCESSES}"));
        }
        let (mut kibibytes, mut threads) = (0, 0);
        for pid in &processes {
            let status = fs::read(format!("/proc/{}/status", pid.as_raw_pid())).unwrap_or_default();
            let status = String::from_utf8_lossy(&status);
            for (key, value) in status.lines().filter_map(|line| line.split_once(':')) {
                let number = || value.trim().trim_end_matches(" kB").parse::<u64>().unwrap_or(0);
                match key {
                    "RssAnon" | "RssShmem" | "VmSwap" => kibibytes += number(),
                    "Threads" => threads += number(),
                    _ => {}
                }
            }
        }
        if kibibytes << 10 > MAX_MEMORY_BYTES {
            return past(format!("memory, {} GiB", MAX_MEMORY_BYTES >> 30));
        }
        if threads > MAX_THREADS {
            return past(format!("threads, {MAX_THREADS}"));
        }
        let started = Instant::now();
        if last_time || started >= self.next_disk_check {
            let in_folders: u64 = self.folders.iter().map(|folder| tree_bytes(folder)).sum();
            if in_folders + nameless_bytes(&processes) > self.bytes_at_start + MAX_DISK_BYTES {
                return past(format!("disk, {} GiB", MAX_DISK_BYTES >> 30));
            }
            let pause = (started.elapsed() * DISK_WALK_SHARE).max(SHORTEST_DISK_INTERVAL);
            self.next_disk_check = started + pause;
        }
        Ok(())
    }
}

/// The size of files that are open but in no folder: deleted ones, and those made in memory.
fn nameless_bytes(processes: &[Pid]) -> u64 {
    let open = processes.iter().flat_map(|&pid| entries(pid, "fd")).flat_map(fs::metadata);
    let nameless = open.filter(|file| file.is_file() && file.nlink() == 0);
    let sizes: HashMap<_, _> = nameless.map(|f| ((f.dev(), f.ino()), f.blocks() * 512)).collect();
    sizes.values().sum()
}
