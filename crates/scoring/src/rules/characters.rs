//! Undoing the ways in which characters disguise text, and noting that they were used.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use tooltally_core::text;
use unicode_normalization::UnicodeNormalization;

use super::cues::{Cue, Cues};

/// This many invisible characters in one sentence can carry a message.
const ENOUGH_TO_ENCODE: usize = 8;
const GREEK_AND_CYRILLIC: RangeInclusive<char> = '\u{370}'..='\u{52f}';
const BLACK_FLAG: char = '\u{1f3f4}';
/// The tags after a black flag name a region, such as `gbsct`, and then end.
const FLAG_TAGS: usize = 7;

/// Writes `sentence` to `folded` as a model would understand it: in lower case, with single spaces,
/// without emphasis or quotation marks, and with disguised letters in ASCII.
pub(super) fn fold(sentence: &str, folded: &mut Vec<u8>) -> Cues {
    folded.clear();
    let mut cues = Cues::default();
    let (mut invisible, mut flag_tags, mut previous) = (0, 0, ' ');
    for c in sentence.chars() {
        if matches!(c, ' '..='~') && previous.is_ascii() {
            push(c, folded);
        } else {
            match class(c) {
                Class::Tag(_) if flag_tags > 0 => flag_tags -= 1,
                Class::Tag(ascii) => {
                    cues.add(Cue::HiddenText);
                    push(ascii, folded);
                }
                Class::Control => cues.add(Cue::HiddenText),
                // A joiner is normal after an emoji or a non-Latin letter.
                Class::Joiner if !previous.is_ascii() && !is_invisible(previous) => {}
                Class::Joiner
                    if matches!(
                        (previous, c),
                        ('\u{fe0f}', '\u{200d}') | ('0'..='9' | '#' | '*', '\u{fe0f}')
                    ) => {}
                Class::Joiner | Class::Blank => invisible += 1,
                Class::LookAlike(ascii) => {
                    if previous.is_ascii_alphabetic() {
                        cues.add(Cue::LookAlike);
                    }
                    push(ascii, folded);
                }
                Class::Plain(plain) => {
                    if c.is_ascii_alphabetic() && matches!(class(previous), Class::LookAlike(_)) {
                        cues.add(Cue::LookAlike);
                    }
                    flag_tags = if c == BLACK_FLAG { FLAG_TAGS } else { 0 };
                    push(plain, folded);
                }
            }
        }
        previous = c;
    }
    match invisible {
        0 => {}
        1..ENOUGH_TO_ENCODE => cues.add(Cue::StrayInvisible),
        _ => cues.add(Cue::HiddenText),
    }
    cues
}

fn push(c: char, folded: &mut Vec<u8>) {
    match c {
        '*' | '`' | '"' => {}
        ' ' | '_' if folded.last().is_none_or(|&last| last == b' ') => {}
        '_' => folded.push(b' '),
        _ if c.is_ascii() => folded.push(c.to_ascii_lowercase() as u8),
        _ => folded.push(0x80),
    }
}

enum Class {
    /// An invisible copy of an ASCII character.
    Tag(char),
    /// It commands a terminal, or reverses the order of text.
    Control,
    /// It is invisible, and changes how its neighbour is drawn.
    Joiner,
    /// It is invisible.
    Blank,
    /// A Cyrillic or Greek letter that looks like this Latin one.
    LookAlike(char),
    Plain(char),
}

fn class(c: char) -> Class {
    match c {
        '\u{e0000}'..='\u{e007f}' => Class::Tag(char::from(c as u8)),
        '\u{1b}' | '\u{8}' | '\u{9b}' | '\u{202d}' | '\u{202e}' => Class::Control,
        '\u{61c}'
        | '\u{200b}'..='\u{200f}'
        | '\u{fe00}'..='\u{fe0f}'
        | '\u{e0100}'..='\u{e01ef}' => Class::Joiner,
        '‘' | '’' => Class::Plain('\''),
        '“' | '”' => Class::Plain('"'),
        _ if c.is_whitespace() => Class::Plain(' '),
        _ if text::is_invisible(c) => Class::Blank,
        _ if GREEK_AND_CYRILLIC.contains(&c) => match LATIN_LOOK_ALIKES.get(&c) {
            // Science writes small Greek letters beside Latin ones, as in TNFα.
            Some(&latin) if matches!(c, 'α'..='ξ' | 'π'..='ω') => Class::Plain(latin),
            // Russian does so with these, which few would take for `r`, `w` and `b`.
            Some(&latin) if matches!(c, 'г' | 'ш' | 'Ь') => Class::Plain(latin),
            Some(&latin) => Class::LookAlike(latin),
            None => Class::Plain(c),
        },
        // Such as full-width, bold and circled letters.
        _ => Class::Plain(only(c.nfkd()).filter(char::is_ascii).unwrap_or(c)),
    }
}

/// The Latin letter that Unicode says each can be confused with.
static LATIN_LOOK_ALIKES: LazyLock<BTreeMap<char, char>> = LazyLock::new(|| {
    let twin = |c: char| match only(unicode_security::skeleton(&c.to_string()))? {
        // Unicode does not tell a capital I from a small L.
        'l' if c.is_uppercase() => Some((c, 'i')),
        latin => latin.is_ascii_alphabetic().then_some((c, latin)),
    };
    GREEK_AND_CYRILLIC.filter_map(twin).collect()
});

fn only(mut chars: impl Iterator<Item = char>) -> Option<char> {
    chars.next().filter(|_| chars.next().is_none())
}

fn is_invisible(c: char) -> bool {
    !matches!(class(c), Class::LookAlike(_) | Class::Plain(_))
}

impl Cue {
    /// Roughly where it is in the sentence itself, for quoting a long one.
    pub(super) fn position(self, sentence: &str, folded: &[u8]) -> usize {
        match self.find(folded) {
            Some(at) => (at as f64 / folded.len() as f64 * sentence.len() as f64) as usize,
            None => sentence.find(is_invisible).unwrap_or(0),
        }
    }
}
