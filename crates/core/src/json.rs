//! Reading untrusted JSON, so that one bad value does not fail the whole document.
//!
//! JavaScript writes and reads JSON that `serde_json` refuses: half of a surrogate pair, as when an
//! emoji is cut in two, a number such as `1e999`, and any depth of nesting.
//!
//! ```
//! let value: serde_json::Value = tooltally_core::json::from_slice(br#"["cut \ud83d", 1e999, 7]"#)?;
//! assert_eq!(value, serde_json::json!(["cut \u{fffd}", null, 7]));
//! # Ok::<(), tooltally_core::json::JsonError>(())
//! ```

use serde::de::DeserializeOwned;
use serde_json::error::Category;

/// Below `serde_json`'s limit of 128.
const MAX_DEPTH: usize = 120;
/// A longer number has more digits than can affect a double, and becomes null.
const MAX_LITERAL_BYTES: usize = 1024;

/// Reads JSON, [sanitizing](Sanitizer) it if it cannot be read as it is.
pub fn from_slice<T: DeserializeOwned>(json: &[u8]) -> Result<T, JsonError> {
    serde_json::from_slice(json).or_else(|_| {
        let mut sanitizer = Sanitizer::new(SizeLimits::NONE);
        sanitizer.push(json);
        Ok(serde_json::from_slice(&sanitizer.finish())?)
    })
}

/// The sizes past which a [`Sanitizer`] replaces a value by null.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SizeLimits {
    /// The bytes of one string.
    pub string: usize,
    /// The bytes of one record: an array or object in the second level, as in `{"items": [{…}]}`.
    pub record: usize,
}

impl SizeLimits {
    /// Values of any size are kept.
    pub const NONE: Self = Self { string: usize::MAX, record: usize::MAX };
}

/// Rewrites JSON as it streams in, into a form that `serde_json` accepts.
///
/// Half a surrogate pair and bytes that are not UTF-8 become U+FFFD. A number out of range, a value
/// nested over 120 deep and a value past the [`SizeLimits`] become null. Text that is not JSON stays
/// invalid.
#[derive(Debug)]
pub struct Sanitizer {
    limits: SizeLimits,
    output: Vec<u8>,
    token: Token,
    /// Where the present string or literal begins in the output.
    token_start: usize,
    record_start: usize,
    depth: usize,
    /// The depth of the container that is being left out, if there is one.
    skipping: Option<usize>,
    /// Whether the last string was left out. If a colon follows, it was a key.
    dropped_string: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Token {
    None,
    Literal,
    String,
    Escape,
}

impl Sanitizer {
    const RECORD_DEPTH: usize = 3;

    /// A sanitizer that has read nothing yet.
    pub fn new(limits: SizeLimits) -> Self {
        Self {
            limits,
            output: Vec::new(),
            token: Token::None,
            token_start: 0,
            record_start: 0,
            depth: 0,
            skipping: None,
            dropped_string: false,
        }
    }

    /// How many bytes it holds.
    pub fn held_bytes(&self) -> usize {
        self.output.len()
    }

    /// Reads the next bytes.
    pub fn push(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            match self.token {
                Token::String | Token::Escape => self.inside_string(byte),
                Token::None | Token::Literal => self.outside_string(byte),
            }
            let is_in_record = self.depth >= Self::RECORD_DEPTH && self.skipping.is_none();
            if is_in_record && self.output.len() - self.record_start > self.limits.record {
                self.skip_from(self.record_start, Self::RECORD_DEPTH);
            }
        }
    }

    /// The JSON that was read.
    pub fn finish(mut self) -> Vec<u8> {
        self.end_literal();
        self.output
    }

    fn inside_string(&mut self, byte: u8) {
        self.token = match (self.token, byte) {
            (Token::String, b'\\') => Token::Escape,
            (Token::String, b'"') => Token::None,
            _ => Token::String,
        };
        if self.skipping.is_some() {
            return;
        }
        if !self.dropped_string {
            self.output.push(byte);
            self.dropped_string = self.output.len() - self.token_start > self.limits.string;
        }
        if self.token != Token::None {
            return;
        }
        let string = &self.output[self.token_start..];
        if self.dropped_string {
            self.replace_from(self.token_start, b"null");
        } else if !string.is_ascii() || string.contains(&b'\\') {
            let string = without_lone_surrogates(&String::from_utf8_lossy(string));
            self.replace_from(self.token_start, string.as_bytes());
        }
    }

    fn outside_string(&mut self, byte: u8) {
        let is_literal = byte.is_ascii_alphanumeric() || b"+-.".contains(&byte);
        if !is_literal {
            self.end_literal();
        }
        if byte == b':' && self.dropped_string && self.skipping.is_none() {
            self.replace_from(self.token_start, b"\"\"");
        }
        self.dropped_string &= byte.is_ascii_whitespace();
        let at = self.output.len();
        if self.skipping.is_none() {
            self.output.push(byte);
        }
        match byte {
            b'"' => (self.token, self.token_start) = (Token::String, at),
            b'[' | b'{' => {
                self.depth += 1;
                if self.depth == Self::RECORD_DEPTH {
                    self.record_start = at;
                } else if self.depth > MAX_DEPTH && self.skipping.is_none() {
                    self.skip_from(at, self.depth);
                }
            }
            b']' | b'}' => {
                self.skipping.take_if(|depth| *depth == self.depth);
                self.depth = self.depth.saturating_sub(1);
            }
            _ if is_literal && self.token == Token::None => {
                (self.token, self.token_start) = (Token::Literal, at);
            }
            _ => {}
        }
    }

