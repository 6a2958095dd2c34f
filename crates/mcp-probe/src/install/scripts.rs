//! Runs an npm package's install scripts: confined, offline, and in a throwaway copy.

use super::step::read_package_file;
use std::fs;
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::Value;
use tooltally_core::{Observation, Outcome, Reason};
use walkdir::WalkDir;

use super::cache::Lease;
use super::session::{Installed, Session};
use super::step::{self, Failure, Result, blocking};
use crate::sandbox::{Job, SandboxKind};
use crate::{diagnosis::Stage, files::entries_in, runtime};

/// The folders of the installed packages that have an install script, relative to `files`.
fn packages_with_scripts(files: &Path) -> Vec<PathBuf> {
    let (mut found, mut to_search) = (Vec::new(), vec![files.join("node_modules")]);
    while let Some(modules) = to_search.pop() {
        for entry in entries_in(modules).filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir()))
        {
            let folder = entry.path();
            if entry.file_name().to_string_lossy().starts_with('@') {
                to_search.push(folder);
                continue;
            }
            to_search.push(folder.join("node_modules"));
            let manifest = read_package_file(folder.join("package.json")).unwrap_or_default();
            let manifest: Value = tooltally_core::json::from_slice(&manifest).unwrap_or_default();
            let has_script = |name: &&str| manifest["scripts"][name].is_string();
            if ["preinstall", "install", "postinstall"].iter().any(has_script)
                || folder.join("binding.gyp").exists()
            {
                found.extend(folder.strip_prefix(files).map(Path::to_owned));
            }
        }
    }
    found
}

impl Installed<'_> {
    /// Runs the install scripts if they could fix a failed start, and returns whether they ran.
    pub(super) async fn try_scripts(&mut self, failure: &mut Observation) -> bool {
        use Reason::*;
        let could_help = failure.outcome() == Outcome::NoAnswer
            || matches!(
                failure.reason,
                NeedsProgram | NeedsFile | NeedsNetwork | SandboxRefused | NoProgram
            );
        if !could_help || std::mem::replace(&mut self.scripts_tried, true) {
            return false;
        }
        let scripted = packages_with_scripts(&self.lease.files());
        if scripted.is_empty() {
            return false;
        }
        let Failure(of_scripts) =
            match self.session.run_scripts(&self.interpreter, &self.lease).await {
                Ok(copy) => return self.copy.replace(copy).is_none(),
                Err(failure) => failure,
            };
        // Scripts that we could not run explain a missing module only in their own packages.
        let is_named = |package: &PathBuf| {
            failure.evidence.stderr.contains(&format!("{}/", package.display()))
        };
        let is_unrelated = failure.reason == MissingModule && !scripted.iter().any(is_named);
        if !(is_unrelated && of_scripts.outcome() == Outcome::Error) {
            *failure = *of_scripts;
        }
        false
    }
}

impl Session<'_> {
    /// Copies an install, runs the scripts in the copy, and returns the copy.
    async fn run_scripts(&self, node: &Path, original: &Lease) -> Result<Lease> {
        let copy = self.cache.begin(self.id, "scripts")?;
        let (from, to) = (original.files(), copy.files());
        blocking(move || copy_tree(&from, &to)).await?;
        let job = self.rebuild_job(node, &copy.files()).await?;
        let mut result = step::run(&self.sandbox, Stage::Script, job.clone()).await;
        if self.sandbox.kind() == SandboxKind::Landlock {
            // `chmod +x` does nothing under Landlock, so do it from outside and run them again.
            let allow_running = || {
                let files = copy.files();
                blocking(move || make_executable(&files))
            };
            allow_running().await?;
            if result.as_ref().is_err_and(|failure| failure.reason() == Reason::SandboxRefused) {
                result = step::run(&self.sandbox, Stage::Script, job).await;
                allow_running().await?;
            }
        }
        result.map(|()| copy)
    }

    async fn rebuild_job(&self, node: &Path, copy: &Path) -> Result<Job> {
        let real_node = node.canonicalize()?;
        let beside_node = Some(real_node.with_file_name("npm")).filter(|npm| npm.exists());
        let npm = beside_node.or_else(|| runtime::on_path("npm"));
        let npm = npm.ok_or_else(|| Failure::missing("npm"))?;
        let mut job =
            Job { cwd: Some(copy.to_owned()), writable: vec![copy.to_owned()], ..Job::new(&npm) }
                .args(["rebuild", "--ignore-scripts=false", "--offline", "--no-update-notifier"])
                .args(["--loglevel=error", "--logs-max=0", "--globalconfig=/nonexistent/npmrc"])
                .env("JOBS", "2");
        // Without the headers at hand, node-gyp would try to download them.
        let prefix = real_node.ancestors().nth(2);
        if let Some(prefix) = prefix.filter(|prefix| prefix.join("include/node").is_dir()) {
            job = job.env("npm_config_nodedir", prefix);
        }
        job.allow_runtime(node);
        job.allow_runtime(&npm);
        let npm_package = npm.canonicalize()?.ancestors().nth(2).map(Path::to_owned);
        job.readable.extend(npm_package.filter(|folder| folder.ends_with("npm")));
        if let Ok(python) = self.python().await {
            job.allow_runtime(python);
        }
        Ok(job)
    }
}

/// A real copy: the originals are hard links into the shared downloads.
fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    for entry in WalkDir::new(from).min_depth(1) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        match entry.file_type() {
            kind if kind.is_dir() => fs::create_dir(target)?,
            kind if kind.is_symlink() => symlink(fs::read_link(entry.path())?, target)?,
            _ => drop(fs::copy(entry.path(), target)?),
        }
    }
    Ok(())
}

fn make_executable(root: &Path) -> io::Result<()> {
    for entry in WalkDir::new(root).follow_root_links(false).into_iter().flatten() {
        let file = entry.metadata()?;
        if file.is_file() && file.nlink() == 1 && file.mode() & 0o100 == 0 {
            fs::set_permissions(entry.path(), PermissionsExt::from_mode(0o755))?;
        }
    }
    Ok(())
}
