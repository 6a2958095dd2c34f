//! The outside services, and what a reader should know about each.

use crate::closed_list;

closed_list! {
    /// An outside service. Its name is its key under `[endpoints]`.
    #[non_exhaustive]
    pub enum Source {
        /// Servers that their publishers registered, with packages and remote addresses.
        McpRegistry = "mcp-registry",
        /// Stars, forks, watchers, issues, commits, releases, READMEs and skill files; config files and manifests that name a package; agents' pull requests.
        Github = "github",
        /// Daily downloads of npm packages.
        NpmDownloads = "npm-downloads",
        /// Packages with the keyword `mcp-server`; descriptions, licences, versions and READMEs.
        NpmRegistry = "npm-registry",
        /// Descriptions, licences, versions and READMEs of Python packages.
        PythonIndex = "python-index",
        /// Daily downloads of PyPI packages, mirrors included.
        Clickpy = "clickpy",
        /// Daily downloads of PyPI packages, without mirrors. Asked only when ClickPy fails.
        Pypistats = "pypistats",
        /// Installs and ratings of VS Code extensions.
        VsMarketplace = "vs-marketplace",
        /// Downloads and ratings of extensions for other VS Code builds.
        OpenVsx = "open-vsx",
        /// Downloads and ratings of JetBrains plugins.
        Jetbrains = "jetbrains",
        /// Active installs and ratings of WordPress plugins.
        Wordpress = "wordpress",
        /// Ratings of iOS apps.
        AppStore = "app-store",
        /// Installs of formulae and casks over 30, 90 and 365 days.
        Homebrew = "homebrew",
        /// Pulls of container images.
        DockerHub = "docker-hub",
        /// Stories and comments that name a product, by day.
        HackerNews = "hacker-news",
        /// Daily views of English Wikipedia articles.
        Wikimedia = "wikimedia",
        /// The current title of an article that was moved.
        Wikipedia = "wikipedia",
        /// The rank of a product's own domain among popular sites.
        Tranco = "tranco",
        /// Incidents that vendors report about themselves.
        StatusPages = "status-pages",
    }
}

/// How a source is presented. [`Source::meaning`] says what it measures.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SourceInfo {
    /// Its name for people.
    pub title: &'static str,
    /// What its figures cannot tell.
    pub limits: &'static str,
    /// Its quota, and the conditions on using its data.
    pub terms: &'static str,
}

impl Source {
    /// Its title, limits and terms.
    pub fn info(self) -> SourceInfo {
        let (title, limits, terms) = match self {
            Self::McpRegistry => (
                "Official MCP registry",
                "Entries are their publishers' claims. Deleted ones are recorded and never run.",
                "Open to read. It expects about one poll an hour at most.",
            ),
            Self::Github => (
                "GitHub",
                "Code search counts files, not repositories, also matches longer names, and \
                 estimates totals above 1,000. Private code is invisible. Anyone can use an \
                 agent's branch prefix. Stars describe a whole repository.",
                "GitHub's API terms apply. Without a token: 60 requests an hour, and no code \
                 search. With one: 5,000 an hour, and 10 code searches a minute.",
            ),
            Self::NpmDownloads => (
                "npm download counts",
                "Downloads include CI, mirrors and updates. npm reports the days that it lost as \
                 zero; they are stored as missing.",
                "No published quota. More than one request in two seconds draws refusals.",
            ),
            Self::NpmRegistry => (
                "npm registry",
                "A search reaches 5,250 results, so larger keywords are covered in part. A \
                 package can name any repository as its own.",
                "Those of the registry that npm is configured to use.",
            ),
            Self::PythonIndex => (
                "Python package index",
                "A mirror without the JSON API gives no metadata.",
                "Those of the index that uv or pip is configured to use.",
            ),
            Self::Clickpy => (
                "ClickPy",
                "Loading lags a day and sometimes stalls, so a series ends on the last loaded \
                 day. PyPI stopped counting metadata requests on 2026-08-24.",
                "A public demonstration service of ClickHouse, with about 20 like queries an hour.",
            ),
            Self::Pypistats => (
                "pypistats",
                "It keeps 180 days. Its series is never joined to ClickPy's.",
                "30 requests a minute. Bulk use is discouraged.",
            ),
            Self::VsMarketplace => (
                "Visual Studio Marketplace",
                "Uninstalls are never subtracted. Extensions that ship inside the editor are \
                 undercounted.",
                "The endpoint is undocumented, and Microsoft has said that it is not for third \
                 parties. It gets one request a day; `disable` turns it off.",
            ),
            Self::OpenVsx => (
                "Open VSX",
                "Downloads add up all versions and platforms, so frequent releases inflate them.",
                "Open to read, with an unpublished quota.",
            ),
            Self::Jetbrains => (
                "JetBrains Marketplace",
                "Downloads include updates. The rating is smoothed towards the site's mean.",
                "The endpoint is undocumented, with no known quota.",
            ),
            Self::Wordpress => (
                "WordPress.org",
                "Installs are rounded down to one significant digit, so they give no growth.",
                "Open to read, with no known quota.",
            ),
            Self::AppStore => (
                "Apple App Store",
                "Ratings are those of the US storefront alone. Mac apps report none.",
                "Apple's Search API terms apply: about 20 requests a minute.",
            ),
            Self::Homebrew => (
                "Homebrew analytics",
                "Windows roll, include CI and leave out users who opted out.",
                "Static public files, with no known quota.",
            ),
            Self::DockerHub => (
                "Docker Hub",
                "The count is approximate and can stall for days. Other registries are invisible.",
                "Docker's terms apply, with a quota by the minute.",
            ),
            Self::HackerNews => (
                "Hacker News, through ClickHouse's public copy",
                "Only distinctive names can be counted. Links that hold the name count too.",
                "A public demonstration service, with about 100 like queries an hour.",
            ),
            Self::Wikimedia => (
                "Wikimedia Pageviews",
                "Some bot traffic passes as people. Views lag a day.",
                "The data is CC0. The User-Agent must carry the operator's `contact`.",
            ),
            Self::Wikipedia => (
                "Wikipedia",
                "A title that redirects to a section of another article counts as no article.",
                "The User-Agent must carry the operator's `contact`.",
            ),
            Self::Tranco => (
                "Tranco",
                "It ranks whole domains over 30 days, never subdomains.",
                "One request a second. Tranco asks to be cited, and one of its inputs, Cloudflare \
                 Radar, is CC BY-NC.",
            ),
            Self::StatusPages => (
                "Vendors' status pages",
                "Vendors differ in what they report. A page shows its latest 25 or 50 incidents, \
                 so a count may be a floor.",
                "Each vendor's own. Some disallow `/api/` in `robots.txt`; each page gets one \
                 request a day.",
            ),
        };
        SourceInfo { title, limits, terms }
    }
}
