//! What changed between two tool lists.

mod lines;

use serde::Serialize;
use tooltally_core::{ToolSet, diff::Diff, drift::differing_tools};
use tooltally_scoring::rules::{self, Severity};
use tooltally_scoring::tokens::{ContextCost, VOCABULARY};

pub use self::lines::{Line, Tone};

/// How two tool lists differ, and what in the later one a person should read.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Changes {
    /// The differences.
    #[serde(flatten)]
    pub diff: Diff,
    /// The text rules that match now, and did not before.
    pub new_text_rules: Vec<RuleMatch>,
    /// What the lists cost in context, if that was counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_tokens: Option<TokenChange>,
}

/// A text rule that matches a tool.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct RuleMatch {
    /// The tool's name.
    pub tool: String,
    /// The rule's id.
    pub rule: &'static str,
    /// The rule's severity.
    pub severity: Severity,
    /// The text that matches.
    pub excerpt: String,
}

/// The tokens of two lists.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct TokenChange {
    /// Those of the earlier list.
    pub old: u64,
    /// Those of the later one.
    pub new: u64,
    vocabulary: &'static str,
}

impl RuleMatch {
    /// The rules that match a tool of `new` and did not match it in `old`.
    pub fn between(old: &ToolSet, new: &ToolSet) -> Vec<Self> {
        let mut matches = Vec::new();
        for pair in differing_tools(old, new) {
            matches.extend(rules::new_matches(&pair).into_iter().map(|found| Self {
                tool: pair.name().to_owned(),
                rule: found.rule.id,
                severity: found.rule.severity,
                excerpt: found.excerpt,
            }));
        }
        matches
    }
}

impl Changes {
    /// Compares two lists.
    pub fn between(old: &ToolSet, new: &ToolSet) -> Self {
        Self::of_diff(Diff::between(old, new), old, new)
    }

    pub(crate) fn of_diff(diff: Diff, old: &ToolSet, new: &ToolSet) -> Self {
        Self { diff, new_text_rules: RuleMatch::between(old, new), context_tokens: None }
    }

    /// Adds what the same two lists cost. Loading the vocabulary takes some time.
    pub fn count_tokens(&mut self, old: &ToolSet, new: &ToolSet) {
        let cost = |tools: &ToolSet| ContextCost::of(tools.tools().map(|tool| tool.definition()));
        let (old, new) = (cost(old).total, cost(new).total);
        self.context_tokens = Some(TokenChange { old, new, vocabulary: VOCABULARY });
    }

    /// The changes in words. The text is untrusted, and must be escaped for a terminal.
    pub fn lines(&self) -> Vec<Line> {
        lines::of(self)
    }
}
