//! The official registry, npm, PyPI, and the services that count their downloads.

use jiff::{Timestamp, ToSpan, civil::Date};
use serde_json::{Map, Value, json};

use super::{Asked, Package, Reply, World, between, conditional, days, html, ok, with_json};

const OFFICIAL: &str = "io.modelcontextprotocol.registry/official";

pub(super) fn answer(world: &World, asked: &Asked) -> Option<Reply> {
    match (asked.service.as_str(), &asked.segments()[..]) {
        ("mcp-registry", ["v0.1", "servers"]) => servers(world, asked),
        ("npm-downloads", ["downloads", "range", period, name @ ..]) => {
            npm_downloads(world, period, &name.join("/"))
        }
        ("npm-registry", ["-", "v1", "search"]) => npm_search(world, asked),
        ("npm-registry", [name]) => {
            let package = world.npm.get(*name)?;
            let manifest = json!({"name": name, "version": package.version, "license": "MIT",
                "deprecated": false, "repository": link(package)});
            conditional(
                asked,
                json!({"name": name, "dist-tags": {"latest": package.version},
                "versions": {&package.version: manifest}, "readme": format!("# {name}"),
                "time": {&package.version: format!("{}T12:00:00.000Z", package.published)}}),
            )
        }
        ("python-index", ["pypi", name, "json"]) => {
            let package = world.pypi.get(*name)?;
            conditional(
                asked,
                json!({"urls": [], "info": {"name": name, "version": package.version,
                "description": format!("# {name}"), "project_urls": {"Source": link(package)}}}),
            )
        }
        ("clickpy", [""]) => clickpy(world, asked),
        ("pypistats", ["api", "packages", name, "overall"]) => {
            Some(pypistats(world, name).unwrap_or(html(404)))
        }
        _ => None,
    }
}

fn link(package: &Package) -> Option<String> {
    package.repository.as_ref().map(|name| format!("https://github.com/{name}"))
}

/// It sends every version whatever is asked, as a mirror may.
fn servers(world: &World, asked: &Asked) -> Option<Reply> {
    let since = asked.param("updated_since").parse::<Timestamp>().ok();
    let is_wanted = |record: &&Value| {
        let official = &record["_meta"][OFFICIAL];
        match since {
            Some(since) => official["updatedAt"]
                .as_str()
                .is_none_or(|at| at.parse::<Timestamp>().unwrap() > since),
            None => official["status"] != "deleted" || asked.param("include_deleted") == "true",
        }
    };
    let (start, size) = (asked.number("cursor", 0), asked.number("limit", 30).min(100));
    let mut rest = world.registry.iter().filter(is_wanted).skip(start);
    let page: Vec<_> = rest.by_ref().take(size).collect();
    let next = rest.next().map(|_| (start + size).to_string());
    ok(json!({"servers": page, "metadata": {"count": page.len(), "nextCursor": next}}))
}

fn npm_downloads(world: &World, period: &str, names: &str) -> Option<Reply> {
    let (start, end) = period.split_once(':')?;
    let (start, end): (Date, Date) = (start.parse().ok()?, end.parse().ok()?);
    let range = |name: &str| {
        let package = world.npm.get(name)?;
        let start = start.max(end - 18.months());
        let rows = days(start, end).map(|day| {
            let is_counted = day < world.today && !world.npm_lost.contains(&day);
            format!(
                r#"{{"downloads":{},"day":"{day}"}}"#,
                if is_counted { (package.downloads)(day) } else { 0 }
            )
        });
        let rows = Vec::from_iter(rows).join(",");
        Some(format!(
            r#"{{"start":"{start}","end":"{end}","package":"{name}","downloads":[{rows}]}}"#
        ))
    };
    let body = match names.split(',').collect::<Vec<_>>()[..] {
        [name] => range(name)?,
        ref all if all.len() > 128 || names.contains('@') || end > start + 365.days() => {
            return Some(with_json(400, json!({"error": "not supported in bulk lookups"})));
        }
        ref all => {
            let each = all
                .iter()
                .map(|name| format!(r#""{name}":{}"#, range(name).unwrap_or("null".into())));
            format!("{{{}}}", Vec::from_iter(each).join(","))
        }
    };
    Some(Reply::new(200).set_body_raw(body, "application/json"))
}

fn npm_search(world: &World, asked: &Asked) -> Option<Reply> {
    let keywords: Vec<_> = asked.param("text").strip_prefix("keywords:")?.split(',').collect();
    let has_all =
        |package: &Package| keywords.iter().all(|word| package.keywords.iter().any(|k| k == word));
    let all: Vec<_> = world.npm.iter().filter(|(_, package)| has_all(package)).collect();
    let from = Some(asked.number("from", 0)).filter(|from| *from <= 5000).unwrap_or(0);
    let page = all.iter().skip(from).take(asked.number("size", 20).min(250)).map(|(name, package)| {
        json!({"dependents": "3", "downloads": {"weekly": 7 * (package.downloads)(world.today)},
            "package": {"name": name, "version": package.version, "keywords": package.keywords,
                "date": format!("{}T12:00:00.000Z", package.published), "links": {"repository": link(package)}}})
    });
    ok(json!({"total": all.len(), "objects": Vec::from_iter(page)}))
}

/// Days with no downloads have no row, days come in any order, and counts may be strings.
fn clickpy(world: &World, asked: &Asked) -> Option<Reply> {
    if asked.param("read_overflow_mode") != "throw" {
        return ok(json!({"data": []}));
    }
    let (first, last) = between(&asked.body, "BETWEEN '", "' GROUP")?.split_once("' AND '")?;
    let span: Vec<_> = days(first.parse().ok()?, last.parse().ok()?).collect();
    let rows = between(&asked.body, "IN ('", "')")?.split("','").filter_map(|name| {
        let package = world.pypi.get(name)?;
        let loaded = span
            .iter()
            .rev()
            .filter(|day| **day < world.today && !world.clickpy_lost.contains(day));
        let counted =
            loaded.map(|day| (day, (package.downloads)(*day))).filter(|(_, count)| *count > 0);
        let (days, counts): (Vec<&Date>, Vec<String>) =
            counted.map(|(day, n)| (day, n.to_string())).unzip();
        (!days.is_empty()).then(|| json!({"project": name, "days": days, "counts": counts}))
    });
    ok(Map::from_iter([("data".to_owned(), rows.collect())]).into())
}

/// It leaves out mirrors, which are a tenth of the downloads, and sends both series regardless.
fn pypistats(world: &World, name: &str) -> Option<Reply> {
    let package = world.pypi.get(name)?;
    let rows = days(world.today - 180.days(), world.today - 1.day()).flat_map(|day| {
        let all = (package.downloads)(day);
        [("with_mirrors", all), ("without_mirrors", all - all / 10)]
            .map(|(category, n)| (day, category, n))
    });
    let rows = rows
        .filter(|row| row.2 > 0)
        .map(|(day, category, n)| json!({"category": category, "date": day, "downloads": n}));
    ok(json!({"data": Vec::from_iter(rows), "package": name}))
}
