//! What the files of the site hold.

use std::collections::HashSet;

use tooltally_census::{ListedRemote, Listing, ListingSource};
use tooltally_site::{badge_path, library_path, product_path, server_path};

use crate::fixtures::{Fixture, SECRET, harbour, hostile};
use crate::{Published, attributes};

#[track_caller]
fn assert_says(page: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(page.contains(phrase), "{phrase:?} is not in:\n{page}");
    }
}

#[test]
fn the_same_store_and_clock_give_the_same_bytes() {
    let fixture = harbour(30);
    let [first, second] = ["same-1", "same-2"].map(|name| Published::new(name, &fixture).files());
    assert!(first.keys().eq(second.keys()));
    for (path, text) in &first {
        assert_eq!(text, &second[path], "{path}");
    }
}

#[test]
fn every_link_leads_to_a_file_and_anchor_or_to_the_web() {
    let sites = [
        ("links", harbour(30)),
        ("links-first", harbour(1)),
        ("links-empty", Fixture::empty()),
        ("links-hostile", hostile()),
    ];
    for (name, fixture) in sites {
        let files = Published::new(name, &fixture).files();
        let root = url::Url::parse("site://root/under/").unwrap();
        for (path, html) in files.iter().filter(|(path, _)| path.ends_with(".html")) {
            assert_says(html, &["default-src 'none'", "<title>", "<meta name=description"]);
            for attribute in ["href", "src", "action"] {
                for (link, _) in attributes(html, attribute) {
                    let url = root.join(path).unwrap().join(link).unwrap();
                    if attribute == "href" && matches!(url.scheme(), "http" | "https") {
                        continue;
                    }
                    let target =
                        url.path().strip_prefix("/under/").and_then(|path| files.get(path));
                    let target = target.unwrap_or_else(|| panic!("{name}: {path} links to {link}"));
                    let has = |anchor| attributes(target, "id").iter().any(|(id, _)| *id == anchor);
                    assert!(url.fragment().is_none_or(has), "{name}: {path} links to {link}");
                }
            }
        }
    }
}

#[test]
fn a_server_page_gives_the_evidence_and_never_overstates_it() {
    let site = Published::new("servers", &harbour(30));
    let tides = site.server("npm:@harbour/tides");
    assert_says(
        &tides,
        &[
            "2.3.1 → 2.4.0",
            "<del>three</del><ins>seven</ins>",
            "units is now required",
            "plan_passage",
            "tides://ports",
            "@harbour/tides@2.4.0",
            "Dotted: 1 day not measured",
            "Worked 28 · Our error 1",
        ],
    );
    for id in ["npm:ledgerline-mcp", "npm:sextant-maps", "https://api.strongbox.example/mcp"] {
        let page = site.server(id);
        let main = page.split_once("<aside>").unwrap().0;
        assert_says(main, &["Needs a key"]);
        let tones = attributes(main, "class");
        assert!(!tones.iter().any(|(class, _)| class.contains("bad")), "{id} looks broken");
    }
    assert_says(
        &site.server("npm:ledgerline-mcp"),
        &["Listed with placeholders", "&lt;LEDGERLINE_TOKEN&gt;"],
    );
    assert_says(&site.server("npm:sextant-maps"), &["From source", "≈180", "dist/index.js:40"]);
    assert_says(
        &site.server("npm:rusty-anchor"),
        &["Not answering", "ais-decode", "exit status 1"],
    );
    assert_says(&site.server("npm:semaphore-chat"), &["Unconfirmed", "failures on three days"]);
    assert_says(&site.server("https://mcp.lookout.example/mcp"), &["Working", "does not count"]);
    assert_says(
        &site.server("npm:postbag"),
        &["no new version", "Newly matches", "hides-from-user</span>"],
    );
    assert_says(&site.server("npm:ticket-stub"), &["Moved at the owner&#39;s request."]);
    assert_says(&site.server("npm:shelf-files"), &["given arguments that we chose"]);
    assert_says(&site.server("npm:not-yet-tried"), &["Untested", "registry was down"]);
    assert!(!site.server("npm:ghost-ship").contains("npx"), "anyone could take that name");
    assert!(!site.0.join(badge_path("npm:ghost-ship")).exists());
    assert!(site.files().values().all(|text| !text.contains(SECRET)));
}

