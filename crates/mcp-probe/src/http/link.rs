//! Making one request of one server: redirects, credentials and the address policy.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use hyper_util::client::proxy::matcher::Matcher;
use reqwest::header::{CONTENT_TYPE, HeaderMap, LOCATION};
use reqwest::{Method, Response, StatusCode};
use tooltally_core::Reason;
use tooltally_net::wait_in_header;
use url::Url;

use super::routes::{self, Route};
use super::{AddressPolicy, Remote, body, pools::Pool};
use crate::lock;
use crate::protocol::{budget::Meter, channel::Failure, limits};

/// A URL that the address policy has let through.
#[derive(Debug)]
pub(super) struct Place {
    pub url: Url,
    policy: AddressPolicy,
    pub route: Route,
    /// Whether this is the origin that the user's headers are meant for.
    trusted: bool,
}

/// A response, and where it came from in the end.
pub(super) struct Reply {
    pub response: Response,
    pub place: Arc<Place>,
    pub redirected: bool,
}

/// What all the requests of one probe share.
pub(super) struct Link<'c> {
    pub proxies: &'c Matcher,
    pub pool: Arc<Pool>,
    pub credentials: HeaderMap,
    pub notes: Mutex<Notes>,
    pub meter: Meter,
}

/// What was noticed on the way, whatever the outcome.
#[derive(Default)]
pub(super) struct Notes {
    pub warnings: Vec<&'static str>,
    /// Whether any request has had a response.
    pub answered: bool,
    /// The pause that a 429 asked for, which may be zero.
    pub pause: Option<Duration>,
    /// Where a challenge said that the OAuth metadata is.
    pub metadata: Option<Arc<Place>>,
}

impl Link<'_> {
    pub(super) fn notes(&self) -> std::sync::MutexGuard<'_, Notes> {
        lock(&self.notes)
    }

    pub(super) fn warn(&self, warning: &'static str) {
        let warnings = &mut self.notes().warnings;
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    /// Checks the probe's own URL against the address policy.
    pub(super) async fn start(&self, remote: &Remote) -> Result<Arc<Place>, Failure> {
        let route = routes::choose(&remote.url, remote.policy, self.proxies).await?;
        Ok(Arc::new(Place { url: remote.url.clone(), policy: remote.policy, route, trusted: true }))
    }

    /// Checks a URL that a server named in its reply against the address policy.
    pub(super) async fn follow(&self, reply: &Reply, target: &str) -> Result<Arc<Place>, Failure> {
        let from = &reply.place;
        let bad = |detail: &str| Failure::new(Reason::BadRedirect, detail);
        let url = from.url.join(target).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| bad("it sends us on to something that is not an HTTP URL"))?;
        if url.origin() == from.url.origin() {
            return Ok(from.sibling(url));
        }
        if from.url.scheme() == "https" && url.scheme() == "http" {
            let origin = url.origin().ascii_serialization();
            return Err(bad(&format!("it sends us on from HTTPS to {origin}")));
        }
        let peer = reply.response.remote_addr().filter(|_| from.route != Route::Proxied);
        let policy = from.policy.onward(peer.map(|peer| peer.ip()));
        let route = routes::choose(&url, policy, self.proxies).await?;
        let upgraded = url.host() == from.url.host() && url.port().or(from.url.port()).is_none();
        Ok(Arc::new(Place { url, policy, route, trusted: from.trusted && upgraded }))
    }

    /// Sends a request, and repeats it whole wherever it is redirected.
    pub(super) async fn send(
        &self,
        mut place: Arc<Place>,
        method: Method,
        headers: &HeaderMap,
        json: Option<&str>,
    ) -> Result<Reply, Failure> {
        for hop in 0..=limits::REDIRECTS {
            let response = self.send_once(&place, &method, headers, json).await?;
            self.notes().answered = true;
            let reply = Reply { response, place, redirected: hop > 0 };
            let status = reply.response.status();
            if let Some(target) = reply.header(LOCATION).filter(|_| status.is_redirection()) {
                place = self.follow(&reply, target).await?;
                body::finish(reply.response).await;
                continue;
            }
            if status == StatusCode::TOO_MANY_REQUESTS {
                let pause = wait_in_header(reply.response.headers(), "retry-after");
                self.notes().pause = Some(pause.unwrap_or_default());
            }
            return Ok(reply);
        }
        let detail = format!("it redirects more than {} times", limits::REDIRECTS);
        Err(Failure::new(Reason::BadRedirect, detail))
    }

    async fn send_once(
        &self,
        place: &Place,
        method: &Method,
        headers: &HeaderMap,
        json: Option<&str>,
    ) -> Result<Response, Failure> {
        let client = self.pool.client(place.route, &place.url)?;
        let attempt = || {
            let mut request = client.request(method.clone(), place.url.clone());
            if place.trusted && !self.credentials.is_empty() {
                request = request.headers(self.credentials.clone());
            }
            if let Some(json) = json {
                request = request.body(json.to_owned());
            }
            request.headers(headers.clone()).send()
        };
        // A kept connection can close just as it is used, and asking for a list twice is harmless.
        match attempt().await {
            Err(error) if !error.is_connect() => attempt().await,
            first => first,
        }
        .map_err(|error| routes::classify(&error, place.route))
    }
}

impl Place {
    /// Another URL of the same origin.
    pub(super) fn sibling(&self, url: Url) -> Arc<Self> {
        Arc::new(Self { url, ..*self })
    }
}

impl Reply {
    pub(super) fn header(&self, name: impl reqwest::header::AsHeaderName) -> Option<&str> {
        str::from_utf8(self.response.headers().get(name)?.as_bytes()).ok()
    }

    /// Whether its `Content-Type` is this one, parameters aside.
    pub(super) fn is(&self, media_type: &str) -> bool {
        let named = self.header(CONTENT_TYPE).and_then(|all| all.split(';').next());
        named.is_some_and(|named| named.trim().eq_ignore_ascii_case(media_type))
    }
}
