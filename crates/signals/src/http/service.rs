//! What each client says about its service.

use futures_util::future::BoxFuture;
use jiff::{Timestamp, civil::Date};
use tooltally_core::{Measure, Product, Signal, Source};
use tooltally_net::{Problem, Response};

use super::{Http, SlowDown};
use crate::error::{FetchError, Result};

/// An outside service. `clients::SERVICES` lists them all.
pub(crate) struct Service {
    pub source: Source,
    /// Its default address. It is empty for package registries and status pages, which have none.
    pub address: &'static str,
    /// The milliseconds between requests that a quota is known to tolerate.
    pub pace: fn(&Http, quota: &str) -> u64,
    /// Whether an answer says "slow down".
    pub slow_down: fn(&Response) -> Option<SlowDown>,
    /// Requests that show whether the client and the service still agree.
    pub checks: &'static [OnlineCheck],
    /// What it measures about products, in the order to ask.
    #[cfg_attr(not(feature = "collect"), expect(dead_code))]
    pub products: &'static [ProductSignals],
}

impl Service {
    /// A service at an address that tolerates a request a second, and says "slow down" as HTTP does.
    pub(crate) const fn new(source: Source, address: &'static str) -> Self {
        let slow_down = |response: &Response| SlowDown::usual_or(false, response);
        Self { source, address, pace: |_, _| 1100, slow_down, checks: &[], products: &[] }
    }

    pub(crate) fn error(&self, problem: Problem) -> FetchError {
        FetchError { service: self.source, problem }
    }
}

pub(crate) type Answer<'a, T> = BoxFuture<'a, Result<T>>;

/// A suffix that names the API if the service has several, a description of the figure, and the
/// function that fetches it.
pub(crate) struct OnlineCheck(
    pub &'static str,
    pub &'static str,
    pub fn(&Http, Timestamp) -> Answer<'_, Option<u64>>,
);

/// Signals of a product that are measured together, once a day.
#[cfg_attr(not(feature = "collect"), expect(dead_code))]
pub(crate) struct ProductSignals {
    /// What a summary calls them.
    pub name: &'static str,
    pub signals: &'static [Signal],
    /// What is asked about a product. One for which it is empty is not measured.
    pub query: fn(&Product) -> String,
    pub measure: Measurer,
}

/// Measures products on a day.
#[cfg_attr(not(feature = "collect"), expect(dead_code))]
pub(crate) enum Measurer {
    One(for<'a> fn(&'a Http, &'a Product, Date) -> Answer<'a, Measured>),
    /// Up to this many at once.
    Many(usize, for<'a> fn(&'a Http, &'a [&'a Product], Date) -> Answer<'a, Batch>),
}

/// The result for each product of a batch.
pub(crate) type Batch = Vec<Result<Measured>>;

/// What a service said about a product.
#[cfg_attr(not(feature = "collect"), expect(dead_code))]
pub(crate) struct Measured {
    /// One for each signal.
    pub measures: Vec<Measure>,
    /// The identifiers that are missing from a sum, since the service does not know them.
    pub left_out: Vec<String>,
}

impl Measured {
    /// `None` is a figure that the service does not have.
    pub(crate) fn new(measures: impl IntoIterator<Item = Option<Measure>>) -> Self {
        let measures = measures.into_iter().map(|measure| measure.unwrap_or(Measure::NotFound));
        Self { measures: measures.collect(), left_out: Vec::new() }
    }
}

/// The stored query of a figure that is a sum over several identifiers: `a + b`.
pub(crate) fn sum_of(ids: &[impl ToString]) -> String {
    ids.iter().map(ToString::to_string).collect::<Vec<_>>().join(" + ")
}
