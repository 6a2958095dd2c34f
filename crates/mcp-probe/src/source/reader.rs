//! Downloads a package and has a child process read it.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Output, Stdio};
use std::sync::Arc;

use rustix::process::Signal;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::sync::Semaphore;
use tooltally_core::{PackageId, Registry, SourceList};

use super::parser::{Message, ROLE};
use super::{MAX_PARSE_TIME, SourceError, Unreadable};
use crate::Helper;
use crate::registry::{NpmRegistry, RegistryError};

/// How many files may crash the parser before the package is given up.
const MAX_CRASHING_FILES: usize = 3;
/// The parser limits its own processor time. On a busy machine that takes longer to use up.
const WALL_CLOCK_FACTOR: u32 = 10;

/// Reads tools from the source of npm packages. Clones share a limit of one parser a processor.
#[derive(Debug, Clone)]
pub struct SourceReader {
    npm: NpmRegistry,
    parser: Helper,
    turns: Arc<Semaphore>,
}

impl SourceReader {
    /// `parser` is a program that calls [`parser_main`](super::parser_main).
    pub fn new(npm: NpmRegistry, parser: Helper) -> Self {
        let processors = std::thread::available_parallelism().map_or(2, usize::from);
        Self { npm, parser, turns: Arc::new(Semaphore::new(processors)) }
    }

    /// The tools that a version or tag declares. `None` is the latest.
    ///
    /// # Errors
    ///
    /// Fails when the package could not be fetched or unpacked. A file that cannot be read only
    /// makes the list incomplete.
    pub async fn read(
        &self,
        id: &PackageId,
        version: Option<&str>,
    ) -> Result<SourceList, SourceError> {
        if id.registry() != Registry::Npm {
            return Err(SourceError::NotNpm(id.clone()));
        }
        let release = self.npm.manifest(id, version).await?;
        match self.npm.tarball(id, &release).await {
            Ok(tarball) => self.read_tarball(&tarball, &release.version).await,
            Err(RegistryError::TooLarge(limit)) => {
                let cause = Unreadable::DownloadSize(limit);
                Err(SourceError::Unreadable { version: release.version, cause })
            }
            Err(error) => Err(error.into()),
        }
    }

    /// The same for a gzipped tarball at hand, such as `npm pack` makes.
    ///
    /// # Errors
    ///
    /// Fails when it could not be unpacked.
    pub async fn read_tarball(
        &self,
        tarball: &[u8],
        version: &str,
    ) -> Result<SourceList, SourceError> {
        let _turn = self.turns.acquire().await;
        let version = version.to_owned();
        match self.parse(tarball).await? {
            Ok(list) => Ok(SourceList { version, ..list }),
            Err(cause) => Err(SourceError::Unreadable { version, cause }),
        }
    }

    /// Starts again without a file that crashes the parser, so that the others are still read.
    async fn parse(&self, tarball: &[u8]) -> io::Result<Result<SourceList, Unreadable>> {
        let mut skips = Vec::new();
        loop {
            let run =
                tokio::time::timeout(MAX_PARSE_TIME * WALL_CLOCK_FACTOR, self.run(tarball, &skips));
            let output = run.await??;
            let last = output.stdout.trim_ascii_end().rsplit(|&byte| byte == b'\n').next();
            let last = last.and_then(|line| serde_json::from_slice(line).ok());
            let signal = output.status.signal().and_then(Signal::from_named_raw);
            let crashed = matches!(signal, Some(Signal::ABORT | Signal::SEGV | Signal::BUS));
            let may_skip = skips.len() < MAX_CRASHING_FILES;
            match last {
                Some(Message::Done(result)) => return Ok(result),
                Some(Message::Parsing(Some(path))) if crashed && may_skip => skips.push(path),
                _ if crashed => return Ok(Err(Unreadable::Crash)),
                _ if signal == Some(Signal::XCPU) => return Ok(Err(Unreadable::Time)),
                _ => return Err(io::Error::other(format!("it ended with {}", output.status))),
            }
        }
    }

    async fn run(&self, tarball: &[u8], skips: &[String]) -> io::Result<Output> {
        let mut command = Command::from(self.parser.command(ROLE));
        command.args(skips).env_clear().process_group(0).kill_on_drop(true);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn()?;
        let stdin = child.stdin.take();
        let feed = async {
            if let Some(mut stdin) = stdin {
                // It stops reading as soon as it refuses the archive, and its answer says why.
                let _ = stdin.write_all(tarball).await;
            }
        };
        tokio::join!(feed, child.wait_with_output()).1
    }
}
