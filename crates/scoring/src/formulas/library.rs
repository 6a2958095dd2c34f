use super::{inputs, number, weights};
use crate::{Score, Weight, Weights};

inputs! {
    /// How widely a library or skill repository is depended on. The score is 0 or more, with no
    /// ceiling: the weighted sum of `ln(1 + x)` over the inputs. Lost stars count as none gained.
    ///
    /// ```
    /// use tooltally_scoring::Library;
    ///
    /// let newcomer = Library { dependents: Some(120), stars: Some(900), ..Library::default() };
    /// assert_eq!(format!("{:.3}", newcomer.score().value().unwrap()), "3.379");
    /// ```
    pub struct Library {
        /// Public manifest files that name the package.
        dependents: u64 as Count,
        /// GitHub stars.
        stars: u64 as Count,
        /// Stars gained in seven days. A newcomer has none.
        stars_delta: i64 as Delta,
        /// GitHub forks.
        forks: u64 as Count,
    }
}

weights! {
    /// The weights of [`Library`].
    pub struct LibraryWeights {
        /// Of `ln(1 + dependents)`.
        dependents: Weight = Weight(0.35),
        /// Of `ln(1 + stars)`.
        stars: Weight = Weight(0.25),
        /// Of `ln(1 + max(stars_delta, 0))`.
        stars_delta: Weight = Weight(0.2),
        /// Of `ln(1 + forks)`.
        forks: Weight = Weight(0.2),
    }
}

impl Library {
    fn add_terms(&self, Weights { library: weights, .. }: &Weights, score: &mut Score) {
        for (name, weight, value) in [
            ("dependents", weights.dependents, number(self.dependents)),
            ("stars", weights.stars, number(self.stars)),
            ("stars_delta", weights.stars_delta, self.stars_delta.map(|delta| delta as f64)),
            ("forks", weights.forks, number(self.forks)),
        ] {
            let scaled = score.input(name, value, |value| value.max(0.0).ln_1p());
            score.term(name, weight, scaled);
        }
        score.sum();
    }
}
