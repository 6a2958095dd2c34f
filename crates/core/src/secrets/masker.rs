//! Finding known secrets in a text, and replacing them with a mask.

use std::collections::BTreeMap;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::{MIN_SECRET_BYTES, Secrets};
use crate::Cut;

/// Where a value is masked. Each scope includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scope {
    /// Nowhere: it is the name of a file or tool. Only an `Always` value is masked inside it.
    Spared,
    /// In errors and logs.
    Evidence,
    /// In the descriptions of a list.
    Prose,
    /// In its names and schemas.
    Schemas,
    /// Inside the name of a file too.
    Always,
}

#[derive(Clone)]
pub(super) struct Masker {
    /// `None` if the values were too large to search for, and then every text is masked whole.
    searcher: Option<AhoCorasick>,
    values: Vec<(String, Scope)>,
}

impl Masker {
    pub(super) fn new(values: &BTreeMap<String, Scope>) -> Self {
        // This kind is the quickest to build, and most probes search only a few kilobytes.
        let kind = Some(AhoCorasickKind::NoncontiguousNFA);
        Self {
            searcher: AhoCorasick::builder().kind(kind).build(values.keys()).ok(),
            values: values.iter().map(|(value, scope)| (value.clone(), *scope)).collect(),
        }
    }

    /// Masks the values whose scope includes `place`. `None` means that there is none.
    pub(super) fn mask(&self, text: &str, place: Scope) -> Option<String> {
        let mut spans = self.whole_secrets(text, place);
        if place == Scope::Evidence {
            spans.extend(self.secrets_at_cuts(text));
        }
        spans.sort_unstable_by_key(|span| span.start);
        let first = spans.first()?;
        let (mut masked, mut end) = ([&text[..first.start], Secrets::MASK].concat(), first.end);
        for span in spans {
            // Secrets that overlap get one mask, which leaves nothing of either.
            if span.start > end {
                masked.extend([&text[end..span.start], Secrets::MASK]);
            }
            end = end.max(span.end);
        }
        Some(masked + &text[end..])
    }

    fn whole_secrets(&self, text: &str, place: Scope) -> Vec<Range<usize>> {
        let Some(searcher) = &self.searcher else { return Vec::from_iter(Some(0..text.len())) };
        let matches = searcher.find_overlapping_iter(text);
        let (spared, mut found): (Vec<_>, Vec<_>) = matches
            .map(|found| (found.range(), self.values[found.pattern()].1))
            .filter(|(_, scope)| *scope == Scope::Spared || *scope >= place)
            .partition(|(_, scope)| *scope == Scope::Spared);
        found.retain(|(span, scope)| {
            // Matches come in the order of their ends.
            let next = spared.get(spared.partition_point(|(name, _)| name.end < span.end));
            let is_in_a_name = next.is_some_and(|(name, _)| name.start <= span.start);
            match scope {
                Scope::Always => true,
                Scope::Evidence => !is_in_a_name && stands_alone(text, span),
                _ => !is_in_a_name,
            }
        });
        found.into_iter().map(|(span, _)| span).collect()
    }

    /// The start or end of a secret that is left where a long text was shortened.
    fn secrets_at_cuts(&self, text: &str) -> Vec<Range<usize>> {
        let mut spans = Vec::new();
        for cut in Cut::find_all(text) {
            let (before, after) = (&text[..cut.start], &text[cut.end..]);
            for (secret, _) in self.values.iter().filter(|(_, scope)| *scope > Scope::Spared) {
                let splits = || secret.char_indices().map(|(at, _)| secret.split_at(at));
                let start = splits().rev().find(|(start, _)| before.ends_with(start));
                let end = splits().find(|(_, end)| after.starts_with(end));
                spans.extend(start.map(|(start, _)| cut.start - start.len()..cut.start));
                spans.extend(end.map(|(_, end)| cut.end..cut.end + end.len()));
            }
        }
        spans.retain(|span| span.len() >= MIN_SECRET_BYTES);
        spans
    }
}

/// Whether a match is a whole word, rather than `time` in `timeout`.
fn stands_alone(text: &str, span: &Range<usize>) -> bool {
    let before = &text[..span.start];
    let follows_an_escape = before.ends_with("\\n") || before.ends_with("\\t");
    (follows_an_escape || !before.ends_with(char::is_alphabetic))
        && !text[span.end..].starts_with(char::is_alphabetic)
}
