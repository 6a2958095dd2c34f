use tooltally_census::records::{CategoryBasis, RelatedBasis, ToolsOrigin};
use tooltally_census::report::Warning;
use tooltally_census::{
    Correction, DayRange, Measure, Observation, OtherForm, Outcome, Reason, Signal, SourceList,
    SourceTool, Status,
};

use crate::census::*;
use crate::listings::*;

const DATABASE: &[(&str, &str)] = &[
    ("run_sql_query", "Run a SQL query against the PostgreSQL database"),
    ("describe_table", "Show the columns of a database table"),
];

const README: &str = r#"# Rows

Rows lets an agent look through the tables of a database, and run queries on them.

## Installation

```json
{ "mcpServers": { "rows": { "command": "npx", "args": ["rows-mcp"], "env": { "ROWS_TOKEN": "x" } } } }
```
"#;

fn source_list(tools: &[(&str, &str)]) -> SourceList {
    let tool = |&(name, description): &(&str, &str)| SourceTool {
        name: name.into(),
        description: Some(description.into()),
        file: "index.js".into(),
        line: 1,
    };
    SourceList { tools: tools.iter().map(tool).collect(), ..SourceList::default() }
}

#[test]
fn a_line_holds_what_is_known_of_a_server() {
    let mut listing = registered("io.github.acme/rows", &["npm:rows-mcp", "acme/rows"]);
    listing.description = Some("Lets an agent read your data".into());
    let census = Census::of(&[listing]);
    census.probed(TODAY, "npm:rows-mcp", listing_tools(DATABASE));
    census.counted("npm:rows-mcp", Signal::Downloads, &[[100; 7], [150; 7]].concat());
    census.read(days_ago(7), "repo:acme/rows", Signal::Stars, Measure::Value(200));
    census.read(TODAY, "repo:acme/rows", Signal::Stars, Measure::Value(230));
    census.read(TODAY, "npm:rows-mcp", Signal::ConfigCount, Measure::Failed("HTTP 503".into()));
    census.readme("repo:acme/rows", README);
    let [line] = census.servers();
    insta::with_settings!({ filters => [(r"(\.\d{3})\d+", "$1")] }, {
        insta::assert_snapshot!(serde_json::to_string_pretty(&line).unwrap());
    });
}

#[test]
fn an_entry_takes_the_best_status_of_its_targets() {
    let mut image = registered("com.acme/image", &[]);
    image.other_forms.push(OtherForm { kind: "oci".into(), identifier: "acme/image".into() });
    let census = Census::of(&[
        image,
        on_github("acme/bare", 3),
        registered("com.acme/both", &["npm:both", "https://acme.example/mcp"]),
        registered("com.acme/dead", &["npm:dead"]),
        registered("com.acme/new", &["npm:new"]),
    ]);
    for day in [400, 50, 2] {
        for server in ["npm:both", "npm:dead"] {
            census.probed(days_ago(day), server, Observation::new(Reason::Crashed));
        }
    }
    census.probed(TODAY, "npm:dead", Observation::new(Reason::OwnNetwork));
    census.probed(TODAY, "https://acme.example/mcp", Observation::new(Reason::NeedsCredentials));
    assert_eq!(
        census.servers().map(|line| (line.status, line.reason, line.checked)),
        [
            (Status::LocalInstall, Some(Reason::UnsupportedForm), None),
            (Status::LocalInstall, Some(Reason::NoStartCommand), None),
            (Status::NeedsKey, Some(Reason::NeedsCredentials), Some(TODAY)),
            (Status::NotAnswering, Some(Reason::Crashed), Some(days_ago(2))),
            (Status::Untested, None, None),
        ]
    );
}

#[test]
fn our_own_errors_never_score_as_a_failure() {
    let census = Census::of(&["a", "b", "c", "d"].map(|name| on_npm(name, &format!("x/{name}"))));
    census.probed(TODAY, "npm:b", Observation::new(Reason::RateLimited));
    census.probed(TODAY, "npm:c", Observation::new(Reason::SilentOffline));
    census.probed(TODAY, "npm:d", Observation::new(Reason::Crashed));
    let [untried, limited, offline, crashed] =
        census.servers().map(|line| line.scores["benchmark"].score);
    assert_eq!([limited, offline], [untried; 2]);
    assert!(crashed < untried);
}

