//! GitHub.

use base64::prelude::*;
use jiff::{Timestamp, ToSpan};
use serde_json::{Map, Value, json};

use super::{
    Asked, Reply, Repository, TOKEN, World, between, conditional, hash, html, ok, with_json,
};

pub(super) fn answer(world: &World, asked: &Asked) -> Option<Reply> {
    let authorization = asked.headers.get("authorization");
    let is_known = authorization == Some(&format!("Bearer {TOKEN}"));
    if !is_known
        && (authorization.is_some() || asked.is("github/graphql") || asked.is("github/search/code"))
    {
        return Some(with_json(401, json!({"message": "Bad credentials"})));
    }
    match asked.segments()[..] {
        ["graphql"] => graphql(world, asked),
        ["search", "repositories"] => search_repositories(world, asked),
        ["search", "code"] => search_code(world, asked),
        ["search", "issues"] => search_issues(asked),
        ["repos", owner, name, ref rest @ ..] => {
            let name = format!("{owner}/{name}");
            if let Some(new) = world.renames.get(&name) {
                let path = ["/github/repos", new].iter().chain(rest).copied().collect::<Vec<_>>();
                return Some(Reply::new(301).insert_header("location", path.join("/")));
            }
            let repository = world.repositories.get(&name).filter(|r| is_known || !r.private)?;
            about(world, asked, (&name, repository), rest)
        }
        _ => None,
    }
}

fn moment(second: i64) -> String {
    Timestamp::from_second(second).unwrap().to_string()
}

fn number(name: &str) -> u64 {
    hash(name) >> 16
}

fn blob(text: &str) -> String {
    format!("{:040x}", hash(text))
}

fn rest_form(name: &str, repository: &Repository) -> Value {
    json!({"id": number(name), "full_name": name, "private": repository.private, "fork": false,
        "owner": {"id": number(name.split('/').next().unwrap())}, "archived": false,
        "description": null, "homepage": "", "topics": ["mcp-server"], "license": {"spdx_id": "MIT"},
        "stargazers_count": repository.stars, "watchers_count": repository.stars,
        "watchers": repository.stars, "forks_count": 40, "open_issues_count": 15,
        "created_at": moment(repository.created), "pushed_at": moment(repository.pushed)})
}

fn about(
    world: &World,
    asked: &Asked,
    (name, repository): (&str, &Repository),
    rest: &[&str],
) -> Option<Reply> {
    let encoded = |text: &String| ok(json!({"content": BASE64_STANDARD.encode(text) + "\n"}));
    match rest {
        [] => {
            let mut body = rest_form(name, repository);
            body["subscribers_count"] = repository.watchers.into();
            ok(body)
        }
        ["readme"] => encoded(repository.files.get("README.md")?),
        ["git", "blobs", sha] => {
            encoded(repository.files.values().find(|text| blob(text) == *sha)?)
        }
        ["git", "trees", "HEAD"] => {
            let entries = repository.files.iter().map(|(path, text)| {
                json!({"path": path, "mode": "100644", "sha": blob(text), "size": text.len()})
            });
            conditional(asked, json!({"tree": Vec::from_iter(entries), "truncated": false}))
        }
        ["releases"] => conditional(
            asked,
            json!([
                {"tag_name": "v3", "published_at": null, "draft": true, "body": "Unfinished"},
                {"tag_name": "v3-rc", "published_at": "2026-12-05T00:00:00Z", "prerelease": true, "body": null},
                {"tag_name": "v2", "published_at": "2026-12-01T00:00:00Z", "body": "Faster."},
                {"tag_name": "v1", "published_at": "2026-06-01T00:00:00Z", "body": "First."},
            ]),
        ),
        ["stargazers", "history"] => {
            let sunday = world.today - world.today.weekday().to_sunday_zero_offset().days();
            let weeks = (0..30).map(|back| {
                let start = sunday - (7 * back).days();
                let days = (0..7).map(|day| u64::from(start + day.days() < world.today) * 2);
                // Its weeks start at midnight in a zone of its own.
                let week = format!("{start}T00:00:00-08:00").parse::<Timestamp>().unwrap();
                json!({"week": week.as_second(), "total": 14, "days": Vec::from_iter(days)})
            });
            ok(weeks.collect())
        }
        _ => None,
    }
}

