//! The published files: their paths, their rows, and reading them back.
//!
//! ```no_run
//! use tooltally_census::files::Census;
//!
//! let census = Census::open("tally/public/data")?;
//! for change in census.drift()? {
//!     let change = change?;
//!     println!("{}: {}", change.server, change.change_class);
//! }
//! # Ok::<(), tooltally_census::files::ReadError>(())
//! ```

mod cell;
mod gap;
mod manifest;
mod metrics;
mod path;
mod read;
mod rows;
mod schema;
mod walk;

pub use crate::shape::{Described, Field, Shape};
pub use gap::{Gap, GapError};
#[cfg(feature = "report")]
pub(crate) use manifest::Hashing;
pub use manifest::{FileEntry, Manifest, VersionEntry};
pub use metrics::{Count, FailureClass, Metric, MetricKind, OtherMetric, OutcomeCounts};
pub use path::{DataFile, Month};
pub use read::{Census, MAX_JSON_BYTES, MAX_ROW_BYTES, ReadError, Rows};
pub use rows::{DriftRow, RosterRow, SeriesFile, SeriesRow, ServerHistoryRow, ToolHistoryRow};
pub use schema::{FailureClasses, FileSchema, GapSchema, MetricSchema, RuleSchema, Schema};
pub(crate) use {manifest::sha256_of, read::open_regular, walk::walk};
