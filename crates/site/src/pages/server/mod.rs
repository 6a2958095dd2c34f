//! A page for each server: whether it is used, whether it works, what it costs and what changed.

mod checks;
mod config;
mod inventory;

use askama::Template;
use tooltally_census::records::{Derived, Figure, RelatedBasis, ServerRecord, Status, ToolsOrigin};
use tooltally_census::report::{Error, ServerDetails};
use tooltally_census::{EntryId, Signal, diff::Diff, text::one_line};
use tooltally_scoring::{readme::Point, risk, tokens::Band};

use self::checks::TargetView;
use self::inventory::Inventory;
use super::browse;
use crate::diffs::{self, DiffView};
use crate::layout::{Page, Section};
use crate::listing::Subject;
use crate::markup::{Sentence, web_link};
use crate::search::Document;
use crate::{Site, changes::Change, charts::Line, figures as f, paths, wording};
use crate::{syndication::Badge, working::Working};

/// How many changes get a full diff. Older ones get a summary line.
const DIFFS: usize = 20;
/// Diffs also stop at this total [`diffs::cost`], since they are recomputed at every build.
const DIFF_COST: usize = 1 << 20;
const CHART_DAYS: usize = 90;

#[derive(Template)]
#[template(path = "server/page.html")]
struct ServerPage<'a> {
    site: &'a Site<'a>,
    record: &'a ServerRecord,
    subject: Subject<'a>,
    details: &'a ServerDetails<'a>,
    targets: Vec<TargetView<'a>>,
    config: Option<String>,
    inventory: Inventory,
    changes: Vec<(Change<'a>, Option<DiffView>)>,
    downloads: Option<Line>,
    badge: Option<Badge>,
}

impl<'a> ServerPage<'a> {
    fn related(&self) -> Vec<Subject<'a>> {
        let related = self.record.related.iter().filter_map(|id| self.site.server(id.as_str()));
        related.map(Subject::Server).collect()
    }

    /// The signs of use that were measured, the strongest first, each with its unit.
    fn uses(&self) -> Vec<(String, String)> {
        let signs = [
            (Figure::from(Derived::Downloads30d), "download", " in 30 days"),
            (Signal::ConfigCount.into(), "public config file", ""),
            (Signal::Stars.into(), "star", ""),
        ];
        let measured = self.subject.measured();
        let known = signs.into_iter().filter_map(|(sign, noun, span)| {
            let figure = measured.text(sign)?;
            let plural = if figure == "1" { "" } else { "s" };
            Some((figure, [noun, plural, span].concat()))
        });
        known.collect()
    }

    fn unknown_risks(&self) -> String {
        let found = |name| self.record.risks.iter().any(|risk| risk.signal == name);
        let unknown = risk::Signal::ALL.iter().filter(|signal| !found(signal.as_str()));
        let names = unknown.map(|risk| risk.as_str().replace('_', " ").replace("api", "API"));
        names.collect::<Vec<_>>().join(", ")
    }

    /// Markdown for a README, which needs full addresses.
    fn badge_markdown(&self) -> Option<String> {
        let image = self.site.absolute(&paths::badge_path(self.record.id.as_str()))?;
        Some(format!("[![MCP status]({image})]({})", self.site.absolute(&self.subject.path())?))
    }
}

/// Writes a server's page and badge, and returns what it can be searched by.
pub(super) fn write(site: &Site<'_>, position: usize) -> Result<Document, Error> {
    let (model, store) = (&site.report.model, site.report.store);
    let record = &model.servers[position];
    let subject = Subject::Server(record);
    let details = model.server_details(store, position)?;

    let (mut changes, mut cost) = (Vec::new(), 0);
    for &change in site.changes_of(record) {
        let diff = (changes.len() < DIFFS && cost < DIFF_COST).then(|| {
            let (old, new) = (change.recorded.from, change.recorded.to);
            let (old, new) = (store.tool_list(old)?, store.tool_list(new)?);
            cost += diffs::cost(&old, &new);
            Ok::<_, Error>(DiffView { diff: Diff::between(&old, &new) })
        });
        changes.push((change, diff.transpose()?));
    }
    let mut checks = details.targets.iter().flat_map(|target| target.checks);
    let badge = Badge::of(record, checks.any(|check| check.reason.outcome().answered()));
    badge.as_ref().map_or(Ok(()), |badge| badge.write(site, record))?;
    // Reading a README again is slow, and only servers that need set-up use it.
    let is_asking =
        record.status == Status::NeedsKey || details.targets.iter().any(checks::had_own_arguments);
    let documented = if is_asking { model.documented_setup(store, position)? } else { None };
    let downloads = details.downloads.as_ref();
    let body = ServerPage {
        site,
        record,
        subject,
        details: &details,
        targets: details.targets.iter().map(TargetView::new).collect(),
        config: config::snippet(&subject.title(), &details, documented.as_ref()),
        inventory: Inventory::new(details.tools.as_ref()),
        changes,
        downloads: downloads.and_then(|flow| Line::of_flow("Downloads a day", flow, CHART_DAYS)),
        badge,
    };

    let (tone, label) = wording::status(record.status);
    let facts = facts(record);
    let about = [label, &facts, &one_line(subject.description(), 90)];
    let about = about.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ");
    site.write_page(Page::new(subject.path(), Section::Servers, &subject.title(), &about), &body)?;

    let ids = [record].into_iter().chain(site.variants_of(record).iter().copied());
    let names = ids.map(|server| server.id.to_string()).chain(record.names.iter().cloned());
    Ok(Document {
        path: subject.path(),
        title: subject.title(),
        names: names.chain(record.packages.iter().map(|id| id.name().to_owned())).collect(),
        description: subject.description().to_owned(),
        tone,
        label,
        facts,
        tools: model.tool_names(position).to_vec(),
    })
}

/// Such as `14 tools · 2.8k tokens · 1.2M downloads a month`.
fn facts(record: &ServerRecord) -> String {
    let from_source = record.tools_origin == Some(ToolsOrigin::Source);
    let origin = if from_source { " from source" } else { "" };
    let facts = [
        record.tool_count.map(|count| f::counted(count, "tool") + origin),
        record.context_tokens.filter(|_| !from_source).map(|n| f::brief(n) + " tokens"),
        record.signals.count(Derived::Downloads30d).map(|n| f::brief(n) + " downloads a month"),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

#[derive(Template)]
#[template(path = "server/redirect.html")]
struct Redirect<'a> {
    id: &'a EntryId,
    to: Subject<'a>,
}

/// Writes redirects from the former pages of merged and collapsed entries.
pub(super) fn write_redirects(site: &Site<'_>, record: &ServerRecord) -> Result<(), Error> {
    let main = record.collapsed_into.as_ref().and_then(|id| site.server(id.as_str()));
    let to = Subject::Server(main.unwrap_or(record));
    if let Some(badge) = main.and_then(|_| Badge::of(record, false)) {
        badge.write(site, record)?;
    }
    let former = record.aliases.iter().chain(main.map(|_| &record.id));
    // An id that was merged away may since have become an entry again.
    former.filter(|id| **id == record.id || site.server(id.as_str()).is_none()).try_for_each(|id| {
        let about = format!("Now listed under {}.", to.title());
        let page =
            Page::new(paths::server_path(id.as_str()), Section::Servers, id.as_str(), &about);
        site.write_page(page.moved_to(to.path()), &Redirect { id, to })
    })
}
