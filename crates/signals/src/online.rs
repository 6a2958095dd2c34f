//! Checks against the live services: of each client, and of this machine's clock.

use futures_util::future::join_all;
use jiff::{SignedDuration, Timestamp};

use crate::clients::SERVICES;
use crate::http::{OnlineCheck, Service};
use crate::{Config, FetchError, Http, Problem, Source};

const CLOCK_TOLERANCE: SignedDuration = SignedDuration::from_hours(24);

/// How one client fared.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Check {
    /// The service's key, and for a service with several APIs, which one.
    pub name: String,
    /// What was asked for and the figure that came back, or why none did.
    pub result: Result<String, FetchError>,
}

/// Asks each service that is not disabled about something well known, side by side, with no retries.
pub async fn check(config: Config, now: Timestamp) -> Vec<Check> {
    let http = &Http::new(Config { retry: false, ..config });
    let checks = enabled(http)
        .flat_map(|service| service.checks.iter().map(move |check| run(http, service, check, now)));
    join_all(Vec::from_iter(checks)).await
}

async fn run(http: &Http, service: &Service, check: &OnlineCheck, now: Timestamp) -> Check {
    let OnlineCheck(api, what, ask) = check;
    let missing = || Problem::Malformed("\"not found\" for something well known".into());
    let figure = ask(http, now).await.and_then(|figure| figure.ok_or(service.error(missing())));
    let result = figure.map(|figure| format!("{figure} {what}"));
    Check { name: format!("{}{api}", service.source), result }
}

/// The time according to `sources`, if most of their clocks are over a day from `now`.
///
/// Each is sent one request, with no credentials. Those that are disabled or do not answer are
/// ignored, so an offline machine always gets `None`.
pub async fn contradicting_time(
    http: &Http,
    sources: &[Source],
    now: Timestamp,
) -> Option<Timestamp> {
    let asked = enabled(http).filter(|service| sources.contains(&service.source));
    let times = join_all(Vec::from_iter(asked.map(|service| time_at(http, service)))).await;
    let is_far = |time: &Timestamp| time.duration_since(now).abs() > CLOCK_TOLERANCE;
    let (mut wrong, right): (Vec<_>, Vec<_>) = times.into_iter().flatten().partition(is_far);
    wrong.sort_unstable();
    (wrong.len() > right.len()).then(|| wrong[wrong.len() / 2])
}

async fn time_at(http: &Http, service: &Service) -> Option<Timestamp> {
    let Config { npm, python_index, .. } = http.config();
    let address = match service.source {
        Source::NpmRegistry => npm.as_ref()?.settings().await.ok()?.registry().clone(),
        Source::PythonIndex => python_index.as_ref()?.addresses().await.ok()?.last()?.clone(),
        _ => http.address(service)?,
    };
    http.client().time_at(address).await
}

fn enabled(http: &Http) -> impl Iterator<Item = &'static Service> {
    SERVICES.iter().copied().filter(|service| !http.config().disabled.contains(&service.source))
}
