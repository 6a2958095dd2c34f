//! Starts a server confined, asks for its lists, and keeps trying when it gives none.

mod attempt;
mod guess;
mod local;
mod private_files;
mod verdict;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use tokio::sync::{OnceCell, Semaphore};
use tooltally_core::{Hint, Observation, Outcome, Reason, Setup, ToolSet, text::masks};

use self::attempt::Attempt;
use self::guess::{Guess, Guesser};
pub use self::local::LocalCommand;
use self::private_files::PrivateFiles;
#[cfg(feature = "install")]
pub(crate) use self::verdict::{of_io_error, of_refusal};
use crate::sandbox::{Job, NoSandbox, Sandbox, SandboxKind};
use crate::{Helper, Options};

/// How many starts with guessed settings may follow the one that gives the outcome.
const MAX_GUESSES: usize = 4;

/// How servers are started.
#[derive(Debug, Clone)]
pub struct Config {
    /// The program that supervises and confines each server.
    pub helper: Helper,
    /// The sandbox to use. Default: the best that holds.
    pub sandbox: Option<SandboxKind>,
    /// The deadline and revision of each conversation.
    pub options: Options,
    /// How many servers may be running at once. Default: one for each processor.
    pub jobs: usize,
    /// Whether a server's first start may reach the network. Default: no.
    pub network: bool,
    /// Files and folders that every server may read. The [private
    /// files](tooltally_core::is_private_file) in a folder stay hidden unless they are named too.
    pub allow_read: Vec<PathBuf>,
    /// Further files and folders that stay unreadable inside a readable folder.
    pub hidden: Vec<PathBuf>,
}

impl Config {
    /// The defaults, with the given helper.
    pub fn new(helper: Helper) -> Self {
        Self {
            helper,
            sandbox: None,
            options: Options::default(),
            jobs: std::thread::available_parallelism().map_or(2, usize::from),
            network: false,
            allow_read: Vec::new(),
            hidden: Vec::new(),
        }
    }
}

/// What the caller knows about starting one server.
#[derive(Clone, Default)]
pub struct Start {
    /// The arguments of every start.
    pub args: Vec<String>,
    /// The variables of every start.
    pub env: BTreeMap<String, String>,
    /// What its publisher documents, for use when the first start gives no list.
    pub setup: Setup,
    /// Which of a package's programs to run. Default: the one that `npx` or `uvx` would.
    pub program: Option<String>,
    /// Further requirements to install beside a Python package, such as `tides[charts]`.
    pub extra_requirements: Vec<String>,
    /// Whether to run it unconfined, with our environment, and guess nothing.
    pub trusted: bool,
}

impl fmt::Debug for Start {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Start").field("args", &masks(&self.args)))
            .field("env", &self.env.keys())
            .field("program", &self.program)
            .field("trusted", &self.trusted)
            .finish_non_exhaustive()
    }
}

/// Something that can be started: a local command or an installed package.
pub(crate) trait Server: Send + Sync {
    /// The names of its programs, the default first. There is at least one.
    fn programs(&self) -> &[String];

    fn job(&self, program: &str, args: &[String]) -> Job;

    /// The folder that holds its files, when that differs from start to start.
    fn install_folder(&self) -> Option<PathBuf> {
        None
    }

    /// What its own files document.
    fn documented(&self) -> Setup {
        Setup::default()
    }

    /// Tries to fix the cause of a failed start, and returns whether to start again. It may
    /// instead correct the failure's reason.
    fn repair(&mut self, failure: &mut Observation) -> impl Future<Output = bool> + Send;
}

/// Probes servers that run as processes. One launcher serves any number of probes at once.
#[derive(Debug)]
pub struct Launcher {
    pub(crate) config: Config,
    sandbox: OnceCell<Result<Sandbox, NoSandbox>>,
    slots: Semaphore,
    private_files: PrivateFiles,
}

impl Launcher {
    /// A launcher. It tests its sandbox before the first start.
    pub fn new(config: Config) -> Self {
        let slots = Semaphore::new(config.jobs.clamp(1, Semaphore::MAX_PERMITS));
        Self { config, sandbox: OnceCell::new(), slots, private_files: PrivateFiles::default() }
    }

    /// The sandbox, once it has passed its self-test.
    pub async fn sandbox(&self) -> Result<&Sandbox, &NoSandbox> {
        let choose = || Sandbox::choose(&self.config.helper, self.config.sandbox);
        self.sandbox.get_or_init(choose).await.as_ref()
    }

    /// Probes a program that is already on this machine.
    pub async fn probe(&self, command: &LocalCommand, start: &Start) -> Observation {
        let probe = async {
            let sandbox = self.sandbox_for(start).await?;
            Ok(self.run(&sandbox, &mut command.locate(start).await?, start).await)
        };
        probe.await.unwrap_or_else(|not_started: Box<Observation>| *not_started)
    }

    pub(crate) async fn sandbox_for(&self, start: &Start) -> Result<Sandbox, Box<Observation>> {
        if start.trusted {
            return Ok(Sandbox::unconfined(&self.config.helper));
        }
        let skipped =
            |why: &NoSandbox| Observation::new(Reason::NoSandbox).with_detail(why.to_string());
        self.sandbox().await.cloned().map_err(|why| Box::new(skipped(why)))
    }

