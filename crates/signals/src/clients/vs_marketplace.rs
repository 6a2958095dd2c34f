//! Installs and ratings in the Visual Studio Marketplace.

use serde::Deserialize;
use serde_json::json;
use tooltally_core::Signal;
use tooltally_net::Request;

use super::market::{self, Shows};
use super::{Count, MarketFigures, Rating};
use crate::http::{Measurer, OnlineCheck, ProductSignals, Service, SlowDown, sum_of};
use crate::{Http, Result, Source};

pub(crate) static SERVICE: Service = Service {
    slow_down: |response| {
        SlowDown::usual_or(response.opening().contains("\"RequestBlockedException\""), response)
    },
    products: &[ProductSignals {
        name: "VS Code installs",
        signals: &[Signal::VscodeInstalls, Signal::VscodeRating, Signal::VscodeRatings],
        query: |product| sum_of(&product.vscode),
        measure: Measurer::Many(usize::MAX, |http, products, _| {
            let ask = move |ids: Vec<_>| async move { extensions(http, &ids).await };
            let ids = products.iter().map(|product| &product.vscode[..]).collect();
            Box::pin(market::together(ids, Shows::Both, BATCH, ask))
        }),
    }],
    checks: &[OnlineCheck("", "installs of Cline", |http, _| {
        Box::pin(async move {
            let found = extensions(http, &["saoudrizwan.claude-dev".into()]).await?;
            Ok(found[0].and_then(|found| found.installs))
        })
    })],
    ..Service::new(Source::VsMarketplace, "https://marketplace.visualstudio.com")
};

/// The most extensions that one request asks about.
pub const BATCH: usize = 100;

const BY_NAME: u8 = 7;
/// Statistics, and the latest version only.
const FLAGS: u16 = 914;

#[derive(Deserialize)]
struct Body {
    results: (Results,),
}

#[derive(Deserialize)]
struct Results {
    extensions: Vec<Extension>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Extension {
    publisher: Publisher,
    extension_name: String,
    #[serde(default)]
    statistics: Vec<Statistic>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Publisher {
    publisher_name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Statistic {
    statistic_name: String,
    value: f64,
}

/// The figures of up to [`BATCH`] extensions, each `publisher.name`, in the order given. An unknown
/// one is `None`.
pub async fn extensions(http: &Http, ids: &[String]) -> Result<Vec<Option<MarketFigures>>> {
    let criteria: Vec<_> =
        ids.iter().map(|id| json!({"filterType": BY_NAME, "value": id})).collect();
    let filter = json!({"criteria": criteria, "pageNumber": 1, "pageSize": ids.len()});
    let request = Request::new(["_apis", "public", "gallery", "extensionquery"])
        .header("accept", "application/json;api-version=3.0-preview.1")
        .post("application/json", json!({"filters": [filter], "flags": FLAGS}).to_string());
    let found = http.json::<Body>(&SERVICE, request).await?.results.0.extensions;
    let listed = ids.iter().map(|id| {
        let extension = found.iter().find(|known| {
            let name = format!("{}.{}", known.publisher.publisher_name, known.extension_name);
            name.eq_ignore_ascii_case(id)
        })?;
        let figure = |name| {
            let statistic = extension.statistics.iter().find(|s| s.statistic_name == name);
            statistic.map(|statistic| statistic.value).filter(|value| *value >= 0.0)
        };
        let ratings = figure("ratingcount").map(|count| Count(count as u64));
        Some(MarketFigures {
            installs: figure("install").map(|count| count as u64),
            rating: Rating::new(figure("averagerating"), ratings),
        })
    });
    Ok(listed.collect())
}
