//! Marketplaces, attention and status pages.

use jiff::{ToSpan, civil::Date};
use serde_json::{Value, json};

use super::{Asked, Reply, World, between, days, ok, with_json};

pub(super) fn answer(world: &World, asked: &Asked) -> Option<Reply> {
    let is_missing = |text: &String| text.contains("missing");
    let names_nothing = asked.path.iter().chain(asked.query.values()).any(is_missing);
    let yesterday = world.today - 1.day();
    match (asked.service.as_str(), &asked.segments()[..]) {
        ("vs-marketplace", ["_apis", "public", "gallery", "extensionquery"]) => extensions(asked),
        ("app-store", ["lookup"]) => {
            let known = asked.param("id").split(',').rev().filter(|id| *id != "404");
            let apps = known.map(|id| {
                json!({"trackId": id.parse::<u64>().ok(), "averageUserRating": 4.71, "userRatingCount": 5200})
            });
            let body = format!("\n\n\n{}", json!({"results": Vec::from_iter(apps)}));
            Some(Reply::new(200).set_body_raw(body, "text/javascript"))
        }
        ("homebrew", ["api", "analytics", category, file]) => {
            let months: u64 = file.strip_suffix("d.json")?.parse::<u64>().ok()? / 30;
            let row = |key: &str, name, thousands: u64| json!({key: name, "count": format!("{},000", thousands * months)});
            let items = match *category {
                "install-on-request" => [
                    ("Bot", 4),
                    ("bot --HEAD", 1),
                    ("bot@1", 70),
                    ("acme/tap/bot", 2),
                    ("aider", 9),
                ]
                .map(|(name, count)| row("formula", name, count))
                .to_vec(),
                "cask-install" => vec![row("cask", "bot-app", 3)],
                _ => return None,
            };
            ok(json!({"end_date": world.today, "total_items": 1, "items": items}))
        }
        ("tranco", ["api", "ranks", "domain", domain]) => {
            let ranks = [(yesterday, 8700), (yesterday - 1.day(), 8810)]
                .map(|(day, rank)| json!({"date": day, "rank": rank}));
            let is_ranked = !names_nothing && domain.matches('.').count() == 1;
            ok(json!({"ranks": if is_ranked { &ranks[..] } else { &[] }}))
        }
        ("hacker-news", [""]) => mentions(asked, yesterday),
        ("wikipedia", ["w", "api.php"]) => ok(json!({"query": match asked.param("titles") {
            title if names_nothing => json!({"pages": [{"title": title, "missing": true}]}),
            "Acme Bot" => json!({"redirects": [{"to": "Acme (software)"}], "pages": [{"title": "Acme (software)", "pageid": 1}]}),
            "Acme Mini" => json!({"redirects": [{"tofragment": "Mini"}], "pages": [{"title": "Acme (software)", "pageid": 1}]}),
            title => json!({"pages": [{"title": title, "pageid": 2}]}),
        }})),
        _ if names_nothing => None,
        ("wikimedia", [.., "user", title, "daily", first, last]) => {
            // A former title goes on answering, with a fraction of the views.
            let views = if *title == "Acme_Bot" { 30 } else { 300 };
            let items = days(first.parse().ok()?, last.parse::<Date>().ok()?.min(yesterday)).map(
                |day| json!({"timestamp": day.strftime("%Y%m%d00").to_string(), "views": views}),
            );
            ok(json!({"items": Vec::from_iter(items)}))
        }
        ("open-vsx", ["api", _, _]) => {
            ok(json!({"downloadCount": 5400, "averageRating": 4.5, "reviewCount": 6,
            "downloads": {"universal": "https://files.example/bot.vsix"}}))
        }
        ("jetbrains", ["api", "plugins", _]) => ok(json!({"downloads": 91000})),
        ("jetbrains", ["api", "plugins", _, "rating"]) => {
            ok(json!({"votes": {"1": 2, "5": 10}, "meanRating": 4.1, "meanVotes": 2}))
        }
        ("wordpress", ["plugins", "info", "1.2", ""]) => ok(
            json!({"active_installs": 100_000, "rating": 96, "num_ratings": 40, "requires": false}),
        ),
        ("docker-hub", ["v2", "repositories", "_", _, ""]) => None,
        (
            "docker-hub",
            ["v2", "repositories", _, _, ""] | ["v2", "namespaces", _, "repositories", _],
        ) => ok(json!({"pull_count": 5_100_000_000u64})),
        ("status-pages", [_, "api", "v2", "incidents.json"]) => {
            ok(json!({"incidents": &world.incidents[..world.incidents.len().min(50)]}))
        }
        _ => None,
    }
}

/// Figures are floats, names come back in another case and order, and unknown ones are left out.
fn extensions(asked: &Asked) -> Option<Reply> {
    let body: Value = serde_json::from_str(&asked.body).ok()?;
    if !asked.headers["accept"].contains("api-version") {
        return Some(with_json(400, json!({"message": "No api-version was supplied"})));
    }
    let ids =
        body["filters"][0]["criteria"].as_array()?.iter().rev().filter_map(|c| c["value"].as_str());
    let found = ids.filter(|id| !id.contains("missing")).filter_map(|id| {
        let (publisher, name) = id.split_once('.')?;
        let figures = [("updateCount", 9e6), ("install", 400.0 * name.len() as f64), ("downloadCount", 55.0),
            ("weightedRating", 4.1), ("averagerating", 4.4), ("ratingcount", 8.0)];
        Some(json!({"publisher": {"publisherName": publisher.to_uppercase()}, "extensionName": name,
            "statistics": figures.map(|(name, value)| json!({"statisticName": name, "value": value}))}))
    });
    ok(json!({"results": [{"extensions": Vec::from_iter(found), "pagingToken": null}]}))
}

/// Without `FINAL`, each item counts twice.
fn mentions(asked: &Asked, yesterday: Date) -> Option<Reply> {
    let sql = asked.param("query");
    let count = if sql.contains("hackernews_history FINAL") { "4" } else { "8" };
    let lines = days(between(sql, "time >= '", "'")?.parse().ok()?, yesterday).map(|day| {
        let columns =
            (0..sql.matches("countIf(").count()).map(|at| format!(r#","m{at}":"{count}""#));
        format!("{{\"day\":\"{day}\"{}}}\n", String::from_iter(columns))
    });
    Some(Reply::new(200).set_body_string(String::from_iter(lines)))
}
