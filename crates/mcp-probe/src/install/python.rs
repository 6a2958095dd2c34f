//! Installs a Python package from wheels, into a virtual environment of its own.

use super::step::read_package_file;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use tooltally_core::readers::pypi::read_core_metadata;
use tooltally_core::{Hint, PackageId, Reason, Registry, readers};

use super::interpreters::{Runtime, all_pythons, dotted, version_of};
use super::session::{Installed, Session, Wanted};
use super::source_build::missing_wheel;
use super::step::{Failure, Result, installer};
use super::{
    Installer,
    cache::Contents,
    ecosystem::{Ecosystem, Versions},
    ranked_programs,
};
use crate::{files::paths_in, pattern::pattern, sandbox::Job};

/// How many of a package's dependencies may be built from source.
const MAX_SOURCE_BUILDS: usize = 8;
const MAX_OTHER_PYTHONS: usize = 3;
const INTERPRETER: &str = "bin/python";

pub(super) struct Python;

#[async_trait]
impl Ecosystem for Python {
    fn runtime(&self) -> &'static str {
        "Python"
    }

    fn is_exact(&self, _: &str) -> bool {
        true
    }

    async fn versions(&self, installer: &Installer, id: &PackageId) -> Versions {
        installer.python_index.versions(id).await
    }

    async fn resolve(&self, session: &Session<'_>, asked: Option<&str>) -> Result<Wanted> {
        let found = session.installer.python_index.resolve(session.id, asked).await?;
        Ok(Wanted { version: found.version, published_at: found.published_at, ..Wanted::default() })
    }

    /// Installs for the default Python. If the package rejects it, tries the machine's others.
    async fn install(
        &self,
        session: &Session<'_>,
        wanted: &Wanted,
        files: &Path,
    ) -> Result<Contents> {
        let python = match &wanted.python {
            Some(python) => python,
            None => session.python().await?,
        };
        let mut failure = match session.install_for(python, wanted, files).await {
            Err(failure) if failure.reason() == Reason::NeedsNewerRuntime => failure,
            result => return result,
        };
        let output = failure.output();
        let demand = pattern!(r"(?:does not satisfy|requires) Python ?([<>=!~][0-9<>=!~,.* ]+)")
            .captures(&output);
        let floor = demand.and_then(|demand| readers::oldest_allowed(&demand[1]));
        let tried = version_of(python).await.unwrap_or_default();
        let mut others = self.runtimes(session.installer).await.to_vec();
        others.retain(|(version, _)| {
            version.get(..2) != tried.get(..2) && Some(version) >= floor.as_ref()
        });
        if floor.is_none() {
            others.reverse();
        }
        for (_, python) in others.iter().take(MAX_OTHER_PYTHONS) {
            match session.install_for(python, wanted, files).await {
                Err(failure) if failure.reason() == Reason::NeedsNewerRuntime => {}
                result => return result,
            }
        }
        if let Some(floor) = floor {
            failure.0.hint =
                Some(Hint::Text(format!("install Python {} or later", dotted(&floor))));
        }
        Err(failure)
    }

    /// The interpreter is a link, which breaks when that Python is removed from the machine.
    fn is_usable(&self, files: &Path) -> bool {
        files.join(INTERPRETER).exists()
    }

    async fn interpreter(&self, _: &Session<'_>, files: &Path) -> Result<PathBuf> {
        Ok(files.join(INTERPRETER))
    }

    fn readme(&self, metadata: String) -> Option<String> {
        read_core_metadata(&metadata).ok()?.readme
    }

    /// Bypasses the virtual environment, whose `.pth` files would run the package's code.
    fn base_interpreter(&self, python: &Path) -> Option<PathBuf> {
        python.canonicalize().ok()
    }

    async fn runtimes<'a>(&self, installer: &'a Installer) -> &'a [Runtime] {
        installer.all_pythons.get_or_init(all_pythons).await
    }

    async fn switch_runtime(&self, server: &mut Installed<'_>, python: &Path) -> Result {
        server.wanted.python = Some(python.to_owned());
        (server.lease, server.record) = server.session.install(&server.wanted).await?;
        server.interpreter = server.lease.files().join(INTERPRETER);
        Ok(())
    }
}

