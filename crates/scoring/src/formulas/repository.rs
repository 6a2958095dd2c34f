use super::{inputs, mean, number, weights};
use crate::{Points, Scale, Score, Weight, Weights};

inputs! {
    /// How popular, fresh, growing and maintained a repository is, from 0 to 100.
    ///
    /// Popularity is the mean of stars, forks and watchers. Maintenance is the mean of a recent
    /// release, a licence and not being archived, and is 0 once archived. Missing components are
    /// treated as in [`Pulse`](crate::Pulse).
    ///
    /// ```
    /// use tooltally_scoring::Repository;
    ///
    /// let repository = Repository {
    ///     stars: Some(50_000),
    ///     days_since_push: Some(2),
    ///     stars_delta: Some(0),
    ///     archived: Some(false),
    ///     ..Repository::default()
    /// };
    /// assert_eq!(repository.score().value().map(f64::round), Some(75.0));
    /// ```
    pub struct Repository {
        /// GitHub stars.
        stars: u64 as Count,
        /// GitHub forks.
        forks: u64 as Count,
        /// People who watch it: GitHub's `subscribers_count`, not `watchers_count`.
        watchers: u64 as Count,
        /// Days since the last push.
        days_since_push: u64 as Count,
        /// Stars gained in seven days.
        stars_delta: i64 as Delta,
        /// Days since the last stable release.
        days_since_release: u64 as Count,
        /// Whether it has a licence.
        has_license: bool as Flag,
        /// Whether its owner has archived it.
        archived: bool as Flag,
    }
}

weights! {
    /// The weights and scales of [`Repository`].
    pub struct RepositoryWeights {
        /// Of stars, forks and watchers.
        popularity: Weight = Weight(0.35),
        /// Of the last push.
        freshness: Weight = Weight(0.25),
        /// Of stars gained.
        growth: Weight = Weight(0.25),
        /// Of releases, a licence and not being archived.
        maintenance: Weight = Weight(0.15),
        /// The percentage of the mean that is kept as the measured weight nears nothing.
        coverage_floor: Points = Points(55.0),
        /// The scale of stars.
        stars: Scale = Scale::fixed(1.0, 50e3),
        /// The scale of forks.
        forks: Scale = Scale::fixed(1.0, 5e3),
        /// The scale of watchers.
        watchers: Scale = Scale::fixed(1.0, 500.0),
        /// The scale of days since the last push.
        days_since_push: Scale = Scale::fixed(365.0, 7.0),
        /// The scale of stars gained.
        stars_delta: Scale = Scale::fixed(1.0, 500.0),
        /// The scale of days since the last release.
        days_since_release: Scale = Scale::fixed(730.0, 30.0),
    }
}

impl Repository {
    fn add_terms(&self, Weights { repository: weights, .. }: &Weights, score: &mut Score) {
        let popularity = mean([
            score.input("stars", number(self.stars), |x| weights.stars.points(x)),
            score.input("forks", number(self.forks), |x| weights.forks.points(x)),
            score.input("watchers", number(self.watchers), |x| weights.watchers.points(x)),
        ]);
        score.term("popularity", weights.popularity, popularity);

        let pushed = number(self.days_since_push);
        let fresh = score.input("days_since_push", pushed, |x| weights.days_since_push.points(x));
        score.term("freshness", weights.freshness, fresh);

        let gained = self.stars_delta.map(|delta| delta as f64);
        let growth = score.input("stars_delta", gained, |x| weights.stars_delta.points(x));
        score.term("growth", weights.growth, growth);

        let released = number(self.days_since_release);
        let upkeep = mean([
            score.input("days_since_release", released, |x| weights.days_since_release.points(x)),
            score.input("has_license", self.has_license.map(f64::from), |yes| 100.0 * yes),
            score.input("archived", self.archived.map(f64::from), |yes| 100.0 * (1.0 - yes)),
        ]);
        let maintenance = if self.archived == Some(true) { Some(0.0) } else { upkeep };
        score.term("maintenance", weights.maintenance, maintenance);

        score.blend(weights.coverage_floor);
    }
}
