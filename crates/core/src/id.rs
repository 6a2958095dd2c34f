//! Names of packages and servers. Parsing validates, so a value is safe to hand to an installer.

use std::{fmt, str::FromStr};

use sha2::{Digest, Sha256};
use url::Url;

use crate::secrets::{is_path_token, is_plain, looks_like_a_token};
use crate::{Secrets, closed_list, serde_as_text};

/// npm's own limit. PyPI has none, and its longest names are shorter.
const MAX_NAME_BYTES: usize = 214;
const MAX_VERSION_BYTES: usize = 128;

/// Why some text does not name a package, repository or server. It is quoted without its secrets.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum IdError {
    /// The text has none of the known forms.
    #[error("{0:?} is not a target; write npm:NAME, pypi:NAME or an http(s) URL")]
    UnknownForm(String),
    /// The registry would refuse the name.
    #[error("{1:?} is not a valid {0} package name")]
    Name(Registry, String),
    /// The text is neither an exact version nor a tag.
    #[error("{0:?} is not a version; write an exact one such as 1.2.3, or a tag such as latest")]
    Version(String),
    /// The URL does not parse. It is not repeated, as it may hold a secret.
    #[error("the URL is not valid: {0}")]
    Url(String),
    /// The text names no repository.
    #[error("{0:?} is not a repository; write OWNER/NAME or its URL")]
    Repository(String),
}

closed_list! {
    /// A package registry that servers are installed from.
    pub enum Registry {
        /// The npm registry.
        Npm = "npm",
        /// The Python Package Index.
        Pypi = "pypi",
    }
}

/// A package, written `npm:NAME` or `pypi:NAME`. PyPI names are normalised as in PEP 503.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PackageId {
    registry: Registry,
    name: String,
}

impl PackageId {
    /// Validates and normalises a package name.
    ///
    /// ```
    /// # use tooltally_core::{PackageId, Registry};
    /// assert_eq!(PackageId::new(Registry::Pypi, "Tide_Tables")?.to_string(), "pypi:tide-tables");
    /// assert!(PackageId::new(Registry::Npm, "../x").is_err());
    /// # Ok::<(), tooltally_core::IdError>(())
    /// ```
    pub fn new(registry: Registry, name: &str) -> Result<Self, IdError> {
        let normalised = match registry {
            _ if name.len() > MAX_NAME_BYTES => None,
            Registry::Npm => is_npm_name(name).then(|| name.to_owned()),
            Registry::Pypi => normalise_pypi_name(name),
        };
        let name = normalised.ok_or_else(|| IdError::Name(registry, Secrets::mask_typed(name)))?;
        Ok(Self { registry, name })
    }

    /// The registry that holds the package.
    pub fn registry(&self) -> Registry {
        self.registry
    }

    /// The name without the registry's prefix.
    pub fn name(&self) -> &str {
        &self.name
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)
}

fn is_npm_name(name: &str) -> bool {
    let is_part =
        |part: &str| !part.is_empty() && !part.starts_with('.') && part.bytes().all(is_name_byte);
    match name.strip_prefix('@') {
        Some(scoped) => {
            scoped.split_once('/').is_some_and(|(scope, rest)| is_part(scope) && is_part(rest))
        }
        None => is_part(name) && !name.starts_with(['-', '_']) && name != "node_modules",
    }
}

fn normalise_pypi_name(name: &str) -> Option<String> {
    let is_edge = |c: char| c.is_ascii_alphanumeric();
    let valid = name.starts_with(is_edge) && name.ends_with(is_edge);
    let words: Vec<_> = name.split(['-', '_', '.']).filter(|word| !word.is_empty()).collect();
    (valid && name.bytes().all(is_name_byte)).then(|| words.join("-").to_ascii_lowercase())
}

impl fmt::Display for PackageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.registry, self.name)
    }
}

impl FromStr for PackageId {
    type Err = IdError;

    fn from_str(text: &str) -> Result<Self, IdError> {
        let (registry, name) = split_registry(text)?;
        Self::new(registry, name)
    }
}

fn split_registry(text: &str) -> Result<(Registry, &str), IdError> {
    text.split_once(':')
        .and_then(|(prefix, rest)| Some((prefix.to_ascii_lowercase().parse().ok()?, rest)))
        .ok_or_else(|| IdError::UnknownForm(Secrets::mask_typed(text)))
}

