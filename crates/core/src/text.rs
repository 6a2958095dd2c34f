//! Wording messages, and making untrusted text safe to show in a terminal or spreadsheet.

use std::borrow::Cow;
use std::fmt::{self, Write};
use std::ops::Range;

use icu_properties::{CodePointSetData, props::DefaultIgnorableCodePoint};

/// Whether a character controls a terminal, reorders text, or is drawn as nothing.
pub fn is_invisible(c: char) -> bool {
    // Unicode leaves line separators and annotation marks out of its ignorable characters.
    c.is_control()
        || !c.is_ascii()
            && (CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
                || matches!(c, '\u{2028}' | '\u{2029}' | '\u{fff9}'..='\u{fffb}'))
}

/// Whether a reader should be shown that a character is there: it is invisible, and is not one of
/// the two that choose how an emoji looks.
pub fn is_hidden(c: char) -> bool {
    is_invisible(c) && !matches!(c, '\u{fe0e}' | '\u{fe0f}')
}

/// Spells out hidden characters, keeping line breaks and tabs.
///
/// ```
/// # use tooltally_core::text::visible;
/// assert_eq!(visible("a\u{1b}[2J\u{200b}\n"), "a<U+001B>[2J<U+200B>\n");
/// ```
pub fn visible(text: &str) -> Cow<'_, str> {
    let must_spell = |c: char| is_hidden(c) && c != '\n' && c != '\t';
    if !text.contains(must_spell) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if must_spell(c) {
            let _ = write!(shown, "<U+{:04X}>", u32::from(c));
        } else {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

/// Makes one visible line from the first `max_chars` characters, marking a cut with `…`.
///
/// ```
/// # use tooltally_core::text::one_line;
/// assert_eq!(one_line(" high\n  tide at noon", 9), "high tide…");
/// ```
pub fn one_line(text: &str, max_chars: usize) -> String {
    let mut chars =
        text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let mut line: String = chars.by_ref().take(max_chars).collect();
    if chars.next().is_some() {
        line += ELLIPSIS;
    }
    visible(&line).into_owned()
}

/// Puts `'` before a CSV cell that a spreadsheet would run as a formula.
///
/// ```
/// # use tooltally_core::text::inert_cell;
/// assert_eq!([inert_cell("=1+1"), inert_cell("tides")], ["'=1+1", "tides"]);
/// ```
pub fn inert_cell(text: &str) -> Cow<'_, str> {
    let acts = |c: char| "=+-@'＝＋－＠".contains(c) || c.is_whitespace() || c.is_control();
    if text.starts_with(acts) { format!("'{text}").into() } else { text.into() }
}

/// What stands in a secret's place.
pub(crate) const MASK: &str = "***";

/// A mask for each of some values, for the `Debug` output of a type that holds them.
pub fn masks<T>(values: &[T]) -> Vec<&'static str> {
    vec![MASK; values.len()]
}

/// `1 server` or `2 servers`.
pub fn counted(count: usize, noun: &str) -> String {
    let plural = if noun.ends_with("ch") { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { plural })
}

/// The candidate that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let likeness = |candidate: &str| strsim::jaro_winkler(&typed, &candidate.to_lowercase());
    let scored = candidates.into_iter().map(|candidate| (likeness(candidate), candidate));
    scored.filter(|(score, _)| *score > 0.75).max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}

const ELLIPSIS: &str = "…";
const BEFORE_COUNT: &str = "\n[";
const AFTER_COUNT: &str = " bytes left out]\n";

/// A place where text was shortened. Shorten a server's text with no other mark: a cut can split a
/// secret, and masking looks for the halves beside these.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cut {
    /// The rest of a line is left out.
    Ellipsis,
    /// This many bytes in the middle are left out.
    Bytes(usize),
}

impl Cut {
    /// Where the marks are in a text.
    pub(crate) fn find_all(text: &str) -> impl Iterator<Item = Range<usize>> {
        let ellipses = text.match_indices(ELLIPSIS).map(|(at, mark)| at..at + mark.len());
        let counts = text.match_indices(AFTER_COUNT);
        let counts =
            counts.filter_map(|(at, mark)| Some(text[..at].rfind(BEFORE_COUNT)?..at + mark.len()));
        ellipses.chain(counts)
    }
}

impl fmt::Display for Cut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ellipsis => f.write_str(ELLIPSIS),
            Self::Bytes(count) => write!(f, "{BEFORE_COUNT}{count}{AFTER_COUNT}"),
        }
    }
}
