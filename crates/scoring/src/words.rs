//! Splitting prose and identifiers into comparable words.

/// Calls `visit` with each word of `text`, in lower case and in the singular. `listPullRequests`,
/// `list_pull_requests` and "List pull requests" give the same three words. Text in a script that
/// has no spaces gives each pair of neighbouring characters.
pub(crate) fn each_word(text: &str, mut visit: impl FnMut(&str)) {
    let mut word = String::with_capacity(32);
    let mut finish = |word: &mut String| {
        if !word.is_empty() {
            make_singular(word);
            visit(word);
            word.clear();
        }
    };
    let mut previous = ' ';
    for c in text.chars() {
        if is_unspaced(c) {
            finish(&mut word);
            if is_unspaced(previous) {
                word.extend([previous, c]);
                finish(&mut word);
            }
        } else if c.is_ascii_alphanumeric() {
            if c.is_ascii_uppercase() && previous.is_ascii_lowercase() {
                finish(&mut word);
            }
            word.push(c.to_ascii_lowercase());
        } else if !c.is_ascii() && c.is_alphanumeric() {
            word.extend(c.to_lowercase());
        } else {
            finish(&mut word);
        }
        previous = c;
    }
    finish(&mut word);
}

/// Whether it is Japanese kana or a Chinese character.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}')
}

fn make_singular(word: &mut String) {
    match word.as_bytes() {
        b"news" | [.., b's' | b'u' | b'i', b's'] => {}
        [_, _, .., b'i', b'e', b's'] if !word.ends_with("ovies") && !word.ends_with("okies") => {
            word.replace_range(word.len() - 3.., "y");
        }
        [.., b's', b's', b'e', b's']
        | [.., b'x', b'e', b's']
        | [.., b'r' | b't', b'c', b'h', b'e', b's'] => {
            word.truncate(word.len() - 2);
        }
        [_, _, _, .., b's'] => word.truncate(word.len() - 1),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn identifiers_and_prose_give_the_same_words() {
        let words = |text| {
            let mut words = Vec::new();
            super::each_word(text, |word| words.push(word.to_owned()));
            words.join(" ")
        };
        assert_eq!(words("listPullRequests"), "list pull request");
        assert_eq!(words("list_pull-requests"), "list pull request");
        assert_eq!(words("Queries, indexes, status, AWS news"), "query index status aws news");
        assert_eq!(words("Météo查天气API"), "météo 查天 天气 api");
    }
}
