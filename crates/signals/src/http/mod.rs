//! Pacing, retries and credentials for every client.

mod config;
mod lane;
mod service;
mod slow_down;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use tooltally_core::Source;
use tooltally_net::registry::{NpmRegistry, NpmSettings, PythonIndex};
use tooltally_net::{Client, Failure, Problem, Request, Response, Timeouts, retry, user_agent};
use url::{Host, Url};

pub use config::{Config, Endpoints, Token};
pub(crate) use service::{Measured, Measurer, OnlineCheck, ProductSignals, Service, sum_of};
pub(crate) use slow_down::{SlowDown, until_refill};

use crate::error::Result;
use lane::Lane;

const MAX_REFUSALS: u32 = 5;

/// What every client sends its requests through. Clones share connections and quotas.
///
/// Each service is paced by itself, so calls to different services can run side by side. One that
/// keeps failing is left alone for five minutes, in which calls to it fail at once.
#[derive(Debug, Clone)]
pub struct Http(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    config: Config,
    client: Client,
    lanes: Mutex<HashMap<(Source, String), Arc<Lane>>>,
    answers: AtomicU64,
    token_rejected: AtomicBool,
}

impl Http {
    /// Makes no request yet.
    pub fn new(mut config: Config) -> Self {
        let agent = user_agent(config.contact.as_deref());
        if let Some(registry) = config.endpoints.given(Source::NpmRegistry) {
            config.npm = Some(NpmRegistry::new(&agent, NpmSettings::new(registry)));
        }
        if let Some(mut simple) = config.endpoints.given(Source::PythonIndex) {
            simple.set_path(&format!("{}/simple", simple.path().trim_end_matches('/')));
            config.python_index = Some(PythonIndex::new(&agent, simple));
        }
        let timeouts = Timeouts { read: config.timeout, total: config.timeout, ..<_>::default() };
        let (client, lanes, answers) = (Client::new(agent, timeouts), Mutex::default(), 0.into());
        Self(Arc::new(Shared { config, client, lanes, answers, token_rejected: false.into() }))
    }

    /// The settings in use.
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

    pub(crate) fn client(&self) -> &Client {
        &self.0.client
    }

    /// The address that was given for a service, or else its own.
    pub(crate) fn address(&self, service: &Service) -> Option<Url> {
        self.config().endpoints.given(service.source).or_else(|| service.address?.parse().ok())
    }

    pub(crate) async fn json<T: DeserializeOwned>(
        &self,
        service: &Service,
        request: Request,
    ) -> Result<T> {
        self.send(service, request, Response::json).await
    }

    /// Sends a request until `read` accepts the answer, or trying again is of no use.
    pub(crate) async fn send<T>(
        &self,
        service: &Service,
        mut request: Request,
        read: impl Fn(&Response) -> Result<T, Problem>,
    ) -> Result<T> {
        // Calls that fail at once must not keep others, or a deadline, from being polled.
        tokio::task::yield_now().await;
        let config = self.config();
        if config.disabled.contains(&service.source) {
            return Err(service.error(Problem::Disabled));
        }
        request.base = request.base.or_else(|| self.address(service));
        let url = request.url().map_err(|problem| service.error(problem))?;
        let (lane, refusals) = (self.lane(service, &request), AtomicU32::new(0));
        let attempt = || async {
            let problem = match self
                .answer(service, &request, &url, &lane, &refusals)
                .await?
                .and_then(|response| read(&response))
            {
                Ok(value) => return Ok(value),
                Err(problem) => problem,
            };
            let may_help = lane.failed(&problem) && config.retry && problem.is_transient();
            Err(Failure { problem, retry_after: may_help.then_some(Duration::ZERO) })
        };
        let result = retry(config.first_pause, 2.0, attempt).await;
        result.inspect(|_| lane.succeeded()).map_err(|problem| service.error(problem))
    }

    /// The result of the first exchange in which the service does not say "slow down". The outer
    /// error is for a request that is not to be tried again.
    async fn answer(
        &self,
        service: &Service,
        request: &Request,
        url: &Url,
        lane: &Lane,
        refusals: &AtomicU32,
    ) -> Result<Result<Response, Problem>, Failure> {
        let config = self.config();
        let give_up = |problem| Failure { problem, retry_after: None };
        let max_wait = if config.retry { config.longest_wait } else { Duration::ZERO };
        loop {
            self.wait_for_turn(service, request, url, lane).await.map_err(give_up)?;
            let (mut request, started) = (request.clone(), Instant::now());
            let token = config.github_token.as_ref();
            let token = token.filter(|_| service.source == Source::Github && self.has_token());
            if let Some(Token(token)) = token {
                request.credentials = request.base.clone().map(|base| (token.clone(), base));
            }
            let response = match self.0.client.send(&request).await {
                Ok(response) => response,
                // When nothing at all has answered, a connection that hangs means there is no network.
                Err(problem @ Problem::Unreachable(_))
                    if started.elapsed() >= Timeouts::default().connect && self.answers() == 0 =>
                {
                    lane.close(problem.clone());
                    return Err(give_up(problem));
                }
                Err(problem) => return Ok(Err(problem)),
            };
            self.0.answers.fetch_add(1, Relaxed);
            if response.status == 401 && token.is_some() {
                self.0.token_rejected.store(true, Relaxed);
                continue;
            }
            let Some(asked) = (service.slow_down)(&response) else {
                until_refill(&response).into_iter().for_each(|wait| lane.hold(wait, max_wait));
                return Ok(Ok(response));
            };
            let earlier = refusals.fetch_add(1, Relaxed);
            let wait = match asked {
                SlowDown::For(wait) => wait,
                SlowDown::Guess(pauses) => config.first_pause * (pauses << earlier),
            };
            if earlier >= MAX_REFUSALS {
                lane.close(Problem::RateLimited { wait });
            }
            lane.hold(wait, max_wait);
        }
    }

    async fn wait_for_turn(
        &self,
        service: &Service,
        request: &Request,
        url: &Url,
        lane: &Lane,
    ) -> Result<(), Problem> {
        let (config, quota) = (self.config(), request.quota.as_str());
        if service.source == Source::Github
            && !self.has_token()
            && matches!(quota, "code" | "graphql")
        {
            return Err(Problem::NeedsToken);
        }
        match config.paces.get(&service.source) {
            Some(pace) => lane.turn(*pace, false).await,
            None => {
                lane.turn(service.pace(self, quota), !config.pace_loopback && is_loopback(url))
                    .await
            }
        }
    }

    fn lane(&self, service: &Service, request: &Request) -> Arc<Lane> {
        let mut lanes = self.0.lanes.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (service.source, request.quota.clone());
        lanes.entry(key).or_insert_with(|| Arc::new(Lane::new())).clone()
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