fn graphql(world: &World, asked: &Asked) -> Option<Reply> {
    let body: Value = serde_json::from_str(&asked.body).ok()?;
    let (query, variables) = (body["query"].as_str()?, &body["variables"]);
    let count = query.matches(": repository(").count();
    if count > world.graphql_limit.unwrap_or(120) {
        return Some(html(502));
    }
    let (mut data, mut errors) = (Map::new(), Vec::new());
    let wants_counts = query.contains("stargazer");
    for at in 0..count {
        let variable = |letter| variables[format!("{letter}{at}")].as_str();
        let name = format!("{}/{}", variable('o')?, variable('n')?);
        let name = world.renames.get(&name).unwrap_or(&name);
        let text = |text: Option<&String>| text.map(|text| json!({"text": text}));
        let node = world.repositories.get(name).map(|repository| match variable('b') {
            Some(sha) => {
                json!({"object": text(repository.files.values().find(|t| blob(t) == sha))})
            }
            None if wants_counts => counts(name, repository),
            None => json!({"readme": text(repository.files.get("README.md")),
                "lower": text(repository.files.get("readme.md")), "title": null, "rst": null}),
        });
        if node.is_none() {
            errors.push(json!({"type": "NOT_FOUND", "path": [format!("r{at}")], "message": "Could not resolve"}));
        }
        data.insert(format!("r{at}"), node.into());
    }
    ok(if errors.is_empty() {
        json!({"data": data})
    } else {
        json!({"data": data, "errors": errors})
    })
}

fn counts(name: &str, repository: &Repository) -> Value {
    json!({"databaseId": number(name), "nameWithOwner": name, "description": null,
        "isPrivate": repository.private, "isArchived": false, "isFork": false,
        "stargazerCount": repository.stars, "stargazers": {"totalCount": 0}, "forkCount": 40,
        "watchers": {"totalCount": repository.watchers}, "issues": {"totalCount": 12},
        "createdAt": moment(repository.created), "pushedAt": moment(repository.pushed),
        "licenseInfo": {"spdxId": "MIT"},
        "latestRelease": {"tagName": "v2", "publishedAt": "2026-12-01T00:00:00Z", "description": "Faster."},
        "defaultBranchRef": {"target": {"history": {"totalCount": 21}}}})
}

fn page<T>(asked: &Asked, total: usize, all: Vec<T>, item: impl Fn(T) -> Value) -> Option<Reply> {
    let size = asked.number("per_page", 30).min(100);
    let start = (asked.number("page", 1) - 1) * size;
    if start >= 1000 {
        return Some(with_json(
            422,
            json!({"message": "Only the first 1000 search results are available"}),
        ));
    }
    let items: Vec<_> = all.into_iter().skip(start).take(size).map(item).collect();
    ok(json!({"total_count": total, "incomplete_results": false, "items": items}))
}

fn search_repositories(world: &World, asked: &Asked) -> Option<Reply> {
    let second = |text: &str| text.parse::<Timestamp>().unwrap().as_second();
    let range = between(asked.param("q"), "created:", " ").and_then(|range| range.split_once(".."));
    let created = range.map_or(0..=i64::MAX, |(first, last)| second(first)..=second(last));
    let all = world.repositories.iter().filter(|(_, r)| r.tagged && created.contains(&r.created));
    let all: Vec<_> = all.collect();
    page(asked, all.len(), all, |(name, repository)| rest_form(name, repository))
}

/// Terms match inside longer names, and totals above 1,000 keep only their leading bits.
fn search_code(world: &World, asked: &Asked) -> Option<Reply> {
    let query = asked.param("q");
    if query.contains(['(', ')']) || query.matches("filename:").count() > 1 {
        return Some(with_json(422, json!({"message": "ERROR_TYPE_QUERY_PARSING_FATAL"})));
    }
    let name = between(query, "filename:", " ");
    let sizes = between(query, "size:", " ").and_then(|range| range.split_once(".."));
    let sizes = sizes.map_or(0..=usize::MAX, |(a, b)| a.parse().unwrap()..=b.parse().unwrap());
    let terms: Vec<_> =
        query.split(' ').filter(|word| !word.contains(':')).map(|w| w.trim_matches('"')).collect();
    let files = world
        .repositories
        .iter()
        .flat_map(|holder| holder.1.files.iter().map(move |file| (holder, file)));
    let matching = files.filter(|(_, (path, text))| {
        name.is_none_or(|name| path.rsplit('/').next() == Some(name))
            && sizes.contains(&text.len())
            && terms.iter().all(|term| text.contains(term))
    });
    let all: Vec<_> = matching.collect();
    let total = if all.len() > 1000 { all.len().next_multiple_of(16) } else { all.len() };
    page(asked, total, all, |((name, repository), (path, text))| {
        json!({"name": path.rsplit('/').next(), "path": path, "sha": blob(text),
            "repository": rest_form(name, repository)})
    })
}

fn search_issues(asked: &Asked) -> Option<Reply> {
    let query = asked.param("q");
    let total = match () {
        () if !query.contains("is:pr") => {
            return Some(with_json(422, json!({"message": "Validation Failed"})));
        }
        () if query.contains("is:merged") => 1500,
        () if query.contains("-is:draft") => 2000,
        () => 2600,
    };
    ok(json!({"total_count": total, "incomplete_results": false, "items": [{"number": 1}]}))
}
