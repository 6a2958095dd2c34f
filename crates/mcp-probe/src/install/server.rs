//! An installed package as something to start, and to mend when it does not.

use std::path::{Path, PathBuf};

use tooltally_core::readers::{pypi, readme};
use tooltally_core::{Observation, Outcome, Reason, Registry, Setup};

use super::cache::{Lease, Record};
use super::interpreters::{oldest_allowed, spelled, version_of};
use super::scripts::packages_with_scripts;
use super::step::Failure;
use super::{Session, Wanted};
use crate::launch::Server;
use crate::runtime;
use crate::sandbox::Job;

pub(super) struct Installed<'a> {
    session: &'a Session<'a>,
    wanted: Wanted<'a>,
    lease: Lease,
    record: Record,
    names: Vec<String>,
    interpreter: PathBuf,
    /// The copy in which its install scripts ran.
    copy: Option<Lease>,
    scripts_tried: bool,
    newer_runtime_tried: bool,
}

impl<'a> Installed<'a> {
    pub async fn new(
        session: &'a Session<'a>,
        wanted: Wanted<'a>,
        (lease, record): (Lease, Record),
        program: Option<&str>,
    ) -> Result<Self, Failure> {
        let mut names: Vec<_> =
            record.contents.programs.iter().map(|(name, _)| name.clone()).collect();
        if let Some(program) = program {
            let offered = names.join(", ");
            names.retain(|name| name == program);
            if names.is_empty() {
                return Err(Failure::new(
                    Reason::NoProgram,
                    format!("it has no program {program}, only: {offered}"),
                ));
            }
        }
        if names.is_empty() {
            return Err(Failure::new(Reason::NoProgram, "the package declares no program"));
        }
        let interpreter = match wanted.id.registry() {
            Registry::Npm => session.node().await?.to_owned(),
            Registry::Pypi => lease.files().join("bin/python"),
        };
        let (copy, scripts_tried, newer_runtime_tried) = (None, false, false);
        Ok(Self {
            session,
            wanted,
            lease,
            record,
            names,
            interpreter,
            copy,
            scripts_tried,
            newer_runtime_tried,
        })
    }

    /// Whether any of the package's own code ran in order to install it.
    pub fn ran_scripts(&self) -> bool {
        self.copy.is_some() || self.record.contents.built
    }

    fn files(&self) -> PathBuf {
        self.copy.as_ref().unwrap_or(&self.lease).files()
    }

    async fn try_scripts(&mut self, failure: &mut Observation) -> bool {
        use Reason::*;
        let could_help = failure.outcome() == Outcome::NoAnswer
            || matches!(
                failure.reason,
                NeedsProgram | NeedsFile | NeedsNetwork | SandboxRefused | NoProgram
            );
        if !could_help
            || self.wanted.id.registry() != Registry::Npm
            || std::mem::replace(&mut self.scripts_tried, true)
        {
            return false;
        }
        let scripted = packages_with_scripts(&self.lease.files());
        if scripted.is_empty() {
            return false;
        }
        let run = async {
            let copy = self.session.cache.begin(self.wanted.id, "scripts")?;
            self.session.run_scripts(&self.interpreter, self.lease.files(), copy.files()).await?;
            Ok::<_, Failure>(copy)
        };
        let Failure(of_scripts) = match run.await {
            Ok(copy) => return self.copy.replace(copy).is_none(),
            Err(failure) => failure,
        };
        // Scripts that we could not run excuse a broken import only in their own packages.
        let is_named = |package: &PathBuf| {
            failure.evidence.stderr.contains(&format!("{}/", package.display()))
        };
        let is_unrelated = failure.reason == MissingModule && !scripted.iter().any(is_named);
        if !(is_unrelated && of_scripts.outcome() == Outcome::Error) {
            *failure = *of_scripts;
        }
        false
    }

