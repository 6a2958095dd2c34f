//! Where each file lies under `data/`. Only dates vary, so nobody's text ever chooses a path.

use std::{fmt, str::FromStr};

use jiff::civil::Date;
use tooltally_core::serde_as_text;

use crate::UnknownName;

/// A UTC calendar month, written `YYYY-MM`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Month(Date);

impl Month {
    /// Its first day.
    pub fn first_day(self) -> Date {
        self.0
    }

    /// Its last day.
    pub fn last_day(self) -> Date {
        self.0.last_of_month()
    }
}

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
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum DataFile {
    /// `schema.json`.
    Schema,
    /// `series.csv`.
    Series,
    /// `series.json`.
    SeriesJson,
    /// `server-history/<YYYY-MM>.csv`.
    ServerHistory(Month),
    /// `tool-history/<YYYY-MM>.csv`.
    ToolHistory(Month),
    /// `drift.csv`.
    Drift,
    /// `roster/<date>.csv`.
    Roster(Date),
    /// `servers.jsonl`.
    Servers,
    /// `products.jsonl`.
    Products,
    /// `libraries.jsonl`.
    Libraries,
    /// `rankings/<date>.json`.
    Rankings(Date),
    /// `rankings/latest.json`.
    LatestRankings,
    /// `manifest.json`.
    Manifest,
    /// `manifest/<version>.json`.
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

impl fmt::Display for DataFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Schema => f.write_str("schema.json"),
            Self::Series => f.write_str("series.csv"),
            Self::SeriesJson => f.write_str("series.json"),
            Self::ServerHistory(month) => write!(f, "server-history/{month}.csv"),
            Self::ToolHistory(month) => write!(f, "tool-history/{month}.csv"),
            Self::Drift => f.write_str("drift.csv"),
            Self::Roster(night) => write!(f, "roster/{night}.csv"),
            Self::Servers => f.write_str("servers.jsonl"),
            Self::Products => f.write_str("products.jsonl"),
            Self::Libraries => f.write_str("libraries.jsonl"),
            Self::Rankings(day) => write!(f, "rankings/{day}.json"),
            Self::LatestRankings => f.write_str("rankings/latest.json"),
            Self::Manifest => f.write_str("manifest.json"),
            Self::VersionManifest(version) => write!(f, "manifest/{version}.json"),
        }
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
