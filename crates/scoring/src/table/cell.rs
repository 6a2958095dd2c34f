//! One cell, as people and spreadsheets write it.

use crate::{Kind, Mark};

const MISSING: [&str; 10] = ["", "-", "--", "–", "—", "n/a", "na", "#n/a", "null", "none"];
const GROUP_SPACERS: [char; 7] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’', '_'];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Cell {
    Missing,
    Mark(Mark),
    Number {
        value: f64,
        /// The decimal mark that the cell shows its writer to use.
        decimal_mark: Option<char>,
    },
    /// One point or comma with three digits after it, which may be decimals or thousands.
    Either {
        mark: char,
        as_decimal: f64,
        as_grouped: f64,
    },
}

impl Cell {
    /// Reads a cell of a column of this kind. `in_percent` is for a header that says so.
    pub(super) fn read(text: &str, kind: Kind, in_percent: bool) -> Option<Self> {
        // Spreadsheets mark a number that is kept as text with `'`, or write it as `="12"`.
        let text = text.trim().trim_start_matches(['\'', '=']).trim_matches('"');
        let is = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        let number = |value| Some(Self::Number { value, decimal_mark: None });
        match kind {
            _ if text.ends_with(|c: char| c.is_ascii_digit()) => {}
            _ if is(&MISSING) => return Some(Self::Missing),
            Kind::Flag if is(&["yes", "y", "true"]) => return number(1.0),
            Kind::Flag if is(&["no", "n", "false"]) => return number(0.0),
            Kind::Part if let Ok(mark) = text.parse() => return Some(Self::Mark(mark)),
            _ => {}
        }
        let (text, sign) = match text.strip_prefix('(').and_then(|text| text.strip_suffix(')')) {
            Some(bracketed) => (bracketed, -1.0),
            None => match text.strip_prefix(['-', '−']) {
                Some(rest) => (rest, -1.0),
                None => (text.strip_prefix('+').unwrap_or(text), 1.0),
            },
        };
        let digits = text.trim_end_matches(|c: char| !c.is_ascii_digit() && c != '.');
        let exponent = match (text[digits.len()..].trim_start(), kind) {
            ("", Kind::Growth) if in_percent => -2,
            ("", _) | ("%", Kind::Part) => 0,
            ("%", Kind::Growth) => -2,
            ("k" | "K", Kind::Count | Kind::Delta) => 3,
            ("M", Kind::Count) => 6,
            _ => return None,
        };
        Self::number(digits, sign, exponent)
    }

    fn number(text: &str, sign: f64, exponent: i32) -> Option<Self> {
        // The exponent goes into the text so that 1.1k is exactly 1100.
        let parse = |plain: &str| {
            let is_numeral = plain.starts_with(|c: char| c.is_ascii_digit() || c == '.');
            let value: Result<f64, _> =
                if exponent == 0 { plain.parse() } else { format!("{plain}e{exponent}").parse() };
            value.ok().filter(|_| is_numeral).map(|value| sign * value + 0.0)
        };
        let number = |value, decimal_mark| Some(Self::Number { value, decimal_mark });
        let Some(at) = text.rfind(['.', ',']) else {
            return number(parse(text).or_else(|| parse(&ungrouped(text)?))?, None);
        };
        let (whole, rest) = (&text[..at], &text[at + 1..]);
        let (mark, other) = if text[at..].starts_with('.') { ('.', ',') } else { (',', '.') };
        if whole.contains(mark) {
            let digits = ungrouped(text).filter(|_| !text.contains(other))?;
            return number(parse(&digits)?, Some(other));
        }
        let is_plain = whole.bytes().all(|byte| byte.is_ascii_digit());
        let as_decimal = match (is_plain, mark) {
            (true, '.') => parse(text),
            (true, _) => parse(&format!("{whole}.{rest}")),
            (false, _) => parse(&format!("{}.{rest}", ungrouped(whole)?)),
        }?;
        match (is_plain && rest.len() == 3).then(|| parse(&ungrouped(text)?)).flatten() {
            Some(as_grouped) => Some(Self::Either { mark, as_decimal, as_grouped }),
            None => number(as_decimal, Some(mark)),
        }
    }
}

/// The digits of a number that is grouped in thousands, or in lakhs and crores.
fn ungrouped(text: &str) -> Option<String> {
    let groups: Vec<_> =
        text.split(|c| c == ',' || c == '.' || GROUP_SPACERS.contains(&c)).collect();
    let [first, middle @ .., last] = &groups[..] else { return None };
    let is_even = |size| middle.iter().all(|group| group.len() == size);
    let is_grouped = (1..=3).contains(&first.len()) && !first.starts_with('0') && last.len() == 3;
    let digits = groups.concat();
    (is_grouped && (is_even(3) || is_even(2)) && digits.bytes().all(|byte| byte.is_ascii_digit()))
        .then_some(digits)
}
