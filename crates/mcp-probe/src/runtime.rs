//! Finds the machine's programs.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use tooltally_core::limited;
use tooltally_net::program::ask;

pub(crate) fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Every program of this name on our `PATH`. Relative folders are skipped as untrusted.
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
    let read = || limited::head(fs::File::open(file).ok()?, 512).ok();
    String::from_utf8_lossy(&file.is_file().then(read).flatten().unwrap_or_default()).into_owned()
}

/// Whether a program is Node or Python, whose folders hold the runtime's files and not the user's.
pub(crate) fn is_interpreter(program: &Path) -> bool {
    matches!(stem(program), "node" | "python")
}

/// A program's name without its version: `python` for `python3.12`.
pub(crate) fn stem(program: &Path) -> &str {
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

/// A program on our `PATH`. A version manager's shim needs the real home, so for Node and Python
/// this finds the interpreter behind it.
pub(crate) async fn find(name: &str) -> Option<PathBuf> {
    let version = name.strip_prefix("python");
    let is_python = version.is_some_and(|v| v.chars().all(|c| c.is_ascii_digit() || c == '.'));
    let (stem, question): (_, &[&str]) = match name {
        "node" => ("node", &["-p", "process.execPath"]),
        _ if is_python => ("python", &["-I", "-c", "import sys; print(sys.executable)"]),
        _ => return on_path(name),
    };
    for program in all_on_path(name) {
        let real = program.canonicalize().unwrap_or_default();
        let is_real = real.file_name().is_some_and(|name| name.to_string_lossy().starts_with(stem));
        if is_real && interpreter_of(&program).is_none() {
            return Some(program);
        }
        if let Ok(real) = ask(&program, question).await {
            return Some(real.into());
        }
    }
    None
}
