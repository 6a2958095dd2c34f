//! The last step before untrusted code runs: restrict this process, then `exec` the job.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::job::{MAX_MEMORY_BYTES, Orders, Refusal};
use super::system::SEARCH_PATH;

/// Returns only when the job could not be started.
pub(super) fn run(orders: &Orders) -> Refusal {
    match restrict(orders).and_then(|()| job_command(orders)) {
        Ok(mut job) => Refusal::not_started(&orders.job.program, &job.exec()),
        Err(refusal) => refusal,
    }
}

pub(super) fn job_command(orders: &Orders) -> Result<Command, Refusal> {
    let (job, home) = (&orders.job, orders.home());
    let mut command = Command::new(&job.program);
    command.args(&job.args).current_dir(job.cwd.as_ref().unwrap_or(&home));
    let mut path = job.path.clone();
    if job.inherit_env {
        command.env_remove(Orders::VARIABLE);
        path.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()));
    } else {
        command.env_clear().env("HOME", &home).env("PYTHONHASHSEED", "0");
        path.extend(SEARCH_PATH.iter().map(PathBuf::from));
    }
    command.env("TMPDIR", &home).env("PATH", std::env::join_paths(path).map_err(Refusal::setup)?);
    command.envs(&job.env);
    Ok(command)
}

fn restrict(orders: &Orders) -> Result<(), Refusal> {
    lower(Resource::Core, 0)?;
    if cfg!(target_os = "linux") {
        // Not `RLIMIT_AS`, since WebAssembly reserves many gigabytes that it never touches.
        lower(Resource::Data, MAX_MEMORY_BYTES)?;
    }
    #[cfg(target_os = "linux")]
    restrict_linux(orders)?;
    Ok(())
}

#[cfg(target_os = "linux")]
fn restrict_linux(orders: &Orders) -> Result<(), Refusal> {
    use rustix::process::{Signal, set_parent_process_death_signal, setsid};
    use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities, set_no_new_privs};

    use super::{SandboxKind, landlock, seccomp};

    set_no_new_privs(true).map_err(Refusal::setup)?;
    // With capabilities, root could read other processes' memory in spite of Landlock.
    let none = CapabilitySet::empty();
    let none = CapabilitySets { effective: none, permitted: none, inheritable: none };
    set_capabilities(None, none).map_err(Refusal::setup)?;
    if orders.kind == SandboxKind::Bubblewrap {
        landlock::back_up_bubblewrap(orders)?;
        return seccomp::apply_common();
    }
    // A new session has no controlling terminal, so the job cannot inject keystrokes into ours.
    setsid().map_err(Refusal::setup)?;
    set_parent_process_death_signal(Some(Signal::KILL)).map_err(Refusal::setup)?;
    let signals_scoped = landlock::confine(orders)?;
    seccomp::apply_beside_landlock(orders.job.network, signals_scoped)
}

fn lower(resource: Resource, limit: u64) -> Result<(), Refusal> {
    let limit = Some(getrlimit(resource).current.map_or(limit, |current| current.min(limit)));
    setrlimit(resource, Rlimit { current: limit, maximum: limit }).map_err(Refusal::setup)
}
