//! A server to probe, and the secrets that go with it.

use std::fmt;

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use tooltally_core::{Observation, Reason, Secrets, text::one_line};
use url::Url;

use super::AddressPolicy;
use super::hosts::host_of;
use crate::protocol::channel::Failure;

/// A remote server.
#[derive(Clone, PartialEq, Eq)]
pub struct Remote {
    /// Its address, which is used as written.
    pub url: Url,
    /// Names and values of headers, which are sent to that origin only.
    pub headers: Vec<(String, String)>,
    /// Which addresses may be connected to.
    pub policy: AddressPolicy,
}

impl Remote {
    /// A server that the user named, wherever it is.
    pub fn typed(url: Url) -> Self {
        Self { url, headers: Vec::new(), policy: AddressPolicy::AsTyped }
    }

    /// A server that a stranger listed, which must be on the public internet.
    pub fn discovered(url: Url) -> Self {
        Self { policy: AddressPolicy::PublicOnly, ..Self::typed(url) }
    }

    pub(super) fn credentials(&self) -> Result<HeaderMap, Failure> {
        let read = |(name, value): &(String, String)| match (
            HeaderName::try_from(name.trim()),
            HeaderValue::try_from(value.trim()),
        ) {
            (Ok(name), Ok(value)) => Ok((name, value)),
            _ => {
                let name = one_line(&shown(name), 60);
                let detail = format!("the header `{name}` has a character that HTTP forbids");
                Err(Failure::new(Reason::NeedsSetting, detail))
            }
        };
        self.headers.iter().map(read).collect()
    }

    /// Records which headers were sent, and masks keys that the server quoted in its errors.
    pub(super) fn stamp(&self, seen: &mut Observation) {
        seen.conditions.variables = self.headers.iter().map(|(name, _)| shown(name)).collect();
        seen.conditions.variables.sort_unstable();

        let mut secrets = Secrets::default();
        secrets.add_url(&self.url);
        self.headers.iter().for_each(|(name, value)| secrets.add_named(name, value, |_| false));
        secrets.remove_from_evidence(seen);
    }
}

/// A header's name. A whole `Name: value` may have been typed in its place.
fn shown(name: &str) -> String {
    name.split([':', '=']).next().unwrap_or_default().to_owned()
}

/// Shows the host alone, since keys travel in headers, queries and paths.
impl fmt::Debug for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Remote")
            .field("host", &host_of(&self.url))
            .field("policy", &self.policy)
            .finish_non_exhaustive()
    }
}
