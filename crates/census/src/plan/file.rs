//! A plan's file. It holds the settings' secrets, so only its owner may read it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tooltally_core::{FileKind, limited};

use super::{Plan, PlanError};
use crate::private_file;

const MAX_BYTES: u64 = 256 << 20;

impl Plan {
    /// Reads what [`Self::save`] wrote.
    pub fn load(path: &Path) -> Result<Self, PlanError> {
        let too_large = || io::Error::other("it is over the limit of 256 MiB");
        Self::from_json(&limited::read(&File::open(path)?, MAX_BYTES)?.ok_or_else(too_large)?)
    }

    /// Writes the plan. It replaces an older plan and nothing else, so that a mistyped path
    /// cannot overwrite the store or the settings.
    pub fn save(&self, path: &Path) -> Result<(), PlanError> {
        if path.is_file() {
            let head = limited::head(File::open(path)?, 64)?;
            if !head.is_empty() && FileKind::of(&head) != Some(FileKind::Plan) {
                return Err(PlanError::Foreign);
            }
            private_file::restrict(path, 0o177)?;
        }
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = private_file::options().create(true).truncate(true).open(path)?;
        Ok(file.write_all(&self.to_json())?)
    }
}
