//! Watching a run from outside, through `/proc`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// The most that a process held.
#[derive(Clone, Copy, Default)]
pub(crate) struct Peak {
    pub megabytes: usize,
    pub descriptors: usize,
}

/// Runs a night of `probes` servers, looks at it after each, and returns the peak of each quarter.
pub(crate) fn run(command: &mut Command, probes: usize) -> Result<[Peak; 4]> {
    let (began, mut child) = (Instant::now(), command.stderr(Stdio::piped()).spawn()?);
    let mut quarters = [Peak::default(); 4];
    let (mut done, mut last_remote, mut last_package) = (0, began, began);
    for line in BufReader::new(child.stderr.take().context("no stderr")?).lines() {
        let line = line?;
        if !line.starts_with("probe ") {
            continue;
        }
        // Looking costs more than a remote probe does, so only some of those are followed by one.
        let is_package = line.contains(" npm:");
        if let Some(now) = (is_package || done % 20 == 0).then(|| held_by(child.id())).flatten() {
            let peak = &mut quarters[(done * 4 / probes).min(3)];
            peak.megabytes = peak.megabytes.max(now.megabytes);
            peak.descriptors = peak.descriptors.max(now.descriptors);
        }
        *(if is_package { &mut last_package } else { &mut last_remote }) = Instant::now();
        done += 1;
    }
    let ended = child.wait4()?;
    ensure!(ended.status.success(), "the run ended with {}", ended.status);
    ensure!(quarters.iter().all(|peak| peak.megabytes > 0), "too few probes to watch");
    println!(
        "remotes done after {:.0?}, packages after {:.0?}, published after {:.0?}; {:.0?} of CPU",
        last_remote - began,
        last_package - began,
        began.elapsed(),
        ended.rusage.utime + ended.rusage.stime
    );
    Ok(quarters)
}

fn held_by(process: u32) -> Option<Peak> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    let kilobytes: usize = resident.split_whitespace().next()?.parse().ok()?;
    let descriptors = fs::read_dir(format!("/proc/{process}/fd")).ok()?.count();
    Some(Peak { megabytes: kilobytes / 1000, descriptors })
}

/// The command lines of live processes that hold `text`.
pub(crate) fn processes_naming(text: &str) -> Result<Vec<String>> {
    let lines = fs::read_dir("/proc")?.flatten().map(|process| process.path().join("cmdline"));
    Ok(lines.flat_map(fs::read_to_string).filter(|line| line.contains(text)).collect())
}

/// The files under `folder` that are called `name`.
pub(crate) fn files_named(folder: &Path, name: &str) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            found.extend(files_named(&entry.path(), name)?);
        } else if entry.file_name() == name {
            found.push(entry.path());
        }
    }
    Ok(found)
}
