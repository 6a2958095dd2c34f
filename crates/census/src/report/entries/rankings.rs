//! Ranking by a formula.

use serde::Serialize;
use serde_json::json;
use tooltally_scoring::{Formula, Weights, rank};

use crate::records::{Placing, RankedEntry, Ranking, Rankings};

/// Something to rank.
pub(super) struct Contender<'a, Inputs> {
    pub id: &'a str,
    pub inputs: Inputs,
    pub score: Option<f64>,
    /// A variant of another entry is scored, but takes no place.
    pub competes: bool,
}

/// Adds the top of a ranking to `rankings`, and returns each contender's placing, in their order.
pub(super) fn place<'a, Inputs: Serialize>(
    formula: Formula,
    of: &str,
    contenders: impl Iterator<Item = Contender<'a, Inputs>>,
    rankings: &mut Rankings,
) -> Vec<Placing> {
    let contenders: Vec<_> = contenders.collect();
    let mut placings: Vec<_> =
        contenders.iter().map(|one| Placing { score: one.score, rank: None }).collect();
    let competing = contenders.iter().enumerate().filter(|(_, one)| one.competes);
    let mut ranking = Ranking {
        of: of.to_owned(),
        weights: json!(Weights::standard())[formula.as_str()].take(),
        ranked: 0,
        entries: Vec::new(),
    };
    for ranked in rank(competing, |(_, one)| (one.score, one.id)) {
        let (at, Contender { id, inputs, score, .. }) = ranked.item;
        let Some(score) = *score else { break };
        ranking.ranked += 1;
        placings[at].rank = Some(ranking.ranked);
        if ranking.entries.len() < Ranking::PLACES {
            let (rank, id) = (ranking.ranked, (*id).to_owned());
            ranking.entries.push(RankedEntry { rank, id, score, inputs: json!(inputs) });
        }
    }
    rankings.rankings.insert(formula.to_string(), ranking);
    placings
}
