//! Reading a server's clock from its `Date` header.

use std::time::Duration;

use jiff::fmt::rfc2822::DateTimeParser;
use jiff::{SignedDuration, Timestamp};
use reqwest::header::{AGE, DATE};
use url::Url;

use super::{Client, client::innermost};

const TIMEOUT: Duration = Duration::from_secs(5);

impl Client {
    /// The time by the clock of a server, if it answers. The request has no credentials.
    pub async fn time_at(&self, mut url: Url) -> Option<Timestamp> {
        url.set_username("").and(url.set_password(None)).ok()?;
        let ask = async |url: Url, checks_certificate: bool| {
            let builder = self.builder().timeout(TIMEOUT);
            let client = builder.tls_danger_accept_invalid_certs(!checks_certificate).build()?;
            client.get(url).send().await
        };
        let response = match ask(url.clone(), true).await {
            // If our clock is wrong, no certificate looks valid, so ask again without that check.
            // A forged answer can only stop a run, which anyone able to forge it can do anyway.
            Err(error) if is_about_validity_dates(&error) => ask(url.join("/").ok()?, false).await,
            other => other,
        };
        let headers = response.ok()?.headers().clone();
        let header = |name| headers.get(name)?.to_str().ok();
        // A cache repeats the date of the answer that it keeps.
        let age = header(AGE).and_then(|age| age.parse::<u32>().ok()).unwrap_or_default();
        let date =
            DateTimeParser::new().relaxed_weekday(true).parse_timestamp(header(DATE)?).ok()?;
        date.checked_add(SignedDuration::from_secs(age.into())).ok()
    }
}

fn is_about_validity_dates(error: &reqwest::Error) -> bool {
    let cause = innermost(error).to_lowercase();
    cause.contains("certificate") && (cause.contains("expired") || cause.contains("not valid"))
}
