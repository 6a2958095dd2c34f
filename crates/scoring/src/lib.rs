#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "categories")]
pub mod categories;
mod formulas;
pub mod growth;
pub mod method;
mod named;
#[cfg(any(feature = "risk", feature = "rules"))]
mod phrases;
#[cfg(any(feature = "risk", feature = "rules", feature = "table"))]
mod quote;
mod rank;
#[cfg(feature = "readme")]
pub mod readme;
#[cfg(feature = "related")]
pub mod related;
#[cfg(feature = "risk")]
pub mod risk;
#[cfg(feature = "rules")]
pub mod rules;
mod scale;
mod score;
#[cfg(feature = "table")]
pub mod table;
#[cfg(feature = "tokens")]
pub mod tokens;
pub mod trends;
mod weights;
#[cfg(any(feature = "categories", feature = "related", feature = "risk"))]
mod words;

pub use formulas::*;
pub use named::UnknownName;
pub use rank::{Ranked, rank};
pub use scale::{Points, Scale, Weight};
pub use score::{Input, Score, Term};
pub use weights::{Weights, WeightsError};

/// A hash of all the rules in this crate. Put it in the key of a cache of their results.
pub const EDITION: &str = env!("SOURCE_HASH");
