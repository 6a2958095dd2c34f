//! Every server by category, so that each can be reached without a search.

use askama::Template;
use rayon::prelude::*;
use tooltally_census::records::{ServerRecord, Status};
use tooltally_census::report::Error;
use tooltally_scoring::Formula;

use crate::layout::{Page, Section};
use crate::listing::{RankedTable, Subject};
use crate::{Site, figures as f, wording};

const PAGE_ROWS: usize = 500;

#[derive(Template)]
#[template(path = "categories.html")]
struct Categories<'a> {
    site: &'a Site<'a>,
    categories: &'a [(&'a str, Vec<&'a ServerRecord>)],
}

#[derive(Template)]
#[template(path = "category.html")]
struct Category<'a> {
    name: &'a str,
    total: usize,
    page: usize,
    listing: RankedTable<'a>,
}

/// The name of a category's page in `browse/`, counting from 0.
pub(super) fn file_name(category: &str, page: usize) -> String {
    let name = category.replace(|c: char| !c.is_ascii_lowercase(), "-");
    if page == 0 { format!("{name}.html") } else { format!("{name}-{}.html", page + 1) }
}

fn working(servers: &[&ServerRecord]) -> usize {
    servers.iter().filter(|server| server.status == Status::Working).count()
}

pub(super) fn write_all(site: &Site<'_>) -> Result<(), Error> {
    let mut categories = Vec::from_iter(site.grouped(|server| server.category.as_str()));
    categories.sort_by_key(|(name, _)| *name == "other");
    categories.par_iter().try_for_each(|(name, servers)| {
        let subjects: Vec<_> = servers.iter().copied().map(Subject::Server).collect();
        let (title, total) = (format!("{} servers", wording::title(name)), servers.len());
        let counted = f::counted(total, "MCP server");
        let about = format!("{counted}, with their status, use and context cost.");
        subjects.chunks(PAGE_ROWS).enumerate().try_for_each(|(page, subjects)| {
            let path = format!("browse/{}", file_name(name, page));
            let listing = RankedTable { formula: Formula::Directory, subjects };
            let title =
                if page == 0 { title.clone() } else { format!("{title}, page {}", page + 1) };
            let head = Page::new(path, Section::Servers, &title, &about);
            site.write_page(head, &Category { name, total, page, listing })
        })
    })?;
    let about = format!("{} by category.", f::counted(site.directory.len(), "MCP server"));
    let page = Page::new("browse/index.html", Section::Servers, "Servers", &about);
    site.write_page(page, &Categories { site, categories: &categories })
}
