//! Running async work until it ends or the user stops it.

use anyhow::{Context, Result};
use tokio::runtime::Builder;
use tokio::signal::unix::{SignalKind, signal};

/// The user pressed Ctrl-C, or the system asked us to stop.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub(crate) struct Interrupted;

/// Runs a command's async part. Ctrl-C or SIGTERM drops it, which ends every process it started.
pub(crate) fn block_on<T>(job: impl Future<Output = Result<T>>) -> Result<T> {
    block_with(Builder::new_multi_thread(), job)
}

/// The same for a job that spawns no work of its own, and so would only pay for more threads.
pub(crate) fn block_on_this_thread<T>(job: impl Future<Output = Result<T>>) -> Result<T> {
    block_with(Builder::new_current_thread(), job)
}

fn block_with<T>(mut builder: Builder, job: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = builder.enable_all().build().context("could not start the async runtime")?;
    let result = runtime.block_on(async {
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut terminate = signal(SignalKind::terminate())?;
        tokio::select! {
            result = job => result,
            _ = interrupt.recv() => Err(Interrupted.into()),
            _ = terminate.recv() => Err(Interrupted.into()),
        }
    });
    // A DNS look-up that hangs must not hold up the exit.
    runtime.shutdown_timeout(std::time::Duration::from_millis(200));
    result
}