#[test]
fn only_one_publishers_identical_lists_from_one_backend_collapse() {
    let variants = [
        ("com.acme/a", "https://acme.example/a", DATABASE),
        ("com.acme/b", "https://acme.example/b", DATABASE),
        ("com.acme/c", "https://acme.example/c", &DATABASE[..1]),
        ("com.acme/d", "https://acme.example/d", &[]),
        ("com.acme/e", "https://acme.example/e", &[]),
        ("com.other/f", "https://acme.example/f", DATABASE),
        ("com.acme/g", "https://elsewhere.example/g", DATABASE),
    ];
    let mut census = Census::of(&variants.map(|(name, url, _)| registered(name, &[url])));
    for (_, url, tools) in variants {
        census.probed(TODAY, url, listing_tools(tools));
    }
    let [canonical, variant, rest @ ..] = census.servers::<7>();
    assert_eq!(variant.collapsed_into, Some(canonical.id));
    assert!(rest.iter().all(|line| line.collapsed_into.is_none()));
    assert!(rest.iter().all(|line| !line.related.contains(&variant.id)));
    assert_eq!(variant.scores["directory"].rank, None);
    assert_eq!(census.rankings().rankings["directory"].ranked, 6);

    census.options.corrections =
        vec![Correction { separate: true, ..Correction::new(variant.id, "") }];
    assert!(census.servers::<7>().iter().all(|line| line.collapsed_into.is_none()));
}

#[test]
fn tools_from_source_inform_but_never_answer_or_collapse() {
    let names = ["@acme/a", "@acme/b", "@acme/c"];
    let census = Census::of(&names.map(|name| on_npm(name, "acme/servers")));
    for name in names {
        let server = format!("npm:{name}").parse().unwrap();
        census.store.record_source(&server, &source_list(DATABASE)).unwrap();
    }
    census.probed(TODAY, "npm:@acme/c", listing_tools(&[("get_forecast", "The weather forecast")]));
    let [a, b, c] = census.servers();
    assert_eq!((a.tools_origin, a.tool_count), (Some(ToolsOrigin::Source), Some(2)));
    assert_eq!((a.context_tokens, a.context_basis.as_deref()), (Some(180), Some("estimate")));
    assert_eq!((a.category.as_str(), a.category_basis), ("databases", CategoryBasis::Tools));
    assert_eq!((a.status, b.collapsed_into), (Status::Untested, None));
    assert_eq!((a.related, a.related_basis), (vec![b.id], Some(RelatedBasis::Tools)));
    assert_eq!((c.tools_origin, c.tool_count), (Some(ToolsOrigin::Server), Some(1)));
}

#[test]
fn an_impostor_gets_no_stars() {
    let census =
        Census::of(&[on_npm("@acme/tides", "acme/tides"), on_npm("free-tides", "acme/tides")]);
    census.read(TODAY, "repo:acme/tides", Signal::Stars, Measure::Value(40_000));
    assert_eq!(
        census.servers().map(|line| line.signals.count(Signal::Stars)),
        [Some(40_000), None]
    );
}

#[test]
fn ids_last_from_one_publication_to_the_next() {
    let census = Census::of(&[on_github("acme/tides", 5), registered("com.acme/x", &["npm:x"])]);
    census.publish_on(days_ago(3));
    census.listed(&[registered("com.acme/x", &["npm:x", "acme/tides"])]);
    let [line] = census.servers();
    assert_eq!((line.id.as_str(), line.first_seen), ("npm:x", days_ago(3)));
    assert_eq!(line.aliases, ["github.com/acme/tides".parse().unwrap()]);
    assert_eq!(census.servers(), [line]);
}

