//! The folder that holds a census: its settings, its store and what it publishes.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use jiff::Timestamp;
use tooltally_census::store::{Inspection, Store, StoreError};
use tooltally_census::{Reason, Target, report, utc_day};

use crate::{output, settings::Settings, stages};

/// The bookmark that says whether the store was last used with the starter settings.
const USES_STARTER: &str = "uses the starter settings";

#[derive(Clone, clap::Args)]
pub struct CensusDir {
    /// The census's folder
    #[arg(long, value_name = "DIR", default_value = "tally")]
    pub dir: PathBuf,
}

#[derive(Clone, Copy, clap::Args)]
pub struct ReplaceHistory {
    /// Publish even if DIR/public has versions that the store lacks, and lose those
    #[arg(long)]
    pub replace_history: bool,
}

/// What a command is about to do, which decides what must hold before it changes anything.
#[derive(Default)]
pub struct Intent {
    /// Whether it may start a new store.
    pub creates_store: bool,
    /// Whether it will publish, and must keep the versions that are published already.
    pub keeps_history: bool,
    /// When the night begins, if it begins one.
    pub begins_night: Option<Timestamp>,
}

impl CensusDir {
    pub fn settings_file(&self) -> PathBuf {
        self.dir.join("tooltally.toml")
    }

    pub fn public(&self) -> PathBuf {
        self.dir.join("public")
    }

    /// The settings in the folder, or else the starter ones.
    pub fn settings(&self) -> Result<Settings> {
        Settings::read(&self.settings_file())?.map_or_else(Settings::starter, Ok)
    }

    pub fn create(&self) -> Result<()> {
        std::fs::create_dir_all(&self.dir)
            .with_context(|| format!("could not create {}", self.dir.display()))
    }

    /// Opens the store for use with `settings`, unless that would damage the record.
    pub fn open(&self, settings: &Settings, intent: Intent) -> Result<Store> {
        let existing = match Store::inspect(&self.store_file()) {
            Err(StoreError::Missing(_)) if intent.creates_store => None,
            opened => Some(opened.map_err(with_hint)?),
        };
        let inspected = existing.as_ref().map(Inspection::store);
        if let Some(store) = inspected {
            self.check_settings(store, settings)?;
            intent.begins_night.map_or(Ok(()), |now| check_order(store, now))?;
        }
        if intent.keeps_history {
            report::check_history(inspected, &self.public()).map_err(stages::publish::with_hint)?;
        }
        let store = match existing {
            Some(inspection) => inspection.accept()?,
            None => self.create().and_then(|()| Ok(Store::open(&self.store_file())?))?,
        };
        if !self.settings_file().exists() {
            let file = self.settings_file();
            output::note(format_args!("no {}, so using the starter roster", file.display()));
        }
        store.set_bookmark(USES_STARTER, &settings.is_starter)?;
        Ok(store)
    }

    /// Opens the store, which must exist.
    pub fn existing_store(&self) -> Result<Store> {
        Store::open_existing(&self.store_file()).map_err(with_hint)
    }

    /// A name beside the store that no file has yet.
    pub fn new_backup_file(&self) -> PathBuf {
        let mut names = (1..).map(|number| self.dir.join(format!("census.db.backup-{number}")));
        names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
    }

    fn store_file(&self) -> PathBuf {
        self.dir.join("census.db")
    }

    /// The starter roster must not stand in for settings that have gone missing: it would replace
    /// the census, and undo its corrections.
    fn check_settings(&self, store: &Store, settings: &Settings) -> Result<()> {
        let file = self.settings_file();
        if file.exists() {
            return Ok(());
        }
        let uses_starter = match store.bookmark(USES_STARTER)? {
            Some(recorded) => recorded,
            None => holds_only(store, &settings.tracked())?,
        };
        ensure!(
            uses_starter,
            "there is no {}, and the store was built from other settings than the starter ones; \
             restore that file, or write a new one with `tooltally init`",
            file.display()
        );
        Ok(())
    }
}

fn with_hint(error: StoreError) -> anyhow::Error {
    match error {
        StoreError::Missing(_) => anyhow!(
            "{error}; check --dir, restore the store, or start a new history with a plain \
             `tooltally run`"
        ),
        error => error.into(),
    }
}

/// Whether a store that does not say what settings it had looks like a census of just `roster`.
fn holds_only(store: &Store, roster: &[Target]) -> Result<bool> {
    let roster: HashSet<_> = roster.iter().map(Target::id).collect();
    let history = store.history()?;
    let mut findings = history.findings().iter();
    let last_roster = store.nights()?.last().map(|night| store.roster(night.day)).transpose()?;
    Ok(store.crawls()?.is_empty()
        && findings.all(|found| roster.contains(&found.server) && found.reason != Reason::Disabled)
        && last_roster.is_none_or(|places| places.len() == roster.len()))
}

fn check_order(store: &Store, now: Timestamp) -> Result<()> {
    let today = utc_day(now);
    if let Some(latest) = store.latest_day()?.filter(|latest| *latest > today) {
        let nights = store.nights()?;
        let later = nights.iter().filter(|night| night.day > today).count();
        bail!(
            "the clock says {today}, and the store has records of {latest}; correct the clock or, \
             if those records are wrong, run `tooltally forget --after {today}`, which would remove \
             {later} of its {}",
            output::counted(nights.len(), "night")
        );
    }
    Ok(())
}
