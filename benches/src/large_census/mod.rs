//! A made-up census the size of the real ecosystem, cut from the shapes of real servers.
//!
//! The same corpus and size always give the same store.

mod dice;
mod members;
mod nights;
mod shapes;
mod shortcuts;
mod signals;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use jiff::{SignedDuration, Timestamp, civil::Date};
use tooltally_census::{store::Store, utc_day};

use members::Member;
use shapes::Shapes;

/// A census folder, and the population that it records.
pub struct LargeCensus {
    dir: PathBuf,
    shapes: Shapes,
    members: Vec<Member>,
    today: Day,
}

impl LargeCensus {
    /// Fills `dir` with settings and a store: `entries` servers with 12.5 tools each on average,
    /// and `days` of probes and readings. Nothing is published yet. Needs `TOOLTALLY_CORPUS`.
    pub fn generate(dir: &Path, entries: usize, days: u16) -> Result<Self> {
        let census = Self::empty(dir, entries, days)?;
        census.record(Day(0)..=census.today)?;
        Ok(census)
    }

    fn empty(dir: &Path, entries: usize, days: u16) -> Result<Self> {
        ensure!(days > 0, "a census needs a day of history");
        ensure!(!dir.join(STORE).exists(), "{} already holds a census", dir.display());
        std::fs::create_dir_all(dir)?;
        std::fs::write(dir.join("tooltally.toml"), "title = \"A generated census\"\n")?;
        let shapes = Shapes::load()?;
        let members = members::draw(&shapes, entries)?;
        Ok(Self { dir: dir.to_owned(), shapes, members, today: Day(i32::from(days) - 1) })
    }

    /// Records the next day's probes and readings.
    pub fn add_day(&mut self) -> Result<()> {
        self.today = self.today.plus(1);
        self.record(self.today..=self.today)
    }

    /// Makes it as if every earlier day had been published too, with rankings the size of today's.
    /// Call it after publishing.
    pub fn backdate_versions(&self) -> Result<()> {
        shortcuts::backdate_versions(&self.dir, self.today)
    }

    /// The moment of the last night.
    pub fn now(&self) -> Timestamp {
        self.today.moment()
    }

    /// `tooltally publish` for this folder, with the clock at [`Self::now`].
    pub fn publish_command(&self, tooltally: &Path) -> Command {
        let mut command = Command::new(tooltally);
        command.arg("publish").arg("--dir").arg(&self.dir);
        command.env("TOOLTALLY_NOW", self.now().to_string());
        command
    }

    /// How many tools the servers listed on the first day.
    pub fn tools(&self) -> usize {
        self.members.iter().map(|member| member.tool_count).sum()
    }

    /// The path of the store.
    pub fn store_file(&self) -> PathBuf {
        self.dir.join(STORE)
    }

    fn record(&self, days: RangeInclusive<Day>) -> Result<()> {
        let store = Store::open(&self.store_file())?;
        signals::record(self, &store, days.clone())?;
        let copier = shortcuts::Copier::open(&self.dir)?;
        (days.start().0..=days.end().0)
            .try_for_each(|day| nights::record(self, &store, Some(&copier), Day(day)))
    }
}

const STORE: &str = "census.db";

/// A day, counted from the census's first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Day(i32);

impl Day {
    fn plus(self, days: i32) -> Self {
        Self(self.0 + days)
    }

    fn moment(self) -> Timestamp {
        // 2027-01-01T03:00:00Z
        const FIRST_NIGHT: Timestamp = Timestamp::constant(1_798_772_400, 0);
        FIRST_NIGHT + SignedDuration::from_hours(24 * i64::from(self.0))
    }

    fn date(self) -> Date {
        utc_day(self.moment())
    }
}

#[cfg(test)]
mod tests {
    use tooltally_census::report::{Options, publish};
    use tooltally_census::{files::Census, verify::verify};

    use super::*;

    fn published(census: &LargeCensus) -> Result<Census> {
        let options = Options::new(census.now());
        publish(&Store::open(&census.store_file())?, &options, &census.dir.join("public"))?;
        let data = census.dir.join("public/data");
        assert_eq!(verify(&data).problems, []);
        Ok(Census::open(data)?)
    }

    #[test]
    #[ignore = "needs TOOLTALLY_CORPUS"]
    fn corpus_copying_unchanged_results_publishes_the_same_bytes_as_recording_each() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let mut copied = LargeCensus::generate(&folder.path().join("copied"), 60, 24)?;
        let recorded = LargeCensus::empty(&folder.path().join("recorded"), 60, 24)?;
        let store = Store::open(&recorded.store_file())?;
        signals::record(&recorded, &store, Day(0)..=Day(23))?;
        (0..24).try_for_each(|day| nights::record(&recorded, &store, None, Day(day)))?;
        drop(store);
        assert_eq!(published(&copied)?.manifest(), published(&recorded)?.manifest());
        assert_eq!(copied.tools(), 750);

        copied.backdate_versions()?;
        copied.add_day()?;
        let census = published(&copied)?;
        assert_eq!(census.manifest().versions.len(), 25);
        assert_eq!(census.servers()?.count(), 60);
        assert!(census.drift()?.count() > 0);
        Ok(())
    }
}
