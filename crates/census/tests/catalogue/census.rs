//! A store that tests fill day by day, and what it publishes.

use std::fs;

use jiff::{Timestamp, ToSpan, civil::Date};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tooltally_census::records::{Rankings, ServerRecord};
use tooltally_census::report::{self, Options, Published};
use tooltally_census::store::{Learned, Probed, Store};
use tooltally_census::{Family, Listing, Measure, Observation, Reading, Reason, Signal, Source};
use tooltally_census::{readers::readme, verify::verify};

pub(crate) const TODAY: Date = jiff::civil::date(2027, 1, 20);

pub(crate) fn days_ago(days: i64) -> Date {
    TODAY - days.days()
}

fn noon(day: Date) -> Timestamp {
    format!("{day}T12:00:00Z").parse().unwrap()
}

pub(crate) fn listing_tools(tools: &[(&str, &str)]) -> Observation {
    let tool = |&(name, description): &(&str, &str)| json!({"name": name, "description": description, "inputSchema": {"type": "object"}});
    let mut observation = Observation::new(Reason::Listed);
    observation.set_tools(
        serde_json::from_str(&Value::from_iter(tools.iter().map(tool)).to_string()).unwrap(),
    );
    observation
}

pub(crate) struct Census {
    pub store: Store,
    pub options: Options,
    folder: tempfile::TempDir,
}

impl Census {
    pub(crate) fn of(listings: &[Listing]) -> Self {
        let options = Options::new(noon(TODAY));
        let (store, folder) = (Store::in_memory().unwrap(), tempfile::tempdir().unwrap());
        let census = Self { store, options, folder };
        census.listed(listings);
        census
    }

    pub(crate) fn listed(&self, listings: &[Listing]) {
        self.store.record_listings(listings, noon(TODAY)).unwrap();
    }

    pub(crate) fn readme(&self, subject: &str, text: &str) {
        let (subject, starts) = (subject.parse().unwrap(), readme::packages(text));
        self.store.learn(&[Learned::Readme { subject, text: text.into(), starts }]).unwrap();
    }

    pub(crate) fn probed(&self, day: Date, server: &str, observation: Observation) {
        let night = self.store.begin_night(noon(day), &[]).unwrap();
        let (server, families) = (server.parse().unwrap(), vec![Family::Nightly]);
        let probed = Probed { server, families, observed_at: noon(day), observation };
        self.store.record(night, &[probed]).unwrap();
    }

    pub(crate) fn read(&self, day: Date, subject: &str, signal: Signal, measure: Measure) {
        let source = match (signal, subject.starts_with("pypi:")) {
            (Signal::Downloads, true) => Source::Clickpy,
            (Signal::Downloads, false) => Source::NpmDownloads,
            (Signal::WikipediaViews, _) => Source::Wikimedia,
            _ => Source::Github,
        };
        let (query, subject) = (subject.to_owned(), subject.parse().unwrap());
        self.store
            .learn(&[Learned::Reading(Reading { subject, signal, source, query, day, measure })])
            .unwrap();
    }

    /// Records daily counts, the last of which is yesterday's.
    pub(crate) fn counted(&self, subject: &str, signal: Signal, counts: &[u64]) {
        let days = (1..=counts.len() as i64).rev().map(days_ago);
        self.read(
            TODAY,
            subject,
            signal,
            Measure::Days(days.zip(counts.iter().copied().map(Some)).collect()),
        );
    }

    /// Publishes, and verifies the files.
    pub(crate) fn publish_on(&self, day: Date) -> Published {
        let options = Options { now: noon(day), ..self.options.clone() };
        let public = self.folder.path().join("public");
        let published = report::publish(&self.store, &options, &public).unwrap();
        let problems = verify(&public.join("data")).problems;
        assert!(problems.is_empty(), "{problems:?}");
        published
    }

    pub(crate) fn file(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join("public/data").join(name)).unwrap()
    }

    /// Publishes, and reads a file of JSON lines.
    pub(crate) fn lines<T: DeserializeOwned>(&self, name: &str) -> Vec<T> {
        self.publish_on(TODAY);
        self.file(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub(crate) fn servers<const N: usize>(&self) -> [ServerRecord; N] {
        self.lines("servers.jsonl").try_into().unwrap()
    }

    pub(crate) fn rankings(&self) -> Rankings {
        self.lines("rankings/latest.json").remove(0)
    }
}