#[test]
fn corrections_change_what_is_published_until_they_are_removed() {
    let mut census = Census::of(&[on_npm("a", "x/a"), on_npm("b", "x/b")]);
    census.probed(days_ago(3), "npm:a", listing_tools(DATABASE));
    for day in 0..3 {
        census.probed(days_ago(day), "npm:a", Observation::new(Reason::InstallFailed));
    }
    let before = census.servers::<2>();
    assert_eq!(before[0].status, Status::NotAnswering);

    let of = |id: &str| Correction::new(id.parse().unwrap(), "Our mirror was broken.");
    let void = Some(DayRange { from: days_ago(2), to: TODAY });
    census.options.corrections = vec![
        Correction { void, category: Some("finance".into()), ..of("npm:a") },
        Correction { hide: true, ..of("npm:b") },
        of("npm:typo"),
    ];
    let [line] = census.servers();
    assert_eq!((line.status, line.outcome), (Status::Working, Some(Outcome::Worked)));
    assert_eq!(
        (line.category.as_str(), line.category_basis),
        ("finance", CategoryBasis::Correction)
    );
    assert_eq!(line.corrections, ["Our mirror was broken."]);
    assert!(!census.file("rankings/latest.json").contains("npm:b"));
    let unmatched = Warning::UnmatchedCorrection("npm:typo".parse().unwrap());
    assert_eq!(census.publish_on(TODAY).warnings, [unmatched]);

    census.options.corrections.clear();
    assert_eq!(census.servers(), before);
}

#[test]
fn a_packages_readme_comes_before_its_repositorys_and_a_new_text_is_read_again() {
    let census = Census::of(&[on_npm("@acme/rows", "acme/rows"), on_npm("@bob/rows", "acme/rows")]);
    census.readme("repo:acme/rows", README);
    let [owner, stranger] = census.servers();
    assert_eq!(owner.readme.unwrap().of.to_string(), "repo:github.com/acme/rows");
    assert!(owner.risks.iter().any(|risk| risk.quote.contains("ROWS_TOKEN")));
    assert_eq!((stranger.readme, stranger.risks), (None, vec![]));

    census.readme("npm:@acme/rows", "# Rows");
    let [bare, _] = census.servers();
    assert_eq!(bare.readme.unwrap().covers, [""; 0]);
    census.readme("npm:@acme/rows", README);
    let [documented, _] = census.servers();
    assert!(documented.scores["benchmark"].score > bare.scores["benchmark"].score);
}

#[test]
fn an_address_keeps_its_secrets_out_of_the_line() {
    let mut census = Census::of(&[]);
    census.options.tracked = vec!["https://me:s3cret@acme.example/mcp?key=s3cret".parse().unwrap()];
    census.probed(TODAY, "https://acme.example/mcp?key=", listing_tools(DATABASE));
    let [line] = census.servers();
    assert_eq!(line.status, Status::Working);
    assert!(!census.file("servers.jsonl").contains("s3cret"));
}

#[test]
fn publishing_again_gives_the_same_lines_as_a_variant_arrives() {
    let urls = ["https://acme.example/longer", "https://acme.example/a"];
    let census = Census::of(&[registered("com.acme/longer", &urls[..1])]);
    urls.iter().for_each(|url| census.probed(TODAY, url, listing_tools(DATABASE)));
    census.publish_on(TODAY);
    census.listed(&[registered("com.acme/a", &urls[1..])]);
    assert_eq!(census.servers::<2>(), census.servers::<2>());
}

#[test]
fn the_version_is_the_one_last_checked_even_if_the_tools_are_older() {
    let census = Census::of(&[on_npm("a", "x/a")]);
    let of = |version: &str, seen: Observation| seen.with_version(Some(version.into()));
    census.probed(days_ago(2), "npm:a", of("1.0.0", listing_tools(DATABASE)));
    census.probed(days_ago(1), "npm:a", of("2.0.0", Observation::new(Reason::Crashed)));
    census.probed(TODAY, "npm:a", of("3.0.0", Observation::new(Reason::RegistryUnavailable)));
    let [line] = census.servers();
    assert_eq!((line.version.as_deref(), line.tool_count), (Some("2.0.0"), Some(2)));
    assert_eq!(line.status, Status::Unconfirmed);
}

#[test]
fn a_variant_takes_the_place_of_a_canonical_entry_that_stopped_answering() {
    let [a, b] = ["https://acme.example/a", "https://acme.example/b"];
    let census = Census::of(&[registered("com.acme/a", &[a]), registered("com.acme/b", &[b])]);
    census.probed(days_ago(3), a, listing_tools(DATABASE));
    for day in [2, 1, 0].map(days_ago) {
        census.probed(day, a, Observation::new(Reason::Unreachable));
        census.probed(day, b, listing_tools(DATABASE));
    }
    let [dead, working] = census.servers::<2>();
    assert_eq!((dead.collapsed_into, working.collapsed_into), (Some(working.id), None));
}
