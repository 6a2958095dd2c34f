//! One module for each kind of page.

mod browse;
mod home;
mod outcomes;
mod product;
mod rankings;
mod reference;
mod server;

use askama::Template;
use rayon::prelude::*;
use tooltally_census::report::Error;
use tooltally_scoring::Formula;

use super::changes::ChangeList;
use super::layout::{Page, Section};
use super::{Site, figures as f, search};

const LISTED_CHANGES: usize = 500;

/// The order in which formulas are shown.
const FORMULAS: [Formula; Formula::ALL.len()] = [
    Formula::Directory,
    Formula::Usage,
    Formula::Benchmark,
    Formula::Repository,
    Formula::Pulse,
    Formula::Library,
];

pub(super) fn write_all(site: &Site<'_>) -> Result<(), Error> {
    let mut documents = product::write_all(site)?;
    let servers =
        site.directory.par_iter().filter_map(|record| site.report.model.position(&record.id));
    let servers = servers.map(|position| server::write(site, position));
    // Among equal matches, the few products and libraries follow the servers.
    documents.splice(..0, servers.collect::<Result<Vec<_>, _>>()?);

    // Indexing uses one core for a while, and the other pages fill the rest.
    let (searches, others) =
        rayon::join(|| write_search_and_home(site, &documents), || write_others(site));
    searches.and(others)
}

fn write_search_and_home(site: &Site<'_>, documents: &[search::Document]) -> Result<(), Error> {
    let (version, shards) = search::build(documents);
    shards.par_iter().try_for_each(|(name, text)| site.write(&format!("search/{name}"), text))?;
    let finder = Finder { version: &version, focused: true };
    let about = "Find an MCP server by its name, its description or the name of a tool.";
    let page = Page::new("search.html", Section::Search, "Search", about);
    site.write_page(page, &Search { finder })?;
    home::write(site, Finder { focused: false, ..finder })
}

fn write_others(site: &Site<'_>) -> Result<(), Error> {
    let servers = &site.report.model.servers;
    servers.par_iter().try_for_each(|record| server::write_redirects(site, record))?;
    browse::write_all(site)?;
    rankings::write_all(site)?;
    outcomes::write(site)?;
    reference::write_all(site)?;
    let list = ChangeList { changes: &site.changes[..site.changes.len().min(LISTED_CHANGES)] };
    let about = "MCP servers whose tools were added, removed or reworded, newest first.";
    let page = Page::new("changes.html", Section::Changes, "Tool changes", about);
    site.write_page(page, &Changes { site, list })
}

/// The search box with its results, for a page at the site's root.
#[derive(Clone, Copy, Template)]
#[template(path = "parts/finder.html")]
struct Finder<'a> {
    version: &'a str,
    focused: bool,
}

#[derive(Template)]
#[template(path = "search.html")]
struct Search<'a> {
    finder: Finder<'a>,
}

#[derive(Template)]
#[template(path = "changes.html")]
struct Changes<'a> {
    site: &'a Site<'a>,
    list: ChangeList<'a>,
}
