//! The marks that stand where text was left out.

use std::fmt;
use std::ops::Range;

const ELLIPSIS: &str = "…";
const BEFORE_COUNT: &str = "\n[";
const AFTER_COUNT: &str = " bytes left out]\n";

/// A place where text was shortened. Shorten a server's text with no other mark: a cut can split a
/// secret, and masking looks for the halves beside these.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cut {
    /// The rest of a line is left out.
    Ellipsis,
    /// This many bytes in the middle are left out.
    Bytes(usize),
}

impl Cut {
    /// Where the marks are in a text.
    pub(crate) fn find_all(text: &str) -> impl Iterator<Item = Range<usize>> {
        let ellipses = text.match_indices(ELLIPSIS).map(|(at, mark)| at..at + mark.len());
        let counts = text.match_indices(AFTER_COUNT);
        let counts =
            counts.filter_map(|(at, mark)| Some(text[..at].rfind(BEFORE_COUNT)?..at + mark.len()));
        ellipses.chain(counts)
    }
}

impl fmt::Display for Cut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ellipsis => f.write_str(ELLIPSIS),
            Self::Bytes(count) => write!(f, "{BEFORE_COUNT}{count}{AFTER_COUNT}"),
        }
    }
}
