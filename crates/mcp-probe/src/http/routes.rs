//! Choosing how to connect to a URL, and saying why a connection failed.

use std::error::Error;
use std::io::{self, ErrorKind};

use hyper_util::client::proxy::matcher::Matcher;
use tooltally_core::{Reason, text::one_line};
use url::Url;

use super::address::{self, AddressPolicy, NotPublic};
use crate::protocol::channel::Failure;

/// How connections are made.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Route {
    Direct,
    DirectToPublic,
    Proxied,
}

/// Applies the address policy, as far as that is possible before connecting.
pub(super) async fn choose(
    url: &Url,
    policy: AddressPolicy,
    proxies: &Matcher,
) -> Result<Route, Failure> {
    let (Some(host), "http" | "https") = (url.host_str(), url.scheme()) else {
        return Err(Failure::new(Reason::UnsupportedForm, "the address is not an HTTP URL"));
    };
    let public_only = policy == AddressPolicy::PublicOnly;
    let not_public = || Failure::new(Reason::PrivateAddress, NotPublic(host.into()).to_string());
    let literal = address::literal(url);
    if public_only && literal.is_some_and(|address| !address::is_public(address)) {
        return Err(not_public());
    }
    let local = host == "localhost" || literal.is_some_and(|address| address.is_loopback());
    if local || url.as_str().parse().ok().and_then(|uri| proxies.intercept(&uri)).is_none() {
        return Ok(if public_only { Route::DirectToPublic } else { Route::Direct });
    }
    // The proxy picks among the name's addresses, so all of them must be public.
    if public_only && literal.is_none() {
        let found = tokio::net::lookup_host((host, 0)).await;
        let mut found =
            found.map_err(|error| Failure::new(Reason::Unreachable, error.to_string()))?;
        if !found.all(|found| address::is_public(found.ip())) {
            return Err(not_public());
        }
    }
    Ok(Route::Proxied)
}

/// An error and its causes, including those that `io::Error` wraps without naming as a source.
fn causes<'e>(error: &'e (dyn Error + 'static)) -> impl Iterator<Item = &'e (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| match error.downcast_ref::<io::Error>() {
        Some(error) => error.get_ref().map(|inner| inner as _),
        None => error.source(),
    })
}

/// The innermost cause. The outer ones repeat the URL, which may hold a key.
pub(super) fn root_cause(error: &reqwest::Error) -> String {
    let cause = causes(error).skip(1).last();
    cause.map_or("the request failed".into(), |cause| one_line(&cause.to_string(), 200))
}

/// The reason why a request got no response.
pub(super) fn classify(error: &reqwest::Error, route: Route) -> Failure {
    const OUT_OF_DESCRIPTORS: [i32; 2] = [23, 24];
    let ours = |cause: &io::Error| {
        use ErrorKind::*;
        matches!(
            cause.kind(),
            NetworkDown | NetworkUnreachable | AddrNotAvailable | OutOfMemory | PermissionDenied
        ) || cause.raw_os_error().is_some_and(|code| OUT_OF_DESCRIPTORS.contains(&code))
    };
    let is_garbled =
        |cause: &(dyn Error + 'static)| cause.downcast_ref().is_some_and(hyper::Error::is_parse);
    let reason = if causes(error).any(|cause| cause.is::<NotPublic>()) {
        Reason::PrivateAddress
    } else if causes(error).any(|cause| cause.is::<rustls::Error>()) {
        Reason::TlsFailed
    } else if causes(error).filter_map(|cause| cause.downcast_ref()).any(ours)
        || route == Route::Proxied && error.is_connect()
    {
        Reason::OwnNetwork
    } else if causes(error).any(is_garbled) {
        Reason::NotMcp
    } else {
        Reason::Unreachable
    };
    Failure::new(reason, root_cause(error))
}
