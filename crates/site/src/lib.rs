#![doc = include_str!("../README.md")]

mod changes;
mod charts;
mod context;
mod diffs;
mod figures;
mod layout;
mod listing;
mod markup;
mod nights;
mod pages;
mod paths;
mod search;
mod signals;
mod syndication;
mod tools;
mod wording;
mod working;

use std::path::Path;

use tooltally_census::report::{Error, Report};

use context::Site;
pub use paths::{badge_path, library_path, product_path, server_path};
pub use tooltally_census::{report, store};

const ASSETS: [(&str, &str); 4] = [
    ("assets/icon.svg", include_str!("assets/icon.svg")),
    ("assets/search.js", include_str!("assets/search.js")),
    ("assets/site.css", include_str!("assets/site.css")),
    ("assets/site.js", include_str!("assets/site.js")),
];

/// Writes the site into a folder that already has the report's `data/`.
pub fn build(report: &Report<'_>, folder: &Path) -> Result<(), Error> {
    let site = Site::new(report, folder)?;
    ASSETS.iter().try_for_each(|(path, text)| site.write(path, text))?;
    pages::write_all(&site)?;
    syndication::write_feed(&site)?;
    syndication::write_sitemap(&site)
}
