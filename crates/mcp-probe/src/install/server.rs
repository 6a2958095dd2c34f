//! Starts an installed package, and repairs the install after a failed start.

use super::step::read_package_file;
use std::path::PathBuf;

use tooltally_core::readers::{oldest_allowed, readme};
use tooltally_core::{Hint, Observation, Reason, Setup};

use super::cache::{Lease, Record};
use super::interpreters::{dotted, version_of};
use super::session::{Installed, Session, Wanted};
use super::step::{Failure, Result};
use crate::{launch::Server, runtime, sandbox::Job};

impl<'a> Installed<'a> {
    /// Installs the package unless it is `cached`, and chooses its programs and interpreter.
    pub(super) async fn prepare(
        session: &'a Session<'a>,
        wanted: &Wanted,
        cached: Option<(Lease, Record)>,
    ) -> Result<Self> {
        let (lease, record) = match cached {
            Some(found) => found,
            None => session.install(wanted).await?,
        };
        let mut programs: Vec<_> =
            record.contents.programs.iter().map(|(name, _)| name.clone()).collect();
        if let Some(program) = &session.start.program {
            let detail = format!("it has no program {program}, only: {}", programs.join(", "));
            programs.retain(|name| name == program);
            programs.first().ok_or_else(|| Failure::new(Reason::NoProgram, detail))?;
        }
        if programs.is_empty() {
            return Err(Failure::new(Reason::NoProgram, "the package declares no program"));
        }
        Ok(Self {
            interpreter: session.ecosystem().interpreter(session, &lease.files()).await?,
            session,
            wanted: wanted.clone(),
            lease,
            record,
            programs,
            copy: None,
            scripts_tried: false,
            newer_runtime_tried: false,
        })
    }

    /// A declared runtime version is often wrong, so it is checked only after a failed start.
    async fn try_newer_runtime(&mut self, failure: &mut Observation) -> bool {
        if !matches!(failure.reason, Reason::NeedsNewerRuntime | Reason::Crashed) {
            return false;
        }
        let ecosystem = self.session.ecosystem();
        let Some(base) = ecosystem.base_interpreter(&self.interpreter) else { return false };
        let current = version_of(&base).await.filter(|_| !base.starts_with(self.files()));
        let Some(current) = current else { return false };
        let declared = self.record.contents.runtime.as_deref();
        let floor = declared.and_then(oldest_allowed);
        let floor = floor.filter(|floor| *floor > current);
        if failure.reason == Reason::Crashed && floor.is_none() {
            return false;
        }
        if let Some((version, newest)) = ecosystem.runtimes(self.session.installer).await.last()
            && *version > current
            && Some(version) >= floor.as_ref()
            && !std::mem::replace(&mut self.newer_runtime_tried, true)
            && ecosystem.switch_runtime(self, newest).await.is_ok()
        {
            return true;
        }
        let name = ecosystem.runtime();
        let current = dotted(&current);
        failure.set_reason(Reason::NeedsNewerRuntime);
        failure.hint = Some(Hint::Text(match floor {
            Some(floor) => format!("install {name} {} or later; this is {current}", dotted(&floor)),
            None => format!("install a {name} newer than {current}"),
        }));
        false
    }
}

impl Server for Installed<'_> {
    fn programs(&self) -> &[String] {
        &self.programs
    }

    fn job(&self, program: &str, args: &[String]) -> Job {
        let files = self.files();
        let file = self.record.contents.programs.iter().find(|(name, _)| name == program);
        let file = file.map(|(_, file)| file).filter(|file| !file.as_os_str().is_empty());
        let mut job = match file.map(|file| files.join(file)) {
            Some(file) if runtime::is_executable(&file) => Job::new(file),
            // An installer marks only the programs that it links as executable.
            Some(file) => Job::new(&self.interpreter).args([file]),
            None => Job::new(&self.interpreter).args(["-m", program]),
        };
        self.session.ecosystem().prepare_start(&mut job, &files);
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
            let bytes = read_package_file(&file).ok().filter(|_| !file.is_symlink())?;
            self.session.ecosystem().readme(String::from_utf8_lossy(&bytes).into_owned())
        };
        read().map(|text| readme::setup(&text, self.session.id)).unwrap_or_default()
    }

    async fn repair(&mut self, failure: &mut Observation) -> bool {
        let ecosystem = self.session.ecosystem();
        ecosystem.repair(self, failure).await || self.try_newer_runtime(failure).await
    }
}
