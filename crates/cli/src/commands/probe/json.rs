//! Probe results for programs.

use serde::Serialize;
use tooltally_audit::{Action, RuleMatch, Subject};
use tooltally_census::{Observation, Reason, ToolSet};
use tooltally_scoring::tokens::{Band, ContextCost, VOCABULARY};

#[derive(Serialize)]
struct Identity<'a> {
    #[serde(flatten)]
    entry: Option<FromConfig<'a>>,
    server: Option<&'a str>,
}

#[derive(Serialize)]
struct FromConfig<'a> {
    name: &'a str,
    disabled: bool,
    floats: bool,
}

impl<'a> Identity<'a> {
    fn of(subject: &'a Subject) -> Self {
        let entry = subject.entry.as_ref().map(|entry| FromConfig {
            name: &entry.name,
            disabled: entry.disabled,
            floats: entry.floats,
        });
        Self { entry, server: subject.id.as_deref() }
    }
}

/// A line of `--dry-run`.
#[derive(Serialize)]
pub(super) struct Planned<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    version: Option<&'a str>,
    /// Why it would not be started.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Reason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<&'a str>,
}

impl<'a> Planned<'a> {
    pub(super) fn of(subject: &'a Subject) -> Self {
        let (reason, detail) = match &subject.action {
            Action::Settled(seen) => (Some(seen.reason), seen.detail.as_deref()),
            _ => (None, None),
        };
        Self { identity: Identity::of(subject), version: subject.version(), reason, detail }
    }
}

#[derive(Serialize)]
pub(super) struct Probed<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    #[serde(flatten)]
    seen: &'a Observation,
    #[serde(flatten)]
    tokens: Option<Tokens<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text_rules: Option<Vec<RuleMatch>>,
}

#[derive(Serialize)]
struct Tokens<'a> {
    context_tokens: Option<u64>,
    /// In the order of `tools`.
    tool_tokens: Option<&'a [u32]>,
    token_band: Option<Band>,
    token_vocabulary: &'static str,
}

impl<'a> Probed<'a> {
    /// `cost` is `None` if tokens were not asked for, and `Some(None)` if there was no list.
    pub(super) fn new(
        subject: &'a Subject,
        seen: &'a Observation,
        cost: Option<Option<&'a ContextCost>>,
    ) -> Self {
        let tokens = cost.map(|cost| Tokens {
            context_tokens: cost.map(|cost| cost.total),
            tool_tokens: cost.map(|cost| &cost.per_tool[..]),
            token_band: cost.map(ContextCost::band),
            token_vocabulary: VOCABULARY,
        });
        let tools = seen.tools.as_ref().filter(|_| subject.entry.is_some());
        let text_rules = tools.map(|tools| RuleMatch::between(&ToolSet::EMPTY, tools));
        Self { identity: Identity::of(subject), seen, tokens, text_rules }
    }
}
