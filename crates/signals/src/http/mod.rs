//! Pacing, retries and credentials for every client.

mod config;
mod limiter;
mod service;
mod slow_down;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use tooltally_core::Source;
use tooltally_net::registry::{NpmRegistry, NpmSettings, PythonIndex};
use tooltally_net::{Client, Failure, Problem, Request, Response, Timeouts, retry, user_agent};
use url::{Host, Url};

pub use config::{Config, Endpoints, Token};
pub(crate) use service::{Batch, Measured, Measurer, OnlineCheck, ProductSignals, Service, sum_of};
pub(crate) use slow_down::{SlowDown, until_refill};

use crate::{Result, lock};
use limiter::Limiter;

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
    limiters: Mutex<HashMap<(Source, String), Arc<Limiter>>>,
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
        Self(Arc::new(Shared {
            config,
            client: Client::new(agent, timeouts),
            limiters: Mutex::default(),
            answers: AtomicU64::new(0),
            token_rejected: AtomicBool::new(false),
        }))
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
        self.config().endpoints.given(service.source).or_else(|| service.address.parse().ok())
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
        // Yield, so that a loop of calls that fail at once cannot starve other tasks or a timeout.
        tokio::task::yield_now().await;
        let config = self.config();
        if config.disabled.contains(&service.source) {
            return Err(service.error(Problem::Disabled));
        }
        request.base = request.base.or_else(|| self.address(service));
        let url = request.url().map_err(|problem| service.error(problem))?;
        let key = (service.source, request.quota.clone());
        let limiter = lock(&self.0.limiters).entry(key).or_default().clone();
        let refusals = AtomicU32::new(0);
        let attempt = || async {
            let response = self.answer(service, &request, &url, &limiter, &refusals).await?;
            let problem = match response.and_then(|response| read(&response)) {
                Ok(value) => return Ok(value),
                Err(problem) => problem,
            };
            let may_help = limiter.failed(&problem) && config.retry && problem.is_transient();
            Err(Failure { problem, retry_after: may_help.then_some(Duration::ZERO) })
        };
        let result = retry(config.first_pause, 2.0, attempt).await;
        result.inspect(|_| limiter.succeeded()).map_err(|problem| service.error(problem))
    }

    /// Sends the request until the service stops rate-limiting it. The outer error is final, and
    /// the inner one may be retried.
    async fn answer(
        &self,
        service: &Service,
        request: &Request,
        url: &Url,
        limiter: &Limiter,
        refusals: &AtomicU32,
    ) -> Result<Result<Response, Problem>, Failure> {
        let config = self.config();
        let give_up = |problem| Failure { problem, retry_after: None };
        let max_wait = if config.retry { config.longest_wait } else { Duration::ZERO };
        let is_github = service.source == Source::Github;
        let fixed_pace = config.paces.get(&service.source).copied();
        let only_after_refusal = fixed_pace.is_none() && !config.pace_loopback && is_loopback(url);
        loop {
            if is_github && !self.has_token() && matches!(&*request.quota, "code" | "graphql") {
                return Err(give_up(Problem::NeedsToken));
            }
            let usual_pace = Duration::from_millis((service.pace)(self, &request.quota));
            let pace = fixed_pace.unwrap_or(usual_pace);
            limiter.turn(pace, only_after_refusal).await.map_err(give_up)?;
            let (mut request, started) = (request.clone(), Instant::now());
            let token = config.github_token.as_ref().filter(|_| is_github && self.has_token());
            if let Some(Token(token)) = token {
                request.credentials = request.base.clone().map(|base| (token.clone(), base));
            }
            let response = match self.0.client.send(&request).await {
                Ok(response) => response,
                // When nothing at all has answered, a connection that hangs means there is no network.
                Err(problem @ Problem::Unreachable(_))
                    if started.elapsed() >= Timeouts::default().connect && self.answers() == 0 =>
                {
                    limiter.trip(problem.clone());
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
                until_refill(&response).into_iter().for_each(|wait| limiter.hold(wait, max_wait));
                return Ok(Ok(response));
            };
            let earlier = refusals.fetch_add(1, Relaxed);
            let wait = match asked {
                SlowDown::For(wait) => wait,
                SlowDown::Guess(pauses) => config.first_pause * (pauses << earlier),
            };
            if earlier >= MAX_REFUSALS {
                limiter.trip(Problem::RateLimited { wait });
            }
            limiter.hold(wait, max_wait);
        }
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
