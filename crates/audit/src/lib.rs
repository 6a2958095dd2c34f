#![doc = include_str!("../README.md")]

pub mod changes;
mod check;
mod config_files;
mod error;
pub mod input;
pub mod lock;
mod pinning;
mod project;
pub mod scan;
mod subject;

pub use changes::{Changes, RuleMatch};
pub use check::{CheckReport, CheckResult, Note, ServerCheck};
pub use error::{Error, NameList};
pub use lock::LockFile;
pub use pinning::{LockResult, ServerLock};
pub use project::{Event, Project, Selection, probe_all};
pub use subject::{Action, Subject, SubjectEntry};
pub use tooltally_core::{Hint, Observation, Outcome, client_config, text};
pub use tooltally_mcp_probe::{ProberOptions, install::default_cache, sandbox};
