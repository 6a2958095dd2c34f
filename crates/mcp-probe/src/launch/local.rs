//! A command on this machine, made to run from an empty folder.

use std::path::{Path, PathBuf};

use tooltally_core::{Hint, Observation, Outcome, Reason};

use super::{Server, Start};
use crate::pattern::pattern;
use crate::runtime::{self, is_narrow};
use crate::sandbox::{Job, is_system};

/// Files that mark the root of a script's own package, where its dependencies are.
const PACKAGE_MARKERS: [&str; 2] = ["package.json", "pyproject.toml"];

/// Programs that start a project from its folder, with caches in the user's home.
const PROJECT_RUNNERS: &str = "npm npx pnpm yarn bun bunx deno uv uvx pipx poetry pdm cargo go dotnet mvn \
    gradle make just bundle mix nix mise docker podman";

/// A program on this machine. Its arguments are those of the [`Start`].
#[derive(Debug, Clone)]
pub struct LocalCommand {
    /// A name to find on `PATH`, or a path.
    pub program: String,
    /// The folder that relative paths start from.
    pub folder: PathBuf,
    /// The folder that the server may read, unless it is so wide as to hold the home or the
    /// temporary folder.
    pub project: PathBuf,
}

pub(super) struct Located {
    name: [String; 1],
    folder: PathBuf,
    job: Job,
    trusted: bool,
    /// Whether it finds what to start through its working folder.
    is_runner: bool,
}

impl LocalCommand {
    pub(super) async fn locate(&self, start: &Start) -> Result<Located, Box<Observation>> {
        let [folder, project] = [&self.folder, &self.project]
            .map(|path| path.canonicalize().unwrap_or_else(|_| path.clone()));
        let program = match self.program.contains('/') {
            true => std::path::absolute(folder.join(&self.program)).ok().filter(|p| p.is_file()),
            false => runtime::find(&self.program).await,
        };
        let missing = |detail: &str, hint: &str| {
            let mut missing = Observation::new(Reason::NoProgram).with_detail(detail);
            missing.hint = Some(Hint::Text(hint.into()));
            Err(Box::new(missing))
        };
        let Some(program) = program else {
            let detail = format!("there is no program {:?} on this machine", self.program);
            return missing(&detail, "install it, or correct the command");
        };
        if !runtime::is_executable(&program) {
            let detail = format!("{:?} is not executable", self.program);
            return missing(&detail, "run `chmod +x` on it, or name its interpreter");
        }
        let script = start.args.first().filter(|arg| is_script_name(arg.as_ref()));
        if script.is_some_and(|script| !script.starts_with('-') && !folder.join(script).exists()) {
            let detail = "there is no file by the name of its script";
            return missing(detail, "build it, or correct the path");
        }

        let mut job = Job::new(&program);
        let interpreter = match runtime::interpreter_of(&program) {
            Some(path) if path.starts_with('/') => Some(path.into()),
            Some(name) if !name.contains('/') => runtime::find(&name).await,
            _ => None,
        };
        interpreter.iter().for_each(|interpreter| job.allow_runtime(interpreter));
        let before = job.readable.clone();
        job.allow_runtime(&program);
        if !runtime::is_interpreter(&program) {
            let own_folders = job.readable.iter().filter(|path| !before.contains(path));
            job.users_files.extend(own_folders.filter(|path| !is_system(path)).cloned());
        }
        allow_file(&mut job, &program);
        if is_narrow(&project) {
            job.allow_users_files(project.clone());
        }
        let name = program.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let is_runner = PROJECT_RUNNERS.split_whitespace().any(|runner| runner == name)
            || name.ends_with("sh") && start.args.first().is_some_and(|first| first.ends_with('c'));
        Ok(Located { is_runner, name: [name], folder, job, trusted: start.trusted })
    }
}

impl Server for Located {
    fn programs(&self) -> &[String] {
        &self.name
    }

    fn job(&self, _program: &str, args: &[String]) -> Job {
        let mut job = self.job.clone();
        if self.trusted {
            return Job { cwd: Some(self.folder.clone()), args: args.to_vec(), ..job };
        }
        for (index, arg) in args.iter().enumerate() {
            let (option, value) = match arg.split_once('=') {
                Some((option, value)) if option.starts_with('-') => (&arg[..=option.len()], value),
                _ => ("", arg.as_str()),
            };
            let path = self.folder.join(value);
            if index > 0 && args[index - 1] == "-m" && self.name[0].starts_with("python") {
                // Python looks for a module in the working folder, which is no longer the project.
                job = job.env("PYTHONPATH", &self.folder).args([arg]);
            // A bare word such as `start` may be a subcommand that a folder happens to share.
            } else if path.is_file() || value.contains(['/', '.']) && path.exists() {
                allow_file(&mut job, &path);
                let path: PathBuf = path.components().collect();
                job.args.push(format!("{option}{}", path.display()));
            } else {
                job.args.push(arg.clone());
            }
        }
        job
    }

    async fn repair(&mut self, failure: &mut Observation) -> bool {
        let was_blamed =
            failure.outcome() == Outcome::NoAnswer || failure.reason == Reason::NeedsFile;
        let needs_folder = || self.is_runner || self.misses_its_folder(&failure.evidence.stderr);
        if !self.trusted && was_blamed && needs_folder() {
            failure.set_reason(Reason::SandboxRefused);
            failure.hint = Some(Hint::RunUnconfined);
        }
        false
    }
}

impl Located {
    /// Whether it failed to find a file in the scratch folder that exists in its real folder.
    fn misses_its_folder(&self, stderr: &str) -> bool {
        let complaint = pattern!(
            r#"(?i)(?:no such file|not find|not found)[^\n]*?['"](?:/scratch/)?([^/'"\n][^'"\n]*)['"]"#
        );
        complaint.captures_iter(stderr).any(|found| self.folder.join(&found[1]).exists())
    }
}

/// Lets the job read a file and, when it is a script, the package that it belongs to.
fn allow_file(job: &mut Job, file: &Path) {
    let Some(real) = file.canonicalize().ok().filter(|real| real.is_file()) else { return };
    let is_script = runtime::interpreter_of(&real).is_some() || is_script_name(&real);
    let is_root =
        |folder: &&Path| PACKAGE_MARKERS.iter().any(|marker| folder.join(marker).is_file());
    let mut folders = real.ancestors().skip(1).take_while(|folder| is_script && is_narrow(folder));
    let modules = folders.clone().filter(|folder| folder.ends_with("node_modules")).last();
    let package = modules.or_else(|| folders.find(is_root)).map(Path::to_owned);
    let as_written = Some(file.components().collect()).filter(|_| !file.iter().any(|p| p == ".."));
    for path in package.into_iter().chain(as_written).chain([real]) {
        job.allow_users_files(path);
    }
}

fn is_script_name(file: &Path) -> bool {
    file.extension()
        .is_some_and(|kind| ["js", "mjs", "cjs", "ts", "py"].iter().any(|known| kind == *known))
}
