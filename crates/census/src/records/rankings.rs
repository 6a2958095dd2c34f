//! A day's rankings, with everything needed to work them out again.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Figure;
use crate::shape::{described, described_as};

described_as! { "text": Figure; }

described! {
    /// The contents of `rankings/<date>.json`.
    #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
    pub struct Rankings {
        /// The UTC day of publication.
        pub version: Date,
        /// One ranking for each formula, by its name.
        pub rankings: BTreeMap<String, Ranking>,
        /// What moved in a week. Trends never feed a score.
        pub trends: Vec<TrendList>,
    }

    /// The top of one ranking.
    #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
    pub struct Ranking {
        /// What is ranked: `servers`, `products` or `libraries`.
        pub of: String,
        /// The formula's weights and scales.
        pub weights: Value,
        /// How many have a rank.
        pub ranked: u32,
        /// The first 1,000, by unrounded score and then by id.
        pub entries: Vec<RankedEntry>,
    }

    /// A place in a ranking.
    #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
    pub struct RankedEntry {
        /// Its rank, from 1.
        pub rank: u32,
        /// The id of the server, product or library.
        pub id: String,
        /// The unrounded score.
        pub score: f64,
        /// The formula's inputs that were measured.
        pub inputs: Value,
    }

    /// The week's changes in one figure.
    #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
    pub struct TrendList {
        /// What is compared: `servers` or `libraries`.
        pub of: String,
        /// Which figure.
        pub figure: Figure,
        /// Whether there is an earlier week to compare with.
        pub prior_data: bool,
        /// The largest rises, then the largest falls: up to 50 of each. Noise is left out.
        pub movers: Vec<Mover>,
        /// Up to 50 that were not tracked a week ago, the largest figure first.
        pub new_faces: Vec<String>,
    }

    /// A change that is more than noise.
    #[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Mover {
        /// The id of the server or library.
        pub id: String,
        /// The figure now, less the figure a week ago.
        pub delta: i64,
    }
}

impl Ranking {
    /// How many places are published with their inputs.
    pub const PLACES: usize = 1000;
}
