//! The words that a text can be found by. `search.js` cuts queries in the same way.

/// Longer words are found by their beginning.
const MAX_TERM_CHARS: usize = 40;

/// Scripts that are written without spaces are indexed character by character.
fn stands_alone(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{9fff}')
}

/// Characters past U+FFFF are left out, because browsers sort them in another order.
fn is_searchable(c: char) -> bool {
    c.is_alphanumeric() && c <= '\u{ffff}'
}

/// A word or a whole name as one term. Indexing `create_issue` whole ranks the tool of that name
/// above servers that only have both words.
pub(super) fn term(word: &str) -> String {
    word.to_lowercase().chars().filter(|&c| is_searchable(c)).take(MAX_TERM_CHARS).collect()
}

/// Calls `found` with each word, and with each part of a camelCase word.
pub(super) fn each_word(text: &str, mut found: impl FnMut(String)) {
    text.matches(|c| stands_alone(c) && is_searchable(c)).for_each(|sign| found(term(sign)));
    for word in text.split(|c| !is_searchable(c) || stands_alone(c)).filter(|word| !word.is_empty())
    {
        found(term(word));
        let mut start = 0;
        for (at, pair) in word.as_bytes().windows(2).enumerate() {
            if pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase() {
                found(term(&word[start..=at]));
                start = at + 1;
            }
        }
        if start > 0 {
            found(term(&word[start..]));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_cut_at_marks_humps_and_ideographs() {
        let mut words = Vec::new();
        each_word("GitHub: get_Été 天气x", |word| words.push(word));
        assert_eq!(words, ["天", "气", "github", "git", "hub", "get", "été", "x"]);
        assert_eq!(term("Create-Issue_2"), "createissue2");
    }
}
