//! Keeping a store that is older, or another census's, from replacing what was published.

use std::path::Path;

use super::error::{Error, Result};
use crate::files::{Census, DataFile, ReadError};
use crate::store::Store;

/// Fails if the folder `public` has versions that publishing from `store` would lose. `None` is a
/// store that does not exist yet. [`publish`](super::publish) checks this itself.
pub fn check_history(store: Option<&Store>, public: &Path) -> Result<()> {
    let mut known = Vec::new();
    if let Some(store) = store {
        known = [store.versions()?, store.forgotten_versions()?].concat();
    }
    let has_day = |day| known.iter().any(|(known, _)| *known == day);
    let mut lost: Vec<_> = match Census::open(public.join("data")) {
        Ok(census) => {
            let manifest = census.manifest();
            let earlier =
                manifest.versions.iter().filter(|entry| entry.version != manifest.version);
            let is_known = |day, at| known.contains(&(day, at));
            // A process that was killed while publishing leaves the store ahead of the folder.
            let has_newest = known
                .iter()
                .any(|(day, at)| *day == manifest.version && *at >= manifest.published_at);
            (earlier.filter(|entry| !is_known(entry.version, entry.published_at)))
                .map(|entry| entry.version)
                .chain((!has_newest).then_some(manifest.version))
                .collect()
        }
        // Publishing mends a damaged manifest, so go by the names of the others.
        Err(ReadError::Io { .. } | ReadError::Malformed { .. }) => {
            let files = public.join("data/manifest").read_dir().into_iter().flatten().flatten();
            let days = files.filter_map(|file| {
                match format!("manifest/{}", file.file_name().to_str()?).parse() {
                    Ok(DataFile::VersionManifest(day)) => Some(day),
                    _ => None,
                }
            });
            days.filter(|day| !has_day(*day)).collect()
        }
    };
    lost.sort_unstable();
    match lost.last() {
        Some(&newest) => {
            Err(Error::LosesHistory { path: public.into(), versions: lost.len(), newest })
        }
        None => Ok(()),
    }
}
