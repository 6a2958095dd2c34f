//! Runs one step of an install, and says why it failed.

use std::io;
use std::path::Path;
use std::time::Duration;

use tooltally_core::{Observation, Reason};

use crate::diagnosis::{Circumstances, Stage, diagnose, likeliest_error};
use crate::launch::{of_io_error, of_refusal};
use crate::pattern::pattern;
use crate::registry::RegistryError;
use crate::sandbox::{Job, Refusal, Sandbox, SandboxKind};

/// How long downloading and unpacking a package may take.
const INSTALL_TIMEOUT: Duration = Duration::from_secs(300);
/// How long a package's install scripts, or one source build, may take.
const SCRIPT_TIMEOUT: Duration = Duration::from_secs(600);
const MAX_PACKAGE_FILE_BYTES: u64 = 64 << 20;

pub(super) type Result<T = ()> = std::result::Result<T, Failure>;

/// Why a package could not be installed or started.
#[derive(Debug, Clone)]
pub(super) struct Failure(pub Box<Observation>);

impl Failure {
    pub(super) fn new(reason: Reason, detail: impl Into<String>) -> Self {
        Self(Box::new(Observation::new(reason).with_detail(detail)))
    }

    pub(super) fn missing(program: &str) -> Self {
        Self::new(Reason::RuntimeMissing, format!("`{program}` is not on PATH"))
    }

    pub(super) fn reason(&self) -> Reason {
        self.0.reason
    }

    /// What the installer said, on one line.
    pub(super) fn output(&self) -> String {
        self.0.evidence.stderr.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self(Box::new(of_io_error(&error)))
    }
}

impl From<RegistryError> for Failure {
    fn from(error: RegistryError) -> Self {
        Self::new(error.reason(), error.to_string())
    }
}

/// A job for one of our own installers, which runs no package code and so keeps our settings.
pub(super) fn installer(program: &Path, folder: &Path) -> Job {
    let job = Job { inherit_env: true, cwd: Some(folder.to_owned()), ..Job::new(program) };
    job.env("NO_COLOR", "1").env("GITHUB_TOKEN", "")
}

pub(super) async fn run(sandbox: &Sandbox, stage: Stage, job: Job) -> Result {
    let (limit, otherwise) = match stage {
        Stage::Script => (SCRIPT_TIMEOUT, Reason::InstallScriptFailed),
        _ => (INSTALL_TIMEOUT, Reason::InstallFailed),
    };
    let folder = job.cwd.clone();
    let ended = sandbox.run(job, limit).await?;
    if ended.succeeded() {
        return Ok(());
    }
    let output = publishable(&format!("{}\n{}", ended.stderr, ended.stdout), folder.as_deref());
    let confined = sandbox.kind() != SandboxKind::None;
    let circumstances = Circumstances { ended: true, confined, network: !confined };
    let mut failure = match (&ended.refusal, ended.status) {
        (Some(missing @ Refusal::NotStarted(_)), _) => {
            Failure::new(Reason::RuntimeMissing, missing.to_string())
        }
        (Some(refusal), _) => Failure(Box::new(of_refusal(refusal))),
        (None, None) => {
            Failure::new(Reason::InstallTimeout, format!("it took over {} s", limit.as_secs()))
        }
        (None, Some(status @ 129..160)) if stage == Stage::Install => {
            let detail = format!("the installer was ended by signal {}", status - 128);
            Failure::new(Reason::Internal, detail)
        }
        (None, Some(_)) => match diagnose(stage, &output, circumstances) {
            Some(found) => Failure::new(found.reason, found.quote),
            None => Failure::new(otherwise, likeliest_error(&output).unwrap_or_default()),
        },
    };
    failure.0.evidence.exit_status = ended.status;
    failure.0.evidence.stderr = output;
    failure.0.evidence.install_scripts = stage == Stage::Script;
    Err(failure)
}

/// Masks addresses, which can hold a token, and our paths, which differ on every run.
fn publishable(output: &str, folder: Option<&Path>) -> String {
    let is_about_logs =
        |line: &&str| pattern!("(?i-u)complete log of|log files were|--loglevel").is_match(line);
    let output = output.lines().filter(|line| !is_about_logs(line)).collect::<Vec<_>>().join("\n");
    let mut output = pattern!(r#"https?://[^ \n'"`)]*?(\.tgz)?([ \n'"`)]|$)"#)
        .replace_all(output.trim(), "<address>$1$2")
        .into_owned();
    if let Some(folder) = folder.filter(|folder| folder.parent().is_some()) {
        output = output.replace(&*folder.to_string_lossy(), "/install");
    }
    let scratch = pattern!(r"/[^ \n]*/tooltally-[[:alnum:]]{6}/home");
    scratch.replace_all(&output, "/scratch").into_owned()
}

/// Runs file work on a blocking thread, so that it cannot make other probes time out.
pub(super) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(io::Error::other)?
}

/// Reads one of a package's own files, such as its manifest or README.
pub(super) fn read_package_file(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    let bytes = tooltally_core::limited::read(&std::fs::File::open(path)?, MAX_PACKAGE_FILE_BYTES)?;
    bytes.ok_or_else(|| io::ErrorKind::FileTooLarge.into())
}
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evidence_holds_no_address_or_path_of_ours() {
        let output = "GET https://me:pw@mirror.example/t0ken/a.tgz - 404\nin /cache/ab/files/node_modules\n\
                      A complete log of this run can be found in: /cache/log";
        assert_eq!(
            publishable(output, Some("/cache/ab/files".as_ref())),
            "GET <address>.tgz - 404\nin /install/node_modules"
        );
    }
}
