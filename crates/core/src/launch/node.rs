//! `npx` and its relatives, and `mcp-remote`.

use super::flags::{Flags, among};
use super::{Launch, PackageLaunch, after};
use crate::{PackageId, Registry};

const VALUE_FLAGS: &str = "-p --package -c --call --registry --cache --prefix --userconfig -w \
    --workspace --loglevel --node-options --shell --script-shell --reporter --allow-build --config";

/// Packages that run a script. In `npx tsx server.ts`, the server is the script, not `tsx`.
const INTERPRETERS: &str = "tsx ts-node vite-node esno jiti node bun deno nodemon dotenv-cli \
    @dotenvx/dotenvx env-cmd cross-env";

pub(super) fn read(launcher: &str, args: &[String]) -> Option<Launch> {
    let takes_value = among(VALUE_FLAGS);
    let leading = Flags::read(args, &takes_value);
    let args = match launcher {
        "mcp-remote" => return remote(args),
        "deno" => return deno(args),
        "npx" | "bunx" | "pnpx" => args,
        "npm" => after(leading.rest, &["exec"]).or_else(|| after(leading.rest, &["x"]))?,
        "bun" => after(leading.rest, &["x"])?,
        "pnpm" | "yarn" => after(leading.rest, &["dlx"])?,
        _ => return None,
    };
    let flags = Flags::read(args, &takes_value);
    // These forbid a download, so what runs is the project's own copy.
    if flags.has(&["--no-install", "--no", "-c", "--call"]) {
        return None;
    }
    let (first, mut args) = flags.rest.split_first()?;
    if launcher == "npm" {
        args = after(args, &["--"]).unwrap_or(args);
    }
    let mut named = flags.values(&["-p", "--package"]);
    if named.is_empty() {
        named = leading.values(&["-p", "--package"]);
    }
    let mut package = if named.is_empty() {
        package(first)?
    } else {
        let provides = |spec: &&str| package(spec).is_some_and(|p| p.id.name().ends_with(first));
        let spec = named.remove(named.iter().position(provides).unwrap_or(0));
        PackageLaunch { program: Some(first.clone()), ..package(spec)? }
    };
    let program = package.program.as_deref().unwrap_or(package.id.name());
    if among(INTERPRETERS)(program) {
        return None;
    }
    if package.id.name() == "mcp-remote" {
        return remote(args);
    }
    package.args = args.to_vec();
    package.with = named.into_iter().map(str::to_owned).collect();
    package.own_registry = flags.has(&["--registry"]) || leading.has(&["--registry"]);
    Some(Launch::Package(package))
}

fn deno(args: &[String]) -> Option<Launch> {
    let args = after(args, &["run"]).or_else(|| after(args, &["x"])).unwrap_or(args);
    let (spec, args) = Flags::read(args, among("-c --config")).rest.split_first()?;
    let package = package(spec.strip_prefix("npm:")?)?;
    Some(Launch::Package(PackageLaunch { args: args.to_vec(), ..package }))
}

/// Reads `NAME[@VERSION]`. Paths, archives and repositories are not registry packages.
pub(crate) fn package(spec: &str) -> Option<PackageLaunch> {
    let spec = spec.trim();
    let spec = spec.strip_prefix("npm:").unwrap_or(spec);
    let (name, version) = match spec.rsplit_once('@') {
        Some((name, version)) if !name.is_empty() => (name, Some(version)),
        _ => (spec, None),
    };
    if spec.ends_with(".tgz") || version.is_some_and(|version| version.contains([':', '/'])) {
        return None;
    }
    Some(PackageLaunch::new(PackageId::new(Registry::Npm, name).ok()?, version))
}

/// Reads `mcp-remote URL` as that URL. The program only relays, and may open a browser to sign in.
fn remote(args: &[String]) -> Option<Launch> {
    let takes_value = among(
        "--header --transport --host --resource --auth-timeout --ignore-tool \
         --static-oauth-client-metadata --static-oauth-client-info",
    );
    let (mut url, mut headers, mut sse, mut words) = (None, Vec::new(), false, args);
    loop {
        let flags = Flags::read(words, &takes_value);
        headers.extend(flags.values(&["--header"]).into_iter().filter_map(|header| {
            let (name, value) = header.split_once(':')?;
            Some((name.trim().to_owned(), value.trim().to_owned()))
        }));
        sse |= flags.values(&["--transport"]).iter().any(|order| order.starts_with("sse"));
        let Some((word, rest)) = flags.rest.split_first() else { break };
        url.get_or_insert(word);
        words = rest;
    }
    Some(Launch::Remote { url: url?.clone(), headers, sse })
}
