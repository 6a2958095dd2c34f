//! Pure readers of what packages say about themselves: registry metadata and READMEs.
//!
//! Publishers write these documents, so a member of an unexpected type is ignored, not an error.

pub mod npm;
pub mod pypi;
#[cfg(feature = "readme")]
pub mod readme;
mod release;

pub use release::{
    MetadataError, Release, Tarball, Version, contradicts, is_prerelease, latest, oldest_allowed,
};