/// Something to probe: `npm:NAME[@VERSION]`, `pypi:NAME[@VERSION]` or an http(s) URL.
///
/// A URL is kept as written and may hold a secret, so show [`Target::id`] instead.
///
/// ```
/// # use tooltally_core::Target;
/// let target: Target = "https://me:pw@tides.example/mcp?key=s3cret".parse()?;
/// assert_eq!(target.id().as_str(), "https://tides.example/mcp?key=");
/// # Ok::<(), tooltally_core::IdError>(())
/// ```
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    /// A package to install and start.
    Package {
        /// Which package.
        id: PackageId,
        /// An exact version or an npm tag; `None` is the latest.
        version: Option<String>,
    },
    /// A remote server.
    Url(Url),
}

impl Target {
    /// Names a version of a package, refusing text that an installer could take for a flag, a
    /// path or an address.
    pub fn package(id: PackageId, version: Option<&str>) -> Result<Self, IdError> {
        let version = version.filter(|version| *version != "latest");
        if let Some(version) = version {
            let valid = version.len() <= MAX_VERSION_BYTES
                && version.starts_with(|c: char| c.is_ascii_alphanumeric())
                && version.bytes().all(|b| is_name_byte(b) || b"+!".contains(&b));
            if !valid {
                return Err(IdError::Version(Secrets::mask_typed(version)));
            }
        }
        Ok(Self::Package { id, version: version.map(str::to_owned) })
    }

    /// The version or tag that was asked for, if any.
    pub fn version(&self) -> Option<&str> {
        match self {
            Self::Package { version, .. } => version.as_deref(),
            Self::Url(_) => None,
        }
    }

    /// The server's id: the target without its version, user info or query values, and with each
    /// part of its path that may be a token masked.
    pub fn id(&self) -> ServerId {
        match self {
            Self::Package { id, .. } => id.into(),
            Self::Url(url) => ServerId::of_private_url(url, Secrets::MASK),
        }
    }

    /// The id of a target that anyone can look up, such as a listing's. Its path is kept whole.
    pub fn public_id(&self) -> ServerId {
        match self {
            Self::Package { id, .. } => id.into(),
            Self::Url(url) => url.into(),
        }
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Package { .. } => write!(f, "Target({self})"),
            Self::Url(_) => write!(f, "Target({})", self.id()),
        }
    }
}

/// Writes a URL whole, with its secrets.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Package { id, version: Some(version) } => write!(f, "{id}@{version}"),
            Self::Package { id, version: None } => id.fmt(f),
            Self::Url(url) => url.fmt(f),
        }
    }
}

impl FromStr for Target {
    type Err = IdError;

    fn from_str(text: &str) -> Result<Self, IdError> {
        let scheme = text.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
        if matches!(scheme.as_deref(), Some("http" | "https")) {
            return text.parse().map(Self::Url).map_err(|error| IdError::Url(error.to_string()));
        }
        let (registry, rest) = split_registry(text)?;
        let (name, version) = match rest.match_indices('@').find(|(at, _)| *at > 0) {
            Some((at, _)) => (&rest[..at], Some(&rest[at + 1..])),
            None => (rest, None),
        };
        Self::package(PackageId::new(registry, name)?, version)
    }
}

/// The public name of something that can be probed: a package, or a URL without its secrets.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ServerId(String);

impl ServerId {
    /// The id as it appears in files.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The package that this id names, unless it is a URL.
    pub fn package(&self) -> Option<PackageId> {
        self.0.parse().ok()
    }

    /// Like [`Target::id`], with six digits of a hash after each mask. They tell apart addresses
    /// that differ only in a token.
    pub fn with_digest(url: &Url) -> Self {
        let digest = hex::encode(&Sha256::digest(url.path())[..3]);
        Self::of_private_url(url, &format!("{}{digest}", Secrets::MASK))
    }

    /// The id that an address has in a store of format 1, tokens and all.
    pub fn unmasked(url: &Url) -> Self {
        Self::of_url(url, url.path(), |_, _| true)
    }

    fn of_private_url(url: &Url, mask: &str) -> Self {
        let segments: Vec<_> = url.path().split('/').collect();
        let shown = |pair: &[&str]| {
            format!("/{}", if is_path_token(pair[0], pair[1]) { mask } else { pair[1] })
        };
        let path: String = segments.windows(2).map(shown).collect();
        // In `?abc123=`, the name may be a base64 token with padding, so keep only plain ones.
        Self::of_url(url, &path, |name, value| {
            value.contains(|c| c != '=') && !looks_like_a_token(name)
                || value.is_empty() && name.split('.').all(is_plain)
        })
    }

