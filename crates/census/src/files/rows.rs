//! The rows of the census files. Fields are in the order of the columns.

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

use super::{FailureClass, MetricKind, Month, cell};
use crate::drift::{ChangeClass, Drift, major_number};
use crate::shape::{described, described_as, described_lists};
use crate::{Family, Origin, Outcome, PackageId, ServerId, utc_day};

described_lists!(Family, Origin, FailureClass, MetricKind);
described_as! { "text": ChangeClass, Month; }

described! {
    /// One metric on one day.
    #[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
    pub struct SeriesRow {
        /// The metric's id, from `metrics`.
        pub metric: String,
        /// The UTC day.
        pub date_utc: Date,
        /// The count. On a day in a declared gap it is empty, and never 0.
        pub value: Option<u64>,
        /// What is counted.
        pub unit: String,
        /// How it was counted, or `not measured: <why>`.
        pub method: String,
        /// Whether the value covers that day alone, or everything up to its end.
        pub kind: MetricKind,
    }

    /// The series as one JSON document.
    #[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
    pub struct SeriesFile {
        /// The published version.
        pub version: Date,
        /// The rows of `series.csv`, in the same order.
        pub rows: Vec<SeriesRow>,
    }

    /// What one server did on one night.
    #[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
    pub struct ServerHistoryRow {
        /// The group that it was probed in. Each has its own denominator.
        pub family: Family,
        /// `npm:<package>`, `pypi:<package>`, or a URL without user info and query values.
        pub server: ServerId,
        /// The package version that was tried; empty for a URL, or when none was resolved.
        #[serde(with = "cell::text")]
        pub version: Option<String>,
        /// The UTC day on which the run or its plan began.
        pub night_utc: Date,
        /// What a user with no set-up would get. `skipped` rows are outside every denominator.
        pub outcome: Outcome,
        /// The outcome's failure class; empty when the server answered or was skipped.
        pub failure_class: Option<FailureClass>,
        /// How many tools the start that gave the outcome listed; empty when it listed none.
        pub tool_count: Option<u32>,
        /// The hash of that start's tool definitions; empty when no whole list came back.
        pub description_sha256: Option<String>,
    }

    /// A tool set, at the moment when a server's version or definitions became different.
    #[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
    pub struct ToolHistoryRow {
        /// The server's id, as in server history.
        pub server: String,
        /// The package that was installed; empty for a URL.
        pub package: Option<PackageId>,
        /// The package version; empty for a URL.
        #[serde(with = "cell::text")]
        pub version: Option<String>,
        /// When the registry says that the version was published; empty when not known.
        pub published_at: Option<Timestamp>,
        /// When the set was listed, or the version was tried.
        pub observed_at: Timestamp,
        /// Whether a scheduled run saw it, or it was installed afterwards.
        pub origin: Origin,
        /// How many tools were listed.
        pub tools_count: Option<u32>,
        /// The hash of their names, descriptions and input schemas.
        pub description_sha256: Option<String>,
        /// Against the server's previous set under the same conditions: `first`, `none`, or kinds
        /// of change joined by `;`.
        pub change_class: Option<ChangeClass>,
        /// Why a backfilled version gave no list; the three columns before are then empty.
        pub failure_class: Option<FailureClass>,
    }

    /// Two consecutive tool sets of one server that differ.
    #[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
    pub struct DriftRow {
        /// The server's id, as in tool history.
        pub server: String,
        /// The package, as in tool history.
        pub package: Option<PackageId>,
        /// The version of the earlier set.
        #[serde(with = "cell::text")]
        pub from_version: Option<String>,
        /// The version of the later set, which may be the same one.
        #[serde(with = "cell::text")]
        pub to_version: Option<String>,
        /// When `from_version` was published, if known.
        pub from_published_at: Option<Timestamp>,
        /// When `to_version` was published, if known.
        pub to_published_at: Option<Timestamp>,
        /// Those of `tool_added`, `tool_removed`, `description_changed` and `schema_changed` that
        /// apply, in that order, joined by `;`.
        pub change_class: ChangeClass,
        /// How many names only the later set has.
        pub tools_added: u32,
        /// How many names only the earlier set has.
        pub tools_removed: u32,
        /// How many tools of both sets have a different description.
        pub descriptions_changed: u32,
        /// How many tools of both sets have a different input schema.
        pub schemas_changed: u32,
        /// Whether the first release numbers differ, up or down. Sets follow the order of
        /// publication, so a backport counts.
        pub major_bump: bool,
        /// Whether both versions are 0.x, where any release may break callers.
        pub zero_major: bool,
        /// Whether the definitions changed under one version, as they always do at a URL.
        pub same_version: bool,
        /// How many versions published strictly between the two were tried and gave no list.
        pub untested_between: u32,
        /// Ids of the text rules that match an added or changed tool and did not match it before,
        /// sorted and joined by `;`. A match is something to read, not a verdict.
        #[serde(with = "cell::joined")]
        pub new_text_rules: Vec<String>,
    }

    /// A server on one night's roster.
    #[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
    pub struct RosterRow {
        /// Its place, from 1: servers named in the settings, then the rest by last week's downloads.
        pub rank: u32,
        /// The server's id, as in server history.
        pub server: ServerId,
        /// The version that was tried.
        #[serde(with = "cell::text")]
        pub version: Option<String>,
        /// The registry's count of downloads in the week before; empty when not measured.
        pub weekly_downloads: Option<u64>,
        /// That night's outcome.
        pub outcome: Outcome,
    }
}

impl ToolHistoryRow {
    /// The month whose file holds the row: that of publication, else that of the sighting.
    pub fn month(&self) -> Month {
        utc_day(self.sort_key().0).into()
    }

    /// The sort key of one server's rows.
    pub(crate) fn sort_key(&self) -> (Timestamp, Timestamp) {
        (self.published_at.unwrap_or(self.observed_at), self.observed_at)
    }
}

impl DriftRow {
    /// The four counts.
    pub fn counts(&self) -> Drift {
        let Self { tools_added, tools_removed, descriptions_changed, schemas_changed, .. } = *self;
        Drift { tools_added, tools_removed, descriptions_changed, schemas_changed }
    }

    /// `major_bump`, `zero_major` and `same_version` for a pair of versions.
    pub(crate) fn version_flags(from: Option<&str>, to: Option<&str>) -> (bool, bool, bool) {
        let majors = from.and_then(major_number).zip(to.and_then(major_number));
        (majors.is_some_and(|(from, to)| from != to), majors == Some((0, 0)), from == to)
    }
}
