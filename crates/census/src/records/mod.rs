//! The scored catalogue as it is published: the lines of `servers.jsonl`, `products.jsonl` and
//! `libraries.jsonl`, and the rankings.

mod entry_id;
mod figures;
mod lines;
mod rankings;
mod status;

pub use entry_id::EntryId;
pub use figures::{Derived, Figure, Provenance, Provenances, Signals};
pub use lines::{
    CategoryBasis, LibraryRecord, Placing, ProductRecord, ReadmeChecks, RelatedBasis, Risk,
    ServerRecord, SkillRecord, ToolsOrigin,
};
pub use rankings::{Mover, RankedEntry, Ranking, Rankings, TrendList};
pub use status::Status;
#[cfg(feature = "store")]
pub(crate) use status::Verdict;