    /// Starts a server, then retries with guessed settings if it lists no tools. The first start
    /// gives the outcome. A retry can only add the lists, and show that a setting was missing.
    pub(crate) async fn run(
        &self,
        sandbox: &Sandbox,
        server: &mut impl Server,
        start: &Start,
    ) -> Observation {
        let plain = Guess::plain(&server.programs()[0]);
        let first = self.start(sandbox, server, start, &plain, self.config.network).await;
        if start.trusted || !is_worth_guessing(&first) {
            return first;
        }
        let mut guesser = Guesser::new(start, server.documented(), server.programs());
        let mut last = first.clone();
        let mut answered = None;
        for _ in 0..MAX_GUESSES {
            let Some(guess) = guesser.next(&last) else { break };
            last = self.start(sandbox, server, start, &guess, false).await;
            if has_tools(&last) {
                return with_guessed_lists(first, last, &guess);
            }
            if last.outcome().answered() && !first.outcome().answered() {
                answered.get_or_insert((last.clone(), guess));
            }
        }
        match answered {
            Some((seen, guess)) => with_guessed_lists(first, seen, &guess),
            None => first,
        }
    }

    async fn start(
        &self,
        sandbox: &Sandbox,
        server: &mut impl Server,
        start: &Start,
        guess: &Guess,
        network: bool,
    ) -> Observation {
        let args = [&start.args[..], &guess.args].concat();
        let mut env = guess.variables.clone();
        env.extend(start.env.clone());
        let _slot = self.slots.acquire().await;
        loop {
            let mut job = server.job(&guess.program, &args);
            job.env.extend(env.clone());
            if sandbox.kind() != SandboxKind::None
                && let Err(error) = self.limit_reading(&mut job).await
            {
                return verdict::of_io_error(&error);
            }
            let folders = start.args.iter().chain(start.env.values()).map(PathBuf::from);
            job.stand_ins = folders.filter(|path| path.is_absolute() && path.is_dir()).collect();
            (job.network, job.inherit_env) = (network, start.trusted);

            let install = server.install_folder();
            let attempt = Attempt { sandbox, options: &self.config.options, install };
            let mut seen = attempt.run(&job).await;
            // Many servers load an env file if there is one, and do without it otherwise.
            if may_have_failed_on_a_hidden_file(&seen, &job) {
                job.hidden_look_empty = true;
                let again = attempt.run(&job).await;
                if matches!(again.outcome(), Outcome::Worked | Outcome::NeedsConfig) {
                    seen = again;
                    seen.warnings.push("it read a private file, which was shown as empty".into());
                }
            }
            seen.evidence.program = Some(guess.program.clone());
            if seen.outcome().answered() || !server.repair(&mut seen).await {
                (seen.conditions.args, seen.conditions.network) = (args, network);
                seen.conditions.variables = env.into_keys().collect();
                return seen;
            }
        }
    }

    /// Adds what the caller allows a job to read, and hides the credentials in all of the user's
    /// files that it could read.
    async fn limit_reading(&self, job: &mut Job) -> std::io::Result<()> {
        let Config { allow_read, hidden, .. } = &self.config;
        allow_read.iter().for_each(|path| job.allow_users_files(path.clone()));
        job.hidden = self.private_files.within(&job.users_files).await?;
        job.hidden.extend(hidden.iter().flat_map(|path| path.canonicalize()));
        let named: Vec<_> = allow_read.iter().flat_map(|path| path.canonicalize()).collect();
        job.hidden.retain(|path| !named.contains(path));
        Ok(())
    }
}

fn may_have_failed_on_a_hidden_file(seen: &Observation, job: &Job) -> bool {
    use Reason::*;
    let mut names = job.hidden.iter().filter_map(|path| path.file_name()?.to_str());
    matches!(seen.reason, SandboxRefused | ListFailed | Crashed | Exited)
        && names.any(|name| name.contains(".env") || seen.evidence.stderr.contains(name))
}

fn has_tools(seen: &Observation) -> bool {
    seen.tools.as_ref().is_some_and(|tools: &ToolSet| !tools.is_empty())
}

fn is_worth_guessing(seen: &Observation) -> bool {
    use Reason::*;
    match seen.reason {
        Listed | NoTools | ListFailed => !has_tools(seen),
        // No setting fixes a broken import.
        MissingModule | MissingNativeModule | OverLimit => false,
        ServesHttp | NeedsNetwork | SandboxRefused | NeedsNewerRuntime => true,
        reason => matches!(reason.outcome(), Outcome::NeedsConfig | Outcome::NoAnswer),
    }
}

fn with_guessed_lists(first: Observation, mut seen: Observation, guess: &Guess) -> Observation {
    (seen.reason, seen.detail, seen.hint) = (first.reason, first.detail, first.hint);
    (seen.evidence, seen.conditions.guessed) = (first.evidence, true);
    if !seen.outcome().answered() && seen.outcome() != Outcome::NeedsConfig {
        let wants_variables = guess.args.is_empty() && !guess.variables.is_empty();
        let reason = if wants_variables { Reason::NeedsVariable } else { Reason::NeedsArgument };
        seen.set_reason(reason);
    }
    if seen.outcome() != Outcome::Worked {
        let settings = guess.describe(seen.evidence.program.as_ref() != Some(&guess.program));
        seen.hint = Some(Hint::Text(format!("it answers when started with {settings}")));
    }
    seen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn debug_output_holds_no_value() {
        let env = [("KEY".into(), "s3cret".into())].into();
        let shown = format!("{:?}", Start { args: vec!["s3cret".into()], env, ..Start::default() });
        assert!(shown.contains("KEY") && !shown.contains("s3cret"), "{shown}");
    }
}
