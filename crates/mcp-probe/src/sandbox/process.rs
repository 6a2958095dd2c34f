//! The prober's handle on a supervised job.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::helper::{MESSAGE_PREFIX, OWN_EXIT_STATUS};
use super::job::{Job, Orders, Refusal, home_in};
use super::supervisor::STOPPED_STATUS;
use super::{Sandbox, SandboxKind};
use crate::{lock, protocol::Excerpt};

/// An unconfined job's detached child can hold its pipes open for ever.
const LAST_OUTPUT_WAIT: Duration = Duration::from_millis(250);

/// A running job. Dropping it ends the job and everything that it started.
pub(crate) struct Process {
    supervisor: Child,
    stderr: Capture,
    scratch_root: TempDir,
}

/// What a job left behind.
#[derive(Debug, Default)]
pub(crate) struct Ended {
    /// Its exit status, unless we ended it.
    pub status: Option<i32>,
    /// Why the sandbox ended it or never started it.
    pub refusal: Option<Refusal>,
    #[cfg_attr(not(feature = "install"), expect(dead_code, reason = "only installs read it"))]
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub(crate) fn spawn(&self, mut job: Job) -> io::Result<Process> {
        let parent_folder = std::env::temp_dir().canonicalize()?;
        let scratch_root = (tempfile::Builder::new().prefix("tooltally-"))
            .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .tempdir_in(parent_folder)?;
        job.hidden.extend_from_slice(&self.secrets);
        job.inherit_env &= self.kind == SandboxKind::None;
        let orders = Orders {
            job,
            kind: self.kind,
            wrapper: self.wrapper.clone(),
            helper: self.helper.clone(),
            scratch_root: scratch_root.path().to_owned(),
            parent: std::process::id(),
        };
        let mut command = self.helper.command("supervise");
        if self.kind != SandboxKind::None {
            command.env_clear();
        }
        // In a group of its own, so that it outlives a signal sent to ours and can clean up.
        command.env(Orders::VARIABLE, orders.send()?).process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut supervisor = Command::from(command).spawn()?;
        let stderr = Capture::start(supervisor.stderr.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Process { supervisor, stderr, scratch_root })
    }

    /// Runs a job to its end, or until `limit`, with nothing on its standard input.
    pub(crate) async fn run(&self, job: Job, limit: Duration) -> io::Result<Ended> {
        let mut process = self.spawn(job)?;
        let (_, stdout) = process.take_pipes()?;
        let mut stdout = Capture::start(stdout);
        let ended = process.end_after(limit).await?;
        Ok(Ended { stdout: stdout.finish().await, ..ended })
    }
}

impl Process {
    pub(crate) fn take_pipes(&mut self) -> io::Result<(ChildStdin, ChildStdout)> {
        let pipes = self.supervisor.stdin.take().zip(self.supervisor.stdout.take());
        Ok(pipes.ok_or(io::ErrorKind::BrokenPipe)?)
    }

    pub(crate) fn home(&self) -> PathBuf {
        home_in(self.scratch_root.path())
    }

    pub(crate) fn stderr_so_far(&self) -> String {
        self.stderr.text()
    }

    /// Lets the job run for at most `limit`, ends it, and waits until nothing of it is left.
    pub(crate) async fn end_after(mut self, limit: Duration) -> io::Result<Ended> {
        if !limit.is_zero() {
            let _ = timeout(limit, self.supervisor.wait()).await;
        }
        self.ask_to_stop();
        let status = self.supervisor.wait().await?;
        Ok(Ended::new(status, self.stderr.finish().await))
    }

    fn ask_to_stop(&self) {
        // `id` is `None` once the supervisor is reaped, so this cannot signal a reused pid.
        if let Some(pid) = self.supervisor.id().and_then(|id| Pid::from_raw(id as i32)) {
            let _ = kill_process(pid, Signal::TERM);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.ask_to_stop();
    }
}

impl Ended {
    fn new(status: ExitStatus, mut stderr: String) -> Self {
        let mut refusal = None;
        if status.code() == Some(OWN_EXIT_STATUS.into())
            && let Some((before, json)) = stderr.rsplit_once(MESSAGE_PREFIX)
        {
            refusal = serde_json::from_str(json).ok();
            stderr.truncate(before.trim_end().len());
        }
        if let Some(signal) = status.signal().filter(|&signal| signal != Signal::TERM.as_raw()) {
            refusal = Some(Refusal::Setup(format!("the supervisor was ended by signal {signal}")));
        }
        let status =
            status.code().filter(|&code| code != i32::from(STOPPED_STATUS) && refusal.is_none());
        Self { status, refusal, stdout: String::new(), stderr }
    }

    pub(crate) fn succeeded(&self) -> bool {
        self.status == Some(0)
    }
}

/// Drains a pipe as it fills, keeping its head and tail.
struct Capture {
    excerpt: Arc<Mutex<Excerpt>>,
    reader: JoinHandle<()>,
}

impl Capture {
    fn start(mut pipe: impl AsyncRead + Unpin + Send + 'static) -> Self {
        let excerpt = Arc::<Mutex<Excerpt>>::default();
        let shared = Arc::clone(&excerpt);
        let reader = tokio::spawn(async move {
            let mut chunk = vec![0; 16 << 10];
            while let Ok(read @ 1..) = pipe.read(&mut chunk).await {
                lock(&shared).push(&chunk[..read]);
            }
        });
        Self { excerpt, reader }
    }

    fn text(&self) -> String {
        lock(&self.excerpt).text()
    }

    async fn finish(&mut self) -> String {
        let _ = timeout(LAST_OUTPUT_WAIT, &mut self.reader).await;
        self.text()
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        self.reader.abort();
    }
}
