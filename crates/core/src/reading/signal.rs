//! The figures that are collected.

/// What a signal's figures stand for.
#[derive(PartialEq)]
enum Kind {
    /// A count of that day alone.
    Flow,
    /// A count of all time, whose changes are published too.
    Total,
    /// An average out of five stars, in hundredths.
    Rating,
    /// Any other figure of that day.
    Level,
}

/// Declares the signals: for each its meaning, its name in files, its kind and its title.
macro_rules! signals {
    ($(#[doc = $meaning:literal] $signal:ident = $name:literal, $kind:ident, $title:literal;)+) => {
        crate::closed_list! {
            /// A kind of figure about a [`Subject`](crate::Subject).
            #[non_exhaustive]
            pub enum Signal { $(#[doc = $meaning] $signal = $name,)+ }
        }

        const KINDS_AND_TITLES: &[(Kind, &str)] = &[$((Kind::$kind, $title)),+];
    };
}

signals! {
    /// Downloads of a package on one day.
    Downloads = "downloads", Flow, "Downloads";
    /// Public `mcp.json` files that match a package's name.
    ConfigCount = "config_count", Level, "mcp.json files";
    /// Public files of any name that match both a package's name and `mcpServers`.
    ConfigCountBroad = "config_count_broad", Level, "Files with mcpServers";
    /// Public manifests that match a library's name; for a skill repository, `mcp.json` files.
    Dependents = "dependents", Level, "Dependents";
    /// A repository's stars.
    Stars = "stars", Total, "Stars";
    /// Stars that a repository gained on one day. They need not add up to its count.
    StarsGained = "stars_gained", Flow, "Stars gained";
    /// A repository's forks.
    Forks = "forks", Total, "Forks";
    /// People who subscribe to a repository.
    Watchers = "watchers", Level, "Watchers";
    /// A repository's open issues. Without a token, open pull requests are included.
    OpenIssues = "open_issues", Level, "Open issues";
    /// Commits to a repository's default branch in the last 30 days.
    Commits30d = "commits_30d", Level, "Commits, 30 days";
    /// Installs from the Visual Studio Marketplace, ever.
    VscodeInstalls = "vscode_installs", Total, "VS Code installs";
    /// The average rating in the Visual Studio Marketplace.
    VscodeRating = "vscode_rating", Rating, "VS Code rating";
    /// The number of ratings in the Visual Studio Marketplace.
    VscodeRatings = "vscode_ratings", Level, "VS Code ratings";
    /// Downloads from Open VSX, ever, updates included.
    OpenvsxDownloads = "openvsx_downloads", Total, "Open VSX downloads";
    /// The average rating in Open VSX.
    OpenvsxRating = "openvsx_rating", Rating, "Open VSX rating";
    /// The number of ratings in Open VSX.
    OpenvsxRatings = "openvsx_ratings", Level, "Open VSX ratings";
    /// Downloads from the JetBrains Marketplace, ever, updates included.
    JetbrainsDownloads = "jetbrains_downloads", Total, "JetBrains downloads";
    /// The rating that the JetBrains Marketplace shows.
    JetbrainsRating = "jetbrains_rating", Rating, "JetBrains rating";
    /// The number of ratings in the JetBrains Marketplace.
    JetbrainsRatings = "jetbrains_ratings", Level, "JetBrains ratings";
    /// Active installs of a WordPress plugin, rounded down to one significant digit.
    WordpressInstalls = "wordpress_installs", Level, "WordPress installs";
    /// The average rating on WordPress.org.
    WordpressRating = "wordpress_rating", Rating, "WordPress rating";
    /// The number of ratings on WordPress.org.
    WordpressRatings = "wordpress_ratings", Level, "WordPress ratings";
    /// The average rating in the US App Store.
    AppstoreRating = "appstore_rating", Rating, "App Store rating";
    /// The number of ratings in the US App Store.
    AppstoreRatings = "appstore_ratings", Total, "App Store ratings";
    /// Homebrew installs on request in the last 30 days.
    Homebrew30d = "homebrew_30d", Level, "Homebrew installs, 30 days";
    /// Homebrew installs on request in the last 90 days.
    Homebrew90d = "homebrew_90d", Level, "Homebrew installs, 90 days";
    /// Homebrew installs on request in the last 365 days.
    Homebrew365d = "homebrew_365d", Level, "Homebrew installs, 365 days";
    /// Image pulls from Docker Hub, ever.
    DockerPulls = "docker_pulls", Total, "Docker pulls";
    /// Hacker News stories and comments that named a product on one day.
    HnMentions = "hn_mentions", Flow, "Hacker News mentions";
    /// Views of a product's English Wikipedia article by people on one day.
    WikipediaViews = "wikipedia_views", Flow, "Wikipedia views";
    /// The Tranco rank of a product's own domain. Lower is better.
    SiteRank = "site_rank", Level, "Site rank";
    /// Public pull requests that an agent opened in the last 30 days.
    PullRequests = "pull_requests_30d", Level, "Pull requests, 30 days";
    /// Those of them that are not drafts. The merge rate is merged over these.
    PullRequestsReady = "pull_requests_ready_30d", Level, "Pull requests ready, 30 days";
    /// Those of them that were merged.
    PullRequestsMerged = "pull_requests_merged_30d", Level, "Pull requests merged, 30 days";
    /// Incidents that a vendor reported in the last 30 days. An estimate means "at least".
    Incidents30d = "incidents_30d", Level, "Incidents, 30 days";
}

impl Signal {
    /// Its name as a heading.
    pub fn title(self) -> &'static str {
        KINDS_AND_TITLES[self as usize].1
    }

    /// Whether each day's figure counts that day alone, so that days add up.
    pub fn is_daily_flow(self) -> bool {
        KINDS_AND_TITLES[self as usize].0 == Kind::Flow
    }

    /// Whether it counts all time, so that the difference of two readings is worth publishing.
    pub fn is_running_total(self) -> bool {
        KINDS_AND_TITLES[self as usize].0 == Kind::Total
    }

    /// Whether it is an average out of five stars, which readings hold in hundredths.
    pub fn is_rating(self) -> bool {
        KINDS_AND_TITLES[self as usize].0 == Kind::Rating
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
