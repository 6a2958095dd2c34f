//! One probe of one URL, from taking a turn at its host to choosing its transport.

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use hyper_util::client::proxy::matcher::Matcher;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tooltally_core::{Observation, Outcome, Reason};

use super::hosts::{HostLimits, Hosts};
use super::link::{Link, Place};
use super::pools::Pools;
use super::sse::{Sse, Unopened};
use super::streamable::{Endpoint, Streamable};
use super::{Remote, oauth};
use crate::protocol::budget::{Meter, within_budget};
use crate::protocol::channel::Failure;
use crate::protocol::conversation::{Plan, converse};
use crate::protocol::handshake::Order;
use crate::protocol::{Options, Revision};

/// How long a server may leave every POST unanswered before HTTP+SSE is tried beside them.
const SSE_HEDGE: Duration = Duration::from_secs(3);

/// What every probe of a [`Client`] shares.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Config {
    /// How a server's operator can reach you. It is sent in `User-Agent`.
    pub contact: Option<String>,
    /// Default: [`HostLimits::NONE`].
    pub host_limits: HostLimits,
    /// Certificates in PEM to trust beside the system's.
    pub extra_roots: Vec<u8>,
}

impl Default for Config {
    fn default() -> Self {
        Self { contact: None, host_limits: HostLimits::NONE, extra_roots: Vec::new() }
    }
}

/// Probes remote servers. Clones share connections and per-host limits.
#[derive(Clone)]
pub struct Client(Arc<Shared>);

struct Shared {
    proxies: Matcher,
    pools: Pools,
    hosts: Hosts,
}

impl Default for Client {
    fn default() -> Self {
        Self::new(Config::default())
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").finish_non_exhaustive()
    }
}

impl Client {
    /// Makes a client, which costs nothing until it is used. It honours `HTTPS_PROXY` and the like.
    pub fn new(config: Config) -> Self {
        let user_agent = tooltally_net::user_agent(config.contact.as_deref());
        Self(Arc::new(Shared {
            proxies: Matcher::from_system(),
            pools: Pools::new(user_agent, config.extra_roots),
            hosts: Hosts::new(config.host_limits),
        }))
    }

    /// Greets a server and fetches its lists. Whatever goes wrong is in the observation.
    pub async fn probe(&self, remote: &Remote, options: &Options) -> Observation {
        // Boxed, so that callers who hold thousands of these futures hold little.
        let probe = within_budget(|meter| Box::pin(self.take_turn(remote, options, meter)));
        let mut seen = probe.await.unwrap_or_else(Into::into);
        remote.stamp(&mut seen);
        seen
    }

    async fn take_turn(
        &self,
        remote: &Remote,
        options: &Options,
        meter: Meter,
    ) -> Result<Observation, Failure> {
        let Shared { proxies, pools, hosts } = &*self.0;
        let pool = pools.of(&remote.url);
        let credentials = remote.credentials()?;
        let link = Link { proxies, pool, credentials, notes: Mutex::default(), meter };
        let place = link.start(remote).await?;
        let turn = hosts.turn(&remote.url).await?;

        let mut seen = any_transport(&link, &place, options).await;
        if seen.reason == Reason::NeedsCredentials {
            let metadata = timeout(options.grace(), oauth::metadata(&link, &place)).await;
            seen.evidence.oauth = metadata.ok().flatten();
        }
        let notes = link.notes();
        seen.warnings.extend(notes.warnings.iter().map(|&warning| warning.to_owned()));
        match notes.pause {
            Some(pause) => turn.slow_down(pause),
            None => turn.went_well(),
        }
        Ok(seen)
    }
}

async fn any_transport(link: &Link<'_>, place: &Arc<Place>, options: &Options) -> Observation {
    let started = Instant::now();
    let plan = |order| Plan { order, started, restart_after: None };
    let sse_allowed = !options.protocol.is_some_and(Revision::is_stateless);
    let by_post = async {
        let (seen, expired) = streamable(link, place, options, plan(Order::DiscoverFirst)).await;
        if !expired {
            return seen;
        }
        let (again, _) = streamable(link, place, options, plan(Order::InitializeOnly)).await;
        if again.handshake.is_some() { again } else { seen }
    };
    let sse_if_silent = async {
        sleep(SSE_HEDGE.min(options.allowance() / 2)).await;
        let silent = !link.notes().answered;
        if silent { Box::pin(Sse::open(link, place.clone())).await.ok() } else { None }
    };
    let mut stream = tokio::select! {
        biased;
        seen = by_post => {
            if !sse_allowed || !may_be_sse(&seen) {
                return seen;
            }
            match timeout_at(started + options.allowance(), Sse::open(link, place.clone())).await {
                Ok(Ok(stream)) => stream,
                Ok(Err(Unopened::BadInbox(get))) => return get.into(),
                Ok(Err(Unopened::NotSse(get))) if tells_more(&get, &seen) => return get.into(),
                Ok(Err(Unopened::NotSse(_))) | Err(_) => return seen,
            }
        }
        Some(stream) = sse_if_silent, if sse_allowed => stream,
    };
    converse(&mut stream, options, plan(Order::InitializeOnly)).await.observation
}

/// Whether the POST may have failed because the server speaks HTTP+SSE and expects a GET.
fn may_be_sse(post: &Observation) -> bool {
    use Reason::*;
    // Web frameworks answer 403 to a POST with no CSRF token.
    post.handshake.is_none()
        && (matches!(post.reason, HttpStatus | NotMcp | HandshakeRefused | Unreachable)
            || post.evidence.http_status == Some(403))
}

/// Whether a refused GET says more than the POST that was refused before it.
fn tells_more(get: &Failure, post: &Observation) -> bool {
    let post_says_little =
        matches!(post.reason, Reason::HttpStatus | Reason::NotMcp | Reason::Unreachable);
    post_says_little && (get.is_about_access() || get.reason == Reason::OverLimit)
}

/// Converses over Streamable HTTP, and says whether the session expired before the tools came.
async fn streamable(
    link: &Link<'_>,
    place: &Arc<Place>,
    options: &Options,
    plan: Plan,
) -> (Observation, bool) {
    let endpoint = Endpoint::new(link, place.clone());
    let seen = converse(&mut Streamable::new(&endpoint), options, plan).await.observation;
    let expired = endpoint.has_session()
        && seen.outcome() == Outcome::Partial
        && seen.evidence.http_status == Some(404);
    if !expired {
        endpoint.close().await;
    }
    (seen, expired)
}
