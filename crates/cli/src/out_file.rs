//! The file that `--out` names. It holds the settings' secrets, so only its owner may read it.

use std::fs::{self, File, Permissions};
use std::io::Read;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tooltally_census::plan::FileKind;

const OWNER_ONLY: u32 = 0o600;

/// Starts a plan's file. It replaces an older plan and nothing else, since a slip in `--out` must
/// not cost the store or the settings.
pub fn create_plan(path: &Path) -> Result<File> {
    let name = path.display();
    if path.is_file() {
        let mut head = Vec::new();
        (File::open(path).and_then(|file| file.take(64).read_to_end(&mut head)))
            .with_context(|| format!("could not read {name}"))?;
        ensure!(
            head.is_empty() || FileKind::of(&head) == Some(FileKind::Plan),
            "{name} holds something else; choose another --out, or remove it"
        );
    }
    let create = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let file =
            File::options().write(true).create(true).truncate(true).mode(OWNER_ONLY).open(path)?;
        if path.is_file() {
            file.set_permissions(Permissions::from_mode(OWNER_ONLY))?;
        }
        Ok::<_, std::io::Error>(file)
    };
    create().with_context(|| format!("could not create {name}"))
}
