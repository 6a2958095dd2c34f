use super::{inputs, number, weights};
use crate::{Points, Scale, Score, Weight, Weights};

inputs! {
    /// The default order of a directory of servers, from 0 to 100.
    ///
    /// Most listings have no stars or downloads to measure, so a missing term earns nothing here:
    /// otherwise any new address that answers would outrank servers that people use. A server that
    /// was never tried gets some credit for `answered`, and so stays above one that failed.
    ///
    /// ```
    /// use tooltally_scoring::Directory;
    ///
    /// let score = |answered| {
    ///     let server = Directory { stars: Some(50_000), answered, ..Directory::default() };
    ///     server.score().value().map(f64::round)
    /// };
    /// assert_eq!([Some(true), None, Some(false)].map(score), [55.0, 40.0, 30.0].map(Some));
    /// ```
    pub struct Directory {
        /// GitHub stars.
        stars: u64 as Count,
        /// Package downloads in the last 30 complete days.
        downloads_30d: u64 as Count,
        /// Days since the last push, release or change of listing.
        days_since_update: u64 as Count,
        /// Whether it answered when tried. Asking for a key is an answer.
        answered: bool as Flag,
    }
}

weights! {
    /// The weights and scales of [`Directory`].
    pub struct DirectoryWeights {
        /// Of stars.
        popularity: Weight = Weight(0.3),
        /// Of downloads.
        installs: Weight = Weight(0.3),
        /// Of the last update.
        recency: Weight = Weight(0.15),
        /// Of having answered.
        answered: Weight = Weight(0.25),
        /// The points for `answered` when it is not known.
        unknown: Points = Points(40.0),
        /// The percentage of the mean that is kept as the measured weight nears nothing.
        coverage_floor: Points = Points(0.0),
        /// The scale of stars.
        stars: Scale = Scale::fixed(1.0, 50e3),
        /// The scale of downloads.
        downloads_30d: Scale = Scale::fixed(100.0, 1e6),
        /// The scale of days since the last update.
        days_since_update: Scale = Scale::fixed(730.0, 14.0),
    }
}

impl Directory {
    fn add_terms(&self, Weights { directory: weights, .. }: &Weights, score: &mut Score) {
        let stars = score.input("stars", number(self.stars), |x| weights.stars.points(x));
        score.term("popularity", weights.popularity, stars);

        let downloads = number(self.downloads_30d);
        let installs = score.input("downloads_30d", downloads, |x| weights.downloads_30d.points(x));
        score.term("installs", weights.installs, installs);

        let age = number(self.days_since_update);
        let recent = score.input("days_since_update", age, |x| weights.days_since_update.points(x));
        score.term("recency", weights.recency, recent);

        let answered = score.input("answered", self.answered.map(f64::from), |yes| 100.0 * yes);
        let untried = (*self != Self::default()).then_some(weights.unknown.get());
        score.term("answered", weights.answered, answered.or(untried));

        score.blend(weights.coverage_floor);
    }
}
