//! The one order in which scored things are listed.

use std::cmp::Ordering;

/// An item and its place in a ranking.
#[derive(Debug, Clone, PartialEq)]
pub struct Ranked<T> {
    /// Its place, from 1. An item with no score has none.
    pub rank: Option<usize>,
    /// What was ranked.
    pub item: T,
}

/// Orders scores from the highest to the lowest, with a missing one last.
pub(crate) fn highest_first(a: Option<f64>, b: Option<f64>) -> Ordering {
    b.unwrap_or(f64::NEG_INFINITY).total_cmp(&a.unwrap_or(f64::NEG_INFINITY))
}

/// Sorts and numbers items: the higher unrounded score first, then the lower id, and those with no
/// score last. Tied items get consecutive ranks, so the order of the input never matters.
///
/// ```
/// let rows = vec![("c", Some(2.0)), ("d", None), ("b", Some(2.0)), ("a", Some(1.0))];
/// let ranking = tooltally_scoring::rank(rows, |row| (row.1, row.0));
/// let places: Vec<_> = ranking.iter().map(|ranked| (ranked.item.0, ranked.rank)).collect();
/// assert_eq!(places, [("b", Some(1)), ("c", Some(2)), ("a", Some(3)), ("d", None)]);
/// ```
pub fn rank<T, Id: Ord + ?Sized>(
    items: impl IntoIterator<Item = T>,
    score_and_id: impl Fn(&T) -> (Option<f64>, &Id),
) -> Vec<Ranked<T>> {
    let mut ranking: Vec<_> = items.into_iter().map(|item| Ranked { rank: None, item }).collect();
    ranking.sort_unstable_by(|a, b| {
        let ((a_score, a_id), (b_score, b_id)) = (score_and_id(&a.item), score_and_id(&b.item));
        highest_first(a_score, b_score).then_with(|| a_id.cmp(b_id))
    });
    for (ranked, place) in ranking.iter_mut().zip(1..) {
        ranked.rank = score_and_id(&ranked.item).0.map(|_| place);
    }
    ranking
}
