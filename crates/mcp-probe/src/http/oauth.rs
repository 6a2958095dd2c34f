//! Finding a server's OAuth protected-resource metadata (RFC 9728).

use std::sync::Arc;

use reqwest::Method;
use reqwest::header::{ACCEPT, HeaderMap, HeaderValue, WWW_AUTHENTICATE};
use serde_json::Value;

use super::body;
use super::link::{Link, Place, Reply};

const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";
const METADATA_BYTES: usize = 64 << 10;

/// Remembers the URL in a `WWW-Authenticate` challenge, if the address policy allows it.
pub(super) async fn note_challenge(link: &Link<'_>, reply: &Reply) {
    let challenges = reply.response.headers().get_all(WWW_AUTHENTICATE);
    let target = challenges.iter().find_map(|value| metadata_url(value.to_str().ok()?));
    let Some(target) = target else { return };
    match link.follow(reply, target).await {
        Ok(place) => link.notes().metadata = Some(place),
        Err(_) => link.warn("its OAuth metadata is at an address that may not be fetched"),
    }
}

fn metadata_url(challenge: &str) -> Option<&str> {
    const PARAMETER: &str = "resource_metadata";
    let rest = &challenge[challenge.to_ascii_lowercase().find(PARAMETER)? + PARAMETER.len()..];
    let value = rest.trim_start().strip_prefix('=')?.trim_start();
    match value.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => value.split([',', ' ']).next(),
    }
}

/// Fetches the metadata from where a challenge said, or else from the well-known places.
pub(super) async fn metadata(link: &Link<'_>, server: &Place) -> Option<Value> {
    let offered = link.notes().metadata.take();
    let mut paths = vec![server.url.path().trim_end_matches('/'), ""];
    paths.dedup();
    let well_known =
        paths.into_iter().filter_map(|path| server.url.join(&format!("{WELL_KNOWN}{path}")).ok());
    let places: Vec<_> =
        offered.into_iter().chain(well_known.map(|url| server.sibling(url))).collect();
    for place in places {
        if link.notes().pause.is_some() {
            break;
        }
        if let Some(document) = fetch(link, place).await {
            return Some(document);
        }
    }
    None
}

async fn fetch(link: &Link<'_>, place: Arc<Place>) -> Option<Value> {
    let headers = HeaderMap::from_iter([(ACCEPT, HeaderValue::from_static(body::JSON))]);
    let mut response = link.send(place, Method::GET, &headers, None).await.ok()?.response;
    let mut bytes = Vec::new();
    body::read(&mut response, &mut bytes, METADATA_BYTES, &link.meter).await.ok()?;
    let document = crate::protocol::message::value(str::from_utf8(&bytes).ok()?)?;
    let is_metadata =
        document["resource"].is_string() || document["authorization_servers"].is_array();
    (response.status().is_success() && is_metadata).then_some(document)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_address_is_read_quoted_or_bare() {
        assert_eq!(
            metadata_url(r#"Bearer realm="a, b", resource_metadata="/m?a,b""#),
            Some("/m?a,b")
        );
        assert_eq!(metadata_url("Bearer Resource_Metadata = /m, scope=read"), Some("/m"));
        assert_eq!(metadata_url(r#"Basic realm="resource_metadata""#), None);
    }
}
