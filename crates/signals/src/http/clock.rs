//! Checking this machine's clock against the `Date` headers of services.

use std::time::Duration;

use futures_util::future::join_all;
use jiff::fmt::rfc2822::DateTimeParser;
use jiff::{SignedDuration, Timestamp};
use reqwest::header::{AGE, DATE};
use tooltally_core::Source;
use url::Url;

use super::{Config, transport};

const TOLERANCE: SignedDuration = SignedDuration::from_hours(24);
const TIMEOUT: Duration = Duration::from_secs(5);

/// The time by the clocks of `services`, if more of them are over a day from `now` than are not.
///
/// Each is sent one request, with no credentials. Those that are disabled or do not answer have no
/// say, so a machine that is offline is never contradicted.
pub async fn contradicting_time(
    config: &Config,
    services: &[Source],
    now: Timestamp,
) -> Option<Timestamp> {
    let address = |service: &Source| {
        let routed = || Some(config.npm_route.as_ref()?("")?.0);
        let routed = || routed().filter(|_| *service == Source::NpmRegistry);
        let mut url = config.endpoints.base(*service).or_else(routed)?;
        url.set_username("").and_then(|()| url.set_password(None)).ok()?;
        Some(url)
    };
    let enabled = services.iter().filter(|service| !config.disabled.contains(service));
    let times = join_all(enabled.filter_map(address).map(|url| time_at(config, url))).await;
    let (mut wrong, right): (Vec<_>, Vec<_>) =
        times.into_iter().flatten().partition(|time| time.duration_since(now).abs() > TOLERANCE);
    wrong.sort_unstable();
    (wrong.len() > right.len()).then(|| wrong[wrong.len() / 2])
}

async fn time_at(config: &Config, url: Url) -> Option<Timestamp> {
    let ask = async |url: Url, checks_certificate: bool| {
        let builder = transport::client_builder(config.contact.as_deref()).timeout(TIMEOUT);
        builder.tls_danger_accept_invalid_certs(!checks_certificate).build()?.get(url).send().await
    };
    let response = match ask(url.clone(), true).await {
        // By a clock that is a year out, no certificate is valid. An answer that is not
        // authenticated can only stop a run, which whoever could forge it can do anyway.
        Err(error) if is_about_validity_dates(&error) => ask(url.join("/").ok()?, false).await,
        other => other,
    };
    let headers = response.ok()?.headers().clone();
    let header = |name| headers.get(name)?.to_str().ok();
    // A cache repeats the date of the answer that it keeps.
    let age = header(AGE).and_then(|age| age.parse::<u32>().ok()).unwrap_or_default();
    let date = DateTimeParser::new().relaxed_weekday(true).parse_timestamp(header(DATE)?).ok()?;
    date.checked_add(SignedDuration::from_secs(age.into())).ok()
}

fn is_about_validity_dates(error: &reqwest::Error) -> bool {
    let cause = transport::innermost(error).to_lowercase();
    cause.contains("certificate") && (cause.contains("expired") || cause.contains("not valid"))
}
