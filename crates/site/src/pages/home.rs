//! The state of the ecosystem at a glance.

use std::collections::HashSet;

use askama::Template;
use jiff::ToSpan;
use tooltally_census::files::OtherMetric;
use tooltally_census::records::{Status, ToolsOrigin};
use tooltally_census::report::Error;
use tooltally_scoring::Formula;

use super::Finder;
use super::outcomes::Statuses;
use super::rankings::Trend;
use crate::layout::{Page, Section};
use crate::nights::Nights;
use crate::{Site, changes::ChangeList, charts::Stack, figures as f, listing::Subject, wording};

const LEADERS: usize = 6;
const CHANGES: usize = 8;
const CHART_DAYS: usize = 60;

#[derive(Template)]
#[template(path = "home.html")]
struct Home<'a> {
    site: &'a Site<'a>,
    finder: Finder<'a>,
    statuses: Statuses,
    /// The token counts of the servers that listed tools, in rising order.
    costs: Vec<u64>,
    tools: u64,
    changed_this_week: usize,
    /// Whether more than one night has been probed, without which no change can have been seen.
    has_history: bool,
    charts: Vec<Stack>,
    trends: Option<Trend<'a>>,
    changes: ChangeList<'a>,
}

impl<'a> Home<'a> {
    fn leaders(&self, formula: Formula) -> Vec<Subject<'a>> {
        let mut leaders = self.site.contenders(formula);
        leaders.truncate(LEADERS.min(self.site.ranked(formula) as usize));
        leaders
    }

    fn median_cost(&self) -> Option<u64> {
        let upper = self.costs.get(self.costs.len() / 2)?;
        Some(upper.midpoint(self.costs[(self.costs.len() - 1) / 2]))
    }
}

pub(super) fn write(site: &Site<'_>, finder: Finder<'_>) -> Result<(), Error> {
    let listed =
        || site.directory.iter().filter(|server| server.tools_origin == Some(ToolsOrigin::Server));
    let mut costs: Vec<_> = listed().filter_map(|server| server.context_tokens).collect();
    costs.sort_unstable();
    let week_ago = site.day().saturating_sub(7.days());
    let recent = site.changes.iter().take_while(|change| change.day() > week_ago);
    let of_servers = Trend::all(site).into_iter().filter(|trend| trend.list.of == "servers");
    let series = &site.report.series;
    let metric = OtherMetric::DescriptionsScanned.as_str();
    let mut scanned = series.iter().filter(|row| row.metric == metric);
    let home = Home {
        site,
        finder,
        statuses: Statuses::of(site),
        costs,
        has_history: scanned.any(|row| row.date_utc < site.day()),
        tools: listed().filter_map(|server| server.tool_count).map(u64::from).sum(),
        changed_this_week: recent.map(|change| &change.server.id).collect::<HashSet<_>>().len(),
        charts: Nights::all(series).iter().filter_map(|nights| nights.chart(CHART_DAYS)).collect(),
        trends: of_servers.min_by_key(|trend| trend.movers.is_empty()),
        changes: ChangeList { changes: &site.changes[..site.changes.len().min(CHANGES)] },
    };
    let about = format!(
        "{}: which work, which are used, what they cost in context and what changed.",
        f::counted(site.directory.len(), "MCP server")
    );
    let title = "Which MCP servers are used, work, and changed";
    site.write_page(Page::new("index.html", Section::Search, title, &about), &home)
}
