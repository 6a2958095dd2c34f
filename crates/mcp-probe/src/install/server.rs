//! An installed package as something to start, and to mend when it does not.

use std::path::PathBuf;

use tooltally_core::readers::{oldest_allowed, readme};
use tooltally_core::{Hint, Observation, Reason, Setup};

use super::cache::{Lease, Record};
use super::interpreters::{spelled, version_of};
use super::session::{Installed, Session, Wanted};
use super::{ecosystem::Ecosystem, step::Failure};
use crate::launch::Server;
use crate::runtime;
use crate::sandbox::Job;

pub(super) struct PackageServer<'a> {
    ecosystem: &'a dyn Ecosystem,
    pub installed: Installed<'a>,
    names: Vec<String>,
    newer_runtime_tried: bool,
}

impl<'a> PackageServer<'a> {
    pub(super) async fn new(
        ecosystem: &'a dyn Ecosystem,
        session: &'a Session<'a>,
        wanted: Wanted<'a>,
        (lease, record): (Lease, Record),
        program: Option<&str>,
    ) -> Result<Self, Failure> {
        let mut names: Vec<_> =
            record.contents.programs.iter().map(|(name, _)| name.clone()).collect();
        if let Some(program) = program {
            let detail = format!("it has no program {program}, only: {}", names.join(", "));
            names.retain(|name| name == program);
            names.first().ok_or_else(|| Failure::new(Reason::NoProgram, detail))?;
        }
        if names.is_empty() {
            return Err(Failure::new(Reason::NoProgram, "the package declares no program"));
        }
        let interpreter = ecosystem.interpreter(session, &lease.files()).await?;
        let installed = Installed {
            session,
            wanted,
            lease,
            record,
            interpreter,
            copy: None,
            scripts_tried: false,
        };
        Ok(Self { ecosystem, installed, names, newer_runtime_tried: false })
    }

    /// `engines` predicts little, so the runtime is suspected only after a failure.
    async fn try_newer_runtime(&mut self, failure: &mut Observation) -> bool {
        if !matches!(failure.reason, Reason::NeedsNewerRuntime | Reason::Crashed) {
            return false;
        }
        let (ecosystem, name) = (self.ecosystem, self.ecosystem.runtime());
        let Some(base) = ecosystem.base_interpreter(&self.installed.interpreter) else {
            return false;
        };
        let Some(current) =
            version_of(&base).await.filter(|_| !base.starts_with(self.installed.files()))
        else {
            return false;
        };
        let declared = self.installed.record.contents.runtime.as_deref();
        let floor =
            declared.and_then(|range| oldest_allowed(self.installed.wanted.id.registry(), range));
        let floor = floor.filter(|floor| *floor > current);
        if failure.reason == Reason::Crashed && floor.is_none() {
            return false;
        }
        let all = ecosystem.runtimes(self.installed.session).await;
        let newest =
            all.last().filter(|(version, _)| *version > current && Some(version) >= floor.as_ref());
        if let Some((_, newer)) = newest
            && !std::mem::replace(&mut self.newer_runtime_tried, true)
            && ecosystem.switch_runtime(&mut self.installed, newer).await.is_ok()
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

impl Server for PackageServer<'_> {
    fn programs(&self) -> &[String] {
        &self.names
    }

    fn job(&self, program: &str, args: &[String]) -> Job {
        let files = self.installed.files();
        let file = self.installed.record.contents.programs.iter().find(|(name, _)| name == program);
        let file = file.map(|(_, file)| file).filter(|file| !file.as_os_str().is_empty());
        let mut job = match file.map(|file| files.join(file)) {
            // An installer marks only the programs that it links as executable.
            Some(file) if !runtime::is_executable(&file) => {
                Job::new(&self.installed.interpreter).args([file])
            }
            Some(file) => Job::new(file),
            None => Job::new(&self.installed.interpreter).args(["-m", program]),
        };
        self.ecosystem.prepare_start(&mut job, &files);
        job.readable.push(files);
        job.allow_runtime(&self.installed.interpreter);
        job.args(args)
    }

    fn install_folder(&self) -> Option<PathBuf> {
        Some(self.installed.files())
    }

    fn documented(&self) -> Setup {
        let read = || {
            let file =
                self.installed.lease.files().join(self.installed.record.contents.readme.as_ref()?);
            let bytes = std::fs::read(&file).ok().filter(|_| !file.is_symlink())?;
            self.ecosystem.readme(String::from_utf8_lossy(&bytes).into_owned())
        };
        read().map(|text| readme::setup(&text, self.installed.wanted.id)).unwrap_or_default()
    }

    async fn repair(&mut self, failure: &mut Observation) -> bool {
        self.ecosystem.repair(&mut self.installed, failure).await
            || self.try_newer_runtime(failure).await
    }
}
