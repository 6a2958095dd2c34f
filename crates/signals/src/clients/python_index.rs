//! Package metadata from the JSON API of a Python index.
//!
//! There is no default address: name one in [`Endpoints`](crate::Endpoints), or set
//! [`Config::python_index`](crate::Config::python_index).

use tooltally_core::readers::Release;
use tooltally_core::readers::pypi::read_project;
use tooltally_net::Response;

use super::{known_pypi, one_release};
use crate::http::{OnlineCheck, Service};
use crate::{Fetched, Http, PackageId, Problem, Result, Source};

pub(crate) static SERVICE: Service = Service {
    pace: |_, _| 25,
    checks: &[OnlineCheck("", "release of mcp-server-git", |http, _| {
        Box::pin(async move { latest(http, &known_pypi(), None).await.map(one_release) })
    })],
    ..Service::new(Source::PythonIndex, "")
};

/// A package's latest release, with its README.
pub async fn latest(
    http: &Http,
    package: &PackageId,
    etag: Option<&str>,
) -> Result<Fetched<Release>> {
    let no_address = || SERVICE.error(Problem::NoAddress);
    let index = http.config().python_index.as_ref().ok_or_else(no_address)?;
    let request = index.project_request(package).await.map_err(|_| no_address())?;
    let read = |response: &Response| {
        if response.is_missing() {
            return Ok(None);
        }
        read_project(response.success()?).map(Some).map_err(super::bad_metadata)
    };
    http.send(&SERVICE, request.unless_unchanged(etag), |r| r.fetched(read)).await
}
