//! The figures that are collected.

use crate::closed_list;

closed_list! {
    /// A kind of figure about a [`Subject`](crate::Subject).
    pub enum Signal {
        /// Downloads of a package on one day.
        Downloads = "downloads",
        /// Public `mcp.json` files that match a package's name.
        ConfigCount = "config_count",
        /// Public files of any name that match both a package's name and `mcpServers`.
        ConfigCountBroad = "config_count_broad",
        /// Public manifests that match a library's name; for a skill repository, `mcp.json` files.
        Dependents = "dependents",
        /// A repository's stars.
        Stars = "stars",
        /// Stars that a repository gained on one day. They need not add up to its count.
        StarsGained = "stars_gained",
        /// A repository's forks.
        Forks = "forks",
        /// People who subscribe to a repository.
        Watchers = "watchers",
        /// A repository's open issues. Without a token, open pull requests are included.
        OpenIssues = "open_issues",
        /// Commits to a repository's default branch in the last 30 days.
        Commits30d = "commits_30d",
        /// Installs from the Visual Studio Marketplace, ever.
        VscodeInstalls = "vscode_installs",
        /// The average rating in the Visual Studio Marketplace.
        VscodeRating = "vscode_rating",
        /// The number of ratings in the Visual Studio Marketplace.
        VscodeRatings = "vscode_ratings",
        /// Downloads from Open VSX, ever, updates included.
        OpenvsxDownloads = "openvsx_downloads",
        /// The average rating in Open VSX.
        OpenvsxRating = "openvsx_rating",
        /// The number of ratings in Open VSX.
        OpenvsxRatings = "openvsx_ratings",
        /// Downloads from the JetBrains Marketplace, ever, updates included.
        JetbrainsDownloads = "jetbrains_downloads",
        /// The rating that the JetBrains Marketplace shows.
        JetbrainsRating = "jetbrains_rating",
        /// The number of ratings in the JetBrains Marketplace.
        JetbrainsRatings = "jetbrains_ratings",
        /// Active installs of a WordPress plugin, rounded down to one significant digit.
        WordpressInstalls = "wordpress_installs",
        /// The average rating on WordPress.org.
        WordpressRating = "wordpress_rating",
        /// The number of ratings on WordPress.org.
        WordpressRatings = "wordpress_ratings",
        /// The average rating in the US App Store.
        AppstoreRating = "appstore_rating",
        /// The number of ratings in the US App Store.
        AppstoreRatings = "appstore_ratings",
        /// Homebrew installs on request in the last 30 days.
        Homebrew30d = "homebrew_30d",
        /// Homebrew installs on request in the last 90 days.
        Homebrew90d = "homebrew_90d",
        /// Homebrew installs on request in the last 365 days.
        Homebrew365d = "homebrew_365d",
        /// Image pulls from Docker Hub, ever.
        DockerPulls = "docker_pulls",
        /// Hacker News stories and comments that named a product on one day.
        HnMentions = "hn_mentions",
        /// Views of a product's English Wikipedia article by people on one day.
        WikipediaViews = "wikipedia_views",
        /// The Tranco rank of a product's own domain. Lower is better.
        SiteRank = "site_rank",
        /// Public pull requests that an agent opened in the last 30 days.
        PullRequests = "pull_requests_30d",
        /// Those of them that are not drafts. The merge rate is merged over these.
        PullRequestsReady = "pull_requests_ready_30d",
        /// Those of them that were merged.
        PullRequestsMerged = "pull_requests_merged_30d",
        /// Incidents that a vendor reported in the last 30 days. An estimate means "at least".
        Incidents30d = "incidents_30d",
    }
}

impl Signal {
    /// Whether each day's figure counts that day alone, so that days add up.
    pub fn is_daily_flow(self) -> bool {
        matches!(
            self,
            Self::Downloads | Self::StarsGained | Self::HnMentions | Self::WikipediaViews
        )
    }

    /// Whether it is an average out of five stars, which readings hold in hundredths.
    pub fn is_rating(self) -> bool {
        use Signal::*;
        matches!(
            self,
            VscodeRating | OpenvsxRating | JetbrainsRating | WordpressRating | AppstoreRating
        )
    }

    /// A reading's figure in the unit that people expect.
    ///
    /// ```
    /// # use tooltally_core::Signal;
    /// assert_eq!(Signal::VscodeRating.amount(440), 4.4);
    /// assert_eq!(Signal::Stars.amount(440), 440.0);
    /// ```
    pub fn amount(self, value: u64) -> f64 {
        value as f64 / if self.is_rating() { 100.0 } else { 1.0 }
    }
}
