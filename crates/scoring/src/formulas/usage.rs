use super::{inputs, number, weights};
use crate::{Score, Weight, Weights};

inputs! {
    /// How widely an MCP server is wired into agents. The score is 0 or more, with no ceiling:
    ///
    /// `0.4 ln(1 + config_count) + 0.2 ln(1 + downloads_30d) + 0.15 ln(1 + ⌊config_count / 10⌋)`
    ///
    /// A term that was not measured is left out, and named in the working.
    ///
    /// ```
    /// use tooltally_scoring::Usage;
    ///
    /// let score = Usage { config_count: Some(400), downloads_30d: None }.score();
    /// assert_eq!(format!("{:.3}", score.value().unwrap()), "2.955");
    /// assert_eq!(score.missing().collect::<Vec<_>>(), ["downloads_30d"]);
    /// ```
    pub struct Usage {
        /// Public `mcp.json` files that name the package.
        config_count: u64 as Count,
        /// Package downloads in the last 30 complete days.
        downloads_30d: u64 as Count,
    }
}

weights! {
    /// The weights of [`Usage`].
    pub struct UsageWeights {
        /// Of `ln(1 + config_count)`.
        config_count: Weight = Weight(0.4),
        /// Of `ln(1 + downloads_30d)`.
        downloads_30d: Weight = Weight(0.2),
        /// Of `ln(1 + ⌊config_count / 10⌋)`, which stands in for stars.
        star_proxy: Weight = Weight(0.15),
    }
}

impl Usage {
    fn add_terms(&self, Weights { usage: weights, .. }: &Weights, score: &mut Score) {
        let configs = score.input("config_count", number(self.config_count), f64::ln_1p);
        score.term("config_count", weights.config_count, configs);

        let downloads = score.input("downloads_30d", number(self.downloads_30d), f64::ln_1p);
        score.term("downloads_30d", weights.downloads_30d, downloads);

        let tens = |count: f64| (count / 10.0).floor().ln_1p();
        let proxy = score.input("config_count", number(self.config_count), tens);
        score.term("star_proxy", weights.star_proxy, proxy);

        score.sum();
    }
}
