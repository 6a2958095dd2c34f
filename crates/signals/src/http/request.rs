//! What a client asks, and what comes back.

use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, IF_NONE_MATCH};
use serde::de::DeserializeOwned;
use serde_json::error::Category;
use tooltally_core::{Source, json::SizeLimits};
use url::Url;

use crate::Problem;

const USUAL_LIMIT: usize = 16 << 20;
/// A page has up to 250 records, and each may be as large as [`RECORD_LIMITS`] allows.
const PAGE_LIMIT: usize = 256 << 20;
const RECORD_LIMITS: SizeLimits = SizeLimits { string: 64 << 10, record: 1 << 20 };

/// The answer to a request that may carry the ETag of an earlier answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fetched<T> {
    /// A new document.
    New {
        /// What it says.
        value: T,
        /// What to send next time.
        etag: Option<String>,
    },
    /// The earlier answer still holds.
    Unchanged,
    /// There is no such document.
    NotFound,
}

/// A request to a service. Names are given as path segments and query values, so they stay data.
#[derive(Debug)]
pub(crate) struct Request {
    pub service: Source,
    /// Which of the service's quotas it draws on.
    pub quota: String,
    pub headers: HeaderMap,
    pub body: Option<String>,
    pub limit: usize,
    /// What to leave out of a page of records as it arrives.
    pub record_limits: Option<SizeLimits>,
    /// An address in place of the service's endpoint, with any credentials for it.
    pub route: Option<(Url, Option<HeaderValue>)>,
    path: Vec<String>,
    trailing_slash: bool,
    query: Vec<(&'static str, String)>,
}

impl Request {
    pub fn new<'a>(service: Source, path: impl IntoIterator<Item = &'a str>) -> Self {
        let request = Self {
            service,
            quota: String::new(),
            headers: HeaderMap::new(),
            body: None,
            limit: USUAL_LIMIT,
            record_limits: None,
            route: None,
            path: path.into_iter().map(str::to_owned).collect(),
            trailing_slash: false,
            query: Vec::new(),
        };
        request.header(ACCEPT, "application/json")
    }

    pub fn trailing_slash(self) -> Self {
        Self { trailing_slash: true, ..self }
    }

    pub fn quota(self, quota: &str) -> Self {
        Self { quota: quota.to_owned(), ..self }
    }

    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Asks for a page of strangers' records, where one that is too large must cost only itself.
    pub fn page_of_records(self) -> Self {
        Self { limit: PAGE_LIMIT, record_limits: Some(RECORD_LIMITS), ..self }
    }

    pub fn query(mut self, name: &'static str, value: impl ToString) -> Self {
        self.query.push((name, value.to_string()));
        self
    }

    pub fn header(mut self, name: HeaderName, value: &'static str) -> Self {
        self.headers.insert(name, HeaderValue::from_static(value));
        self
    }

    pub fn post(self, content_type: &'static str, body: String) -> Self {
        Self { body: Some(body), ..self.header(CONTENT_TYPE, content_type) }
    }

    pub fn unless_unchanged(mut self, etag: Option<&str>) -> Self {
        self.headers.extend(etag.and_then(|etag| Some((IF_NONE_MATCH, etag.try_into().ok()?))));
        self
    }

    pub fn url(&self, base: &Url) -> Result<Url, Problem> {
        // Such segments would change which document is asked for.
        if self
            .path
            .iter()
            .any(|part| part.trim_matches('.').is_empty() || part.contains(char::is_control))
        {
            return Err(Problem::BadName);
        }
        let mut url = base.clone();
        (url.path_segments_mut().map_err(|()| Problem::NoAddress)?.pop_if_empty())
            .extend(&self.path)
            .extend(self.trailing_slash.then_some(""));
        if !self.query.is_empty() {
            url.query_pairs_mut().extend_pairs(&self.query);
        }
        Ok(url)
    }
}

#[derive(Debug)]
pub(crate) struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The start of the body, where services put their complaints.
    pub fn opening(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.body[..self.body.len().min(2048)])
    }

    pub fn is_html(&self) -> bool {
        self.body.trim_ascii_start().starts_with(b"<")
    }

    /// The body of a successful answer.
    pub fn success(&self) -> Result<&[u8], Problem> {
        match self.status {
            200 if self.is_html() => Err(Problem::Malformed("a web page instead of data".into())),
            200 => Ok(&self.body),
            status => Err(Problem::Status(status)),
        }
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        parse(self.success()?)
    }

    /// Like [`Self::json`], for a service that says "not found" in JSON. A web page with that
    /// status is then a proxy's or a wrong address's, and says nothing about the subject.
    pub fn json_if_found<T: DeserializeOwned>(&self) -> Result<Option<T>, Problem> {
        if self.is_missing() && !self.is_html() { Ok(None) } else { self.json().map(Some) }
    }

    pub fn is_missing(&self) -> bool {
        matches!(self.status, 404 | 410 | 451)
    }

    /// Reads the answer to a conditional request. `read` gives `None` for "not found".
    pub fn fetched<T>(
        &self,
        read: impl FnOnce(&Self) -> Result<Option<T>, Problem>,
    ) -> Result<Fetched<T>, Problem> {
        if self.status == 304 {
            return Ok(Fetched::Unchanged);
        }
        let etag = self.header("etag").map(str::to_owned);
        Ok(read(self)?.map_or(Fetched::NotFound, |value| Fetched::New { value, etag }))
    }
}

pub(crate) fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T, Problem> {
    tooltally_core::json::from_slice(json).map_err(|error| describe(&error))
}

/// The parser's own messages quote the body, which might echo a secret.
pub(crate) fn describe(error: &serde_json::Error) -> Problem {
    let message = error.to_string();
    match (error.classify(), message.split_once(" at line")) {
        (Category::Eof, _) => Problem::Malformed("JSON that was cut short".into()),
        (Category::Data, Some((start, _))) if start.starts_with("missing field") => {
            Problem::shape(start)
        }
        (Category::Data, _) => Problem::shape("a value of another type"),
        _ => Problem::Malformed("something other than JSON".into()),
    }
}
