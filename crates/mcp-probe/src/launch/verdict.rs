//! Turns how a process ended, and what it said, into a reason.

use std::io::{self, ErrorKind};
use std::path::Path;

use tooltally_core::{Hint, Observation, Reason, text::one_line};

use crate::diagnosis::{Circumstances, Stage, diagnose, likeliest_error};
use crate::pattern::pattern;
use crate::sandbox::{Ended, Job, Refusal};

/// 128 plus SIGKILL, which only the kernel's out-of-memory killer would have sent.
const KILLED: i32 = 137;

/// The observation for an I/O error of the prober's own.
pub(crate) fn of_io_error(error: &io::Error) -> Observation {
    let reason = match error.kind() {
        ErrorKind::StorageFull
        | ErrorKind::QuotaExceeded
        | ErrorKind::ReadOnlyFilesystem
        | ErrorKind::NotADirectory
        | ErrorKind::PermissionDenied => Reason::DiskTrouble,
        _ => Reason::Internal,
    };
    Observation::new(reason).with_detail(error.to_string())
}

pub(crate) fn of_refusal(refusal: &Refusal) -> Observation {
    let reason = match refusal {
        Refusal::Limit(_) => Reason::ResourceLimit,
        Refusal::NotStarted(_) => Reason::SandboxRefused,
        Refusal::Setup(_) => Reason::Internal,
    };
    Observation::new(reason).with_detail(one_line(&refusal.to_string(), 300))
}

/// Refines the conversation's result with the exit status and stderr.
pub(super) fn judge(seen: &mut Observation, ended: Ended, job: &Job, confined: bool) {
    if let Some(refusal) = &ended.refusal {
        *seen = of_refusal(refusal);
        if matches!(refusal, Refusal::NotStarted(_)) && (!confined || !job.program.exists()) {
            seen.set_reason(Reason::NoProgram);
        }
    }
    if seen.outcome() == tooltally_core::Outcome::Worked {
        return;
    }
    seen.evidence.exit_status = ended.status;
    seen.evidence.stderr = ended.stderr;
    if ended.refusal.is_some() || seen.outcome().answered() {
        return;
    }

    let refusal = seen.detail.as_deref().filter(|_| seen.reason == Reason::HandshakeRefused);
    let output =
        [&seen.evidence.stderr, &seen.evidence.stdout, refusal.unwrap_or_default()].join("\n");
    let network = job.network || !confined;
    let circumstances = Circumstances { ended: ended.status.is_some(), confined, network };
    if confined && let Some((line, path)) = withheld_path(&output, job) {
        seen.set_reason(Reason::SandboxRefused);
        seen.hint = Some(Hint::AllowRead(path.to_owned()));
        seen.detail = Some(one_line(line, 300));
    } else if let Some(found) = diagnose(Stage::Start, &output, circumstances) {
        seen.set_reason(found.reason);
        if !found.variables.is_empty() {
            seen.hint = Some(Hint::Text(format!("set {}", found.variables.join(", "))));
        }
        seen.detail = Some(found.quote);
        seen.evidence.variables = found.variables;
    } else {
        let reason = match (seen.reason, ended.status) {
            (_, Some(KILLED)) => Reason::ResourceLimit,
            (Reason::Exited | Reason::NotMcp, Some(1..)) => Reason::Crashed,
            (Reason::Exited, _) if !seen.evidence.stdout.is_empty() => Reason::NotMcp,
            (Reason::Silent, _) if !network => Reason::SilentOffline,
            (reason, _) => reason,
        };
        seen.set_reason(reason);
        if let (Reason::Crashed, Some(status)) = (reason, ended.status) {
            seen.detail =
                likeliest_error(&output).or(Some(format!("it exited with status {status}")));
        }
    }
}

/// A path that the server could not read, although it exists outside the sandbox.
fn withheld_path<'a>(output: &'a str, job: &Job) -> Option<(&'a str, &'a str)> {
    let complaint = pattern!(
        r"(?i-u)ENOENT|EACCES|no such file|permission denied|cannot find module|not found|does not exist|can't open"
    );
    let is_withheld = |path: &Path| {
        path.components().count() > 2
            && path.exists()
            && !job.may_read(path)
            && !path.starts_with("/dev")
    };
    output.lines().filter(|line| complaint.is_match(line)).find_map(|line| {
        let paths = pattern!(r#"(?:^|[ '"`(=]|file://)(/[^ '"`:,)]+)"#).captures_iter(line);
        let mut paths = paths.filter_map(|captures| Some(captures.get(1)?.as_str()));
        Some((line, paths.find(|path| is_withheld(Path::new(path)))?))
    })
}
