//! Keeping a store that is older, or another census's, from replacing what was published.

use std::path::Path;

use super::error::{Error, Result};
use crate::files::{Census, DataFile, Manifest, ReadError};
use crate::store::Store;

/// Fails if the folder `public` has versions that publishing from `store` would lose. `None` is a
/// store that does not exist yet. [`publish`](super::publish) checks this itself.
pub fn check_history(store: Option<&Store>, public: &Path) -> Result<()> {
    let mut known = Vec::new();
    if let Some(store) = store {
        known = [store.versions()?, store.forgotten_versions()?].concat();
    }
    let lost: Vec<_> = match Census::open(public.join("data")) {
        Ok(census) => {
            let Manifest { version: newest, published_at, versions, .. } = census.manifest();
            let earlier = versions.iter().filter(|entry| entry.version != *newest);
            let lost = earlier.filter(|old| !known.contains(&(old.version, old.published_at)));
            // A process that was killed while publishing leaves the store ahead of the folder.
            let has_newest = known.iter().any(|(day, at)| day == newest && at >= published_at);
            lost.map(|entry| entry.version).chain((!has_newest).then_some(*newest)).collect()
        }
        // Publishing replaces a damaged manifest, so use the file names in `manifest/` instead.
        Err(ReadError::Io { .. } | ReadError::Malformed { .. }) => {
            let files = public.join("data/manifest").read_dir().into_iter().flatten().flatten();
            let days = files.filter_map(|file| {
                match format!("manifest/{}", file.file_name().to_str()?).parse() {
                    Ok(DataFile::VersionManifest(day)) => Some(day),
                    _ => None,
                }
            });
            days.filter(|day| known.iter().all(|(known, _)| known != day)).collect()
        }
    };
    let Some(&newest) = lost.iter().max() else { return Ok(()) };
    Err(Error::LosesHistory { path: public.into(), versions: lost.len(), newest })
}
