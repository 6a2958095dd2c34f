//! Asking one of the machine's own programs, such as npm or uv, a question.

use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use tokio::process::Command;

const DEADLINE: Duration = Duration::from_secs(60);

/// Why a program gave no answer. Each message continues a sentence about the program.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProgramError {
    /// It could not be started.
    #[error("could not be run: {0}")]
    NotRun(std::io::Error),
    /// It took over a minute, and was killed.
    #[error("did not finish")]
    TimedOut,
    /// It ended with an error.
    #[error("failed with {0}")]
    Failed(ExitStatus),
}

/// What a program prints when it succeeds, trimmed.
pub async fn ask(program: &Path, args: &[&str]) -> Result<String, ProgramError> {
    let mut command = Command::new(program);
    // From the root, so that no project's settings or modules are picked up. The width keeps
    // pip from wrapping an address.
    command.args(args).current_dir("/").env("COLUMNS", "2000");
    let output = command.stdin(Stdio::null()).kill_on_drop(true).output();
    let output = tokio::time::timeout(DEADLINE, output).await.or(Err(ProgramError::TimedOut))?;
    let output = output.map_err(ProgramError::NotRun)?;
    if !output.status.success() {
        return Err(ProgramError::Failed(output.status));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
