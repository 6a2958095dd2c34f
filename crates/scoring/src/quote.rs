//! Quoting the part of a text that a pattern matched.

/// One line of about `room` bytes from `text`, with its beginning shortly before `at`. Cuts are
/// marked with `…`.
pub(crate) fn around(text: &str, at: usize, room: usize) -> String {
    let latest_start = text.len().saturating_sub(room);
    let start = text.floor_char_boundary(at.saturating_sub(room / 3).min(latest_start));
    let end = text.floor_char_boundary(start + room);
    let mut words: Vec<_> = text[start..end].split_ascii_whitespace().collect();
    // Drop a word that was cut in two, unless it is long enough to be the match itself.
    let is_stub = |word: &&str| word.len() < room / 6;
    if end < text.len() {
        words.pop_if(|word| is_stub(&&**word));
        words.push("…");
    }
    if start > 0 {
        words.splice(..usize::from(words.first().is_some_and(is_stub)), ["…"]);
    }
    words.join(" ")
}

/// The line that holds byte `at`, and where that byte is in the line.
#[cfg(feature = "risk")]
pub(crate) fn line_at(text: &str, at: usize) -> (&str, usize) {
    let at = text.floor_char_boundary(at);
    let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    (text[start..].lines().next().unwrap_or_default(), at - start)
}
