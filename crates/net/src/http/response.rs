//! Reading a response.

use std::borrow::Cow;

use reqwest::header::HeaderMap;
use serde::de::DeserializeOwned;
use tooltally_core::json;

use super::Problem;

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

/// A whole answer, with any status.
#[derive(Debug, Default)]
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// The headers.
    pub headers: HeaderMap,
    /// The body, decompressed.
    pub body: Vec<u8>,
}

impl Response {
    /// The first header of this name.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The start of the body, where services put their complaints.
    pub fn opening(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.body[..self.body.len().min(2048)])
    }

    fn is_html(&self) -> bool {
        self.body.trim_ascii_start().starts_with(b"<")
    }

    /// Whether the status says that there is no such document.
    pub fn is_missing(&self) -> bool {
        matches!(self.status, 404 | 410 | 451)
    }

    /// The body of a successful answer.
    pub fn success(&self) -> Result<&[u8], Problem> {
        match self.status {
            200 if self.is_html() => Err(Problem::Malformed("a web page instead of data".into())),
            200 => Ok(&self.body),
            status => Err(Problem::Status(status)),
        }
    }

    /// The JSON of a successful answer.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        Ok(json::from_slice(self.success()?)?)
    }

    /// Like [`Self::json`], for a service that says "not found" in JSON. A web page with that
    /// status comes from a proxy or a wrong address, so it is an error rather than `None`.
    pub fn json_if_found<T: DeserializeOwned>(&self) -> Result<Option<T>, Problem> {
        if self.is_missing() && !self.is_html() { Ok(None) } else { self.json().map(Some) }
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