    fn end_literal(&mut self) {
        let token = std::mem::replace(&mut self.token, Token::None);
        if token != Token::Literal || self.skipping.is_some() {
            return;
        }
        let literal = &self.output[self.token_start..];
        // This also reads `NaN` and `Infinity`, which Python writes.
        let number = str::from_utf8(literal).ok().and_then(|text| text.parse::<f64>().ok());
        if number.is_some_and(|number| !number.is_finite() || literal.len() > MAX_LITERAL_BYTES) {
            self.replace_from(self.token_start, b"null");
        }
    }

    fn skip_from(&mut self, start: usize, depth: usize) {
        self.replace_from(start, b"null");
        self.skipping = Some(depth);
    }

    fn replace_from(&mut self, start: usize, bytes: &[u8]) {
        self.output.truncate(start);
        self.output.extend(bytes);
    }
}

/// Replaces each half of a surrogate pair that stands alone in valid JSON.
pub(crate) fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut whole, mut rest) = (String::new(), json);
    while let Some(at) = rest.find('\\') {
        let (before, escape) = rest.split_at(at);
        let (length, replacement) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, None),
            (Some(0xd800..0xe000), _) => (6, Some("\u{fffd}")),
            _ => (escape.ceil_char_boundary(2), None),
        };
        whole.extend([before, replacement.unwrap_or(&escape[..length])]);
        rest = &escape[length..];
    }
    whole + rest
}

/// Why a text is not the JSON that was expected. The message says where, and may quote the text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct JsonError {
    /// What is wrong with it.
    pub kind: JsonErrorKind,
    message: String,
}

/// The ways in which JSON can be wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JsonErrorKind {
    /// It ends too early.
    CutShort,
    /// It is not JSON.
    Syntax,
    /// It is JSON of another form.
    Shape,
}

impl From<serde_json::Error> for JsonError {
    fn from(error: serde_json::Error) -> Self {
        let kind = match error.classify() {
            Category::Eof => JsonErrorKind::CutShort,
            Category::Data => JsonErrorKind::Shape,
            Category::Io | Category::Syntax => JsonErrorKind::Syntax,
        };
        Self { kind, message: error.to_string() }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::{Value, json};

    use super::*;

    fn sanitized(json: &[u8], limits: SizeLimits, chunk: usize) -> Vec<u8> {
        let mut sanitizer = Sanitizer::new(limits);
        json.chunks(chunk).for_each(|chunk| sanitizer.push(chunk));
        sanitizer.finish()
    }

    #[test]
    fn an_odd_value_costs_only_itself() {
        let deep = "[".repeat(100_000) + r#""]\"", {}"# + &"]".repeat(100_000);
        let odd = r#""\udc00": "\\ud83d \ud83d\ude00", "big": -1e999, "nan": NaN"#;
        let mut text = format!(r#"{{"deep": {deep}, {odd}, "last": ""#).into_bytes();
        text.extend(b"caf\xe9\"}");
        let mut value: Value = from_slice(&text).unwrap();
        assert!(value["deep"].take().to_string().contains("[null]"));
        let rest = json!({"deep": null, "\u{fffd}": "\\ud83d 😀", "big": null, "nan": null, "last": "caf\u{fffd}"});
        assert_eq!(value, rest);
    }

    #[test]
    fn long_strings_and_large_records_become_null() {
        let long = "x\"".repeat(30);
        let page =
            json!({"items": [{"a": long, &long: 1}, {"b": vec![7; 200]}, {"c": 2}], "next": "n"});
        let limits = SizeLimits { string: 50, record: 200 };
        let read = sanitized(page.to_string().as_bytes(), limits, 7);
        let expected = json!({"items": [{"a": null, "": 1}, null, {"c": 2}], "next": "n"});
        assert_eq!(serde_json::from_slice::<Value>(&read).unwrap(), expected);
    }

    #[test]
    fn what_is_not_json_is_still_refused() {
        for text in [r#"{"a": [1, "#, r#"{"a": "b"#, "<html>", "", r#"{"a": tru}"#] {
            assert!(from_slice::<Value>(text.as_bytes()).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..<_>::default() })]

        #[test]
        fn ordinary_json_is_unchanged(texts: Vec<String>, number: i64, chunk in 1..9usize) {
            let text = json!({"texts": texts, "inner": [[{"number": number}]]}).to_string();
            prop_assert_eq!(sanitized(text.as_bytes(), SizeLimits::NONE, chunk), text.as_bytes());
        }

        #[test]
        fn no_text_causes_a_panic(text in r#"[\[\]{}":,\\ué1d8 ]{0,60}"#, string in 0..9usize, record in 0..20usize) {
            let read = sanitized(text.as_bytes(), SizeLimits { string, record }, 3);
            prop_assert!(read.len() <= 4 * text.len());
        }
    }
}
