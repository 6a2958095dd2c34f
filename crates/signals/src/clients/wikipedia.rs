//! Views of English Wikipedia articles by people.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;
use serde::Deserialize;
use tooltally_core::{Measure, Signal};
use tooltally_net::{Request, Response};

use super::Count;
use crate::daily::{week_before, with_inner_zeros};
use crate::http::{Measured, Measurer, OnlineCheck, ProductSignals, Service, SlowDown, sum_of};
use crate::{Daily, Days, Http, Problem, Result, Source, days_before};

pub(crate) static VIEWS: Service = Service {
    pace: |http, _| if http.config().contact.is_some() { 350 } else { 6100 },
    slow_down: |response| match SlowDown::usual_or(false, response)? {
        SlowDown::Guess(_) => Some(SlowDown::Guess(10)),
        stated => Some(stated),
    },
    products: &[ProductSignals {
        name: "article views",
        signals: &[Signal::WikipediaViews],
        query: |product| sum_of(&product.wikipedia),
        measure: Measurer::One(|http, product, today| {
            Box::pin(async move {
                // Enough days to judge growth over 30. They cost no more requests than one.
                let views =
                    article_views(http, &product.wikipedia, &days_before(today, 120)).await?;
                Ok(Measured::new([views.map(Measure::Days)]))
            })
        }),
    }],
    checks: &[OnlineCheck("", "views of LangChain in a week", |http, now| {
        Box::pin(async move {
            let views = title_views(http, "LangChain", &week_before(now)).await?;
            Ok(views.into_values().reduce(u64::saturating_add))
        })
    })],
    ..Service::new(Source::Wikimedia, "https://wikimedia.org")
};

pub(crate) static SERVICE: Service = Service {
    pace: VIEWS.pace,
    checks: &[OnlineCheck("", "article titled LangChain", |http, _| {
        Box::pin(async move { Ok(current_title(http, "LangChain").await?.map(|_| 1)) })
    })],
    ..Service::new(Source::Wikipedia, "https://en.wikipedia.org")
};

#[derive(Deserialize)]
struct Lookup {
    query: Titles,
}

#[derive(Deserialize)]
struct Titles {
    #[serde(default)]
    redirects: Vec<Redirect>,
    pages: (Page,),
}

#[derive(Deserialize)]
struct Redirect {
    tofragment: Option<String>,
}

#[derive(Deserialize)]
struct Page {
    title: String,
    pageid: Option<u64>,
}

#[derive(Deserialize)]
struct Views {
    items: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    timestamp: String,
    views: Count,
}

/// The views of an article, given its title and then any former titles.
///
/// Wikipedia counts views by title, and after a move the old title still gets some. So this follows
/// redirects from the first title, and adds up the views of all the titles.
pub async fn article_views(http: &Http, titles: &[String], days: &Days) -> Result<Option<Daily>> {
    let Some(first) = titles.first() else { return Ok(None) };
    let Some(current) = current_title(http, first).await? else { return Ok(None) };
    let titles: BTreeSet<_> =
        titles.iter().chain([&current]).map(|t| t.replace(' ', "_")).collect();
    let mut sums = BTreeMap::new();
    for title in &titles {
        for (day, views) in title_views(http, title, days).await? {
            let sum: &mut u64 = sums.entry(day).or_default();
            *sum = sum.saturating_add(views);
        }
    }
    Ok(Some(with_inner_zeros(&sums)).filter(|daily| !daily.is_empty()))
}

/// The title that an article has now. There is none if the title is unknown, or leads to a section
/// of another article.
pub async fn current_title(http: &Http, title: &str) -> Result<Option<String>> {
    if title.contains('|') {
        return Err(SERVICE.error(Problem::BadName));
    }
    let request = (Request::new(["w", "api.php"]).query("action", "query"))
        .query("titles", title)
        .query("redirects", 1)
        .query("format", "json")
        .query("formatversion", 2);
    let Titles { redirects, pages: (page,) } = http.json::<Lookup>(&SERVICE, request).await?.query;
    let is_section = redirects.iter().any(|redirect| redirect.tofragment.is_some());
    Ok((page.pageid.is_some() && !is_section).then_some(page.title))
}

/// The views under exactly one title. Days with none may be left out.
pub async fn title_views(http: &Http, title: &str, days: &Days) -> Result<BTreeMap<Date, u64>> {
    let [first, last] = [days.start(), days.end()].map(|day| day.strftime("%Y%m%d").to_string());
    let title = title.replace(' ', "_");
    let route = "api/rest_v1/metrics/pageviews/per-article/en.wikipedia/all-access/user".split('/');
    let request = Request::new(route.chain([&title, "daily", &first, &last]));
    let read = |response: &Response| {
        let items = response.json_if_found::<Views>()?.map_or(Vec::new(), |views| views.items);
        let dated = items.iter().map(|item| {
            let day = item.timestamp.get(..8).and_then(|day| day.parse::<Date>().ok());
            Ok((day.ok_or_else(|| Problem::shape("a bad date"))?, item.views.0))
        });
        dated.collect::<Result<BTreeMap<_, _>, _>>()
    };
    let mut views = http.send(&VIEWS, request, read).await?;
    views.retain(|day, _| days.contains(day));
    Ok(views)
}
