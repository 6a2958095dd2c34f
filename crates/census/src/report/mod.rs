//! Building everything that is published from the store, with no network.
//!
//! ```
//! use tooltally_census::{files::Census, report, store::Store};
//!
//! # let folder = tempfile::tempdir()?;
//! let public = folder.path().join("public");
//! let options = report::Options::new("2027-01-02T03:00:00Z".parse()?);
//! report::publish(&Store::in_memory()?, &options, &public)?;
//! assert_eq!(Census::open(public.join("data"))?.manifest().version.to_string(), "2027-01-02");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod data_dir;
mod edits;
mod entries;
mod error;
mod history_guard;
mod nights;
mod options;
mod publish;
mod series;
mod staging;
mod text_rules;
mod tool_history;
mod versions;

pub use entries::{Model, ProjectDetails, Readme, ServerDetails, ShownTools, TargetDetails};
pub use error::Error;
pub use history_guard::check_history;
pub use options::Options;
pub use publish::{Published, Report, Staged, Warning, publish, stage};
pub use tool_history::Change;
use versions::Edition;
