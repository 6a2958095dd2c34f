//! Showing strangers' text without letting it act.

use std::borrow::Cow;
use std::fmt::Write;

/// How the line ends that stands for the middle of a shortened excerpt.
pub(crate) const LEFT_OUT: &str = " bytes left out]\n";

/// The line that stands for the middle of a shortened excerpt.
pub fn left_out(bytes: usize) -> String {
    format!("\n[{bytes}{LEFT_OUT}")
}

/// Whether a character controls a terminal, reorders text, or is drawn as nothing.
pub fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}'
            | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}'
            | '\u{3164}' | '\u{fe00}'..='\u{fe0d}' | '\u{feff}' | '\u{ffa0}'
            | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e0fff}')
}

/// Spells out hidden characters, keeping line breaks and tabs.
///
/// ```
/// # use tooltally_census::text::visible;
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
/// # use tooltally_census::text::one_line;
/// assert_eq!(one_line(" high\n  tide at noon", 9), "high tide…");
/// ```
pub fn one_line(text: &str, max_chars: usize) -> String {
    let mut chars =
        text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let mut line: String = chars.by_ref().take(max_chars).collect();
    if chars.next().is_some() {
        line.push('…');
    }
    visible(&line).into_owned()
}

/// Puts `'` before a CSV cell that a spreadsheet would run as a formula.
///
/// ```
/// # use tooltally_census::text::inert_cell;
/// assert_eq!([inert_cell("=1+1"), inert_cell("tides")], ["'=1+1", "tides"]);
/// ```
pub fn inert_cell(text: &str) -> Cow<'_, str> {
    let acts = |c: char| "=+-@'＝＋－＠".contains(c) || c.is_whitespace() || c.is_control();
    if text.starts_with(acts) { format!("'{text}").into() } else { text.into() }
}
