//! The site in headless Chromium, through the scripts in `browser/`.

use std::process::Command;

use tooltally_site::server_path;
use tooltally_test_support::serve;
use wiremock::{Request, ResponseTemplate};

use crate::Published;
use crate::fixtures::{Fixture, MARKUP, harbour, hostile};

impl Published {
    fn on_disk(&self) -> String {
        url::Url::from_directory_path(&self.0).unwrap().into()
    }

    /// Serves the folder above the site, so that the site is under a sub-path.
    fn served(&self) -> String {
        let parent = self.0.parent().unwrap().to_owned();
        let files = serve(move |request: &Request| {
            let path = request.url.path();
            let path = [&path[1..], if path.ends_with('/') { "index.html" } else { "" }].concat();
            let kind = match path.rsplit('.').next() {
                Some("html") => "text/html; charset=utf-8",
                Some("css") => "text/css",
                Some("js") => "text/javascript",
                Some("svg") => "image/svg+xml",
                _ => "text/plain",
            };
            let found = |bytes| ResponseTemplate::new(200).set_body_raw(bytes, kind);
            std::fs::read(parent.join(path)).map_or(ResponseTemplate::new(404), found)
        });
        // It must outlive this call, and the test's process ends soon.
        format!("{}/public/", Box::leak(Box::new(files)).uri())
    }

    fn pages(&self) -> Vec<String> {
        let files = self.files().into_iter();
        let pages = files
            .filter(|(path, text)| path.ends_with(".html") && !text.contains("http-equiv=refresh"));
        pages.map(|(path, _)| path).collect()
    }
}

fn run(script: &str, root: String, arguments: impl IntoIterator<Item = String>) {
    let script = format!("{}/tests/site/browser/{script}", env!("CARGO_MANIFEST_DIR"));
    let status =
        Command::new("node").args([script.clone(), root]).args(arguments).status().unwrap();
    assert!(status.success(), "{script} failed");
}

#[test]
#[ignore = "needs chromium and `npm ci`"]
fn a_reader_searches_sorts_filters_and_reads_a_diff_from_disk() {
    run("tour.js", Published::new("tour-disk", &harbour(30)).on_disk(), []);
}

#[test]
#[ignore = "needs chromium and `npm ci`"]
fn a_reader_searches_sorts_filters_and_reads_a_diff_under_a_sub_path() {
    run("tour.js", Published::new("tour-served", &harbour(30)).served(), []);
}

#[test]
#[ignore = "needs chromium and `npm ci`"]
fn every_kind_of_page_fits_a_phone_and_is_accessible() {
    let site = Published::new("audit", &harbour(30));
    let servers = [
        "npm:@harbour/tides",
        "npm:ledgerline-mcp",
        "npm:rusty-anchor",
        "npm:postbag",
        "npm:sextant-maps",
    ];
    let mut pages = site.pages();
    pages.retain(|path| !path.starts_with("servers/") && !path.starts_with("browse/"));
    pages.extend(
        ["browse/index.html", "browse/databases.html", "search.html?q=issue"].map(String::from),
    );
    run("audit.js", site.served(), pages.into_iter().chain(servers.map(server_path)));
}

#[test]
#[ignore = "needs chromium and `npm ci`"]
fn empty_and_first_day_pages_fit_a_phone_and_are_accessible() {
    for (name, fixture) in [("audit-empty", Fixture::empty()), ("audit-first", harbour(1))] {
        let pages = [
            "index.html",
            "outcomes.html",
            "rankings/usage.html",
            "rankings/trends.html",
            "search.html?q=a",
        ];
        run("audit.js", Published::new(name, &fixture).on_disk(), pages.map(String::from));
    }
}

#[test]
#[ignore = "needs chromium and `npm ci`"]
fn markup_in_every_field_is_shown_as_text_and_nothing_runs() {
    let site = Published::new("hostile", &hostile());
    let known = [MARKUP.to_owned(), server_path("npm:markup"), server_path("npm:huge")];
    run("hostile.js", site.served(), known.into_iter().chain(site.pages()));
}

#[test]
#[ignore = "needs chromium and `npm ci`"]
fn a_sharded_index_finds_just_what_reading_every_description_would() {
    // Scattered words of the letters a to d: so many that short prefixes get merged lists.
    let word = |n: u32| {
        let bits = n.wrapping_mul(2_654_435_761) >> 8;
        (0..7).map(|place| char::from(b'a' + (bits >> (2 * place)) as u8 % 4)).collect::<String>()
    };
    let description = |n: u32| (0..14).map(|at| word(14 * n + at)).collect::<Vec<_>>().join(" ");
    let descriptions: Vec<_> = (0..1_200).map(description).collect();
    let site = Published::new("shards", &Fixture::described(&descriptions));
    assert!(site.0.join("search/t8.js").exists());
    assert!(
        site.files()
            .iter()
            .any(|(path, text)| path.starts_with("search/t") && text.contains("\",1]"))
    );

    let (rare, last) = (word(77), word(14 * 1_200 - 1));
    let queries = [
        "a",
        "d",
        "ab",
        "cab",
        "dddd",
        "bacad",
        "aaaaaaaa",
        "abca dbcd",
        "cc bbbb aadd",
        &rare,
        &last,
    ];
    let counted = queries.iter().flat_map(|query| {
        let has = |text: &str, start| text.split(' ').any(|word| word.starts_with(start));
        let has_all = |text: &&String| query.split(' ').all(|start| has(text, start));
        [query.to_string(), descriptions.iter().filter(has_all).count().to_string()]
    });
    run("counts.js", site.on_disk(), counted);
}
