//! What a command that probes says at its end.

use std::collections::BTreeMap;
use std::fmt::Display;

use anyhow::Result;
use bytesize::ByteSize;
use serde::Serialize;
use tooltally_census::{Outcome, Reason, plan::Tally};
use tooltally_core::text::{counted, one_line};

use crate::{hints, output};

/// Servers named for each reason, without `--verbose`.
const MAX_NAMED: usize = 20;

/// What was done, and everything that could not be measured.
#[derive(Default, Serialize)]
pub(crate) struct Summary {
    pub probed: Option<Probed>,
    /// What else was not measured, a line for each source and cause.
    pub gaps: Vec<String>,
    pub published: Option<Published>,
}

#[derive(Serialize)]
pub(crate) struct Probed {
    #[serde(skip)]
    noun: &'static str,
    outcomes: BTreeMap<Outcome, usize>,
    unmeasured: BTreeMap<Reason, Vec<String>>,
}

#[derive(Serialize)]
pub(crate) struct Published {
    pub version: jiff::civil::Date,
    pub path: String,
    pub files: usize,
    pub bytes: u64,
}

impl Summary {
    pub(crate) fn print(&self, as_json: bool) -> Result<()> {
        if as_json {
            return output::json(self);
        }
        let mut unmeasured = Vec::new();
        if let Some(probed) = &self.probed {
            output::line(probed)?;
            for (reason, servers) in &probed.unmeasured {
                unmeasured.push(format!("  {} ({reason}): {}", reason.outcome(), names(servers)));
                unmeasured
                    .extend(hints::of_reason(*reason).map(|hint| format!("    hint: {hint}")));
            }
        }
        unmeasured.extend(self.gaps.iter().map(|gap| format!("  {}", one_line(gap, 500))));
        if !unmeasured.is_empty() {
            output::line(format_args!("Not measured:\n{}", unmeasured.join("\n")))?;
        }
        self.published.iter().try_for_each(output::line)
    }
}

impl Probed {
    /// `noun` says what the tally counts.
    pub(crate) fn new<T: Ord + Clone + Display>(tally: &Tally<T>, noun: &'static str) -> Self {
        let unmeasured = (tally.unmeasured())
            .map(|(reason, servers)| (reason, servers.iter().map(T::to_string).collect()));
        Self { noun, outcomes: tally.outcomes(), unmeasured: unmeasured.collect() }
    }
}

impl Display for Probed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let counts: Vec<_> =
            self.outcomes.iter().map(|(outcome, count)| format!("{count} {outcome}")).collect();
        match self.outcomes.values().sum() {
            0 => write!(f, "No {} was probed", self.noun),
            all => write!(f, "{}: {}", counted(all, self.noun), counts.join(", ")),
        }
    }
}

impl Display for Published {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { version, path, files, bytes } = self;
        let size = ByteSize(*bytes).display().si();
        write!(f, "Published {version} to {path}: {files} files, {size}")
    }
}

fn names(servers: &[String]) -> String {
    let most = if output::is_verbose() { usize::MAX } else { MAX_NAMED };
    let named: Vec<_> = servers.iter().take(most).map(|id| one_line(id, 250)).collect();
    match servers.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more (--verbose names all)", named.join(", ")),
    }
}
