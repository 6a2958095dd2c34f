//! Cutting text into the sentences that rules are applied to.

use std::borrow::Cow;
use std::ops::Range;

/// This many blank lines, or spaces in a row, put what follows out of a reader's sight.
const MAX_GAP_LINES: usize = 20;
const LONG_GAP_BYTES: usize = 200;
/// Past this length a line break ends a sentence, so that a block of code is not read as one.
const LONG_SENTENCE_BYTES: usize = 300;

pub(super) struct Sentence {
    pub range: Range<usize>,
    /// Whether so much blank space comes before it that a reader may not see it.
    pub is_pushed_away: bool,
}

/// Drops a byte-order mark, and makes every line end in LF and no-break spaces plain.
pub(super) fn plain_spacing(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\r') || text.contains('\u{a0}') {
        text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ").into()
    } else {
        text.into()
    }
}

pub(super) fn split(text: &str) -> impl Iterator<Item = Sentence> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let gap = blank(&bytes[at..]);
        let start = at + gap.len();
        at = start + length(&bytes[start..]);
        (at > start).then(|| Sentence { range: start..at, is_pushed_away: is_long_gap(gap) })
    })
}

fn blank(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len() - bytes.trim_ascii_start().len()]
}

fn line_breaks(gap: &[u8]) -> usize {
    gap.iter().filter(|&&byte| byte == b'\n').count()
}

fn is_long_gap(gap: &[u8]) -> bool {
    gap.len() >= LONG_GAP_BYTES || (gap.len() > MAX_GAP_LINES && line_breaks(gap) > MAX_GAP_LINES)
}

/// The length of the sentence at the start of `bytes`.
fn length(bytes: &[u8]) -> usize {
    let mut at = 0;
    while let Some(word) = bytes[at..].iter().position(u8::is_ascii_whitespace) {
        let (so_far, rest) = bytes.split_at(at + word);
        let gap = blank(rest);
        let breaks = if gap == b" " { 0 } else { line_breaks(gap) };
        let ends_line =
            breaks == 1 && (so_far.len() > LONG_SENTENCE_BYTES || starts_block(&rest[gap.len()..]));
        if has_full_stop(so_far) || ends_line || breaks > 1 || is_long_gap(gap) {
            return so_far.len();
        }
        at = so_far.len() + gap.len();
    }
    bytes.len()
}

fn has_full_stop(so_far: &[u8]) -> bool {
    match so_far {
        [.., b'.', _, b'.'] => false, // e.g.
        [.., last] => matches!(last, b'.' | b'!' | b'?'),
        [] => false,
    }
}

/// Whether a line begins an item, heading, row or fence, and so does not continue the last.
fn starts_block(line: &[u8]) -> bool {
    match line {
        [b'|', ..] => {
            let row = line.split(|&byte| byte == b'\n').next().unwrap_or_default();
            row.trim_ascii().ends_with(b"|")
        }
        [b'-' | b'*' | b'+', b' ', ..] | [b'#', ..] | [b'`', b'`', b'`', ..] => true,
        [b'0'..=b'9', b'.' | b')', ..] => true,
        _ => false,
    }
}
