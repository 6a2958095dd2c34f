//! What must be readable for a runtime to run confined.

use std::fs;
use std::path::{Path, PathBuf};

use super::Job;
use crate::files::entries_in;
use crate::runtime::{is_interpreter, is_narrow, stem};

/// What an installed runtime needs of its prefix. The rest can be private, as in `~/.cargo`.
const PREFIX_PARTS: [&str; 6] = ["bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg"];

impl Job {
    /// Lets the job run `program`, with the libraries installed beside it.
    pub(crate) fn allow_runtime(&mut self, program: &Path) {
        // Each hop matters: a virtual environment's `python` is a link to a link.
        let hops = std::iter::successors(Some(program.to_owned()), |hop| {
            Some(hop.parent()?.join(fs::read_link(hop).ok()?))
        });
        for hop in hops.take(16).chain(program.canonicalize()) {
            let Some((folder, name)) = hop.parent().zip(hop.file_name()) else { continue };
            // Allow both the canonical folder and the path as written, which a link may use.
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

/// In a shared prefix such as `~/.local`, a runtime needs only the libraries named after it.
fn own_libraries(prefix: &Path, program: &Path) -> Vec<PathBuf> {
    let is_own = |library: &fs::DirEntry| {
        let name = library.file_name();
        let name = name.to_string_lossy();
        is_interpreter(program) && name.trim_start_matches("lib").starts_with(stem(program))
    };
    entries_in(prefix.join("lib")).filter(is_own).map(|library| library.path()).collect()
}
