//! Decides what to start for an entry, and with which values.

use std::path::{Path, PathBuf};

use tooltally_core::client_config::{ConfigEntry, EntryError, Server};
use tooltally_core::launch::{Command, Launch};
use tooltally_core::{Hint, Observation, Reason, Registry, Secrets, Target};
use tooltally_mcp_probe::Request;
use tooltally_mcp_probe::http::Remote;
use tooltally_mcp_probe::launch::{LocalCommand, Start};
use tooltally_mcp_probe::placeholder::fill_references;

use super::{Action, Subject, SubjectEntry, secrets, withheld::Withheld};
use crate::error::{Error, Result};

/// The sandbox sets these, and another value would point outside it.
const SET_BY_THE_SANDBOX: [&str; 3] = ["HOME", "PATH", "TMPDIR"];

impl Subject {
    /// A command that the user typed. A launcher such as `npx` cannot download inside the sandbox,
    /// so the package that it names is installed and started instead.
    pub fn of_command(words: &[String]) -> Result<Self> {
        let Command { launch, variables } = Command::read(words).ok_or(Error::NoProgram)?;
        let server = Server {
            launch,
            env: variables.into_iter().collect(),
            env_file: None,
            cwd: None,
            timeout: None,
            referenced: Vec::new(),
            unresolved: Vec::new(),
        };
        let workspace = std::env::current_dir()
            .map_err(|error| Error::Read("the current folder".into(), error))?;
        let mut secrets = Secrets::default();
        secrets::add_given(&mut secrets, &server, &workspace);
        Ok(Subject::new(server.id(), of_server(server, &workspace), secrets))
    }

    /// `written` and `real` are one entry, without and with the values of the variables it refers to.
    pub(crate) fn of_entry(
        workspace: &Path,
        written: ConfigEntry,
        real: ConfigEntry,
        with_credentials: bool,
    ) -> Subject {
        let mut entry = SubjectEntry::new(written.name, written.disabled, workspace);
        let (written, mut real) = match (written.server, real.server) {
            (Ok(written), Ok(real)) => (written, real),
            (Err(error), _) | (_, Err(error)) => {
                let reason = match error {
                    _ if entry.disabled => Reason::Disabled,
                    EntryError::ProvidedElsewhere => Reason::UnsupportedForm,
                    _ => Reason::NoStartCommand,
                };
                let mut seen = Observation::new(reason).with_detail(error.to_string());
                if reason == Reason::NoStartCommand {
                    seen.hint = Some(Hint::Text("correct the entry".into()));
                }
                let subject = Self::new(None, Action::Settled(Box::new(seen)), Secrets::default());
                return Self { entry: Some(Box::new(entry)), ..subject };
            }
        };
        if let Some(file) = env_files(&real, workspace).into_iter().find(|file| file.is_file()) {
            for (name, value) in dotenvy::from_path_iter(file).into_iter().flatten().flatten() {
                real.env.entry(name).or_insert(value);
            }
        }
        entry.learn(&written);
        let (id, mut secrets) = (written.id(), Secrets::default());
        let mut server = if with_credentials { real.clone() } else { written };
        if with_credentials {
            let is_referenced = |name: &str, _: &str| real.referenced.iter().any(|n| n == name);
            secrets::add_environment(&mut secrets, is_referenced);
        } else {
            entry.withheld = Withheld::withhold_credentials(&mut server, &real);
            secrets::add_withheld(&mut secrets, &real, &server);
        }
        secrets::add_given(&mut secrets, &entry.withheld.without_placeholders(&server), workspace);
        // Only the client can supply an input. A variable may be set for the client, so it counts
        // as missing only when real values were asked for.
        let is_missing = |name: &&String| with_credentials || name.contains([':', '.']);
        entry.missing = server.unresolved.iter().filter(is_missing).cloned().collect();
        entry.withheld.fill_references(&mut server);
        let action = if entry.disabled {
            Action::Settled(Box::new(Observation::new(Reason::Disabled)))
        } else {
            of_server(server, workspace)
        };
        Self { entry: Some(Box::new(entry)), ..Self::new(id, action, secrets) }
    }
}

/// Where an entry's `envFile` may be. Clients differ on the folder that its path starts from.
pub(crate) fn env_files(server: &Server, workspace: &Path) -> Vec<PathBuf> {
    let Some(file) = &server.env_file else { return Vec::new() };
    let start = workspace.join(server.cwd.as_deref().unwrap_or_default());
    let in_home = file.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    [workspace.join(file), start.join(file)].into_iter().chain(in_home).collect()
}

fn of_server(server: Server, workspace: &Path) -> Action {
    let settled = |reason, detail: String| {
        Action::Settled(Box::new(Observation::new(reason).with_detail(detail)))
    };
    let (target, Server { launch, mut env, cwd, unresolved, .. }) = (server.target(), server);
    let folder = workspace.join(cwd.unwrap_or_default());
    env.retain(|name, _| !SET_BY_THE_SANDBOX.contains(&name.as_str()));
    let is_unknown = |text: &str| fill_references(text, &unresolved) != text;
    match (launch, target) {
        (Launch::Image { .. }, _) => {
            let why = "it is a container image, which tooltally does not start";
            settled(Reason::UnsupportedForm, why.into())
        }
        (Launch::Remote { url, headers, .. }, Some(Target::Url(parsed))) if !is_unknown(&url) => {
            Action::Probe(Request::Remote(Remote { headers, ..Remote::typed(parsed) }))
        }
        (Launch::Remote { .. }, _) if unresolved.is_empty() => {
            settled(Reason::NoStartCommand, EntryError::NotHttp.to_string())
        }
        (Launch::Remote { .. }, _) => {
            settled(Reason::NeedsVariable, format!("its address needs {}", unresolved.join(", ")))
        }
        (Launch::Local { program, .. }, _) if is_unknown(&program) => {
            settled(Reason::NeedsVariable, format!("its command needs {}", unresolved.join(", ")))
        }
        (Launch::Local { program, args }, _) => Action::Probe(Request::Command {
            command: LocalCommand { program, folder, project: workspace.to_owned() },
            start: Box::new(Start { args, env, ..Start::default() }),
        }),
        (Launch::Package(package), _) => {
            // A package starts in an empty folder, so relative paths must be made absolute.
            let absolute = |arg: String| match folder.join(&arg) {
                path if arg.contains('/') && path.exists() => {
                    path.components().collect::<PathBuf>().display().to_string()
                }
                _ => arg,
            };
            for value in env.values_mut().filter(|value| value.starts_with('.')) {
                *value = absolute(std::mem::take(value));
            }
            let extras = (!package.extras.is_empty())
                .then(|| format!("{}[{}]", package.id.name(), package.extras.join(",")));
            let extra_requirements = match package.id.registry() {
                Registry::Npm => Vec::new(),
                Registry::Pypi => extras.into_iter().chain(package.with).collect(),
            };
            let start = Start {
                args: package.args.into_iter().map(absolute).collect(),
                env,
                program: package.program,
                extra_requirements,
                ..Start::default()
            };
            let (id, version) = (package.id, package.version);
            Action::Probe(Request::Package { id, version, start: Box::new(start) })
        }
    }
}
