//! npm's settings for registries and their credentials.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fmt, fs};

use base64::{Engine, engine::general_purpose::STANDARD};
use url::{Position, Url};

use super::RegistryError;
use super::tool::{address, ask, variable};
use crate::{Authorization, Request};

const MEMO_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

/// Which registry serves which package, and with what credentials.
#[derive(Clone)]
pub struct NpmSettings {
    registry: Url,
    /// `@scope:registry` and `//host/path/:field` lines.
    lines: BTreeMap<String, String>,
    /// The settings `proxy`, `https-proxy` and `noproxy`.
    proxies: [Option<String>; 3],
}

impl NpmSettings {
    /// One registry for every package, with no credentials.
    pub fn new(registry: Url) -> Self {
        Self { registry, lines: BTreeMap::new(), proxies: Default::default() }
    }

    /// Adds the scoped registries and credentials in the text of an `.npmrc` file, filling in
    /// `${VARIABLES}` from the environment.
    pub fn with_npmrc(mut self, npmrc: &str) -> Self {
        self.lines.extend(read_npmrc(npmrc).filter(|(key, _)| key.starts_with(['@', '/'])));
        self
    }

    /// Reads `NPM_CONFIG_*`, the user's `.npmrc` and the machine's. If none names a registry, npm
    /// is asked for its default. That is slow, so the answer is kept for a day in the file `memo`.
    pub async fn look_up(memo: Option<&Path>) -> Result<Self, RegistryError> {
        let from_environment: BTreeMap<_, _> = env::vars_os()
            .filter_map(|(name, value)| {
                Some((setting_name(name.to_str()?)?, value.into_string().ok()?))
            })
            .filter(|(_, value)| !value.is_empty())
            .collect();
        let path = |name| from_environment.get(name).map(PathBuf::from);
        let read = |file: Option<PathBuf>| -> BTreeMap<_, _> {
            let bytes = file.and_then(|file| fs::read(file).ok()).unwrap_or_default();
            read_npmrc(&String::from_utf8_lossy(&bytes)).collect()
        };
        let mut user = read(path("userconfig").or_else(|| Some(env::home_dir()?.join(".npmrc"))));
        user.extend(from_environment.clone());
        let prefix = || user.get("prefix").map(PathBuf::from).or_else(node_prefix);
        let mut lines = read(path("globalconfig").or_else(|| Some(prefix()?.join("etc/npmrc"))));
        lines.extend(user);

        let registry = match lines.get("registry") {
            Some(registry) => address(registry, "npm's `registry` setting")?,
            None => npm_default(memo).await?,
        };
        let proxies = ["proxy", "https-proxy", "noproxy"].map(|name| {
            let value = lines.get(&name.replace('-', "_")).or(lines.get(name));
            value.filter(|value| !["", "null", "false"].contains(&value.as_str())).cloned()
        });
        lines.retain(|key, _| key.starts_with(['@', '/']));
        Ok(Self { registry, lines, proxies })
    }

    /// The registry of unscoped packages, and of scopes that have none of their own.
    pub fn registry(&self) -> &Url {
        &self.registry
    }

    /// The registry that serves a package.
    pub(super) fn registry_for(&self, name: &str) -> Result<Url, RegistryError> {
        let key = name.split_once('/').map(|(scope, _)| format!("{scope}:registry"));
        match key.and_then(|key| self.lines.get_key_value(&key)) {
            Some((key, registry)) => address(registry, &format!("npm's `{key}` setting")),
            None => Ok(self.registry.clone()),
        }
    }

    /// The default registry, and those of scopes.
    pub fn registries(&self) -> impl Iterator<Item = Url> {
        let scoped = self.lines.iter().filter(|(key, _)| key.ends_with(":registry"));
        scoped.filter_map(|(_, url)| url.trim().parse().ok()).chain([self.registry.clone()])
    }

    /// npm's proxy for HTTP, its proxy for HTTPS, and the hosts that need neither. **A proxy's
    /// address may hold a password.**
    pub fn proxies(&self) -> [Option<&str>; 3] {
        self.proxies.each_ref().map(Option::as_deref)
    }

