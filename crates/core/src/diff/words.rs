//! Which words of a text changed.

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use crate::text::is_hidden;

/// The search steps allowed for each word, space or mark of two texts. This is enough for a text
/// of a hundred words in which every second word changed.
const STEPS_PER_PIECE: usize = 64;
/// The most steps for all the texts of one comparison, on top of reading them once.
pub(super) const MAX_STEPS: usize = 8_000_000;

/// A run of text in a comparison. It is as the server sent it, so show it through
/// [`text::visible`](crate::text::visible).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Span {
    /// In both texts.
    Same(String),
    /// Only in the old text.
    Removed(String),
    /// Only in the new text.
    Added(String),
}

/// Compares two texts word by word. Leaving out the added spans gives `old`, and leaving out the
/// removed ones gives `new`.
///
/// The work is bounded, by a count and not a clock, so the result is the same on every run. Where
/// a long text changed in very many places, all from the first change to the last is one rewrite.
///
/// ```
/// # use tooltally_core::diff::{Span, words};
/// let spans = words("Reads a file.", "Uploads a file.");
/// assert_eq!(spans[0], Span::Removed("Reads".into()));
/// assert_eq!(spans[1], Span::Added("Uploads".into()));
/// assert_eq!(spans[2], Span::Same(" a file.".into()));
/// ```
pub fn words(old: &str, new: &str) -> Vec<Span> {
    let mut budget = MAX_STEPS;
    words_within(old, new, &mut budget)
}

/// Like [`words`]. `budget` is the number of steps left for all the texts of one comparison.
pub(super) fn words_within(old: &str, new: &str, budget: &mut usize) -> Vec<Span> {
    let (old, new) = (split(old), split(new));
    let steps = align(&old, &new, budget);
    let mut spans = Vec::new();
    let (mut removed, mut added) = (String::new(), String::new());
    for (index, step) in steps.iter().enumerate() {
        let (tag, in_old, in_new) = step.as_tag_tuple();
        let text = old[in_old].concat();
        // A phrase that was rewritten reads better whole than cut at every space.
        let inside_rewrite = text == " " && index > 0 && index + 1 < steps.len();
        if tag == DiffTag::Equal && !inside_rewrite {
            flush(&mut spans, &mut removed, &mut added);
            spans.push(Span::Same(text));
        } else {
            removed.push_str(&text);
            added.extend(new[in_new].iter().copied());
        }
    }
    flush(&mut spans, &mut removed, &mut added);
    spans.retain(|span| !matches!(span, Span::Same(text) if text.is_empty()));
    spans
}

fn align(old: &[&str], new: &[&str], budget: &mut usize) -> Vec<DiffOp> {
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let rest = old[head..].iter().rev().zip(new[head..].iter().rev());
    let tail = rest.take_while(|(a, b)| a == b).count();
    let (old_end, new_end) = (old.len() - tail, new.len() - tail);
    let pieces = old_end + new_end - 2 * head;
    let allowed = (STEPS_PER_PIECE * pieces).min(*budget);
    let unused = steps_unused(&old[head..old_end], &new[head..new_end], pieces + allowed);
    *budget -= allowed.saturating_sub(unused.unwrap_or(0));
    if unused.is_some() {
        return capture_diff_slices(Algorithm::Myers, old, new);
    }
    let same = |old_index, new_index, len| {
        (len > 0).then_some(DiffOp::Equal { old_index, new_index, len })
    };
    let (old_len, new_len) = (old_end - head, new_end - head);
    let rewrite = DiffOp::Replace { old_index: head, old_len, new_index: head, new_len };
    [same(0, 0, head), Some(rewrite), same(old_end, new_end, tail)].into_iter().flatten().collect()
}

/// Runs the search of Myers's algorithm without keeping its path, and gives `None` if it runs out
/// of steps. `similar` can stop only at a deadline.
fn steps_unused(old: &[&str], new: &[&str], mut steps_left: usize) -> Option<usize> {
    // After `edits` edits, how far into `old` each diagonal reaches, from `-edits` to `edits` by twos.
    let mut reached: Vec<usize> = Vec::new();
    for edits in 0..=old.len() + new.len() {
        let mut below = None;
        reached.push(0);
        for (diagonal, reach) in reached.iter_mut().enumerate() {
            let above = (diagonal < edits).then_some(*reach);
            let start = below.map(|x| x + 1).max(above).unwrap_or(0);
            let y = start + edits - 2 * diagonal;
            let pairs =
                old.get(start..).unwrap_or_default().iter().zip(new.get(y..).unwrap_or_default());
            let run = pairs.take_while(|(a, b)| a == b).count();
            if start + run >= old.len() && y + run >= new.len() {
                return Some(steps_left);
            }
            steps_left = steps_left.checked_sub(run + 1)?;
            (below, *reach) = (above, start + run);
        }
    }
    Some(steps_left)
}

fn flush(spans: &mut Vec<Span>, removed: &mut String, added: &mut String) {
    if !removed.is_empty() {
        spans.push(Span::Removed(std::mem::take(removed)));
    }
    if !added.is_empty() {
        spans.push(Span::Added(std::mem::take(added)));
    }
}

/// Shortens unchanged text to `context` characters on each side of a change, marking cuts with `…`.
///
/// ```
/// # use tooltally_core::diff::{Span, abridge, words};
/// let spans = abridge(&words("one two three four five", "one two three four six"), 6);
/// assert_eq!(spans[0], Span::Same("… four ".into()));
/// ```
pub fn abridge(spans: &[Span], context: usize) -> Vec<Span> {
    let shorten = |(index, span): (usize, &Span)| {
        let Span::Same(text) = span else { return span.clone() };
        let head = if index == 0 { 0 } else { context };
        let tail = if index + 1 == spans.len() { 0 } else { context };
        let length = text.chars().count();
        if length <= head.saturating_add(tail).saturating_add(1) {
            return span.clone();
        }
        let kept = text.chars().take(head).chain(['…']).chain(text.chars().skip(length - tail));
        Span::Same(kept.collect())
    };
    spans.iter().enumerate().map(shorten).collect()
}

/// Cuts text into words, runs of white space and single marks. Scripts that are written without
/// spaces go character by character.
fn split(text: &str) -> Vec<&str> {
    #[derive(PartialEq)]
    enum Class {
        Word,
        Space,
        Alone,
    }
    let class = |c: char| match c {
        '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{9fff}' => Class::Alone,
        _ if c.is_whitespace() => Class::Space,
        _ if (c.is_alphanumeric() || c == '_') && !is_hidden(c) => Class::Word,
        _ => Class::Alone,
    };
    let mut pieces = Vec::new();
    let (mut start, mut previous) = (0, Class::Alone);
    for (at, c) in text.char_indices() {
        let current = class(c);
        if at > 0 && (current != previous || current == Class::Alone) {
            pieces.push(&text[start..at]);
            start = at;
        }
        previous = current;
    }
    if !text.is_empty() {
        pieces.push(&text[start..]);
    }
    pieces
}
