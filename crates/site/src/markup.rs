//! Escaping untrusted text in HTML, SVG and XML.

use std::fmt::{self, Write};

use askama::Template;
use tooltally_census::text::visible;
use url::Url;

/// Escapes every value in every template, for text and for quoted attributes alike, and spells out
/// characters that would be invisible or are not allowed in XML.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Escaper;

impl askama::filters::Escaper for Escaper {
    fn write_escaped_str<W: Write>(&self, mut out: W, text: &str) -> fmt::Result {
        // Nearly all text is plain ASCII. A fold, unlike `all`, checks many bytes at a time.
        let is_plain =
            |b: u8| (b' '..=b'~').contains(&b) & !matches!(b, b'<' | b'>' | b'&' | b'"' | b'\'');
        if text.bytes().fold(true, |plain, b| plain & is_plain(b)) {
            return out.write_str(text);
        }
        let text = visible(text);
        let mut written = 0;
        for (at, c) in text.char_indices() {
            let entity = match c {
                '<' => "&lt;",
                '>' => "&gt;",
                '&' => "&amp;",
                '"' => "&#34;",
                '\'' => "&#39;",
                // So that `render` can tell a value's lines from the template's.
                '\n' => "&#10;",
                '\u{fffe}' | '\u{ffff}' => "\u{fffd}",
                _ => continue,
            };
            out.write_str(&text[written..at])?;
            out.write_str(entity)?;
            written = at + c.len_utf8();
        }
        out.write_str(&text[written..])
    }
}

/// Renders a template without its indentation and empty lines, which would fill a good part of a
/// large site.
pub(super) fn render(template: &impl Template) -> askama::Result<String> {
    let loose = template.render()?;
    let mut tight = String::with_capacity(loose.len());
    for line in loose.lines().map(str::trim_ascii_start).filter(|line| !line.is_empty()) {
        tight.push_str(line);
        tight.push('\n');
    }
    Ok(tight)
}

/// A sentence whose parts in backticks are rendered as `<code>`.
#[derive(Template)]
#[template(
    ext = "html",
    source = "{% for piece in self.0.split('`') %}\
              {% if loop.index % 2 == 0 %}<code>{{ piece }}</code>{% else %}{{ piece }}{% endif %}\
              {% endfor %}"
)]
pub(super) struct Sentence<'a>(pub &'a str);

/// An address that is safe to link to: http or https, with no user name or password.
pub(super) fn web_link(address: impl AsRef<str>) -> Option<Url> {
    let url = Url::parse(address.as_ref()).ok()?;
    let anonymous = url.username().is_empty() && url.password().is_none();
    (matches!(url.scheme(), "http" | "https") && anonymous).then_some(url)
}

/// The first `max_chars` characters of untrusted text, with plain line endings, saying how much
/// was left out.
pub(super) fn clip(text: &str, max_chars: usize) -> String {
    let text = text.trim();
    let end = text.char_indices().nth(max_chars).map_or(text.len(), |(at, _)| at);
    let mut kept = text[..end].replace("\r\n", "\n");
    if end < text.len() {
        let left_out = super::figures::counted(text[end..].chars().count(), "more character");
        let _ = write!(kept, "… [{left_out}]");
    }
    kept
}

#[cfg(test)]
mod tests {
    use askama::filters::Escaper as _;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_plain_web_addresses_become_links() {
        for refused in [
            "javascript:alert(1)",
            " JaVa\tScript:alert(1)",
            "data:text/html,x",
            "file:///etc/passwd",
            "//example.org",
            "https://example.org@other.example/",
        ] {
            assert_eq!(web_link(refused), None, "{refused}");
        }
        assert_eq!(
            web_link("HTTPS://Example.org/a b").unwrap().as_str(),
            "https://example.org/a%20b"
        );
    }

    #[test]
    fn clipping_counts_characters_and_says_what_is_missing() {
        assert_eq!(clip(" é\r\né ", 9), "é\né");
        assert_eq!(clip("ééééé", 2), "éé… [3 more characters]");
    }

    proptest! {
        #[test]
        fn escaped_text_has_no_markup_and_nothing_hidden(chars in prop::collection::vec(any::<char>(), 0..40)) {
            let mut escaped = String::new();
            Escaper.write_escaped_str(&mut escaped, &String::from_iter(chars)).unwrap();
            let forbidden = |c| "<>\"'".contains(c) || (tooltally_census::text::is_hidden(c) && c != '\t');
            prop_assert!(!escaped.contains(forbidden));
        }
    }
}
