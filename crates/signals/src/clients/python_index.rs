//! Package metadata from the JSON API of a Python index.
//!
//! There is no default address: name one in [`Endpoints`](crate::Endpoints).

use tooltally_core::readers::Release;
use tooltally_core::readers::pypi::read_project;

use crate::http::{Request, Response};
use crate::{FetchError, Fetched, Http, PackageId, Source};

const PROJECT_LIMIT: usize = 64 << 20;

/// A package's latest release, with its README.
pub async fn latest(
    http: &Http,
    package: &PackageId,
    etag: Option<&str>,
) -> Result<Fetched<Release>, FetchError> {
    let request = Request::new(Source::PythonIndex, ["pypi", package.name(), "json"]);
    let read = |response: &Response| {
        if response.is_missing() {
            return Ok(None);
        }
        read_project(response.success()?).map(Some).map_err(super::bad_metadata)
    };
    http.send(request.limit(PROJECT_LIMIT).unless_unchanged(etag), |r| r.fetched(read)).await
}
