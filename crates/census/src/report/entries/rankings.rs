//! Ranking by a formula.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;
use tooltally_scoring::{Formula, Ranked, Score, Weights, rank};

use crate::records::{Placing, RankedEntry, Ranking, Rankings};

/// Something to rank.
pub(super) struct Contender<'a, Inputs> {
    pub id: &'a str,
    pub inputs: Inputs,
    /// A variant of another entry is scored, but gets no rank.
    pub competes: bool,
    /// Where its placing is written.
    pub scores: &'a mut BTreeMap<String, Placing>,
}

/// Scores and ranks the contenders by one formula, and adds the top places to `rankings`.
pub(super) fn place<'a, Inputs: Serialize>(
    of: &str,
    formula: Formula,
    score: fn(&Inputs) -> Score,
    contenders: impl Iterator<Item = Contender<'a, Inputs>>,
    rankings: &mut Rankings,
) {
    let weights = json!(Weights::standard())[formula.as_str()].take();
    let mut ranking = Ranking { of: of.to_owned(), weights, ranked: 0, entries: Vec::new() };
    let scored = contenders.map(|one| (score(&one.inputs).value(), one));
    for Ranked { item: (score, one), .. } in rank(scored, |(score, one)| (*score, one.id)) {
        let mut placing = Placing { score, rank: None };
        if let Some(score) = score.filter(|_| one.competes) {
            ranking.ranked += 1;
            placing.rank = Some(ranking.ranked);
            if ranking.entries.len() < Ranking::PLACES {
                let (rank, id) = (ranking.ranked, one.id.to_owned());
                ranking.entries.push(RankedEntry { rank, id, score, inputs: json!(one.inputs) });
            }
        }
        one.scores.insert(formula.to_string(), placing);
    }
    rankings.rankings.insert(formula.to_string(), ranking);
}
