#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod canonical;
#[cfg(feature = "client-config")]
pub mod client_config;
pub mod day;
#[cfg(feature = "diff")]
pub mod diff;
pub mod drift;
mod file_kind;
mod hint;
mod id;
pub mod json;
pub mod json_schema;
pub mod launch;
pub mod limited;
mod listing;
mod names;
mod observation;
mod outcome;
mod probe_settings;
mod product;
pub mod readers;
mod reading;
mod repository;
mod secrets;
mod setup;
pub mod text;
mod tools;

pub use day::utc_day;
pub use file_kind::FileKind;
pub use hint::Hint;
pub use id::{IdError, PackageId, Registry, ServerId, Target};
pub use listing::{
    Crawl, ListedPackage, ListedRemote, Listing, ListingError, ListingSource, ListingStatus,
    OtherForm, RegistryRecord,
};
pub use names::UnknownName;
pub use observation::{
    Conditions, Evidence, Handshake, ListResult, ListResults, Observation, Timings, Transport,
};
pub use outcome::{Outcome, Reason};
pub use probe_settings::ProbeSettings;
pub use product::{FactKind, Library, Product, ProductFact};
pub use reading::{
    ConfigCoverage, ConfigUse, Incident, Measure, PackageFacts, Point, Reading, ReadingState,
    RepositoryFacts, RepositoryRelease, Series, Signal, SkillFile, Source, SourceInfo, Subject,
};
pub use repository::{CodeFile, RepositoryId};
pub use secrets::{Secrets, holds_a_credential, is_private_file};
pub use setup::{Setup, Variable};
pub use text::Cut;
pub use tools::{Item, SourceList, SourceTool, Tool, ToolSet};

/// A hash of this crate's source, for the key of a cache of its results.
pub const EDITION: &str = env!("SOURCE_HASH");