    /// `engines` predicts little, so the runtime is suspected only after a failure.
    async fn try_newer_runtime(&mut self, failure: &mut Observation) -> bool {
        if !matches!(failure.reason, Reason::NeedsNewerRuntime | Reason::Crashed) {
            return false;
        }
        let is_npm = self.wanted.id.registry() == Registry::Npm;
        let (name, base) = match is_npm {
            true => ("Node", Ok(self.interpreter.clone())),
            // Not through the environment, whose `.pth` files are the package's code.
            false => ("Python", self.interpreter.canonicalize()),
        };
        let Ok(base) = base else { return false };
        let Some(current) = version_of(&base).await.filter(|_| !base.starts_with(self.files()))
        else {
            return false;
        };
        let floor = self
            .record
            .contents
            .runtime
            .as_deref()
            .and_then(oldest_allowed)
            .filter(|floor| *floor > current);
        if failure.reason == Reason::Crashed && floor.is_none() {
            return false;
        }
        let all =
            if is_npm { self.session.all_nodes().await } else { self.session.all_pythons().await };
        let newest =
            all.last().filter(|(version, _)| *version > current && Some(version) >= floor.as_ref());
        if let Some((_, newer)) = newest
            && !std::mem::replace(&mut self.newer_runtime_tried, true)
            && self.switch_to(newer).await.is_ok()
        {
            return true;
        }
        failure.set_reason(Reason::NeedsNewerRuntime);
        failure.hint = Some(match floor {
            Some(floor) => format!(
                "install {name} {} or later; this is {}",
                spelled(&floor),
                spelled(&current)
            ),
            None => format!("install a {name} newer than {}", spelled(&current)),
        });
        false
    }

    async fn switch_to(&mut self, interpreter: &'a Path) -> Result<(), Failure> {
        if self.wanted.id.registry() == Registry::Npm {
            // Native modules are built for one version of Node.
            (self.interpreter, self.copy, self.scripts_tried) =
                (interpreter.to_owned(), None, false);
        } else {
            self.wanted.python = Some(interpreter);
            (self.lease, self.record) = self.session.install(&self.wanted).await?;
            self.interpreter = self.lease.files().join("bin/python");
        }
        Ok(())
    }
}

impl Server for Installed<'_> {
    fn programs(&self) -> &[String] {
        &self.names
    }

    fn job(&self, program: &str, args: &[String]) -> Job {
        let files = self.files();
        let file = self.record.contents.programs.iter().find(|(name, _)| name == program);
        let file = file.map(|(_, file)| file).filter(|file| !file.as_os_str().is_empty());
        let mut job = match file.map(|file| files.join(file)) {
            // An installer marks only the programs that it links as executable.
            Some(file) if !runtime::is_executable(&file) => {
                Job::new(&self.interpreter).args([file])
            }
            Some(file) => Job::new(file),
            None => Job::new(&self.interpreter).args(["-m", program]),
        };
        if self.wanted.id.registry() == Registry::Npm {
            job.path.push(files.join("node_modules/.bin"));
        }
        job.readable.push(files);
        job.allow_runtime(&self.interpreter);
        job.args(args)
    }

    fn install_folder(&self) -> Option<PathBuf> {
        Some(self.files())
    }

    fn documented(&self) -> Setup {
        let read = || {
            let file = self.lease.files().join(self.record.contents.readme.as_ref()?);
            let bytes = std::fs::read(&file).ok().filter(|_| !file.is_symlink())?;
            let text = String::from_utf8_lossy(&bytes);
            match self.wanted.id.registry() {
                Registry::Npm => Some(text.into_owned()),
                Registry::Pypi => pypi::read_core_metadata(&text).ok()?.readme,
            }
        };
        read().map(|text| readme::setup(&text, self.wanted.id)).unwrap_or_default()
    }

    async fn repair(&mut self, failure: &mut Observation) -> bool {
        self.try_scripts(failure).await || self.try_newer_runtime(failure).await
    }
}
