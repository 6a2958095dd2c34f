//! Downloads from a registry, which are tried again after a transient failure.

use std::time::{Duration, Instant};

use url::Url;

use super::error::{RegistryError, Result};
use crate::{Client, Failure, Problem, Request, Timeouts, retry, wait_in_header};

/// The largest metadata document that is read, after decompression.
pub(super) const MAX_METADATA_BYTES: usize = 128 << 20;
/// The largest tarball that is downloaded.
pub const MAX_TARBALL_BYTES: usize = 256 << 20;

const FIRST_PAUSE: Duration = Duration::from_millis(200);
const MAX_WAIT: Duration = Duration::from_secs(30);
const TIMEOUTS: Timeouts =
    Timeouts { connect: MAX_WAIT, read: MAX_WAIT, total: Duration::from_secs(300) };

pub(super) fn client(user_agent: &str) -> Client {
    Client::new(user_agent.to_owned(), TIMEOUTS)
}

/// The body, or `None` when there is no such document.
pub(super) async fn get(client: &Client, mut request: Request) -> Result<Option<Vec<u8>>> {
    request.skips_error_bodies = true;
    let attempt = || async {
        let started = Instant::now();
        let (problem, asked) = match client.send(&request).await {
            Ok(response) if response.status == 200 => return Ok(Some(response.body)),
            Ok(response) if matches!(response.status, 404 | 410) => return Ok(None),
            Ok(response) => {
                (Problem::Status(response.status), wait_in_header(&response.headers, "retry-after"))
            }
            Err(problem) => (problem, None),
        };
        let (wait, hung) = (asked.unwrap_or_default(), started.elapsed() >= MAX_WAIT);
        let timed_out = hung && matches!(problem, Problem::TimedOut | Problem::Unreachable(_));
        let may_help = problem.is_transient() && !timed_out && wait <= MAX_WAIT;
        Err(Failure { problem, retry_after: may_help.then_some(wait) })
    };
    retry(FIRST_PAUSE, 5.0, attempt).await.map_err(|problem| match problem {
        Problem::Status(status @ (401 | 403)) => RegistryError::Refused(status),
        Problem::Status(status) => RegistryError::Unavailable(format!("HTTP {status}")),
        Problem::TooLarge(limit) => RegistryError::TooLarge(limit),
        Problem::Unreachable(cause) | Problem::Interrupted(cause) => {
            RegistryError::Unavailable(cause)
        }
        other => RegistryError::Unavailable(format!("it {other}")),
    })
}

/// A request for an archive.
pub(super) fn download(request: Request) -> Request {
    request.header("accept", "*/*").limit(MAX_TARBALL_BYTES)
}

/// Appends a relative path to an address, whether or not that ends in a slash.
pub(super) fn under(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("{}/{path}", base.path().trim_end_matches('/')));
    url
}
