//! What other sites and programs take from this one: the feed, the sitemap and badges.

use std::{mem::take, sync::PoisonError};

use askama::Template;
use rayon::prelude::*;
use tooltally_census::records::{ServerRecord, Status, ToolsOrigin};
use tooltally_census::report::Error;

use super::changes::Change;
use super::{Site, figures as f, paths, wording};

const FEED_ENTRIES: usize = 100;
/// The protocol's limit for one file.
const SITEMAP_ENTRIES: usize = 50_000;

#[derive(Template)]
#[template(path = "feed.xml")]
struct Feed<'a> {
    site: &'a Site<'a>,
    changes: &'a [Change<'a>],
}

pub(super) fn write_feed(site: &Site<'_>) -> Result<(), Error> {
    let changes = &site.changes[..site.changes.len().min(FEED_ENTRIES)];
    site.write_template("feed.xml", &Feed { site, changes })
}

#[derive(Template)]
#[template(path = "sitemap.xml")]
struct Sitemap<'a> {
    site: &'a Site<'a>,
    paths: &'a [String],
    is_index: bool,
}

pub(super) fn write_sitemap(site: &Site<'_>) -> Result<(), Error> {
    let mut pages = take(&mut *site.sitemap.lock().unwrap_or_else(PoisonError::into_inner));
    pages.par_sort_unstable();
    let is_index = pages.len() > SITEMAP_ENTRIES;
    if is_index {
        let parts = pages.chunks(SITEMAP_ENTRIES).enumerate().map(|(number, paths)| {
            let name = format!("sitemap-{}.xml", number + 1);
            site.write_template(&name, &Sitemap { site, paths, is_index: false }).map(|()| name)
        });
        pages = parts.collect::<Result<_, _>>()?;
    }
    site.write_template("sitemap.xml", &Sitemap { site, paths: &pages, is_index })
}

/// Status, tools and tokens. All of its text is ours.
#[derive(Template)]
#[template(path = "badge.svg")]
pub(super) struct Badge {
    pub text: String,
    /// Each part's left edge, width, colour and text.
    parts: Vec<(usize, usize, &'static str, String)>,
    pub width: usize,
}

impl Badge {
    /// A server keeps its badge when it stops answering, so that the image in its README still
    /// loads and shows the current status.
    pub(crate) fn of(server: &ServerRecord, has_answered: bool) -> Option<Self> {
        let listed = server.tools_origin == Some(ToolsOrigin::Server);
        let is_running = matches!(server.status, Status::Working | Status::NeedsKey);
        if !(has_answered || listed || is_running) {
            return None;
        }
        let (tone, status) = wording::status(server.status);
        let colour = match tone {
            "good" => "#17663f",
            "key" => "#24509e",
            "warn" => "#7a5200",
            "bad" => "#a12a21",
            _ => "#5c5f68",
        };
        let mut texts = vec![("#33363d", "MCP".to_owned()), (colour, status.to_lowercase())];
        if let (true, Some(tools)) = (listed, server.tool_count) {
            let tokens = server.context_tokens.map(|n| format!(" · {} tokens", f::brief(n)));
            texts.push(("#4d515a", f::counted(tools, "tool") + &tokens.unwrap_or_default()));
        }
        let text = texts.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join(": ");
        let mut width = 0;
        let parts = texts.into_iter().map(|(colour, text)| {
            let (left, own) = (width, 12 + text_width(&text));
            width += own;
            (left, own, colour, text)
        });
        let parts = parts.collect();
        Some(Self { text, parts, width })
    }

    pub(crate) fn write(&self, site: &Site<'_>, server: &ServerRecord) -> Result<(), Error> {
        let mut ids = [&server.id].into_iter().chain(&server.aliases);
        ids.try_for_each(|id| site.write_template(&paths::badge_path(id.as_str()), self))
    }
}

/// Roughly, in pixels. The badge stretches its text to this, whatever font the reader has.
fn text_width(text: &str) -> usize {
    let width = |c| match c {
        ' ' | '.' | ',' | '·' | 'i' | 'l' | 't' | 'f' | 'r' => 4,
        'm' | 'w' | 'M' => 10,
        _ => 7,
    };
    text.chars().map(width).sum()
}
