//! How much of a model's context a server's tool definitions take up.
//!
//! ```
//! use tooltally_scoring::tokens::{Band, ContextCost};
//!
//! let cost = ContextCost::of([r#"{"description":"Adds two numbers.","name":"add"}"#]);
//! assert_eq!((cost.total, cost.basis(), cost.band()), (11, "o200k_base", Band::Light));
//!
//! let names_only = ContextCost::estimate(143);
//! assert_eq!((names_only.total, names_only.basis()), (12_870, "estimate"));
//! ```

use std::cell::RefCell;

use foldhash::HashMap;
use serde::ser::{Serialize, SerializeStruct, Serializer};
use tiktoken_rs::o200k_base_singleton as vocabulary;

use crate::named::named;

/// The vocabulary that counts are made with. Other models' counts differ somewhat.
pub const VOCABULARY: &str = "o200k_base";
/// What a tool is taken to cost when only its name is known.
pub const ESTIMATE_PER_TOOL: u64 = 90;

/// A run with no ASCII word in it is counted this many bytes at a time, which bounds the
/// tokenizer's work and can add a token at each cut.
const MAX_RUN_BYTES: usize = 4096;
const MAX_CACHED_BYTES: usize = 64;
const MAX_CACHE_ENTRIES: usize = 200_000;

/// Loads the vocabulary, which the first count would otherwise wait for. It blocks, so call it on
/// another thread while there is something else to do.
pub fn preload() {
    vocabulary();
}

/// The number of [`VOCABULARY`] tokens in `text`. Special tokens count as ordinary text.
///
/// ```
/// assert_eq!(tooltally_scoring::tokens::count("Hello, world!"), 4);
/// ```
pub fn count(text: &str) -> u32 {
    thread_local! {
        // Definitions repeat the same few words, and a look-up is far cheaper than tokenizing.
        static COUNTED: RefCell<HashMap<Box<str>, u32>> = RefCell::default();
    }
    COUNTED.with_borrow_mut(|counted| {
        let count_run = |run: &str| {
            if let Some(&tokens) = counted.get(run) {
                return tokens;
            }
            let tokens = vocabulary().count_ordinary(run) as u32;
            if run.len() <= MAX_CACHED_BYTES {
                if counted.len() == MAX_CACHE_ENTRIES {
                    counted.clear();
                }
                counted.insert(run.into(), tokens);
            }
            tokens
        };
        runs(text).map(count_run).fold(0, u32::saturating_add)
    })
}

/// Cuts text after each ASCII word. The vocabulary's own splitter cuts there too, so no token
/// spans two runs.
fn runs(mut text: &str) -> impl Iterator<Item = &str> {
    let ends_word = |pair: &[u8]| {
        let continues = pair[1].is_ascii_alphanumeric() || pair[1] == b'\'' || !pair[1].is_ascii();
        pair[0].is_ascii_alphanumeric() && !continues
    };
    std::iter::from_fn(move || {
        let word_end = text.as_bytes().windows(2).take(MAX_RUN_BYTES).position(ends_word);
        let end = word_end.map_or_else(|| text.floor_char_boundary(MAX_RUN_BYTES), |at| at + 1);
        let (run, rest) = text.split_at(end);
        text = rest;
        (!run.is_empty()).then_some(run)
    })
}

named! {
    /// A rough size for a [`ContextCost`]. The limits are a judgement, not a measurement.
    pub enum Band {
        /// Under 2,000 tokens: hardly noticed.
        Light = "light",
        /// Under 10,000 tokens: fine beside a few other servers.
        Moderate = "moderate",
        /// Under 30,000 tokens: worth switching off when it is not needed.
        Heavy = "heavy",
        /// 30,000 tokens or more: a large share of the context before anything is asked.
        VeryHeavy = "very_heavy",
    }
}

impl Band {
    /// The band of a total.
    pub fn of(tokens: u64) -> Self {
        match tokens {
            0..2_000 => Self::Light,
            2_000..10_000 => Self::Moderate,
            10_000..30_000 => Self::Heavy,
            30_000.. => Self::VeryHeavy,
        }
    }
}

/// The tokens of a server's tools. It serialises as `total`, `basis`, `band` and `per_tool`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ContextCost {
    /// Of all the tools.
    pub total: u64,
    /// Of each tool, in the order given. An estimate has none.
    pub per_tool: Vec<u32>,
}

impl ContextCost {
    /// Counts each definition: the compact JSON of a tool's name, description and input schema.
    pub fn of(definitions: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let per_tool: Vec<_> = definitions.into_iter().map(|tool| count(tool.as_ref())).collect();
        Self { total: per_tool.iter().copied().map(u64::from).sum(), per_tool }
    }

    /// An order of magnitude for tools of which only the names are known.
    pub fn estimate(tools: usize) -> Self {
        Self { total: ESTIMATE_PER_TOOL.saturating_mul(tools as u64), per_tool: Vec::new() }
    }

    /// How the total was reached: [`VOCABULARY`], or `estimate`. Show it beside the figure.
    pub fn basis(&self) -> &'static str {
        if self.per_tool.is_empty() && self.total > 0 { "estimate" } else { VOCABULARY }
    }

    /// The band of the total.
    pub fn band(&self) -> Band {
        Band::of(self.total)
    }
}

impl Serialize for ContextCost {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut cost = to.serialize_struct("ContextCost", 4)?;
        cost.serialize_field("total", &self.total)?;
        cost.serialize_field("basis", self.basis())?;
        cost.serialize_field("band", &self.band())?;
        cost.serialize_field("per_tool", &self.per_tool)?;
        cost.end()
    }
}
