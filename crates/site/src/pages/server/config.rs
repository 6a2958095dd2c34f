//! The lines that add a server to a client.

use serde_json::json;
use tooltally_census::report::{ServerDetails, TargetDetails};
use tooltally_census::{Outcome, PackageId, Reason, Registry, Setup, Target, Transport};

use super::checks::had_own_arguments;

const MAX_VARIABLES: usize = 20;

/// An `mcpServers` entry for the best of a server's packages and addresses. Every value that the
/// user must supply is written `<NAME>`. `documented` is what the README says of the first package.
pub(super) fn snippet(
    title: &str,
    details: &ServerDetails<'_>,
    documented: Option<&Setup>,
) -> Option<String> {
    let usable = details.targets.iter().filter(|target| is_usable(target));
    let best = usable.min_by_key(|target| target.status)?;
    let members = match best.target.package() {
        Some(package) => {
            let is_first = details.entry.packages().next() == Some(package);
            let declares_nothing = best.target.setup == Setup::default();
            let documented = documented.filter(|_| is_first && declares_nothing);
            command(package, best, documented.unwrap_or(&best.target.setup))
        }
        None => address(best),
    };
    let name = title.to_ascii_lowercase();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.take(4).collect::<Vec<_>>().join("-");
    let name = if name.is_empty() { "server" } else { &name };
    let members = members.join(",\n      ");
    Some(format!("{{\n  \"mcpServers\": {{\n    \"{name}\": {{\n      {members}\n    }}\n  }}\n}}"))
}

/// Anybody can publish under a name that does not exist, so readers are never told to run one.
fn is_usable(details: &TargetDetails<'_>) -> bool {
    let outcome = details.observation.as_ref().map(|dated| dated.observation.outcome());
    !matches!(outcome, Some(Outcome::NotOnNpm | Outcome::NotOnPypi | Outcome::NoCommand))
        && matches!(details.target.skip, None | Some(Reason::Disabled))
}

fn command(package: &PackageId, details: &TargetDetails<'_>, setup: &Setup) -> Vec<String> {
    let seen = details.observation.as_ref().map(|dated| &dated.observation);
    let version = seen.and_then(|seen| seen.version.as_deref());
    let version =
        version.filter(|&version| Target::package(package.clone(), Some(version)).is_ok());
    let spec = [package.name()].into_iter().chain(version).collect::<Vec<_>>().join("@");
    let (program, mut args) = match package.registry() {
        Registry::Npm => ("npx", vec!["-y", &spec]),
        Registry::Pypi => ("uvx", vec![spec.as_str()]),
    };
    let reason = seen.map(|seen| seen.reason);
    let wants_arguments = matches!(reason, Some(Reason::NeedsArgument | Reason::NeedsSubcommand));
    let documented =
        setup.arguments.first().filter(|_| wants_arguments || had_own_arguments(details));
    args.extend(documented.unwrap_or(&details.target.fixed_arguments).iter().map(String::as_str));
    let args: Vec<_> = args.iter().map(|arg| json!(arg).to_string()).collect();

    let required = setup.variables.iter().filter(|variable| variable.required);
    let asked = seen.iter().flat_map(|seen| &seen.evidence.variables);
    let variables = placeholders("env", required.map(|variable| &variable.name).chain(asked));
    let start = [format!("\"command\": \"{program}\""), format!("\"args\": [{}]", args.join(", "))];
    start.into_iter().chain(variables).collect()
}

fn address(details: &TargetDetails<'_>) -> Vec<String> {
    let listed = details.target.remote.as_ref();
    let handshake = details.observation.as_ref().and_then(|d| d.observation.handshake.as_ref());
    let is_sse = handshake.map(|handshake| handshake.transport == Transport::Sse);
    let kind =
        if is_sse.or(listed.map(|remote| remote.sse)) == Some(true) { "sse" } else { "http" };
    let headers =
        placeholders("headers", listed.iter().flat_map(|remote| &remote.required_headers));
    let start = [format!("\"type\": \"{kind}\""), format!("\"url\": {}", json!(details.target.id))];
    start.into_iter().chain(headers).collect()
}

/// A JSON member such as `"env": {"KEY": "<KEY>"}`, or `None` if there are no names.
fn placeholders<'a>(key: &str, names: impl Iterator<Item = &'a String>) -> Option<String> {
    let names: std::collections::BTreeSet<_> = names.take(MAX_VARIABLES).collect();
    let blank = |name| format!("\n        {}: {}", json!(name), json!(format!("<{name}>")));
    let lines: Vec<_> = names.into_iter().map(blank).collect();
    (!lines.is_empty()).then(|| format!("\"{key}\": {{{}\n      }}", lines.join(",")))
}