impl Session<'_> {
    async fn install_for(&self, python: &Path, wanted: &Wanted, files: &Path) -> Result<Contents> {
        self.new_environment(python, files).await?;
        let mut requirements = vec![format!("{}=={}", self.id.name(), wanted.version)];
        requirements.extend_from_slice(&self.start.extra_requirements);
        let mut built = Vec::new();
        let wheels = self.cache.begin(self.id, "wheels")?;
        loop {
            let mut job = self.add_wheels(files, &requirements, "hardlink").await?;
            job = job.args(["--find-links".as_ref(), &*wheels.files()]);
            job = job.args(["--refresh-package", self.id.name()]);
            let Err(failure) = self.run_installer(job).await else {
                return Ok(Contents { built: !built.is_empty(), ..contents(self.id, files)? });
            };
            let lacking = missing_wheel(&failure.output());
            let Some(source) = lacking.filter(|_| failure.reason() == Reason::InstallFailed) else {
                return Err(failure);
            };
            if built.contains(&source) || built.len() == MAX_SOURCE_BUILDS {
                let detail =
                    format!("{} has to be built from source, and could not be offline", source.0);
                return Err(Failure::new(Reason::NeedsNetwork, detail));
            }
            self.build_wheel(python, &source, &wheels.files()).await?;
            built.push(source);
        }
    }

    pub(super) async fn new_environment(&self, python: &Path, folder: &Path) -> Result {
        let job = self.uv_job(&["venv", "--clear", "--no-project", "--python"]).await?;
        self.run_installer(job.args([python, folder])).await.map_err(|mut failure| {
            if failure.reason() == Reason::InstallFailed {
                failure.0.set_reason(Reason::RuntimeMissing);
            }
            failure
        })
    }

    /// The job that installs wheels. uv runs the environment's Python, which obeys the `.pth`
    /// files in it, so the environment must be empty.
    pub(super) async fn add_wheels(
        &self,
        environment: &Path,
        requirements: &[String],
        link_mode: &str,
    ) -> Result<Job> {
        let mut job = (self.uv_job(&["pip", "install", "--python"]).await?)
            .args([environment.join(INTERPRETER)])
            .args(["--only-binary=:all:", "--no-compile-bytecode", "--link-mode", link_mode])
            .args(requirements);
        if self.installer.own_uv.is_none() {
            job = job.env("UV_DEFAULT_INDEX", self.default_index().await?);
        }
        Ok(job)
    }

    async fn uv_job(&self, args: &[&str]) -> Result<Job> {
        // From the root, so that no project's settings are picked up.
        Ok((installer(self.uv().await?, Path::new("/")))
            .args(["--quiet", "--no-python-downloads", "--cache-dir"])
            .args([self.cache.downloads().join("uv")])
            .args(args)
            .env("UV_NO_WRAP", "1")
            .env("UV_VENV_SEED", "0"))
    }

    pub(super) async fn default_index(&self) -> Result<&str> {
        let addresses = self.installer.python_index().addresses().await?;
        Ok(addresses.last().map_or("", |address| address.as_str()))
    }
}

fn contents(id: &PackageId, files: &Path) -> Result<Contents> {
    let is_own = |folder: &PathBuf| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let project = name.strip_suffix(".dist-info").and_then(|name| name.rsplit_once('-'));
        project.is_some_and(|(name, _)| {
            PackageId::new(Registry::Pypi, name).is_ok_and(|own| own == *id)
        })
    };
    let mut installed =
        paths_in(files.join("lib")).flat_map(|python| paths_in(python.join("site-packages")));
    let not_found = || Failure::new(Reason::Internal, "uv installed something else");
    let info = installed.find(is_own).ok_or_else(not_found)?;

    let listed = String::from_utf8_lossy(&read_package_file(info.join("RECORD"))?).into_owned();
    let names =
        listed.lines().filter_map(|line| line.strip_prefix("../../../bin/")?.split(',').next());
    let mut programs: BTreeMap<_, _> = (names.filter(|name| !name.contains('/')))
        .map(|name| (name.to_owned(), Path::new("bin").join(name)))
        .collect();
    // `python -m` is how some packages are documented to start.
    let module = id.name().replace('-', "_");
    if programs.is_empty()
        && listed.lines().any(|line| line.starts_with(&format!("{module}/__main__.py,")))
    {
        programs.insert(module, PathBuf::new());
    }
    let metadata = info.join("METADATA");
    let release = read_core_metadata(&String::from_utf8_lossy(&read_package_file(&metadata)?));
    Ok(Contents {
        programs: ranked_programs(id, programs),
        runtime: release.ok().and_then(|release| release.runtime),
        readme: metadata.strip_prefix(files).ok().map(Path::to_owned),
        built: false,
    })
}
