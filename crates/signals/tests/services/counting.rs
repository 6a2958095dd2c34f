//! Exact counts from parsed config files.

use serde_json::json;
use tooltally_census::{ConfigUse, Signal};
use tooltally_test_support::services::{Repository, html};

use crate::{Census, TODAY};

fn config(package: &str, padding: usize) -> String {
    json!({"mcpServers": {"it": {"command": "npx", "args": ["-y", package]}}}).to_string()
        + &" ".repeat(padding)
}

fn uses(census: &Census, server: &str) -> Option<[u64; 3]> {
    let ConfigUse { repositories, owners, distinct_files } =
        *census.store.config_uses().unwrap().0.get(&server.parse().unwrap())?;
    Some([repositories, owners, distinct_files])
}

async fn counting() -> Census {
    let mut census = Census::new().await;
    census.options.exact_counts = true;
    census
}

#[tokio::test]
async fn a_longer_name_and_a_copied_template_no_longer_inflate_a_count() {
    let mut census = counting().await;
    census.track(["npm:server-git"]);
    let (git, github) = (config("server-git@1", 0), config("server-github", 0));
    let off = json!({"mcpServers": {"a": {"command": "npx", "args": ["server-git"], "disabled": true},
        "b": {"url": "https://h.example/s/0123456789abcdefghijklmn/mcp"}, "c": {"url": "https://h.example/mcp"}}});
    let holding = |path, text: &str| Repository::new(0).file(path, text);
    census.services.world().repositories.extend([
        ("a/one".into(), holding("mcp.json", &git).file(".cursor/mcp.json", &git)),
        ("a/two".into(), holding(".mcp.json", &github)),
        ("a/three".into(), holding("mcp.json", &github)),
        ("b/copy".into(), holding("mcp.json", &github)),
        ("c/off".into(), holding("mcp.json", &off.to_string())),
        ("d/broken".into(), holding("mcp.json", "{ server-git")),
        ("us/secret".into(), Repository { private: true, ..holding("mcp.json", &git) }),
    ]);
    assert_eq!(census.collect().await.gaps(), [""; 0]);
    assert_eq!(
        census.last("npm:server-git", Signal::ConfigCount),
        Some(6),
        "the search counts files"
    );
    assert_eq!(uses(&census, "npm:server-git"), Some([1, 1, 1]));
    assert_eq!(uses(&census, "npm:server-github"), Some([3, 2, 1]));
    let (all, coverage) = census.store.config_uses().unwrap();
    assert_eq!(all.len(), 3, "an address that may hold a key is not kept: {all:?}");
    assert_eq!((coverage.reported, coverage.read, coverage.finished), (7, 7, Some(TODAY)));

    census.services.pass(30);
    census.services.world().repositories.remove("b/copy");
    census.collect().await;
    assert_eq!(uses(&census, "npm:server-github"), Some([2, 1, 1]));
    assert_eq!(census.services.count("github/graphql"), 0, "known contents are not fetched again");
}

#[tokio::test]
async fn a_sweep_resumes_and_reports_what_it_cannot_reach() {
    let census = counting().await;
    let spread = (0..600).map(|n| config("spread", 100 + n % 60));
    let texts = spread.chain(std::iter::repeat_n(config("template", 0), 1040));
    let users = texts
        .enumerate()
        .map(|(n, text)| (format!("u{n}/app"), Repository::new(0).file("mcp.json", &text)));
    census.services.world().repositories.extend(users);
    let mut searches = 0;
    census.services.fault(move |asked| {
        searches += usize::from(asked.is("github/search"));
        (asked.is("github/search") && searches > 24).then(|| html(503))
    });
    assert_eq!(
        census.collect().await.gaps(),
        ["GitHub answered HTTP 503: searches for config files (1)"]
    );
    let coverage = census.store.config_uses().unwrap().1;
    assert!(coverage.finished.is_none() && coverage.read < coverage.reported, "{coverage:?}");
    let answered: Vec<_> =
        census.services.asked("github/search").into_iter().take(24).map(|a| a.query).collect();

    census.services.pass(1);
    census.collect().await;
    assert!(
        census.services.asked("github/search").iter().all(|asked| !answered.contains(&asked.query))
    );
    assert_eq!(uses(&census, "npm:spread"), Some([600, 600, 60]));
    assert_eq!(uses(&census, "npm:template"), Some([1000, 1000, 1]));
    let coverage = census.store.config_uses().unwrap().1;
    assert_eq!((coverage.reported, coverage.read), (1640, 1600));
}
