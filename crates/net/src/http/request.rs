//! Building a request.

use reqwest::header::{HeaderMap, HeaderValue, IF_NONE_MATCH};
use tooltally_core::json::SizeLimits;
use url::Url;

use super::Problem;

const USUAL_LIMIT: usize = 16 << 20;
/// A page has up to 250 records, and each may be as large as [`RECORD_LIMITS`] allows.
const PAGE_LIMIT: usize = 256 << 20;
const RECORD_LIMITS: SizeLimits = SizeLimits { string: 64 << 10, record: 1 << 20 };

/// The value of an `Authorization` header. It is never printed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Authorization(pub(super) HeaderValue);

impl Authorization {
    /// Gives `None` for a value that cannot be sent.
    pub fn new(value: &str) -> Option<Self> {
        let mut header = HeaderValue::try_from(value).ok()?;
        header.set_sensitive(true);
        Some(Self(header))
    }
}

/// A request for JSON. Names are given as path segments and query values, so they stay data.
#[derive(Clone, Default)]
pub struct Request {
    /// The address that the path starts from. **It may hold a password.**
    pub base: Option<Url>,
    /// Credentials, and the address under which they may be sent.
    pub credentials: Option<(Authorization, Url)>,
    /// Which of a service's quotas it draws on, for a caller that paces its requests.
    pub quota: String,
    pub(super) headers: HeaderMap,
    pub(super) body: Option<String>,
    pub(super) limit: usize,
    /// What to leave out of a page of records as it arrives.
    pub(super) record_limits: Option<SizeLimits>,
    /// Whether a failure's status is enough, so that a damaged body cannot hide it.
    pub(crate) skips_error_bodies: bool,
    path: Vec<String>,
    trailing_slash: bool,
    query: Vec<(&'static str, String)>,
}

impl Request {
    /// A request for a path. It needs a [`Self::base`] before it is sent.
    pub fn new<'a>(path: impl IntoIterator<Item = &'a str>) -> Self {
        let path = path.into_iter().map(str::to_owned).collect();
        Self { path, limit: USUAL_LIMIT, ..Self::default() }.header("accept", "application/json")
    }

    /// A request for exactly this address.
    pub fn at(url: Url) -> Self {
        Self { base: Some(url), ..Self::new([]) }
    }

    /// Ends the path with `/`.
    pub fn trailing_slash(self) -> Self {
        Self { trailing_slash: true, ..self }
    }

    /// Names the quota that it draws on.
    pub fn quota(self, quota: &str) -> Self {
        Self { quota: quota.to_owned(), ..self }
    }

    /// Sets the largest answer, in bytes after decompression. The default is 16 MiB.
    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Expects a page of untrusted records. An oversized one becomes null, and the rest are kept.
    pub fn page_of_records(self) -> Self {
        Self { limit: PAGE_LIMIT, record_limits: Some(RECORD_LIMITS), ..self }
    }

    /// Adds to the query.
    pub fn query(mut self, name: &'static str, value: impl ToString) -> Self {
        self.query.push((name, value.to_string()));
        self
    }

    /// Sets a header. Its name is in lower case, and its value in ASCII.
    pub fn header(mut self, name: &'static str, value: &'static str) -> Self {
        self.headers.insert(name, HeaderValue::from_static(value));
        self
    }

    /// Makes it a POST.
    pub fn post(self, content_type: &'static str, body: String) -> Self {
        Self { body: Some(body), ..self.header("content-type", content_type) }
    }

    /// Asks for no body if the document still has this ETag.
    pub fn unless_unchanged(mut self, etag: Option<&str>) -> Self {
        self.headers.extend(etag.and_then(|etag| Some((IF_NONE_MATCH, etag.try_into().ok()?))));
        self
    }

    /// Its whole address.
    pub fn url(&self) -> Result<Url, Problem> {
        // Such segments would change which document is asked for.
        let is_bad =
            |part: &String| part.trim_matches('.').is_empty() || part.contains(char::is_control);
        if self.path.iter().any(is_bad) {
            return Err(Problem::BadName);
        }
        let mut url = self.base.clone().ok_or(Problem::NoAddress)?;
        if !self.path.is_empty() || self.trailing_slash {
            let mut segments = url.path_segments_mut().map_err(|()| Problem::NoAddress)?;
            segments.pop_if_empty().extend(&self.path).extend(self.trailing_slash.then_some(""));
        }
        if !self.query.is_empty() {
            url.query_pairs_mut().extend_pairs(&self.query);
        }
        Ok(url)
    }
}
