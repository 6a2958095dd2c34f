//! How the library starts the child processes that it needs.

use std::path::PathBuf;
use std::process::Command;
use std::{env, io};

use serde::{Deserialize, Serialize};

/// A program of the caller's that hands over to one of this library's entry points, usually the
/// caller's own binary with a hidden subcommand.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Helper {
    /// The program's absolute path.
    pub program: PathBuf,
    /// The arguments that select the entry point.
    pub args: Vec<String>,
}

impl Helper {
    /// The running program, with a hidden first argument.
    pub(crate) fn this_program(first: &str) -> io::Result<Self> {
        Ok(Self { program: env::current_exe()?.canonicalize()?, args: vec![first.to_owned()] })
    }

    /// The other arguments of this process, if it was started with that one.
    pub(crate) fn arguments_after(first: &str) -> Option<Vec<String>> {
        let mut args = env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned());
        (args.next()? == first).then(|| args.collect())
    }

    pub(crate) fn command(&self, role: &str) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.args).arg(role);
        command
    }
}
