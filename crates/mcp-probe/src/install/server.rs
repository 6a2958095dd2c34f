//! An installed package as something to start, and to mend when it does not.

use std::path::PathBuf;

use tooltally_core::readers::{oldest_allowed, readme};
use tooltally_core::{Hint, Observation, Reason, Setup};

use super::cache::{Lease, Record};
use super::interpreters::{spelled, version_of};
use super::{Session, Wanted, step::Failure};
use crate::launch::Server;
use crate::runtime;
use crate::sandbox::Job;

pub(super) struct Installed<'a> {
    pub session: &'a Session<'a>,
    pub wanted: Wanted<'a>,
    pub lease: Lease,
    pub record: Record,
    names: Vec<String>,
    pub interpreter: PathBuf,
    /// The copy in which its install scripts ran.
    pub copy: Option<Lease>,
    pub scripts_tried: bool,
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
        let interpreter = session.ecosystem.interpreter(session, &lease.files()).await?;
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

    /// `engines` predicts little, so the runtime is suspected only after a failure.
    async fn try_newer_runtime(&mut self, failure: &mut Observation) -> bool {
        if !matches!(failure.reason, Reason::NeedsNewerRuntime | Reason::Crashed) {
            return false;
        }
        let (ecosystem, name) = (self.session.ecosystem, self.session.ecosystem.runtime());
        let Some(base) = ecosystem.base_interpreter(&self.interpreter) else { return false };
        let Some(current) = version_of(&base).await.filter(|_| !base.starts_with(self.files()))
        else {
            return false;
        };
        let declared = self.record.contents.runtime.as_deref();
        let floor = declared.and_then(|range| oldest_allowed(self.wanted.id.registry(), range));
        let floor = floor.filter(|floor| *floor > current);
        if failure.reason == Reason::Crashed && floor.is_none() {
            return false;
        }
        let all = ecosystem.runtimes(self.session).await;
        let newest =
            all.last().filter(|(version, _)| *version > current && Some(version) >= floor.as_ref());
        if let Some((_, newer)) = newest
            && !std::mem::replace(&mut self.newer_runtime_tried, true)
            && ecosystem.switch_runtime(self, newer).await.is_ok()
        {
            return true;
        }
        failure.set_reason(Reason::NeedsNewerRuntime);
        failure.hint = Some(Hint::Text(match floor {
            Some(floor) => format!(
                "install {name} {} or later; this is {}",
                spelled(&floor),
                spelled(&current)
            ),
            None => format!("install a {name} newer than {}", spelled(&current)),
        }));
        false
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
        self.session.ecosystem.prepare_start(&mut job, &files);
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
            self.session.ecosystem.readme(String::from_utf8_lossy(&bytes).into_owned())
        };
        read().map(|text| readme::setup(&text, self.wanted.id)).unwrap_or_default()
    }

    async fn repair(&mut self, failure: &mut Observation) -> bool {
        self.session.ecosystem.repair(self, failure).await || self.try_newer_runtime(failure).await
    }
}
