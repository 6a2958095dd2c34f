#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "catalogue")]
pub mod catalogue;
mod correction;
pub mod files;
mod night;
#[cfg(feature = "catalogue")]
pub mod plan;
#[cfg(feature = "catalogue")]
mod private_file;
pub mod records;
#[cfg(feature = "report")]
pub mod report;
mod shape;
#[cfg(feature = "store")]
pub mod store;
pub mod verify;

pub use correction::{Correction, DayRange};
pub use files::Gap;
pub use night::{Family, Origin, RosterPlace};
pub use records::{EntryId, Status};
#[cfg(feature = "diff")]
pub use tooltally_core::diff;
pub use tooltally_core::{
    Conditions, ConfigCoverage, ConfigUse, Crawl, Evidence, FactKind, Handshake, Hint, IdError,
    Incident, Item, Library, ListResult, ListResults, ListedPackage, ListedRemote, Listing,
    ListingError, ListingSource, ListingStatus, Measure, Observation, OtherForm, Outcome,
    PackageFacts, PackageId, Point, Product, ProductFact, Reading, ReadingState, Reason, Registry,
    RegistryRecord, RepositoryFacts, RepositoryId, RepositoryRelease, Secrets, Series, ServerId,
    Setup, Signal, SkillFile, Source, SourceInfo, SourceList, SourceTool, Subject, Target, Timings,
    Tool, ToolSet, Transport, UnknownName, Variable, drift, readers, text, utc_day,
};
#[cfg(feature = "text-rules")]
pub use tooltally_scoring::rules::new_matches;
