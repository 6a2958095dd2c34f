//! Totals for a config's servers: context cost, name clashes, rule matches and unpinned versions.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use tooltally_audit::{RuleMatch, Subject};
use tooltally_core::text::{counted, one_line};
use tooltally_core::{Observation, ToolSet};
use tooltally_scoring::rules::Severity;
use tooltally_scoring::tokens::{Band, ContextCost, VOCABULARY};

use crate::output;

const COSTLIEST: usize = 5;

#[derive(Default)]
pub(super) struct Overview {
    servers: usize,
    unlisted: usize,
    /// Tokens, server and tool.
    tools: Vec<(Reverse<u32>, String, String)>,
    matches: Vec<(String, RuleMatch)>,
    floating: BTreeSet<String>,
}

impl Overview {
    pub(super) fn add(
        &mut self,
        subject: &Subject,
        seen: &Observation,
        cost: Option<&ContextCost>,
    ) {
        let Some(entry) = subject.entry.as_ref().filter(|entry| !entry.disabled) else { return };
        if entry.floats {
            let pin =
                seen.version.as_ref().map(|version| format!(", now {version}")).unwrap_or_default();
            self.floating.insert(format!("{}: {}{pin}", entry.name, subject.what()));
        }
        let Some((tools, cost)) = seen.tools.as_ref().zip(cost) else {
            return self.unlisted += usize::from(!seen.outcome().answered());
        };
        self.servers += 1;
        for (tool, tokens) in tools.tools().zip(&cost.per_tool) {
            self.tools.push((Reverse(*tokens), entry.name.clone(), tool.name().to_owned()));
        }
        for found in RuleMatch::between(&ToolSet::EMPTY, tools) {
            self.matches.push((entry.name.clone(), found));
        }
    }

    pub(super) fn print(mut self) -> Result<()> {
        if self.servers > 0 {
            let total = self.tools.iter().map(|(Reverse(tokens), ..)| u64::from(*tokens)).sum();
            let tools = counted(self.tools.len(), "tool");
            let servers = counted(self.servers, "server");
            let rest = match self.unlisted {
                0 => String::new(),
                count => format!("; {count} more gave no list"),
            };
            output::line(format_args!(
                "\nContext cost: {total} tokens in {VOCABULARY} ({}), for {tools} of {servers}{rest}",
                Band::of(total)
            ))?;
        }
        self.tools.sort();
        let costliest = (self.tools.iter().take(COSTLIEST))
            .map(|(Reverse(tokens), server, tool)| format!("{server}: {tool}, {tokens} tokens"));
        section("Costliest tools", costliest)?;

        let mut servers_by_tool = BTreeMap::<_, BTreeSet<_>>::new();
        for (_, server, tool) in &self.tools {
            servers_by_tool.entry(tool).or_default().insert(server.as_str());
        }
        let clashes = (servers_by_tool.into_iter().filter(|(_, servers)| servers.len() > 1))
            .map(|(tool, servers)| format!("{tool}: {}", Vec::from_iter(servers).join(", ")));
        section("Names that clash", clashes)?;

        self.matches.sort_by_key(|(server, found)| (Reverse(found.severity), server.clone()));
        let mut lines = Vec::new();
        for (server, RuleMatch { tool, rule, severity, excerpt, .. }) in &self.matches {
            if *severity > Severity::Low || output::is_verbose() {
                lines.push(format!("{server}: {tool}: {rule} ({severity}): {excerpt}"));
            }
        }
        if let hidden @ 1.. = self.matches.len() - lines.len() {
            lines.push(format!("{hidden} of low severity, which --verbose shows"));
        }
        section("Text-rule matches, for a person to read", lines)?;
        section("Not pinned to a version, so a new release changes what runs", self.floating)
    }
}

fn section(title: &str, lines: impl IntoIterator<Item = String>) -> Result<()> {
    let lines: String =
        lines.into_iter().map(|line| format!("\n  {}", one_line(&line, 400))).collect();
    if lines.is_empty() { Ok(()) } else { output::line(format_args!("\n{title}{lines}")) }
}
