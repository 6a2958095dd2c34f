//! A store on disk, a few ways to fill it, and its published folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::json;
use tempfile::TempDir;
use tooltally_census::report::{self, Options, Published};
use tooltally_census::store::{Probed, Store};
use tooltally_census::verify::verify;
use tooltally_census::{Family, Observation, Reason, RosterPlace};

pub(crate) struct Tally {
    pub store: Store,
    pub options: Options,
    /// Whether to add a file to each version, as a site would.
    pub with_page: bool,
    folder: TempDir,
}

/// Three in the morning of a day of 2027, given as `MM-DD`.
pub(crate) fn at(day: &str) -> Timestamp {
    format!("2027-{day}T03:00:00Z").parse().unwrap()
}

/// A version, published on a day, that lists tools given as `name` or `name=description`.
pub(crate) fn listed(version: &str, published: &str, tools: &[&str]) -> Observation {
    let tools = tools.iter().map(|tool| {
        let (name, description) = tool.split_once('=').unwrap_or((tool, "Does it."));
        json!({ "name": name, "description": description, "inputSchema": { "type": "object" } })
    });
    let mut seen = tried(version, published, Reason::Listed);
    seen.set_tools(serde_json::from_str(&json!(tools.collect::<Vec<_>>()).to_string()).unwrap());
    seen
}

pub(crate) fn tried(version: &str, published: &str, reason: Reason) -> Observation {
    let mut seen = Observation::new(reason);
    seen.version = (!version.is_empty()).then(|| version.to_owned());
    seen.published_at = (!published.is_empty()).then(|| at(published));
    seen
}

impl Tally {
    pub(crate) fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let store = Store::open(&folder.path().join("census.db")).unwrap();
        Self { store, options: Options::new(at("01-01")), with_page: false, folder }
    }

    /// Two published nights, with a change of tools, a failure and a URL.
    pub(crate) fn with_two_nights() -> Self {
        let mut tally = Self::new();
        let url = "https://tides.example/mcp";
        for (day, tides) in [
            ("01-31", listed("1.0.0", "01-20", &["high"])),
            ("02-01", listed("1.1.0", "02-01", &["high", "low"])),
        ] {
            let broken = tried("0.1.0", "01-02", Reason::Crashed);
            let remote = listed("", "", &["moon"]);
            tally.night(day, [("npm:tides", tides), ("npm:wreck", broken), (url, remote)]);
            tally.publish(day);
        }
        tally
    }

    /// Records a night: URLs in the daily family, and packages on the roster in this order.
    pub(crate) fn night<const N: usize>(&mut self, day: &str, results: [(&str, Observation); N]) {
        let mut roster = Vec::new();
        let probed = results.map(|(server, observation)| {
            let target = server.parse().unwrap();
            if !self.options.tracked.contains(&target) {
                self.options.tracked.push(target.clone());
            }
            let mut family = Family::RemoteDaily;
            if target.id().package().is_some() {
                family = Family::Nightly;
                let rank = roster.len() as u32 + 1;
                roster.push(RosterPlace { rank, server: target.id(), weekly_downloads: None });
            }
            Probed {
                server: target.id(),
                families: vec![family],
                observed_at: at(day),
                observation,
            }
        });
        let night = self.store.begin_night(at(day), &roster).unwrap();
        self.store.record(night, &probed).unwrap();
        self.store.finish_night(night).unwrap();
    }

    /// Publishes, and checks that the result verifies.
    pub(crate) fn publish(&mut self, day: &str) -> Published {
        let published = self.try_publish(day).unwrap();
        assert_eq!(self.problems(), "");
        published
    }

    pub(crate) fn try_publish(&mut self, day: &str) -> Result<Published, report::Error> {
        self.options.now = at(day);
        let staged = report::stage(&self.store, &self.options, &self.public())?;
        if self.with_page {
            fs::write(staged.dir().join("index.html"), "A page of ours.").unwrap();
        }
        staged.commit()
    }

    pub(crate) fn public(&self) -> PathBuf {
        self.folder.path().join("public")
    }

    pub(crate) fn data(&self, path: &str) -> PathBuf {
        self.public().join("data").join(path)
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.data(path)).unwrap()
    }

    /// The named columns of a CSV file's rows, a line for each.
    pub(crate) fn columns(&self, path: &str, names: &str) -> String {
        let mut reader = csv::Reader::from_path(self.data(path)).unwrap();
        let lines = reader.deserialize().map(|row| {
            let row: BTreeMap<String, String> = row.unwrap();
            names.split(',').map(|name| row[name].as_str()).collect::<Vec<_>>().join(",")
        });
        lines.collect::<Vec<_>>().join("\n")
    }

    /// A metric's rows, as `MM-DD=value`.
    pub(crate) fn series(&self, metric: &str) -> String {
        let rows = self.columns("series.csv", "metric,date_utc,value");
        let rows = rows.lines().filter_map(|row| row.strip_prefix(&format!("{metric},2027-")));
        rows.map(|row| row.replace(',', "=")).collect::<Vec<_>>().join(" ")
    }

    /// What verification finds, a line for each problem.
    pub(crate) fn problems(&self) -> String {
        let problems = verify(&self.data("")).problems;
        problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
    }

    /// Every published file by its path.
    pub(crate) fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let mut files = BTreeMap::new();
        collect(&self.public(), &self.public(), &mut files);
        files
    }
}

fn collect(root: &Path, folder: &Path, files: &mut BTreeMap<String, Vec<u8>>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            collect(root, &path, files);
        } else {
            let name = path.strip_prefix(root).unwrap().display().to_string();
            files.insert(name, fs::read(path).unwrap());
        }
    }
}
