//! Sends one request, follows its redirects and reads the answer.

use std::sync::OnceLock;
use std::time::Duration;

use reqwest::header::{AUTHORIZATION, LOCATION};
use reqwest::{ClientBuilder, Method, redirect::Policy};
use tooltally_core::json::Sanitizer;
use url::Url;

use super::{Problem, Request, Response};

const MAX_REDIRECTS: usize = 10;

/// tooltally's `User-Agent`, with a contact address for servers' operators.
pub fn user_agent(contact: Option<&str>) -> String {
    let name = concat!("tooltally/", env!("CARGO_PKG_VERSION"));
    let cannot_be_sent = |c: char| c != ' ' && !c.is_ascii_graphic();
    match contact.map(str::trim).filter(|contact| !contact.is_empty()) {
        Some(contact) => format!("{name} ({})", contact.replace(cannot_be_sent, "?")),
        None => name.to_owned(),
    }
}

/// How long a request may take.
#[derive(Debug, Clone, Copy)]
pub struct Timeouts {
    /// To connect. Default: 6 seconds.
    pub connect: Duration,
    /// Between two pieces of the answer. Default: 30 seconds.
    pub read: Duration,
    /// In all, with redirects. Default: 30 seconds.
    pub total: Duration,
}

impl Default for Timeouts {
    fn default() -> Self {
        let [connect, read, total] = [6, 30, 30].map(Duration::from_secs);
        Self { connect, read, total }
    }
}

/// Sends requests, through the proxy that the environment names if there is one.
#[derive(Debug)]
pub struct Client {
    user_agent: String,
    timeouts: Timeouts,
    // Built on first use: loading the system's certificates takes several milliseconds.
    client: OnceLock<Result<reqwest::Client, Problem>>,
}

impl Client {
    /// Makes no request yet.
    pub fn new(user_agent: String, timeouts: Timeouts) -> Self {
        Self { user_agent, timeouts, client: OnceLock::new() }
    }

    /// Sends a request once. It follows redirects, but not from HTTPS to HTTP.
    pub async fn send(&self, request: &Request) -> Result<Response, Problem> {
        let exchange = tokio::time::timeout(self.timeouts.total, self.exchange(request));
        exchange.await.map_err(|_| Problem::TimedOut)?
    }

    pub(super) fn builder(&self) -> ClientBuilder {
        // This fails only when the program has already chosen a provider, which is as good.
        #[allow(deprecated, reason = "the alternative provider needs a long C build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let builder = ClientBuilder::new().user_agent(&self.user_agent).redirect(Policy::none());
        builder.connect_timeout(self.timeouts.connect).read_timeout(self.timeouts.read)
    }

    async fn exchange(&self, request: &Request) -> Result<Response, Problem> {
        let build = || self.builder().build().map_err(|error| Problem::Unreachable(cause(error)));
        let client = self.client.get_or_init(build).as_ref().map_err(Clone::clone)?;
        let mut url = request.url()?;
        for _ in 0..=MAX_REDIRECTS {
            let method = if request.body.is_some() { Method::POST } else { Method::GET };
            let mut builder = client.request(method, url.clone()).headers(request.headers.clone());
            if let Some((authorization, scope)) = &request.credentials
                && is_under(&url, scope)
            {
                builder = builder.header(AUTHORIZATION, &authorization.0);
            }
            if let Some(body) = &request.body {
                builder = builder.body(body.clone());
            }
            let response = builder.send().await.map_err(describe)?;
            let is_redirect = matches!(response.status().as_u16(), 301..=303 | 307 | 308);
            let Some(location) = response.headers().get(LOCATION).filter(|_| is_redirect) else {
                return read(response, request).await;
            };
            let next = location.to_str().ok().and_then(|location| follow(&url, location));
            url = (next.filter(|next| next.scheme() == "https" || next.scheme() == url.scheme()))
                .ok_or_else(|| Problem::Interrupted("an unsafe redirect".into()))?;
        }
        Err(Problem::Interrupted("too many redirects".into()))
    }
}

/// Where a link leads. It keeps the user and password of `from` while it stays at that origin.
pub(crate) fn follow(from: &Url, link: &str) -> Option<Url> {
    let mut to = from.join(link).ok()?;
    if to.origin() == from.origin() && to.username().is_empty() {
        to.set_username(from.username()).and(to.set_password(from.password())).ok()?;
    }
    Some(to)
}

fn is_under(url: &Url, base: &Url) -> bool {
    let rest = url.path().strip_prefix(base.path().trim_end_matches('/'));
    url.origin() == base.origin() && rest.is_some_and(|rest| rest.starts_with('/'))
}

async fn read(mut response: reqwest::Response, request: &Request) -> Result<Response, Problem> {
    let is_data = response.status().is_success();
    let (status, headers) = (response.status().as_u16(), std::mem::take(response.headers_mut()));
    if !is_data && request.skips_error_bodies {
        return Ok(Response { status, headers, body: Vec::new() });
    }
    let mut records = request.record_limits.filter(|_| is_data).map(Sanitizer::new);
    let declared = response.content_length().filter(|_| records.is_none()).unwrap_or_default();
    if declared > request.limit as u64 {
        return Err(Problem::TooLarge(request.limit));
    }
    let mut body = Vec::with_capacity(declared as usize);
    while let Some(chunk) = response.chunk().await.map_err(describe)? {
        let held = records.as_ref().map_or(body.len(), Sanitizer::held_bytes);
        if held + chunk.len() > request.limit {
            return Err(Problem::TooLarge(request.limit));
        }
        match &mut records {
            Some(records) => records.push(&chunk),
            None => body.extend_from_slice(&chunk),
        }
    }
    let body = records.map_or(body, Sanitizer::finish);
    Ok(Response { status, headers, body })
}

fn describe(error: reqwest::Error) -> Problem {
    if error.is_connect() {
        Problem::Unreachable(cause(error))
    } else if error.is_timeout() {
        Problem::TimedOut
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
