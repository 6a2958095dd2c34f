//! Finds the package, image or URL that a command such as `npx` or `docker run` starts.

mod container;
mod debug;
pub(crate) mod flags;
pub(crate) mod node;
pub(crate) mod python;
pub(crate) mod shell;

use crate::{PackageId, Registry, Target};

/// Wrappers nest two or three deep in practice, as in `cmd /c npx mcp-remote`.
const MAX_WRAPPERS: usize = 8;

/// What a command line starts.
#[derive(Clone, PartialEq, Eq)]
pub enum Launch {
    /// A package from a registry.
    Package(PackageLaunch),
    /// A remote server.
    Remote {
        /// Its address as written. It may hold a secret, or a variable that has no value.
        url: String,
        /// The headers to send.
        headers: Vec<(String, String)>,
        /// Whether it is declared to use the old HTTP+SSE transport. This is only a hint.
        sse: bool,
    },
    /// A container image.
    Image {
        /// Its name, without tag or digest.
        name: String,
        /// Its tag or digest.
        version: Option<String>,
    },
    /// A program on this machine, or a launcher given a path or a repository.
    Local {
        /// The program's name or path.
        program: String,
        /// Its arguments.
        args: Vec<String>,
    },
}

/// A package that a launcher fetches and starts.
#[derive(Clone, PartialEq, Eq)]
pub struct PackageLaunch {
    /// Which package.
    pub id: PackageId,
    /// The exact version, tag or range as written. `None` is the latest.
    pub version: Option<String>,
    /// The program to start, when it is named apart from the package.
    pub program: Option<String>,
    /// The program's arguments.
    pub args: Vec<String>,
    /// Python extras of the package.
    pub extras: Vec<String>,
    /// Other packages that are installed beside it.
    pub with: Vec<String>,
    /// Whether the command line names a registry of its own.
    pub own_registry: bool,
}

impl PackageLaunch {
    fn new(id: PackageId, version: Option<&str>) -> Self {
        Self {
            id,
            version: version.filter(|v| !matches!(*v, "" | "latest" | "*")).map(str::to_owned),
            program: None,
            args: Vec::new(),
            extras: Vec::new(),
            with: Vec::new(),
            own_registry: false,
        }
    }

    /// The package at its version or tag, or `None` when [`Self::version`] is a range.
    pub fn target(&self) -> Option<Target> {
        Target::package(self.id.clone(), self.version.as_deref()).ok()
    }

    /// Whether a new release can change what runs.
    pub fn floats(&self) -> bool {
        self.version.as_deref().is_none_or(|version| match self.id.registry() {
            Registry::Npm => semver::Version::parse(version.trim_start_matches('v')).is_err(),
            Registry::Pypi => version.parse::<pep440_rs::Version>().is_err(),
        })
    }
}

/// A command line, with its wrappers taken off.
#[derive(Clone, PartialEq, Eq)]
pub struct Command {
    /// What is started.
    pub launch: Launch,
    /// The variables that the command line itself sets.
    pub variables: Vec<(String, String)>,
}

impl Command {
    /// Reads a program and its arguments. `None` means that there is no program.
    ///
    /// ```
    /// # use tooltally_core::launch::{Command, Launch};
    /// let words = ["cmd", "/c", "npx", "-y", "tides@1.2.0", "--metric"].map(String::from);
    /// let Launch::Package(package) = Command::read(&words).unwrap().launch else { panic!() };
    /// assert_eq!(package.target().unwrap().to_string(), "npm:tides@1.2.0");
    /// assert_eq!(package.args, ["--metric"]);
    /// ```
    pub fn read(words: &[String]) -> Option<Self> {
        let (mut words, mut variables) = (words.to_vec(), Vec::new());
        for _ in 0..MAX_WRAPPERS {
            let assigned = words.iter().map_while(|word| assignment(word));
            let assigned: Vec<_> = assigned.map(|(name, v)| (name.into(), v.into())).collect();
            words.drain(..assigned.len());
            variables.extend(assigned);
            let (program, args) = words.split_first()?;
            match shell::unwrap(&program_name(program), args) {
                Some(inner) if !inner.is_empty() => words = inner,
                _ => break,
            }
        }
        let (program, args) = words.split_first()?;
        let name = program_name(program);
        let launch = node::read(&name, args)
            .or_else(|| python::read(&name, args))
            .or_else(|| container::read(&name, args))
            .unwrap_or_else(|| Launch::Local { program: program.clone(), args: args.to_vec() });
        Some(Self { launch, variables })
    }
}

/// `C:\Program Files\nodejs\NPX.cmd` is `npx`.
pub(crate) fn program_name(program: &str) -> String {
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program).trim().to_ascii_lowercase();
    let stem = [".exe", ".cmd", ".bat", ".ps1"].iter().find_map(|end| name.strip_suffix(end));
    stem.unwrap_or(&name).to_owned()
}

/// Whether a word is a program that fetches and starts packages or images.
#[cfg(any(feature = "client-config", feature = "readme"))]
pub(crate) fn is_launcher(word: &str) -> bool {
    const LAUNCHERS: &str = "npx npm bunx bun pnpx pnpm yarn deno uvx uv pipx docker podman";
    flags::among(LAUNCHERS)(&program_name(word))
}

/// Splits `NAME=value`.
pub(crate) fn assignment(word: &str) -> Option<(&str, &str)> {
    word.split_once('=').filter(|(name, _)| is_identifier(name))
}

pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// The words after a subcommand such as `tool run`, if that is what they start with.
fn after<'a>(args: &'a [String], subcommand: &[&str]) -> Option<&'a [String]> {
    args.split_at_checked(subcommand.len()).filter(|(head, _)| *head == subcommand).map(|(_, r)| r)
}