#[test]
fn a_product_page_marks_steps_and_explains_what_is_missing() {
    let site = Published::new("products", &harbour(30));
    assert_says(
        &site.read(&product_path("deckhand")),
        &[
            "withheld</a>: the daily level stepped up",
            "Dashed: a step change on 9 Feb 2027",
            "it answered 503",
            "71%",
            "v3.38.0",
            "lasted 47 minutes",
            "Pro: $20 a month.",
            "checked 20 Feb 2027",
        ],
    );
    assert_says(
        &site.read(&library_path("knots/agent-skills")),
        &["bowline/SKILL.md</code> <span"],
    );
    assert_says(
        &site.read(&product_path("stowaway")),
        &["None of its inputs has been measured yet"],
    );
}

#[test]
fn collapsed_and_merged_entries_lead_to_the_one_that_remains() {
    let fixture = harbour(2);
    let site = Published::new("signposts", &fixture);
    let almanac = server_path("https://mcp.almanac.example/mcp");
    assert_says(
        &site.server("https://mcp.almanac.example/rust/mcp"),
        &[&format!("0;url=../{almanac}")],
    );
    let sitemap = site.read("sitemap.xml");
    assert_says(&sitemap, &[&format!("<loc>https://example.org/census/{almanac}</loc>")]);
    assert!(!sitemap.contains("almanac-example-rust"));

    // A listing turns out to ship as a package that was an entry of its own.
    let fixture = Fixture::empty();
    let mut hosted = Listing::new(ListingSource::Registry, "io.github.late/late");
    hosted.remotes.push(ListedRemote { url: "https://late.example/mcp".into(), ..<_>::default() });
    let mut package = Listing::new(ListingSource::Npm, "late");
    package.packages.push(tooltally_census::ListedPackage::new("npm:late".parse().unwrap()));
    fixture.store.record_listings(&[hosted.clone(), package.clone()], fixture.options.now).unwrap();
    Published::new("signposts-before", &fixture);
    hosted.packages = package.packages;
    fixture.store.record_listings(&[hosted], fixture.options.now).unwrap();
    let site = Published::new("signposts-after", &fixture);
    let pages = ["npm:late", "https://late.example/mcp"].map(|id| site.server(id));
    assert_eq!(pages.iter().filter(|page| page.contains("http-equiv=refresh")).count(), 1);
}

#[test]
fn strangers_choose_no_markup_and_no_path() {
    let files = Published::new("hostile-files", &hostile()).files();
    let folded: HashSet<_> = files.keys().map(|path| path.to_lowercase()).collect();
    assert_eq!(folded.len(), files.len());
    assert!(
        ["npm:JSONStream", "npm:jsonstream"].iter().all(|id| files.contains_key(&server_path(id)))
    );
    for (path, text) in files.iter().filter(|(path, _)| !path.starts_with("data/")) {
        assert!(path.bytes().all(|b| b.is_ascii_alphanumeric() || b"-./".contains(&b)), "{path}");
        for raw in ["<x-bad", "<script>ran", "\u{202e}", "\u{1}"] {
            assert!(!text.contains(raw), "{path} has {raw:?}");
        }
    }
}

#[test]
fn empty_and_first_day_sites_explain_themselves() {
    let empty = Published::new("empty", &Fixture::empty());
    assert_says(
        &empty.read("index.html"),
        &["None has been checked yet", "Nothing has a score yet"],
    );
    assert_says(&empty.read("browse/index.html"), &["No server is tracked yet"]);
    let first = Published::new("first-day", &harbour(1));
    assert_says(
        &first.read("index.html"),
        &["No prior data", "Changes show from a server’s second listing"],
    );
}