    /// Of the query, only `name=` survives, for the items that `is_named` accepts.
    fn of_url(url: &Url, path: &str, is_named: impl Fn(&str, &str) -> bool) -> Self {
        let names: Vec<_> = (url.query().unwrap_or_default().split('&'))
            .filter_map(|item| item.split_once('='))
            .filter(|(name, value)| is_named(name, value))
            .map(|(name, _)| format!("{name}="))
            .collect();
        let id = url.origin().ascii_serialization() + path;
        Self(if names.is_empty() { id } else { format!("{id}?{}", names.join("&")) })
    }
}

impl From<&PackageId> for ServerId {
    fn from(package: &PackageId) -> Self {
        Self(package.to_string())
    }
}

/// The id of a public address. For one that may hold a token in its path, use [`Target::id`].
impl From<&Url> for ServerId {
    fn from(url: &Url) -> Self {
        // `?TOKEN==` is a token with its padding, not a name with the value `=`.
        Self::of_url(url, url.path(), |_, value| value.is_empty() || value.contains(|c| c != '='))
    }
}

impl fmt::Display for ServerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl FromStr for ServerId {
    type Err = IdError;

    /// Accepts any target, and keeps its [public id](Target::public_id).
    fn from_str(text: &str) -> Result<Self, IdError> {
        Ok(text.parse::<Target>()?.public_id())
    }
}

serde_as_text!(PackageId);
serde_as_text!(Target);
serde_as_text!(ServerId);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn targets_give_their_ids() {
        for (target, id) in [
            ("npm:@scope/name@1.2.3", "npm:@scope/name"),
            ("npm:@scope/name", "npm:@scope/name"),
            ("pypi:Mcp__Server.Time@1!2.0", "pypi:mcp-server-time"),
            ("http://u:p@localhost:81/a/?k=v&s3cret&j=w#f", "http://localhost:81/a/?k=&j="),
        ] {
            let id_of = |text: &str| text.parse::<ServerId>().unwrap().to_string();
            assert_eq!(id_of(target), id);
            assert_eq!(id_of(id), id);
        }
    }

    #[test]
    fn a_private_address_keeps_no_token() {
        for (url, id) in [
            ("https://a.example/v1/0f3a9c77b1d24e5f/mcp", "https://a.example/v1/***/mcp"),
            ("https://a.example/mcp?Qx7Lm29Pa=1&myApiKey=2", "https://a.example/mcp?myApiKey="),
            ("https://a.example/mcp?c2VjcmV0==", "https://a.example/mcp"),
            ("https://a.example/mcp?s3cretT0ken=&apiKey=", "https://a.example/mcp?apiKey="),
            (
                "https://a.example/mcp-server-v2-production/",
                "https://a.example/mcp-server-v2-production/",
            ),
        ] {
            let target: Target = url.parse().unwrap();
            assert_eq!(target.id().as_str(), id);
            assert_eq!(id.parse::<ServerId>().unwrap(), target.id());
            assert_eq!(format!("{target:?}"), format!("Target({id})"));
        }
    }

    #[test]
    fn a_mistyped_target_is_quoted_without_its_secrets() {
        for text in [
            "htps://me:s3cret@a.example/mcp",
            "a.example/mcp?key=s3cret",
            "wss://a.example/s3cret-0f3a9c77/mcp",
            "npm:tides --key s3cret",
            "npm:tides@git+https://s3cret@a.example/tides",
        ] {
            let error = text.parse::<Target>().unwrap_err();
            assert!(!format!("{error} {error:?}").contains("s3cret"), "{error}");
        }
        let error = "https://me:hunter22@git.example".parse::<crate::RepositoryId>().unwrap_err();
        assert!(!error.to_string().contains("hunter22"), "{error}");
        let error = "nmp:@acme/tides".parse::<Target>().unwrap_err();
        assert!(error.to_string().contains("nmp:@acme/tides"));
    }

    #[test]
    fn names_and_versions_that_could_steer_an_installer_are_refused() {
        for target in [
            "npm:../x",
            "npm:--flag",
            "npm:https://host.example/a.tgz",
            "npm:@a/../b",
            "npm:a/b",
            "npm:a@file:../b",
            "npm:a@--flag",
            "npm:a@",
            "npm:",
            "pypi:-e",
            "pypi:a b",
            "pypi:a@git+https://host.example/a",
            "ftp://host.example",
            "name",
        ] {
            assert!(target.parse::<Target>().is_err(), "{target}");
        }
    }
}
