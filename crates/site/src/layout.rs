//! The frame around every page.

use std::{fmt::Display, sync::PoisonError};

use askama::Template;
use tooltally_census::{report::Error, text::one_line};

use super::{Site, figures as f, paths};

const NAVIGATION: [(Section, &str, &str); 6] = [
    (Section::Servers, "Servers", "browse/index.html"),
    (Section::Rankings, "Rankings", "rankings/directory.html"),
    (Section::Changes, "Changes", "changes.html"),
    (Section::Outcomes, "Outcomes", "outcomes.html"),
    (Section::Method, "Method", "methodology.html"),
    (Section::Data, "Data", "data.html"),
];

/// The part of the site that a page belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    /// A page with a search box of its own.
    Search,
    Servers,
    Rankings,
    Changes,
    Outcomes,
    Method,
    Data,
}

/// What browsers, search engines and link previews are told about a page.
pub(super) struct Page {
    path: String,
    section: Section,
    title: String,
    description: String,
    moved_to: Option<String>,
}

impl Page {
    pub(crate) fn new(
        path: impl Into<String>,
        section: Section,
        title: &str,
        description: &str,
    ) -> Self {
        let (title, description) = (one_line(title, 90), one_line(description, 200));
        Self { path: path.into(), section, title, description, moved_to: None }
    }

    /// Makes the page a redirect.
    pub(crate) fn moved_to(self, path: String) -> Self {
        Self { moved_to: Some(path), ..self }
    }
}

#[derive(Template)]
#[template(path = "layout.html")]
struct Layout<'a> {
    site: &'a Site<'a>,
    page: &'a Page,
    root: &'static str,
    canonical: Option<String>,
    body: &'a dyn Display,
}

impl Site<'_> {
    /// Writes a page, and lists it in the sitemap unless it is a redirect.
    pub(super) fn write_page(&self, page: Page, body: &impl Template) -> Result<(), Error> {
        let canonical = self.absolute(page.moved_to.as_ref().unwrap_or(&page.path));
        let root = paths::root_of(&page.path);
        let layout = Layout { site: self, page: &page, root, canonical, body };
        self.write_template(&page.path, &layout)?;
        if page.moved_to.is_none() {
            self.sitemap.lock().unwrap_or_else(PoisonError::into_inner).push(page.path);
        }
        Ok(())
    }
}
