//! Probe results for people: a row for each server, then what to know about those with trouble.

use std::collections::BTreeMap;

use anyhow::Result;
use tooltally_audit::{Action, Subject};
use tooltally_census::{Evidence, Observation, Outcome, Reason, text::one_line};
use tooltally_mcp_probe::Request;
use tooltally_scoring::tokens::{ContextCost, VOCABULARY};

use super::overview::Overview;
use crate::hints::trouble;
use crate::output::{self, or_dash};

const DESCRIPTION_CHARS: usize = 70;
const SHOWN_WARNINGS: usize = 3;

pub(super) struct Table {
    /// Whether each tool is shown too.
    with_tools: bool,
    has_tokens: bool,
    /// Present if any server came from a config file. The table then has a column of names.
    overview: Option<Overview>,
    rows: BTreeMap<usize, Row>,
}

struct Row {
    cells: Vec<String>,
    tools: Vec<Vec<String>>,
    notes: Vec<String>,
}

pub(super) fn print_planned(subjects: &[Subject]) -> Result<()> {
    let unnamed = usize::from(subjects.iter().all(|subject| subject.entry.is_none()));
    let row = |subject: &Subject| {
        let plan = match &subject.action {
            Action::Probe(Request::Package { .. }) => "install and start",
            Action::Probe(Request::Remote(_)) => "connect",
            Action::Probe(Request::Command { .. }) => "start",
            Action::Settled(seen) if seen.reason == Reason::Disabled => "none: it is switched off",
            Action::Settled(seen) => {
                &format!("none: {}", seen.detail.as_deref().unwrap_or_default())
            }
        };
        let cells = [subject.name(), subject.what(), &or_dash(subject.version()), plan];
        cells[unnamed..].iter().map(ToString::to_string).collect()
    };
    if subjects.is_empty() {
        return Ok(());
    }
    output::table(&["NAME", "SERVER", "VERSION", "ACTION"][unnamed..], subjects.iter().map(row))
}

impl Table {
    pub(super) fn new(subjects: &[Subject]) -> Self {
        let has_entries = subjects.iter().any(|subject| subject.entry.is_some());
        Self {
            with_tools: subjects.len() == 1 || output::is_verbose(),
            has_tokens: false,
            overview: has_entries.then(Overview::default),
            rows: BTreeMap::new(),
        }
    }

    pub(super) fn add(
        &mut self,
        position: usize,
        subject: &Subject,
        seen: &Observation,
        cost: Option<&ContextCost>,
    ) {
        let cells = vec![
            subject.name().to_owned(),
            subject.what().to_owned(),
            or_dash(seen.version.as_ref()),
            seen.outcome().to_string(),
            or_dash(seen.tools.as_ref().map(|tools| tools.len())),
            or_dash(cost.map(|cost| cost.total)),
            or_dash(cost.map(ContextCost::band)),
            or_dash(seen.resources.as_ref().map(Vec::len)),
            or_dash(seen.prompts.as_ref().map(Vec::len)),
            or_dash(seen.protocol.as_ref()),
        ];
        let mut tools = Vec::new();
        if let Some((listed, cost)) = seen.tools.as_ref().zip(cost).filter(|_| self.with_tools) {
            for (tool, tokens) in listed.tools().zip(&cost.per_tool) {
                let description = one_line(tool.description(), DESCRIPTION_CHARS);
                tools.push(vec![tool.name().to_owned(), tokens.to_string(), description]);
            }
        }
        self.has_tokens |= cost.is_some();
        self.overview.iter_mut().for_each(|overview| overview.add(subject, seen, cost));
        self.rows.insert(position, Row { cells, tools, notes: notes(subject, seen) });
    }

    pub(super) fn print(self) -> Result<()> {
        let header = [
            "NAME",
            "SERVER",
            "VERSION",
            "OUTCOME",
            ">TOOLS",
            ">TOKENS",
            "COST",
            ">RESOURCES",
            ">PROMPTS",
            "PROTOCOL",
        ];
        // The names leave no room for the last columns.
        let shown = if self.overview.is_some() { 0..7 } else { 1..header.len() };
        let rows = self.rows.values().map(|row| row.cells[shown.clone()].to_vec());
        output::table(&header[shown.clone()], rows)?;
        let is_one = self.rows.len() == 1;
        for Row { cells, tools, notes } in self.rows.into_values() {
            if !notes.is_empty() || !tools.is_empty() && !is_one {
                let notes: String = notes.iter().map(|note| format!("\n  {note}")).collect();
                output::line(format_args!("\n{}{notes}", one_line(&cells[0], 200)))?;
            }
            if !tools.is_empty() {
                output::line("")?;
                output::table(&["TOOL", ">TOKENS", "DESCRIPTION"], tools)?;
            }
        }
        match self.overview {
            Some(overview) => overview.print(),
            None if self.has_tokens => output::line(format_args!(
                "\nTokens are those of the tool definitions, in {VOCABULARY}."
            )),
            None => Ok(()),
        }
    }
}

/// Why a server did not work, what to do about it, and what else went wrong.
fn notes(subject: &Subject, seen: &Observation) -> Vec<String> {
    let mut notes =
        if seen.outcome() == Outcome::Worked { Vec::new() } else { trouble(seen, None) };
    let mut note =
        |label: &str, text: &str| notes.push(format!("{label}: {}", one_line(text, 400)));
    let has_placeholders = subject.entry.as_ref().is_some_and(|entry| entry.has_placeholders());
    if seen.tools.is_some() && (seen.conditions.guessed || has_placeholders) {
        note("note", "the tools were listed with made-up settings, and may differ from yours");
    }
    let shown = if output::is_verbose() { usize::MAX } else { SHOWN_WARNINGS };
    seen.warnings.iter().take(shown).for_each(|warning| note("warning", warning));
    if let more @ 1.. = seen.warnings.len().saturating_sub(shown) {
        note("warning", &format!("{more} more, which --verbose shows"));
    }
    if output::is_verbose() {
        let Evidence { exit_status, http_status, stderr, stdout, http_body, .. } = &seen.evidence;
        exit_status.iter().for_each(|status| note("exit status", &status.to_string()));
        http_status.iter().for_each(|status| note("HTTP status", &status.to_string()));
        for (label, text) in [("stderr", stderr), ("stdout", stdout), ("body", http_body)] {
            notes.extend(text.lines().map(|line| format!("{label} | {line}")));
        }
    }
    notes
}
