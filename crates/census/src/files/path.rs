//! The path of each file under `data/`. Only dates vary, so untrusted text never enters a path.

use std::{fmt, str::FromStr};

use jiff::civil::Date;
use tooltally_core::serde_as_text;

use crate::UnknownName;

/// A UTC calendar month, written `YYYY-MM`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Month(Date);

impl From<Date> for Month {
    fn from(day: Date) -> Self {
        Self(day.first_of_month())
    }
}

impl fmt::Display for Month {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.strftime("%Y-%m").fmt(f)
    }
}

impl FromStr for Month {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        let unknown = |_| UnknownName { list: "month", name: text.to_owned() };
        format!("{text}-01").parse().map(Self).map_err(unknown)
    }
}

serde_as_text!(Month);

/// A file of a published census. `Display` gives its path under `data/`.
///
/// ```
/// # use tooltally_census::files::DataFile;
/// let file: DataFile = "roster/2027-01-02.csv".parse()?;
/// assert_eq!(file, DataFile::Roster(jiff::civil::date(2027, 1, 2)));
/// assert!("../census.db".parse::<DataFile>().is_err());
/// # Ok::<(), tooltally_census::UnknownName>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[non_exhaustive]
pub enum DataFile {
    /// `schema.json`.
    #[strum(to_string = "schema.json")]
    Schema,
    /// `series.csv`.
    #[strum(to_string = "series.csv")]
    Series,
    /// `series.json`.
    #[strum(to_string = "series.json")]
    SeriesJson,
    /// `server-history/<YYYY-MM>.csv`.
    #[strum(to_string = "server-history/{0}.csv")]
    ServerHistory(Month),
    /// `tool-history/<YYYY-MM>.csv`.
    #[strum(to_string = "tool-history/{0}.csv")]
    ToolHistory(Month),
    /// `drift.csv`.
    #[strum(to_string = "drift.csv")]
    Drift,
    /// `roster/<date>.csv`.
    #[strum(to_string = "roster/{0}.csv")]
    Roster(Date),
    /// `servers.jsonl`.
    #[strum(to_string = "servers.jsonl")]
    Servers,
    /// `products.jsonl`.
    #[strum(to_string = "products.jsonl")]
    Products,
    /// `libraries.jsonl`.
    #[strum(to_string = "libraries.jsonl")]
    Libraries,
    /// `rankings/<date>.json`.
    #[strum(to_string = "rankings/{0}.json")]
    Rankings(Date),
    /// `rankings/latest.json`.
    #[strum(to_string = "rankings/latest.json")]
    LatestRankings,
    /// `manifest.json`.
    #[strum(to_string = "manifest.json")]
    Manifest,
    /// `manifest/<version>.json`.
    #[strum(to_string = "manifest/{0}.json")]
    VersionManifest(Date),
}

impl DataFile {
    /// The files whose path has no date.
    pub(crate) const UNDATED: [Self; 9] = [
        Self::Schema,
        Self::Series,
        Self::SeriesJson,
        Self::Drift,
        Self::Servers,
        Self::Products,
        Self::Libraries,
        Self::LatestRankings,
        Self::Manifest,
    ];

    /// Whether it is a manifest, which no manifest lists.
    pub fn is_manifest(self) -> bool {
        matches!(self, Self::Manifest | Self::VersionManifest(_))
    }

    fn dated(path: &str) -> Option<Self> {
        let (folder, name) = path.split_once('/')?;
        let (stem, _) = name.split_once('.')?;
        Some(match folder {
            "server-history" => Self::ServerHistory(stem.parse().ok()?),
            "tool-history" => Self::ToolHistory(stem.parse().ok()?),
            "roster" => Self::Roster(stem.parse().ok()?),
            "rankings" => Self::Rankings(stem.parse().ok()?),
            "manifest" => Self::VersionManifest(stem.parse().ok()?),
            _ => return None,
        })
    }
}

impl FromStr for DataFile {
    type Err = UnknownName;

    fn from_str(path: &str) -> Result<Self, UnknownName> {
        (Self::dated(path).into_iter().chain(Self::UNDATED))
            .find(|file| file.to_string() == path)
            .ok_or_else(|| UnknownName { list: "data file", name: path.to_owned() })
    }
}
