//! The folder that holds a census: its settings, its store and what it publishes.

use std::collections::HashSet;
use std::path::PathBuf;

use jiff::Timestamp;
use tooltally_census::store::{Inspection, Store, StoreError};
use tooltally_census::{Reason, Target, report, utc_day};

use crate::error::{Error, Result};
use crate::settings::{STARTER, Settings};
use crate::stages::Pipeline;

/// The bookmark that says whether the store was last used with the starter settings.
const USES_STARTER: &str = "uses the starter settings";

/// What a caller is about to do, which decides what must hold before it changes anything.
#[derive(Debug, Clone, Copy, Default)]
pub struct Intent {
    /// Whether it may start a new store.
    pub creates_store: bool,
    /// Whether it will publish, and must keep the versions that are published already.
    pub keeps_history: bool,
    /// When the night begins, if it begins one.
    pub begins_night: Option<Timestamp>,
}

/// A census's folder.
#[derive(Debug, Clone)]
pub struct Folder(pub PathBuf);

impl Folder {
    /// Its `tooltally.toml`.
    pub fn settings_file(&self) -> PathBuf {
        self.0.join("tooltally.toml")
    }

    /// The folder that it publishes to.
    pub fn public(&self) -> PathBuf {
        self.0.join("public")
    }

    /// The settings in the folder, or else the starter ones.
    pub fn settings(&self) -> Result<Settings> {
        let starter = || Settings::parse("the starter settings", STARTER);
        Settings::read(&self.settings_file())?.map_or_else(starter, Ok)
    }

    /// Makes the folder, unless it exists.
    pub fn create(&self) -> Result<()> {
        std::fs::create_dir_all(&self.0).map_err(|error| Error::Create(self.0.clone(), error))
    }

    /// Opens the store for use with `settings`, unless that would damage the record.
    pub fn open(&self, settings: Settings, intent: Intent) -> Result<Pipeline> {
        let existing = match Store::inspect(&self.store_file()) {
            Err(StoreError::Missing(_)) if intent.creates_store => None,
            opened => Some(opened?),
        };
        let inspected = existing.as_ref().map(Inspection::store);
        if let Some(store) = inspected {
            self.check_settings(store, &settings)?;
            intent.begins_night.map_or(Ok(()), |now| check_order(store, now))?;
        }
        if intent.keeps_history {
            report::check_history(inspected, &self.public())?;
        }
        let store = match existing {
            Some(inspection) => inspection.accept()?,
            None => self.create().and_then(|()| Ok(Store::open(&self.store_file())?))?,
        };
        store.set_bookmark(USES_STARTER, &settings.is_starter)?;
        Ok(Pipeline { store, settings, public: self.public() })
    }

    /// Opens the store, which must exist.
    pub fn existing_store(&self) -> Result<Store> {
        Ok(Store::open_existing(&self.store_file())?)
    }

    /// A name beside the store that no file has yet.
    pub fn new_backup_file(&self) -> PathBuf {
        let mut names = (1..).map(|number| self.0.join(format!("census.db.backup-{number}")));
        names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
    }

    fn store_file(&self) -> PathBuf {
        self.0.join("census.db")
    }

    /// Fails if the settings file has gone missing. Using the starter settings would replace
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
        if uses_starter { Ok(()) } else { Err(Error::SettingsLost(file)) }
    }
}

/// Whether a store that does not say what settings it had looks like a census of just `roster`.
fn holds_only(store: &Store, roster: &[Target]) -> Result<bool> {
    let roster: HashSet<_> = roster.iter().map(Target::id).collect();
    let history = store.history()?;
    let mut records = history.records().iter();
    let last_roster = store.nights()?.last().map(|night| store.roster(night.day)).transpose()?;
    Ok(store.crawls()?.is_empty()
        && records.all(|found| roster.contains(&found.server) && found.reason != Reason::Disabled)
        && last_roster.is_none_or(|places| places.len() == roster.len()))
}

fn check_order(store: &Store, now: Timestamp) -> Result<()> {
    let today = utc_day(now);
    if let Some(latest) = store.latest_day()?.filter(|latest| *latest > today) {
        let nights = store.nights()?;
        let later_nights = nights.iter().filter(|night| night.day > today).count();
        return Err(Error::ClockBehind { today, latest, later_nights, nights: nights.len() });
    }
    Ok(())
}
