//! Who we are, where the services are, and how long to wait for them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;
use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, de};
use tooltally_core::Source;
use tooltally_net::Authorization;
use tooltally_net::registry::{NpmRegistry, PythonIndex};
use url::Url;

/// The settings of an [`Http`](super::Http).
#[derive(Clone)]
pub struct Config {
    /// How a service's staff can reach the operator. It is sent in `User-Agent`.
    pub contact: Option<String>,
    /// A GitHub token, which is sent to the GitHub endpoint alone.
    pub github_token: Option<Token>,
    /// Addresses in place of the services' own.
    pub endpoints: Endpoints,
    /// The npm registries to ask, if `endpoints` names none.
    pub npm: Option<NpmRegistry>,
    /// The Python index to ask, if `endpoints` names none.
    pub python_index: Option<PythonIndex>,
    /// Services that are never asked.
    pub disabled: BTreeSet<Source>,
    /// The least time between requests to a service, in place of what it is known to tolerate.
    pub paces: BTreeMap<Source, Duration>,
    /// Whether to pace an endpoint on loopback from the start, as a proxy there needs. By default
    /// it is taken for a mock or a cache, and is paced only after it first says "slow down".
    pub pace_loopback: bool,
    /// How long one request may take. The default is 30 seconds.
    pub timeout: Duration,
    /// Whether to repeat a request that failed or was told to slow down. The default is yes.
    pub retry: bool,
    /// The pause before the first retry. Later pauses are multiples of it. The default is half a
    /// second.
    pub first_pause: Duration,
    /// The longest pause that is waited out. A service that asks for more is not asked again until
    /// then, and its requests fail at once. The default is 130 seconds.
    pub longest_wait: Duration,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            contact: None,
            github_token: None,
            endpoints: Endpoints::default(),
            npm: None,
            python_index: None,
            disabled: BTreeSet::new(),
            paces: BTreeMap::new(),
            pace_loopback: false,
            timeout: Duration::from_secs(30),
            retry: true,
            first_pause: Duration::from_millis(500),
            longest_wait: Duration::from_secs(130),
        }
    }
}

impl fmt::Debug for Config {
    // Endpoints are left out, since an address can hold a password.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Config").field("contact", &self.contact))
            .field("github_token", &self.github_token)
            .field("disabled", &self.disabled)
            .finish_non_exhaustive()
    }
}

/// A secret that is never printed.
#[derive(Debug, Clone)]
pub struct Token(pub(super) Authorization);

impl Token {
    /// Reads a token, without the space around it. Gives `None` if it is blank or cannot be sent.
    ///
    /// ```
    /// let token = tooltally_signals::Token::new("ghp_secret\n").unwrap();
    /// assert!(!format!("{token:?}").contains("secret"));
    /// ```
    pub fn new(text: &str) -> Option<Self> {
        let text = Some(text.trim()).filter(|text| !text.is_empty())?;
        Authorization::new(&format!("Bearer {text}")).map(Self)
    }
}

/// Base addresses for proxies and tests. As a table, its keys are `default` and the names of
/// [`Source`].
#[derive(Clone, Default)]
pub struct Endpoints {
    /// Each service that is not named is at `<default>/<its key>`. The npm registry and the Python
    /// index are excepted: they have no address until one is named.
    pub default: Option<Url>,
    /// The addresses of single services. The Python index's is the one above `/simple`.
    pub named: BTreeMap<Source, Url>,
}

impl Endpoints {
    /// The address given for a service, if any.
    pub(crate) fn given(&self, service: Source) -> Option<Url> {
        self.named.get(&service).cloned().or_else(|| {
            let is_registry = matches!(service, Source::NpmRegistry | Source::PythonIndex);
            let mut url = self.default.clone().filter(|_| !is_registry)?;
            url.path_segments_mut().ok()?.pop_if_empty().push(service.as_str());
            Some(url)
        })
    }
}

/// Names the services alone, since an address can hold a password.
impl fmt::Debug for Endpoints {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endpoints").field("named", &self.named.keys()).finish_non_exhaustive()
    }
}

impl<'de> Deserialize<'de> for Endpoints {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut endpoints = Self::default();
        for (Key(service), Address(url)) in BTreeMap::deserialize(from)? {
            match service {
                Some(service) => drop(endpoints.named.insert(service, url)),
                None => endpoints.default = Some(url),
            }
        }
        Ok(endpoints)
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key(Option<Source>);

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let key = String::deserialize(from)?;
        if key == "default" {
            return Ok(Self(None));
        }
        Source::from_str(&key).map(|service| Self(Some(service))).map_err(|_| {
            let known: String = Source::ALL.iter().map(|known| format!(", `{known}`")).collect();
            de::Error::custom(format_args!(
                "unknown field `{key}`, expected one of `default`{known}"
            ))
        })
    }
}

struct Address(Url);

impl<'de> Deserialize<'de> for Address {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let url = String::deserialize(from)?.parse::<Url>().ok();
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(Self)
            .ok_or_else(|| de::Error::custom("expected an address that starts http:// or https://"))
    }
}
