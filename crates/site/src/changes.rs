//! Changes of tools, joined to the servers that they belong to.

use std::cmp::Reverse;
use std::collections::HashMap;

use askama::Template;
use jiff::{Timestamp, civil::Date};
use sha2::{Digest, Sha256};
use tooltally_census::{files::DriftRow, records::ServerRecord, report, text::one_line, utc_day};

use super::listing::Subject;
use super::{diffs, figures as f};

#[derive(Clone, Copy)]
pub(super) struct Change<'a> {
    pub server: &'a ServerRecord,
    pub recorded: &'a report::Change,
}

impl<'a> Change<'a> {
    /// The changes to the packages and addresses of these servers.
    pub(crate) fn newest_first(
        drift: &'a [report::Change],
        servers: &[&'a ServerRecord],
    ) -> Vec<Self> {
        let mut owners = HashMap::new();
        for &server in servers {
            let packages = server.packages.iter().map(ToString::to_string);
            for target in packages.chain(server.remotes.iter().map(ToString::to_string)) {
                owners.entry(target).or_insert(server);
            }
        }
        let owned = drift.iter().rev().filter_map(|recorded| {
            Some(Self { server: owners.get(&recorded.row.server)?, recorded })
        });
        let mut changes: Vec<_> = owned.collect();
        changes.sort_by_key(|change| Reverse(change.happened_at()));
        changes
    }

    pub(crate) fn row(&self) -> &'a DriftRow {
        &self.recorded.row
    }

    pub(crate) fn subject(&self) -> Subject<'a> {
        Subject::Server(self.server)
    }

    /// When its version was released, or else when it was seen. So a backfill does not look recent.
    pub(crate) fn happened_at(&self) -> Timestamp {
        let released = self.row().to_published_at.filter(|_| !self.row().same_version);
        released.unwrap_or(self.recorded.observed_at)
    }

    pub(crate) fn day(&self) -> Date {
        utc_day(self.happened_at())
    }

    pub(crate) fn summary(&self) -> String {
        diffs::summary(self.row().counts())
    }

    pub(crate) fn versions(&self) -> String {
        let shown =
            |version: &Option<String>| version.as_deref().map(|version| one_line(version, 40));
        match (shown(&self.row().from_version), shown(&self.row().to_version)) {
            (Some(from), Some(to)) if !self.row().same_version => format!("{from} → {to}"),
            (_, Some(version)) => format!("within version {version}"),
            _ => "at its address".to_owned(),
        }
    }

    /// A name that stays the same from one build to the next, as feed readers need.
    pub(crate) fn anchor(&self) -> String {
        let DriftRow { server, from_version, to_version, .. } = self.row();
        let identity =
            serde_json::json!([server, from_version, to_version, self.recorded.observed_at]);
        format!("change-{}", hex::encode(&Sha256::digest(identity.to_string())[..8]))
    }

    pub(crate) fn path(&self) -> String {
        format!("{}#{}", self.subject().path(), self.anchor())
    }
}

/// A line for each change, for a page at the site's root.
#[derive(Template)]
#[template(path = "parts/changes.html")]
pub(super) struct ChangeList<'a> {
    pub changes: &'a [Change<'a>],
}
