#![doc = include_str!("../README.md")]

mod canonical;
#[cfg(feature = "catalogue")]
pub mod catalogue;
#[cfg(feature = "client-config")]
pub mod client_config;
mod closed_list;
mod correction;
#[cfg(feature = "diff")]
pub mod diff;
pub mod drift;
mod file_kind;
pub mod files;
mod id;
pub mod json;
#[cfg(any(feature = "client-config", feature = "readers"))]
pub mod launch;
mod listing;
#[cfg(feature = "lock")]
pub mod lock;
mod night;
mod observation;
mod outcome;
#[cfg(feature = "catalogue")]
pub mod plan;
#[cfg(any(feature = "catalogue", feature = "store"))]
mod private_file;
mod probe_settings;
mod product;
#[cfg(feature = "readers")]
pub mod readers;
mod reading;
pub mod records;
#[cfg(feature = "report")]
pub mod report;
mod repository;
#[cfg(feature = "diff")]
mod schema;
mod secrets;
mod setup;
#[cfg(feature = "report")]
pub mod site;
#[cfg(feature = "store")]
pub mod store;
pub mod text;
mod tools;
pub mod verify;

pub use closed_list::UnknownName;
pub use correction::{Correction, DayRange};
pub use file_kind::FileKind;
pub use files::Gap;
pub use id::{IdError, PackageId, Registry, ServerId, Target};
pub use listing::{
    Crawl, ListedPackage, ListedRemote, Listing, ListingError, ListingSource, ListingStatus,
    OtherForm, RegistryRecord,
};
pub use night::{Family, Origin, RosterPlace, utc_day};
pub use observation::{
    Conditions, Evidence, Handshake, ListResult, ListResults, Observation, Timings, Transport,
};
pub use outcome::{Outcome, Reason};
pub use probe_settings::ProbeSettings;
pub use product::{FactKind, Library, Product, ProductFact};
pub use reading::{
    ConfigCoverage, ConfigUse, Incident, Measure, PackageFacts, Point, Reading, ReadingState,
    Release, RepositoryFacts, Series, Signal, SkillFile, Source, SourceInfo, Subject,
};
pub use records::{EntryId, Status};
pub use repository::RepositoryId;
pub use secrets::{Secrets, holds_a_credential, is_private_file, masks};
pub use setup::{Setup, Variable};
pub use tools::{Item, SourceList, SourceTool, Tool, ToolSet};
