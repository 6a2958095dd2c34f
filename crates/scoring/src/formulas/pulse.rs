use super::{inputs, mean, number, weights};
use crate::{Points, Scale, Score, Weight, Weights};

inputs! {
    /// The Pulse Score of an agent product, from 0 to 100.
    ///
    /// Adoption is the strongest of the first nine inputs, community is stars, attention is the
    /// mean of Wikipedia and Hacker News, and momentum is `50 + 50 log2(1 + growth_30d)`. Missing
    /// components are left out, and the mean of the rest is discounted for them.
    ///
    /// ```
    /// use tooltally_scoring::Pulse;
    ///
    /// // A product known only by its stars keeps 64% of that component.
    /// let score = Pulse { stars: Some(250_000), ..Pulse::default() }.score();
    /// assert_eq!(score.value().map(f64::round), Some(64.0));
    /// assert_eq!(Pulse::default().score().value(), None);
    /// ```
    pub struct Pulse {
        /// npm and PyPI downloads in the last seven complete days.
        downloads_7d: u64 as Count,
        /// Installs from the Visual Studio Marketplace.
        vscode_installs: u64 as Count,
        /// Downloads from Open VSX.
        openvsx_downloads: u64 as Count,
        /// Downloads from the JetBrains Marketplace.
        jetbrains_downloads: u64 as Count,
        /// Homebrew installs in 30 days.
        homebrew_30d: u64 as Count,
        /// Pulls from Docker Hub.
        docker_pulls: u64 as Count,
        /// Active WordPress installs.
        wordpress_installs: u64 as Count,
        /// The number of App Store ratings.
        appstore_ratings: u64 as Count,
        /// The Tranco rank of the product's own domain. Lower is better.
        site_rank: u64 as Rank,
        /// GitHub stars.
        stars: u64 as Count,
        /// Views of its English Wikipedia article in 30 days.
        wikipedia_30d: u64 as Count,
        /// Hacker News mentions in 30 days.
        hn_30d: u64 as Count,
        /// 30-day growth of downloads, else of stars, else of Wikipedia views.
        growth_30d: f64 as Growth,
    }
}

weights! {
    /// The weights and scales of [`Pulse`].
    pub struct PulseWeights {
        /// Of the strongest usage signal.
        adoption: Weight = Weight(0.45),
        /// Of stars.
        community: Weight = Weight(0.2),
        /// Of Wikipedia views and Hacker News mentions.
        attention: Weight = Weight(0.2),
        /// Of growth.
        momentum: Weight = Weight(0.15),
        /// The percentage of the mean that is kept as the measured weight nears nothing.
        coverage_floor: Points = Points(55.0),
        /// The scale of weekly downloads.
        downloads_7d: Scale = Scale::fixed(1e3, 30e6),
        /// The scale of VS Code installs.
        vscode_installs: Scale = Scale::fixed(10e3, 100e6),
        /// The scale of Open VSX downloads.
        openvsx_downloads: Scale = Scale::fixed(50e3, 200e6),
        /// The scale of JetBrains downloads.
        jetbrains_downloads: Scale = Scale::fixed(10e3, 100e6),
        /// The scale of Homebrew installs.
        homebrew_30d: Scale = Scale::fixed(100.0, 100e3),
        /// The scale of Docker pulls.
        docker_pulls: Scale = Scale::fixed(100e3, 500e6),
        /// The scale of WordPress installs.
        wordpress_installs: Scale = Scale::fixed(1e3, 1e6),
        /// The scale of App Store ratings.
        appstore_ratings: Scale = Scale::fixed(1e3, 5e6),
        /// The scale of the site's rank.
        site_rank: Scale = Scale::fixed(1e6, 1e3),
        /// The scale of stars.
        stars: Scale = Scale::fixed(1e3, 250e3),
        /// The scale of Wikipedia views.
        wikipedia_30d: Scale = Scale::fixed(500.0, 100e3),
        /// The scale of Hacker News mentions.
        hn_30d: Scale = Scale::fixed(5.0, 3e3),
        /// The scale of `1 + growth_30d`: from a halving to a doubling.
        growth_30d: Scale = Scale::fixed(0.5, 2.0),
    }
}

impl Pulse {
    fn add_terms(&self, Weights { pulse: weights, .. }: &Weights, score: &mut Score) {
        macro_rules! scaled {
            ($($field:ident),+) => {
                [$(score.input(stringify!($field), number(self.$field), |x| weights.$field.points(x))),+]
            };
        }

        let channels = scaled!(
            downloads_7d,
            vscode_installs,
            openvsx_downloads,
            jetbrains_downloads,
            homebrew_30d,
            docker_pulls,
            wordpress_installs,
            appstore_ratings,
            site_rank
        );
        score.term("adoption", weights.adoption, channels.into_iter().flatten().reduce(f64::max));

        let [stars] = scaled!(stars);
        score.term("community", weights.community, stars);

        let attention = mean(scaled!(wikipedia_30d, hn_30d));
        score.term("attention", weights.attention, attention);

        let momentum =
            score.input("growth_30d", self.growth_30d, |x| weights.growth_30d.points(1.0 + x));
        score.term("momentum", weights.momentum, momentum);

        score.blend(weights.coverage_floor);
    }
}
