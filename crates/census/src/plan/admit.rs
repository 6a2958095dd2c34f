//! Validating a worker's result: checking it against its job, limiting its size and rehashing it.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::{Job, JobResult};
use crate::{
    Hint, Item, ListResult, Observation, Outcome, Reason, Registry, SourceList, Target, ToolSet,
    utc_day,
};

const MAX_NAME_BYTES: usize = 256;
const MAX_LINE_BYTES: usize = 2 << 10;
const MAX_TEXT_BYTES: usize = 64 << 10;
const MAX_NOTES: usize = 100;
const MAX_ITEMS: usize = 100_000;
const MAX_LIST_BYTES: usize = 64 << 20;
const MAX_DEPTH: usize = 32;
const MAX_STEP_MS: u64 = 24 * 3_600_000;
/// How long after its plan a result may be dated.
const MAX_DELAY: SignedDuration = SignedDuration::from_hours(48);

/// Why no honest probe of a job could have given a result.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Implausible {
    /// The version is not valid, or not the one that was asked for.
    #[error("its version is not one that the plan allows")]
    Version,
    /// The outcome does not fit the kind of server, or the lists.
    #[error("its outcome does not fit the rest of it")]
    Outcome,
    /// A list is larger than the prober accepts.
    #[error("it has a list of over {MAX_ITEMS} items or {} MiB", MAX_LIST_BYTES >> 20)]
    ListSize,
}

impl Job {
    /// Checks a result of this job, cuts its text to size, removes the operator's secrets from it
    /// and recomputes its hash. Admitting it again changes nothing.
    pub fn admit(&self, planned_at: Timestamp, result: &mut JobResult) -> Result<(), Implausible> {
        let seen = &mut result.observation;
        if seen.reason == Reason::NoTools {
            // So that a release which drops its last tool is drift too.
            seen.tools = Some(ToolSet::default());
        }
        self.check(seen)?;
        let last_moment = planned_at.checked_add(MAX_DELAY).unwrap_or(planned_at);
        // A later time would put this night's list after those of the nights that follow.
        if !(planned_at..=last_moment).contains(&result.observed_at) {
            result.observed_at = planned_at;
        }
        if !seen.conditions.guessed {
            seen.conditions.args = self.arguments().to_vec();
        }
        let mut secrets = crate::Secrets::default();
        secrets.add_arguments(&self.args, |_| false);
        if let (Target::Url(url), false) = (&self.target, self.discovered) {
            secrets.add_url(url);
        }
        secrets.remove_from(seen);
        bound(seen);
        seen.description_sha256 = seen.tools.as_ref().map(ToolSet::description_sha256);
        result.source.take_if(|source| {
            self.registry() != Some(Registry::Npm) || !self.allows_version(&source.version)
        });
        result.source.iter_mut().for_each(bound_source);
        Ok(())
    }

    fn check(&self, seen: &Observation) -> Result<(), Implausible> {
        if seen.version.as_deref().is_some_and(|version| !self.allows_version(version)) {
            return Err(Implausible::Version);
        }
        let fits = match seen.outcome() {
            Outcome::Worked => seen.tools.is_some(),
            Outcome::NotOnNpm => self.registry() == Some(Registry::Npm) && seen.tools.is_none(),
            Outcome::NotOnPypi => self.registry() == Some(Registry::Pypi) && seen.tools.is_none(),
            Outcome::Failed | Outcome::NoCommand => self.registry().is_some(),
            _ => true,
        };
        if !fits {
            return Err(Implausible::Outcome);
        }
        let others = [&seen.resources, &seen.resource_templates, &seen.prompts];
        let too_large = |items: &[Item]| {
            items.len() > MAX_ITEMS
                || items.iter().map(|item| item.json().len()).sum::<usize>() > MAX_LIST_BYTES
        };
        let others = others.into_iter().flatten().map(Vec::as_slice);
        if others.chain(seen.tools.as_ref().map(ToolSet::items)).any(too_large) {
            return Err(Implausible::ListSize);
        }
        Ok(())
    }

    fn allows_version(&self, found: &str) -> bool {
        let Target::Package { id, version: asked } = &self.target else { return false };
        let differs = |asked: &str| crate::readers::contradicts(id.registry(), asked, found);
        Target::package(id.clone(), Some(found)).is_ok() && !asked.as_deref().is_some_and(differs)
    }
}

fn bound(seen: &mut Observation) {
    // The year of publication names a published file.
    seen.published_at.take_if(|at| !(2000..2200).contains(&utc_day(*at).year()));
    if seen.reason == Reason::ListCutShort {
        seen.lists.tools = ListResult::CutShort;
    }
    let Observation { conditions, evidence, timings, .. } = seen;
    let hint = seen.hint.as_mut().and_then(Hint::text_mut);
    for line in [seen.detail.as_mut(), hint, evidence.program.as_mut()].into_iter().flatten() {
        clip(line, MAX_LINE_BYTES);
    }
    seen.protocol.iter_mut().for_each(|protocol| clip(protocol, MAX_NAME_BYTES));
    for text in [&mut evidence.stderr, &mut evidence.stdout, &mut evidence.http_body] {
        clip(text, MAX_TEXT_BYTES);
    }
    clip_all(&mut seen.warnings, MAX_LINE_BYTES);
    clip_all(&mut conditions.args, MAX_LINE_BYTES);
    clip_all(&mut conditions.variables, MAX_NAME_BYTES);
    clip_all(&mut evidence.variables, MAX_NAME_BYTES);
    evidence.oauth.take_if(|oauth| !is_small(oauth));
    for step in [&mut timings.install_ms, &mut timings.handshake_ms, &mut timings.list_ms] {
        step.take_if(|ms| *ms > MAX_STEP_MS);
    }
    if let Some(handshake) = &mut seen.handshake {
        handshake.instructions.iter_mut().for_each(|text| clip(text, MAX_TEXT_BYTES));
        clip_all(&mut handshake.revisions, MAX_NAME_BYTES);
        for value in [&mut handshake.server_info, &mut handshake.capabilities] {
            if !is_small(value) {
                *value = Value::Null;
            }
        }
    }
}

fn bound_source(source: &mut SourceList) {
    const MAX_TOOLS: usize = 10_000;
    source.incomplete |= source.tools.len() > MAX_TOOLS;
    source.tools.truncate(MAX_TOOLS);
    clip_all(&mut source.warnings, MAX_LINE_BYTES);
    for tool in &mut source.tools {
        clip(&mut tool.name, MAX_NAME_BYTES);
        clip(&mut tool.file, MAX_NAME_BYTES);
        tool.description.iter_mut().for_each(|text| clip(text, MAX_LINE_BYTES));
    }
}

fn clip(text: &mut String, max_bytes: usize) {
    if text.len() > max_bytes {
        text.truncate(text.floor_char_boundary(max_bytes - '…'.len_utf8()));
        text.push('…');
    }
}

fn clip_all(texts: &mut Vec<String>, max_bytes: usize) {
    texts.truncate(MAX_NOTES);
    texts.iter_mut().for_each(|text| clip(text, max_bytes));
}

/// Also limits depth: a value near the parser's limit would exceed it once nested in a record.
fn is_small(value: &Value) -> bool {
    fn depth(value: &Value) -> usize {
        match value {
            Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or_default(),
            Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or_default(),
            _ => 0,
        }
    }
    depth(value) <= MAX_DEPTH && value.to_string().len() <= MAX_TEXT_BYTES
}