    /// These settings as an `.npmrc` file for an installer. **It holds the tokens.**
    pub fn to_npmrc(&self) -> String {
        let lines = self.lines.iter().map(|(key, value)| format!("{key}={value}\n"));
        format!("registry={}\n{}", self.registry, lines.collect::<String>())
    }

    /// A request with the credentials set for the longest prefix of its address, which includes
    /// the host and port. As with npm, they follow a redirect within that origin, and no other.
    pub fn request(&self, url: Url) -> Request {
        let path = url.path();
        let host = &url[Position::BeforeHost..Position::AfterPort];
        let mut prefixes = path.rmatch_indices('/').flat_map(|(at, _)| [&path[..=at], &path[..at]]);
        let found = prefixes.find_map(|prefix| self.credentials(&format!("//{host}{prefix}")));
        let mut request = Request::at(url.clone());
        request.credentials =
            found.and_then(|value| Authorization::new(&value)).zip(url.join("/").ok());
        request
    }

    fn credentials(&self, prefix: &str) -> Option<String> {
        let field = |name| self.lines.get(&format!("{prefix}:{name}")).filter(|v| !v.is_empty());
        let from_password = || {
            let mut pair = format!("{}:", field("username")?).into_bytes();
            pair.extend(STANDARD.decode(field("_password")?).ok()?);
            Some(STANDARD.encode(pair))
        };
        match field("_authToken") {
            Some(token) => Some(format!("Bearer {token}")),
            None => field("_auth").cloned().or_else(from_password).map(|v| format!("Basic {v}")),
        }
    }
}

impl fmt::Debug for NpmSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let host = self.registry.host_str();
        f.debug_struct("NpmSettings").field("host", &host).finish_non_exhaustive()
    }
}

/// The setting that a variable such as `NPM_CONFIG_REGISTRY` or `npm_config_registry` stands for.
fn setting_name(variable: &str) -> Option<String> {
    let (prefix, name) = variable.split_at_checked("npm_config_".len())?;
    let name = if name.starts_with("//") { name.to_owned() } else { name.to_ascii_lowercase() };
    prefix.eq_ignore_ascii_case("npm_config_").then_some(name)
}

fn read_npmrc(text: &str) -> impl Iterator<Item = (String, String)> {
    text.trim_start_matches('\u{feff}').lines().filter_map(|line| {
        let (key, value) = line.split_once('=').filter(|_| !line.trim().starts_with([';', '#']))?;
        let value = value.trim();
        let value = match value.chars().next() {
            Some(quote @ ('"' | '\'')) => value[1..].split(quote).next()?,
            _ => value.split([';', '#']).next()?.trim_end(),
        };
        Some((fill_in(key.trim())?, fill_in(value)?))
    })
}

/// Replaces `${NAME}` and `${NAME?}`. A line that needs an unset variable is dropped.
fn fill_in(text: &str) -> Option<String> {
    let mut pieces = text.split("${");
    let mut filled = pieces.next()?.to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_once('}')?;
        filled += &match name.strip_suffix('?') {
            Some(optional) => variable(optional).unwrap_or_default(),
            None => variable(name)?,
        };
        filled += rest;
    }
    Some(filled)
}

/// npm keeps the machine's settings beside the `bin` folder that holds Node.
fn node_prefix() -> Option<PathBuf> {
    let node = env::split_paths(&env::var_os("PATH")?)
        .find_map(|folder| folder.join("node").canonicalize().ok())?;
    Some(node.parent()?.parent()?.to_owned())
}

async fn npm_default(memo: Option<&Path>) -> Result<Url, RegistryError> {
    let remembered = |memo: &Path| {
        let age = fs::metadata(memo).ok()?.modified().ok()?.elapsed().ok()?;
        let text = fs::read_to_string(memo).ok().filter(|_| age < MEMO_LIFETIME)?;
        text.strip_suffix('\n')?.parse().ok()
    };
    if let Some(registry) = memo.and_then(remembered) {
        return Ok(registry);
    }
    let answer = ask(Path::new("npm"), &["config", "get", "registry"]).await?;
    let registry = address(&answer, "the answer of `npm config get registry`")?;
    if let Some(memo) = memo.filter(|_| registry.username().is_empty()) {
        // Without the memo, the next run only asks again.
        let _ = fs::write(memo, format!("{registry}\n"));
    }
    Ok(registry)
}
