//! Judging a response that does not hold the result, by its body as well as its status.

use std::time::Duration;

use reqwest::header::WWW_AUTHENTICATE;
use tokio::time::timeout;
use tooltally_core::{Reason, text::one_line};

use super::link::{Link, Reply};
use super::{body, oauth, routes::Route};
use crate::protocol::Excerpt;
use crate::protocol::channel::{Failure, HttpAnswer};
use crate::protocol::message::{self, Body, RpcError};

/// How services that answer 200 or 400 instead of 401 say so.
const WANTS_CREDENTIALS: [&str; 14] = [
    "unauthorized",
    "unauthorised",
    "unauthenticated",
    "not authenticated",
    "authentication required",
    "authentication failed",
    "authorization header",
    "api key",
    "api_key",
    "api-key",
    "apikey",
    "access token",
    "bearer token",
    "credentials",
];
const SIGN_IN_PATHS: [&str; 7] =
    ["login", "signin", "sign-in", "sign_in", "authorize", "sso", "sso-api"];

/// Reads an error's body for at most half a second. The status counts even if the body never ends.
pub(super) async fn read_body(link: &Link<'_>, reply: &mut Reply) -> Vec<u8> {
    let mut bytes = Vec::new();
    let read = body::read(&mut reply.response, &mut bytes, 1 << 20, &link.meter);
    let _ = timeout(Duration::from_millis(500), read).await;
    bytes
}

/// Reads and judges a response.
pub(super) async fn of(link: &Link<'_>, mut reply: Reply) -> Failure {
    let bytes = read_body(link, &mut reply).await;
    let error = message::read(&bytes).into_iter().find_map(|message| match message.body {
        Body::Response { outcome, .. } => outcome.err(),
        _ => None,
    });
    judge(link, &reply, &bytes, error).await
}

pub(super) async fn judge(
    link: &Link<'_>,
    reply: &Reply,
    bytes: &[u8],
    error: Option<RpcError>,
) -> Failure {
    let status = reply.response.status();
    let body = Excerpt::of(bytes);
    let page = reply.is("text/html") || body.trim_start().starts_with('<');
    let challenged = reply.header(WWW_AUTHENTICATE).is_some();
    let words = match &error {
        Some(error) => error.to_string(),
        None if page => String::new(),
        None => one_line(&body, 200),
    };
    let complains = error.is_some() || status.is_client_error() || words.contains(r#""error""#);
    let asks_for_key = || {
        let words = words.to_lowercase();
        complains && WANTS_CREDENTIALS.iter().any(|phrase| words.contains(phrase))
    };
    let sign_in_page = reply.redirected
        && reply.place.url.path().split('/').any(|part| SIGN_IN_PATHS.contains(&part));
    let reason = match status.as_u16() {
        429 => Reason::RateLimited,
        407 if reply.place.route == Route::Proxied => Reason::OwnNetwork,
        403 if page && !challenged => Reason::Blocked,
        401..=403 => Reason::NeedsCredentials,
        451 => Reason::Blocked,
        _ if reply.header("cf-mitigated").is_some() => Reason::Blocked,
        _ if sign_in_page || asks_for_key() => Reason::NeedsCredentials,
        200..=400 if error.is_some() => Reason::HandshakeRefused,
        200..300 => Reason::NotMcp,
        _ => Reason::HttpStatus,
    };
    if challenged {
        oauth::note_challenge(link, reply).await;
    }
    let detail = match (words.is_empty(), status.is_success() && error.is_some()) {
        _ if sign_in_page => "it redirects to a sign-in page".to_owned(),
        (_, true) => words,
        (true, _) if page => format!("HTTP {status}, with a web page"),
        (true, _) => format!("HTTP {status}"),
        (false, _) => format!("HTTP {status}: {words}"),
    };
    let http = Some(Box::new(HttpAnswer { status: status.as_u16(), body }));
    Failure { reason, detail, error: error.map(Box::new), http }
}
