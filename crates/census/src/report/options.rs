//! What the operator decides about a publication.

use std::num::NonZeroU32;

use jiff::Timestamp;
use url::Url;

use crate::{Correction, Gap, Library, Product, Target};

/// Everything besides the store that the published bytes depend on.
#[derive(Debug, Clone)]
pub struct Options {
    /// The moment of publication. Its UTC day is the version.
    pub now: Timestamp,
    /// The census's name.
    pub title: String,
    /// Whom to ask for a correction.
    pub contact: Option<String>,
    /// The licence of the data.
    pub licence: Option<String>,
    /// The address that the site is served from.
    pub url: Option<Url>,
    /// How many calendar months of history to publish, the present one included. `None` is all.
    pub keep_months: Option<NonZeroU32>,
    /// Days that the operator declares unmeasured.
    pub gaps: Vec<Gap>,
    /// The servers that the operator names, besides those that were discovered.
    pub tracked: Vec<Target>,
    /// The products to publish.
    pub products: Vec<Product>,
    /// The libraries to publish.
    pub libraries: Vec<Library>,
    /// Changes to what is published.
    pub corrections: Vec<Correction>,
    /// Whether versions that are published, and that the store lacks, may be lost.
    pub replace_history: bool,
}

impl Options {
    /// The defaults, which publish all history.
    pub fn new(now: Timestamp) -> Self {
        Self {
            now,
            title: "MCP server census".into(),
            contact: None,
            licence: None,
            url: None,
            keep_months: None,
            gaps: Vec::new(),
            tracked: Vec::new(),
            products: Vec::new(),
            libraries: Vec::new(),
            corrections: Vec::new(),
            replace_history: false,
        }
    }
}
