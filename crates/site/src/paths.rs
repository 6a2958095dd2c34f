//! The paths of pages. Ids are untrusted, so none is used in a path as it is.

use sha2::{Digest, Sha256};

const MAX_WORDS_LENGTH: usize = 48;
/// Enough that nobody can craft an id which takes over another's page.
const HASH_BYTES: usize = 8;

/// A file name without its extension: the id's letters and digits for people, then its hash, which
/// keeps ids apart that differ only in case or punctuation. It depends on the id alone, so links
/// to a page last.
pub(super) fn stem(id: &str) -> String {
    let shown = id.strip_prefix("https://").unwrap_or(id);
    let mut stem = String::new();
    for word in shown.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        let room = MAX_WORDS_LENGTH.saturating_sub(stem.len());
        if room == 0 {
            break;
        }
        stem.push_str(&word[..word.len().min(room)].to_ascii_lowercase());
        stem.push('-');
    }
    stem + &hex::encode(&Sha256::digest(id)[..HASH_BYTES])
}

/// The page of a server, relative to the site's root.
///
/// ```
/// let path = tooltally_site::server_path("npm:@Acme/tides");
/// assert!(path.starts_with("servers/npm-acme-tides-") && path.ends_with(".html"));
/// ```
pub fn server_path(id: &str) -> String {
    format!("servers/{}.html", stem(id))
}

/// The badge of a server, relative to the site's root.
pub fn badge_path(id: &str) -> String {
    format!("badges/{}.svg", stem(id))
}

/// The page of a product, relative to the site's root.
pub fn product_path(id: &str) -> String {
    format!("products/{}.html", stem(id))
}

/// The page of a library, relative to the site's root.
pub fn library_path(id: &str) -> String {
    format!("libraries/{}.html", stem(id))
}

/// The way back to the site's root from the file at `path`.
pub(super) fn root_of(path: &str) -> &'static str {
    if path.contains('/') { "../" } else { "" }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn ids_that_look_alike_get_different_pages() {
        let ids = ["npm:JSONStream", "npm:jsonstream", "npm:a.b", "npm:a-b", "é", "è", "../..", ""];
        let stems: std::collections::HashSet<_> = ids.iter().map(|id| stem(id)).collect();
        assert_eq!(stems.len(), ids.len());
    }

    proptest! {
        #[test]
        fn a_stem_is_short_lower_case_and_plain(id in ".{0,300}") {
            let stem = stem(&id);
            prop_assert!(stem.len() <= 70 && !stem.starts_with('-'));
            prop_assert!(stem.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-')));
        }
    }
}
