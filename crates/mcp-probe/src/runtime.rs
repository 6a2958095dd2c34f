//! Finds programs, and what must be readable for them to run confined.

use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use std::{env, fs};

use crate::sandbox::Job;

/// What an installed runtime needs of its prefix. The rest can be private, as in `~/.cargo`.
const PREFIX_PARTS: [&str; 6] = ["bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg"];
const QUESTION_DEADLINE: Duration = Duration::from_secs(60);

pub(crate) fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Every program of this name on our `PATH`. Relative folders there could be a stranger's.
pub(crate) fn all_on_path(name: &str) -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join(name)).filter(|program| is_executable(program)).collect()
}

pub(crate) fn on_path(name: &str) -> Option<PathBuf> {
    all_on_path(name).into_iter().next()
}

/// The interpreter that a script's `#!` line names: a path, or a name for `env` to look up.
pub(crate) fn interpreter_of(script: &Path) -> Option<String> {
    let head = head_of(script);
    let mut words = head.strip_prefix("#!")?.lines().next()?.split_whitespace();
    match words.next()? {
        env if env.ends_with("/env") => {
            words.find(|word| !word.starts_with('-') && !word.contains('='))
        }
        path => Some(path),
    }
    .map(str::to_owned)
}

/// The first bytes of a file, or nothing when it cannot be read.
pub(crate) fn head_of(file: &Path) -> String {
    let mut head = Vec::new();
    if file.is_file() {
        let _ = fs::File::open(file).and_then(|file| file.take(512).read_to_end(&mut head));
    }
    String::from_utf8_lossy(&head).into_owned()
}

/// What one of the machine's own programs prints. It runs in `/`, away from any project's files.
pub(crate) async fn ask(program: &Path, args: &[&str]) -> Option<String> {
    let mut command = tokio::process::Command::new(program);
    command.args(args).current_dir("/").stdin(Stdio::null()).kill_on_drop(true);
    let output = tokio::time::timeout(QUESTION_DEADLINE, command.output()).await.ok()?.ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Whether a program is Node or Python, whose folders hold the runtime's files and not the user's.
pub(crate) fn is_interpreter(program: &Path) -> bool {
    matches!(stem(program), "node" | "python")
}

/// A program's name without its version: `python` for `python3.12`.
fn stem(program: &Path) -> &str {
    let name = program.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

/// Whether a folder can be shown without showing the user's or other programs' files too.
pub(crate) fn is_narrow(folder: &Path) -> bool {
    let home = env::home_dir();
    let local = home.as_ref().map(|home| home.join(".local"));
    let shared =
        home.into_iter().chain(local).chain([env::temp_dir(), "/tmp".into(), "/home".into()]);
    let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    !shared.flat_map(|path| path.canonicalize()).any(|path| path.starts_with(&folder))
}

/// What a runtime needs of a prefix that it shares, as `~/.local`: the libraries named after it.
fn own_libraries(prefix: &Path, program: &Path) -> Vec<PathBuf> {
    let libraries = prefix.join("lib").read_dir().into_iter().flatten().flatten();
    let is_own = |library: &fs::DirEntry| {
        let name = library.file_name();
        let name = name.to_string_lossy();
        is_interpreter(program) && name.trim_start_matches("lib").starts_with(stem(program))
    };
    libraries.filter(is_own).map(|library| library.path()).collect()
}

/// A program on our `PATH`. A version manager's shim needs the real home, so for Node and Python
/// this finds the interpreter behind it.
pub(crate) async fn find(name: &str) -> Option<PathBuf> {
    let is_python = name
        .strip_prefix("python")
        .is_some_and(|v| v.chars().all(|c| c.is_ascii_digit() || c == '.'));
    let (stem, question): (_, &[&str]) = match name {
        "node" => ("node", &["-p", "process.execPath"]),
        _ if is_python => ("python", &["-I", "-c", "import sys; print(sys.executable)"]),
        _ => return on_path(name),
    };
    for program in all_on_path(name) {
        let real_name =
            program.canonicalize().ok().and_then(|real| Some(real.file_name()?.to_owned()));
        let is_real = real_name.is_some_and(|real| real.to_string_lossy().starts_with(stem));
        if is_real && interpreter_of(&program).is_none() {
            return Some(program);
        }
        if let Some(real) = ask(&program, question).await {
            return Some(real.into());
        }
    }
    None
}

impl Job {
    /// Lets the job run `program`, with the libraries installed beside it.
    pub fn allow_runtime(&mut self, program: &Path) {
        // Each hop matters: a virtual environment's `python` is a link to a link.
        let hops = std::iter::successors(Some(program.to_owned()), |hop| {
            Some(hop.parent()?.join(fs::read_link(hop).ok()?))
        });
        for hop in hops.take(16).chain(program.canonicalize()) {
            let Some((folder, name)) = hop.parent().zip(hop.file_name()) else { continue };
            // As written, since a link may lead through it, and as it really is.
            let written = Some(folder.to_owned()).filter(|f| !f.iter().any(|part| part == ".."));
            for folder in written.into_iter().chain(folder.canonicalize()) {
                let Some(prefix) = folder.parent().filter(|_| folder.ends_with("bin")) else {
                    self.readable.push(folder.join(name));
                    continue;
                };
                if is_narrow(prefix) {
                    self.readable.extend(PREFIX_PARTS.map(|part| prefix.join(part)));
                } else {
                    self.readable.push(folder.join(name));
                    self.readable.extend(own_libraries(prefix, &hop));
                }
                if !self.path.contains(&folder) {
                    self.path.push(folder);
                }
            }
        }
        self.readable.sort();
        self.readable.dedup();
    }
}
