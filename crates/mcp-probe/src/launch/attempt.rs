//! One start of a server, with one restart if the handshake's order may have caused a failure.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use tokio_util::io::InspectReader;
use tooltally_core::{Observation, Reason};

use super::verdict;
use crate::diagnosis::{Circumstances, Stage, diagnose};
use crate::lock;
use crate::protocol::budget::{Meter, within_budget};
use crate::protocol::stdio::{Exchange, Opening, exchange};
use crate::protocol::{Excerpt, Options};
use crate::sandbox::{Job, Process, Sandbox, SandboxKind};

/// How long a server that has announced a port gets to answer on stdio as well.
const LISTENER_GRACE: Duration = Duration::from_secs(4);

pub(super) struct Attempt<'a> {
    pub sandbox: &'a Sandbox,
    pub options: &'a Options,
    /// The folder of an installed package.
    pub install: Option<PathBuf>,
}

impl Attempt<'_> {
    pub(super) async fn run(&self, job: &Job) -> Observation {
        let start = |opening| within_budget(move |meter| self.start_once(job, opening, meter));
        let result = match start(Opening::default()).await {
            Ok((_, Some(opening))) => start(opening).await,
            other => other,
        };
        result.map_or_else(|error| verdict::of_io_error(&error), |(seen, _)| seen)
    }

    async fn start_once(
        &self,
        job: &Job,
        opening: Opening,
        meter: Meter,
    ) -> io::Result<(Observation, Option<Opening>)> {
        let mut process = self.sandbox.spawn(job.clone())?;
        let home = process.home();
        // Held open to the end: some servers quit as soon as their input closes.
        let (mut stdin, stdout) = process.take_pipes()?;
        let printed = Mutex::new(Excerpt::default());
        let stdout = InspectReader::new(stdout, |bytes: &[u8]| {
            meter.count(bytes.len());
            lock(&printed).push(bytes);
        });
        let Exchange { mut observation, restart_with } = tokio::select! {
            done = exchange(stdout, &mut stdin, self.options, opening) => done,
            () = serves_only_http(&process, || lock(&printed).text()) => {
                let mut observation = Observation::new(Reason::Silent);
                observation.evidence.stdout = lock(&printed).text();
                Exchange { observation, restart_with: None }
            }
        };
        let ended = process.end_after(Duration::ZERO).await?;
        let refused = ended.refusal.is_some();
        verdict::judge(&mut observation, ended, job, self.sandbox.kind() != SandboxKind::None);

        let mut paths = vec![(home.as_path(), "/scratch")];
        paths.extend(self.install.as_deref().map(|install| (install, "/install")));
        Ok((with_fixed_paths(observation, &paths), restart_with.filter(|_| !refused)))
    }
}

/// Returns once a server has clearly chosen HTTP. Under Landlock, such a server uses a whole core.
async fn serves_only_http(process: &Process, stdout: impl Fn() -> String) {
    let running = Circumstances { ended: false, confined: false, network: true };
    let mut announced = false;
    loop {
        tokio::time::sleep(LISTENER_GRACE).await;
        let output = format!("{}\n{}", process.stderr_so_far(), stdout());
        let listens = !output.contains("jsonrpc")
            && !output.to_ascii_lowercase().contains("stdio")
            && diagnose(Stage::Start, &output, running)
                .is_some_and(|d| d.reason == Reason::ServesHttp);
        if listens && announced {
            return;
        }
        announced = listens;
    }
}

/// Servers put their working folder in descriptions and defaults. Ours is new at every start, and
/// would show as drift, so each such path is replaced by a fixed one.
fn with_fixed_paths(seen: Observation, paths: &[(&Path, &str)]) -> Observation {
    let Ok(json) = serde_json::to_string(&seen) else { return seen };
    let fixed = paths
        .iter()
        .fold(json.clone(), |json, (path, fixed)| json.replace(&*path.to_string_lossy(), fixed));
    if fixed == json {
        return seen;
    }
    let Ok(mut fixed) = serde_json::from_str::<Observation>(&fixed) else { return seen };
    if let Some(tools) = fixed.tools.take() {
        fixed.set_tools(tools);
    }
    // JSON keeps only the text of a hint.
    if fixed.hint == seen.hint {
        fixed.hint = seen.hint;
    }
    fixed
}
