//! One exchange on the wire.

use std::time::Duration;

use reqwest::header::{AUTHORIZATION, HeaderValue, LOCATION};
use reqwest::{Client, ClientBuilder, Method, redirect::Policy};
use tooltally_core::json::Sanitizer;
use url::Url;

use super::{Request, Response};
use crate::Problem;

pub(super) const CONNECT_TIMEOUT: Duration = Duration::from_secs(6);
const MAX_REDIRECTS: usize = 5;

pub(super) fn client(contact: Option<&str>) -> Result<Client, Problem> {
    client_builder(contact).build().map_err(|error| Problem::Unreachable(cause(error)))
}

pub(super) fn client_builder(contact: Option<&str>) -> ClientBuilder {
    let mut agent = concat!("tooltally/", env!("CARGO_PKG_VERSION")).to_owned();
    if let Some(contact) = contact {
        agent += &format!(" ({})", contact.trim().replace(char::is_control, " "));
    }
    // This fails only when the program has already chosen a provider, which is as good.
    #[allow(deprecated, reason = "the alternative provider needs a long C build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder().user_agent(agent).connect_timeout(CONNECT_TIMEOUT).redirect(Policy::none())
}

/// Sends a request and follows its redirects. `credentials` go only to addresses under `base`.
pub(super) async fn exchange(
    client: &Client,
    request: &Request,
    (base, mut url): (&Url, Url),
    credentials: Option<&HeaderValue>,
) -> Result<Response, Problem> {
    for _ in 0..=MAX_REDIRECTS {
        let method = if request.body.is_some() { Method::POST } else { Method::GET };
        let mut builder = client.request(method, url.clone()).headers(request.headers.clone());
        if let Some(credentials) = credentials.filter(|_| is_under(&url, base)) {
            builder = builder.header(AUTHORIZATION, credentials);
        }
        if let Some(body) = &request.body {
            builder = builder.body(body.clone());
        }
        let response = builder.send().await.map_err(describe)?;
        let is_redirect = matches!(response.status().as_u16(), 301..=303 | 307 | 308);
        let Some(location) = response.headers().get(LOCATION).filter(|_| is_redirect) else {
            return read(response, request).await;
        };
        let next = location.to_str().ok().and_then(|location| url.join(location).ok());
        url = (next.filter(|next| next.scheme() == "https" || next.scheme() == url.scheme()))
            .ok_or_else(|| Problem::Interrupted("an unsafe redirect".into()))?;
    }
    Err(Problem::Interrupted("too many redirects".into()))
}

fn is_under(url: &Url, base: &Url) -> bool {
    let rest = url.path().strip_prefix(base.path().trim_end_matches('/'));
    url.origin() == base.origin() && rest.is_some_and(|rest| rest.starts_with('/'))
}

async fn read(mut response: reqwest::Response, request: &Request) -> Result<Response, Problem> {
    let is_data = response.status().is_success();
    let mut records = request.record_limits.filter(|_| is_data).map(Sanitizer::new);
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(describe)? {
        if records.as_ref().map_or(body.len(), Sanitizer::held_bytes) + chunk.len() > request.limit
        {
            return Err(Problem::TooLarge(request.limit));
        }
        match &mut records {
            Some(records) => records.push(&chunk),
            None => body.extend_from_slice(&chunk),
        }
    }
    let body = records.map_or(body, Sanitizer::finish);
    let headers = std::mem::take(response.headers_mut());
    Ok(Response { status: response.status().as_u16(), headers, body })
}

fn describe(error: reqwest::Error) -> Problem {
    if error.is_connect() {
        Problem::Unreachable(cause(error))
    } else {
        Problem::Interrupted(cause(error))
    }
}

/// The innermost cause, without the URL, which may hold a password.
fn cause(error: reqwest::Error) -> String {
    if error.is_timeout() {
        return "the connection timed out".into();
    }
    innermost(&error.without_url())
}

pub(super) fn innermost(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(Some(error as &dyn std::error::Error), |e| (*e).source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
