//! Watches one job from outside its sandbox: enforces the limits, and ends all that it started.

use std::os::unix::process::{CommandExt, parent_id};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rustix::event::{Timespec, poll};
use rustix::process::{self, Pid, Signal, WaitOptions};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};

use super::job::{Orders, Refusal};
use super::usage::{Meter, descendants};
use super::{SandboxKind, enter, seatbelt};

/// How the supervisor exits when the job was still running: as if by SIGTERM.
pub(super) const STOPPED_STATUS: u8 = 143;
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 15_000_000 };

pub(super) fn run(orders: &Orders) -> Result<u8, Refusal> {
    let status = supervise(orders);
    let _ = crate::files::remove_tree(&orders.scratch_root);
    status
}

fn supervise(orders: &Orders) -> Result<u8, Refusal> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGTERM, SIGINT, SIGHUP] {
        signal_hook::flag::register(signal, Arc::clone(&stop))?;
    }
    // With a handler, the job's exit interrupts the `poll` below.
    signal_hook::flag::register(SIGCHLD, Arc::default())?;
    let confined = orders.kind != SandboxKind::None;
    #[cfg(target_os = "linux")]
    {
        // Another name, so that `killall -9` on the prober leaves us to clean up.
        rustix::thread::set_name(c"mcp-supervisor").map_err(Refusal::setup)?;
        if confined {
            process::set_child_subreaper(Some(process::getpid())).map_err(Refusal::setup)?;
        }
    }
    std::fs::create_dir(orders.home())?;
    let mut meter = confined.then(|| Meter::new(orders)).transpose()?;

    let mut command = command(orders)?;
    let program = PathBuf::from(command.get_program());
    let child = match orders.kind {
        #[cfg(target_os = "linux")]
        SandboxKind::Landlock => super::proc_files::spawn(command, &orders.job),
        _ => command.spawn(),
    };
    let child = child.map_err(|error| Refusal::not_started(&program, &error))?;
    let child = Pid::from_child(&child);
    let result = loop {
        if let Some(status) = reap(child) {
            break Ok(status);
        }
        // Read before measuring, so that a job cannot slip past the last measurement.
        let stopping = stop.load(Ordering::Relaxed) || parent_id() != orders.parent;
        if let Some(Err(refusal)) = meter.as_mut().map(|meter| meter.check(stopping)) {
            break Err(refusal);
        }
        if stopping {
            break Ok(STOPPED_STATUS);
        }
        let _ = poll(&mut [], Some(&TICK));
    };
    let _ = process::kill_process_group(child, Signal::KILL);
    if confined {
        end_everything();
    } else {
        let _ = process::waitpid(Some(child), WaitOptions::empty());
    }
    result
}

fn command(orders: &Orders) -> Result<Command, Refusal> {
    let enter = orders.helper.command("enter");
    let wrapped = |mut wrapper: Command| {
        wrapper.arg(enter.get_program()).args(enter.get_args()).process_group(0);
        wrapper
    };
    let wrapper = orders.wrapper.as_deref().unwrap_or("".as_ref());
    Ok(match orders.kind {
        #[cfg(target_os = "linux")]
        SandboxKind::Bubblewrap => wrapped(super::bubblewrap::command(wrapper, orders)?),
        SandboxKind::Seatbelt => wrapped(seatbelt::command(wrapper, orders)),
        SandboxKind::None => {
            let mut job = enter::job_command(orders)?;
            job.process_group(0);
            job
        }
        // It starts a session, and so a group, of its own.
        _ => enter,
    })
}

/// Collects every child that has exited, and returns the job's status if it is among them.
fn reap(job: Pid) -> Option<u8> {
    let mut job_status = None;
    while let Ok(Some((pid, status))) = process::wait(WaitOptions::NOHANG) {
        if pid == job {
            let by_signal = status.terminating_signal().map(|signal| 128 + signal);
            job_status = status.exit_status().or(by_signal).map(|code| code as u8);
        }
    }
    job_status
}

/// Orphans become our children, so having none left proves that the whole tree is gone.
fn end_everything() {
    loop {
        for pid in descendants() {
            let _ = process::kill_process(pid, Signal::KILL);
        }
        loop {
            match process::wait(WaitOptions::NOHANG) {
                Ok(Some(_)) => {}
                Ok(None) => break,
                Err(_) => return,
            }
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}
