//! The one way out: pacing, retries, deadlines and size limits for every client.

mod clock;
mod config;
mod lane;
mod request;
mod slow_down;
mod transport;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use serde::de::DeserializeOwned;
use tokio::time::{Instant, sleep, timeout};
use tooltally_core::Source;
use url::{Host, Url};

use crate::error::{Problem, Result};
pub use clock::contradicting_time;
pub use config::{Config, Endpoints, NpmRoute, Token};
use lane::Lane;
pub use request::Fetched;
pub(crate) use request::{Request, Response, describe, parse};
use slow_down::SlowDown;

const MAX_RETRIES: u32 = 2;
const MAX_REFUSALS: u32 = 5;

/// What every client sends its requests through. Clones share connections and quotas.
///
/// Each service is paced by itself, so calls to different services can run side by side. One that
/// keeps failing is left alone for five minutes, in which calls to it fail at once. An endpoint on
/// loopback is taken for a mock or a cache, and is paced only after it first says "slow down".
#[derive(Debug, Clone)]
pub struct Http(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    config: Config,
    // Built on first use: loading the system's certificates takes several milliseconds.
    client: OnceLock<Result<reqwest::Client, Problem>>,
    lanes: Mutex<HashMap<(Source, String), Arc<Lane>>>,
    answers: AtomicU64,
    token_rejected: AtomicBool,
}

impl Http {
    /// Makes no request yet.
    pub fn new(config: Config) -> Self {
        Self(Arc::new(Shared { config, ..Shared::default() }))
    }

    /// The settings that it was made with.
    pub fn config(&self) -> &Config {
        &self.0.config
    }

    /// Whether there is a GitHub token that GitHub has not rejected. After a rejection, requests
    /// go on without it.
    pub fn has_token(&self) -> bool {
        self.0.config.github_token.is_some() && !self.0.token_rejected.load(Relaxed)
    }

    /// How many requests were answered so far, with any status.
    pub fn answers(&self) -> u64 {
        self.0.answers.load(Relaxed)
    }

    pub(crate) async fn json<T: DeserializeOwned>(&self, request: Request) -> Result<T> {
        self.send(request, Response::json).await
    }

    /// Sends a request until `read` accepts the answer, or trying again is of no use.
    pub(crate) async fn send<T>(
        &self,
        request: Request,
        read: impl Fn(&Response) -> Result<T, Problem>,
    ) -> Result<T> {
        // Calls that fail at once must not keep others, or a deadline, from being polled.
        tokio::task::yield_now().await;
        self.persist(&request, read).await.map_err(|problem| problem.of(request.service))
    }

    async fn persist<T>(
        &self,
        request: &Request,
        read: impl Fn(&Response) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let config = self.config();
        let base = self.base(request)?;
        let url = request.url(&base)?;
        let lane = self.lane(request);
        let patience = if config.retry { config.longest_wait } else { Duration::ZERO };
        let (mut retries, mut refusals) = (0, 0);
        loop {
            self.wait_for_turn(&lane, request, &base).await?;
            let started = Instant::now();
            let problem = match self.attempt(request, (&base, url.clone())).await {
                Ok(None) => continue,
                Ok(Some(response)) => {
                    if let Some(asked) = slow_down::asked(request.service, &response) {
                        let wait = match asked {
                            SlowDown::For(wait) => wait,
                            SlowDown::Guess(pauses) => config.first_pause * (pauses << refusals),
                        };
                        refusals += 1;
                        if refusals > MAX_REFUSALS {
                            lane.close(Problem::RateLimited { wait });
                        }
                        lane.hold(wait, patience);
                        continue;
                    }
                    if let Some(wait) = slow_down::until_refill(&response) {
                        lane.hold(wait, patience);
                    }
                    match read(&response) {
                        Ok(value) => {
                            lane.succeeded();
                            return Ok(value);
                        }
                        Err(problem) => problem,
                    }
                }
                Err(problem) => problem,
            };
            // When nothing at all has answered, a connection that hangs means there is no network.
            let hung = started.elapsed() >= transport::CONNECT_TIMEOUT;
            if matches!(problem, Problem::Unreachable(_)) && hung && self.answers() == 0 {
                lane.close(problem.clone());
                return Err(problem);
            }
            if !(lane.failed(&problem)
                && config.retry
                && retries < MAX_RETRIES
                && may_pass(&problem))
            {
                return Err(problem);
            }
            sleep(config.first_pause * (1 << retries)).await;
            retries += 1;
        }
    }

    /// Gives `None` when GitHub rejected the token, so that the request is repeated without it.
    async fn attempt(
        &self,
        request: &Request,
        address: (&Url, Url),
    ) -> Result<Option<Response>, Problem> {
        let config = self.config();
        let client = self.0.client.get_or_init(|| transport::client(config.contact.as_deref()));
        let client = client.as_ref().map_err(Clone::clone)?;
        let token = config.github_token.as_ref();
        let token = token.filter(|_| request.service == Source::Github && self.has_token());
        let credentials = match &request.route {
            Some((_, own)) => own.as_ref(),
            None => token.map(|token| &token.0),
        };
        let exchange = transport::exchange(client, request, address, credentials);
        let response = timeout(config.timeout, exchange).await.map_err(|_| Problem::TimedOut)??;
        self.0.answers.fetch_add(1, Relaxed);
        if response.status == 401 && token.is_some() {
            self.0.token_rejected.store(true, Relaxed);
            return Ok(None);
        }
        Ok(Some(response))
    }

    async fn wait_for_turn(
        &self,
        lane: &Lane,
        request: &Request,
        base: &Url,
    ) -> Result<(), Problem> {
        let Request { service, quota, .. } = request;
        let is_github = *service == Source::Github;
        if is_github && !self.has_token() && matches!(quota.as_str(), "code" | "graphql") {
            return Err(Problem::NeedsToken);
        }
        let known = if is_github { self.has_token() } else { self.config().contact.is_some() };
        match self.config().paces.get(service) {
            Some(pace) => lane.turn(*pace, false).await,
            None => lane.turn(lane::usual_pace(*service, quota, known), is_loopback(base)).await,
        }
    }

    fn base(&self, request: &Request) -> Result<Url, Problem> {
        if self.config().disabled.contains(&request.service) {
            return Err(Problem::Disabled);
        }
        let routed = request.route.as_ref().map(|(base, _)| base.clone());
        routed.or_else(|| self.config().endpoints.base(request.service)).ok_or(Problem::NoAddress)
    }

    fn lane(&self, request: &Request) -> Arc<Lane> {
        let mut lanes = self.0.lanes.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (request.service, request.quota.clone());
        lanes.entry(key).or_insert_with(|| Arc::new(Lane::new())).clone()
    }
}

fn may_pass(problem: &Problem) -> bool {
    use Problem::*;
    matches!(
        problem,
        Unreachable(_)
            | Interrupted(_)
            | TimedOut
            | Malformed(_)
            | Incomplete(_)
            | Status(408 | 500..)
    )
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
