//! Regular expressions that are written in the code.

/// A regular expression that is compiled on first use.
macro_rules! pattern {
    ($text:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new($text).expect("the pattern is a constant")
        });
        &*PATTERN
    }};
}
pub(crate) use pattern;
