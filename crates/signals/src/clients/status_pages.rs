//! Incidents on vendors' status pages, whether Statuspage or incident.io runs them.

use jiff::Timestamp;
use serde::Deserialize;
use tooltally_core::Incident;
use tooltally_net::Request;
use url::Url;

use super::json_unless_missing;
use crate::http::{OnlineCheck, Service};
use crate::{Http, Problem, Result, Source};

pub(crate) static SERVICE: Service = Service {
    checks: &[OnlineCheck("", "incidents on GitHub's page", |http, _| {
        Box::pin(async move {
            let page = page(http, "www.githubstatus.com").await?;
            Ok(page.map(|page| page.incidents(&[]).len() as u64))
        })
    })],
    ..Service::new(Source::StatusPages, "")
};

/// incident.io and Statuspage give this many of the latest incidents, and no more pages.
const PAGE_SIZES: [usize; 2] = [25, 50];

/// The latest incidents on a page.
#[derive(Debug, Clone)]
pub struct Page(Vec<RawIncident>);

#[derive(Deserialize)]
struct Body {
    incidents: Vec<RawIncident>,
}

#[derive(Debug, Clone, Deserialize)]
struct RawIncident {
    id: String,
    name: String,
    impact: Option<String>,
    created_at: Timestamp,
    started_at: Option<Timestamp>,
    resolved_at: Option<Timestamp>,
    incident_updates: Option<Vec<Update>>,
    components: Option<Vec<Component>>,
}

#[derive(Debug, Clone, Deserialize)]
struct Update {
    display_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Deserialize)]
struct Component {
    name: String,
}

/// Fetches the page at a host, or gives `None` if it has no such API. With an endpoint for status
/// pages, it is asked for `<endpoint>/<host>/api/…`.
pub async fn page(http: &Http, host: &str) -> Result<Option<Page>> {
    let is_proxied = http.config().endpoints.given(Source::StatusPages).is_some();
    let path = is_proxied.then_some(host).into_iter().chain(["api", "v2", "incidents.json"]);
    let mut request = Request::new(path).quota(host);
    if !is_proxied {
        let own = Url::parse(&format!("https://{host}")).ok();
        let own =
            own.filter(|url| url.authority().eq_ignore_ascii_case(host) && !host.contains('@'));
        request.base = Some(own.ok_or(SERVICE.error(Problem::BadName))?);
    }
    let body = http.send(&SERVICE, request, json_unless_missing::<Body>).await?;
    Ok(body.map(|body| Page(body.incidents)))
}

impl Page {
    /// The incidents that touched any of these components; all of them, if none is named or the
    /// page does not say.
    pub fn incidents(&self, components: &[String]) -> Vec<Incident> {
        let is_named =
            |part: &Component| components.iter().any(|c| c.eq_ignore_ascii_case(&part.name));
        let concerns = |entry: &&RawIncident| {
            components.is_empty()
                || entry.components.as_ref().is_none_or(|all| all.iter().any(is_named))
        };
        self.0.iter().filter(concerns).map(RawIncident::incident).collect()
    }

    /// If the page is full, the moment before which it may have left incidents out.
    pub fn cut_at(&self) -> Option<Timestamp> {
        let oldest = self.0.iter().map(|entry| entry.created_at).min();
        oldest.filter(|_| PAGE_SIZES.contains(&self.0.len()))
    }
}

impl RawIncident {
    fn incident(&self) -> Incident {
        // A backfilled incident has a `created_at` after its resolution, so take the earliest time.
        let shown = self.incident_updates.iter().flatten().filter_map(|update| update.display_at);
        let times = shown.chain(self.started_at).chain(self.resolved_at);
        Incident {
            id: self.id.clone(),
            name: self.name.clone(),
            impact: self.impact.clone().unwrap_or_else(|| "none".into()),
            started_at: times.fold(self.created_at, Ord::min),
            resolved_at: self.resolved_at,
        }
    }
}
