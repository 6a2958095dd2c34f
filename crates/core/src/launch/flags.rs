//! Divides a launcher's own flags from what follows them.

/// The flags at the start of an argument list.
pub(super) struct Flags<'a> {
    flags: Vec<(&'a str, &'a str)>,
    /// Everything from the first word that is neither a flag nor a flag's value.
    pub rest: &'a [String],
}

impl<'a> Flags<'a> {
    /// `takes_value` says whether a flag written without `=` consumes the next word.
    pub(super) fn read(mut words: &'a [String], takes_value: impl Fn(&str) -> bool) -> Self {
        let mut flags = Vec::new();
        while let Some((word, rest)) = words.split_first().filter(|(w, _)| w.starts_with('-')) {
            words = rest;
            if word == "--" {
                break;
            }
            flags.push(match (word.split_once('='), words.split_first()) {
                (Some(pair), _) => pair,
                (None, Some((value, rest))) if takes_value(word) => {
                    words = rest;
                    (word.as_str(), value.as_str())
                }
                (None, _) => (word.as_str(), ""),
            });
        }
        Self { flags, rest: words }
    }

    /// The values of every flag with one of these names, in order.
    pub(super) fn values(&self, names: &[&str]) -> Vec<&'a str> {
        self.flags.iter().filter(|(name, _)| names.contains(name)).map(|(_, v)| *v).collect()
    }

    pub(super) fn has(&self, names: &[&str]) -> bool {
        !self.values(names).is_empty()
    }
}

/// Returns a test for whether a word is in a space-separated list.
pub(crate) fn among(list: &'static str) -> impl Fn(&str) -> bool {
    move |word| list.split_ascii_whitespace().any(|listed| listed == word)
}
