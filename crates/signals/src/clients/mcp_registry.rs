//! The official MCP registry.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use tooltally_core::{ListingError, RegistryRecord};
use tooltally_net::Request;

use crate::http::{OnlineCheck, Service};
use crate::{Http, Result, Source};

pub(crate) static SERVICE: Service = Service {
    pace: |_, _| 100,
    checks: &[OnlineCheck("", "records on the first page", |http, _| {
        Box::pin(async move {
            Ok(Some(page(http, None, None).await?.records.iter().flatten().count() as u64))
        })
    })],
    ..Service::new(Source::McpRegistry, "https://registry.modelcontextprotocol.io")
};

/// One page of the registry.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Page {
    /// Its records, each of which may be unreadable by itself. Deleted ones are included.
    pub records: Vec<Result<RegistryRecord, ListingError>>,
    /// The cursor of the next page, if there is one.
    pub next: Option<String>,
}

#[derive(Deserialize)]
struct Body {
    servers: Vec<Value>,
    metadata: Option<Metadata>,
}

#[derive(Deserialize)]
struct Metadata {
    #[serde(rename = "nextCursor", alias = "next_cursor")]
    next: Option<String>,
}

/// A page of servers' latest versions: all of them, or those updated since a moment.
pub async fn page(
    http: &Http,
    updated_since: Option<Timestamp>,
    cursor: Option<&str>,
) -> Result<Page> {
    let mut request = (Request::new(["v0.1", "servers"]).query("limit", 100))
        .query("version", "latest")
        .query("include_deleted", true);
    if let Some(since) = updated_since {
        request = request.query("updated_since", format_args!("{since:.0}"));
    }
    if let Some(cursor) = cursor {
        request = request.query("cursor", cursor);
    }
    let body: Body = http.json(&SERVICE, request.page_of_records()).await?;
    Ok(Page {
        records: body.servers.iter().map(RegistryRecord::read).collect(),
        next: body.metadata.and_then(|metadata| metadata.next).filter(|next| !next.is_empty()),
    })
}
