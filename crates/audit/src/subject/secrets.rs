//! The values of a server's entry that must not be shown.

use std::path::{Path, PathBuf};

use tooltally_core::{Secrets, Target, client_config::Server, holds_a_credential, launch::Launch};

/// Adds all that a server is given. Relative file names are looked for in `workspace`.
pub(super) fn add_given(secrets: &mut Secrets, server: &Server, workspace: &Path) {
    let folders = folders(server, workspace);
    let is_file = |name: &str| folders.iter().any(|folder| folder.join(name).exists());
    secrets.add_arguments(arguments(server), is_file);
    for (name, value) in named_values(server) {
        secrets.add_named(name, value, is_file);
    }
    match (&server.launch, server.target()) {
        (Launch::Package(package), _) => {
            let addresses = package.with.iter().filter(|requirement| requirement.contains('/'));
            addresses.for_each(|requirement| secrets.add_named("", requirement, is_file));
        }
        // A whole command line in `command` that begins with a path is taken for one path.
        (Launch::Local { program, .. }, _) if is_file(program) => {}
        (Launch::Local { program, .. }, _) => {
            secrets.add_arguments(&Vec::from_iter(program.split_whitespace().skip(1)), is_file);
        }
        (_, Some(Target::Url(url))) => secrets.add_url(&url),
        _ => {}
    }
}

/// Adds the values that a server was not given. It may still find them elsewhere and print them.
pub(super) fn add_withheld(secrets: &mut Secrets, server: &Server, given: &Server) {
    let is_withheld = |pair: &(&String, &String)| named_values(given).all(|other| other != *pair);
    named_values(server).filter(is_withheld).for_each(|(_, value)| secrets.add_withheld(value));
}

/// Adds those of our own variables that `is_given` accepts.
pub(super) fn add_environment(secrets: &mut Secrets, is_given: impl Fn(&str, &str) -> bool) {
    for (name, value) in std::env::vars_os() {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        if is_given(&name, &value) {
            secrets.add_named(&name, &value, |path| Path::new(path).is_dir());
        }
    }
}

/// Adds the credentials among our own variables, which an unconfined server inherits.
pub(super) fn add_inherited(secrets: &mut Secrets) {
    add_environment(secrets, |name, value| {
        holds_a_credential(name, value) && !value.starts_with('/')
    });
}

pub(super) fn arguments(server: &Server) -> &[String] {
    match &server.launch {
        Launch::Package(package) => &package.args,
        Launch::Local { args, .. } => args,
        Launch::Remote { .. } | Launch::Image { .. } => &[],
    }
}

fn named_values(server: &Server) -> impl Iterator<Item = (&String, &String)> {
    let headers = match &server.launch {
        Launch::Remote { headers, .. } => &headers[..],
        _ => &[],
    };
    server.env.iter().chain(headers.iter().map(|(name, value)| (name, value)))
}

/// Where a relative name may lead: also into a folder that an argument names, as after
/// `uv --directory` or `cd`.
fn folders(server: &Server, workspace: &Path) -> Vec<PathBuf> {
    let start = workspace.join(server.cwd.as_deref().unwrap_or_default());
    let words = arguments(server)
        .iter()
        .flat_map(|argument| argument.split([' ', '=', ';', '"', '\'']).chain([argument.as_str()]));
    let mut folders: Vec<_> = words.map(|word| start.join(word)).filter(|f| f.is_dir()).collect();
    folders.extend([start, workspace.to_owned()]);
    folders.sort_unstable();
    folders.dedup();
    folders
}
