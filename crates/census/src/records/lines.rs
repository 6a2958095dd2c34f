//! One line for each server, product and library.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use tooltally_core::closed_list;

use super::{EntryId, Provenances, Signals, Status};
use crate::shape::{described, described_as, described_lists};
use crate::{
    ListingSource, OtherForm, Outcome, PackageId, ProductFact, Reason, RepositoryId, ServerId,
    Subject,
};

described_lists!(Status, ToolsOrigin, CategoryBasis, RelatedBasis);
described_as! {
    "text": EntryId, Subject;
    "object with kind and identifier": OtherForm;
    "object with kind, text, source and checked": ProductFact;
}

closed_list! {
    /// Where a list of tools is from.
    #[non_exhaustive]
    pub enum ToolsOrigin {
        /// The running server listed them.
        Server = "server",
        /// They were read from its package's source, and no server has confirmed them.
        Source = "source",
    }
}

closed_list! {
    /// What a category was chosen from.
    #[non_exhaustive]
    pub enum CategoryBasis {
        /// Its tools, weighted three to one over its description.
        Tools = "tools",
        /// Its name and description, as no tools are known.
        Description = "description",
        /// A correction.
        Correction = "correction",
    }
}

closed_list! {
    /// What related servers have in common.
    #[non_exhaustive]
    pub enum RelatedBasis {
        /// Uncommon tools.
        Tools = "tools",
        /// Uncommon words in their names and descriptions.
        Wording = "wording",
    }
}

described! {
    /// A score and the place that it earns.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
    pub struct Placing {
        /// The unrounded score; null when nothing was measured.
        pub score: Option<f64>,
        /// Its rank from 1; null with no score, and for a collapsed entry.
        pub rank: Option<u32>,
    }

    /// What a README covers.
    #[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
    pub struct ReadmeChecks {
        /// The package or repository that it is from.
        pub of: Subject,
        /// Which of the seven documentation points it has.
        pub covers: Vec<String>,
        /// The state of its best `mcpServers` example.
        pub config: String,
    }

    /// Evidence that a server can do something that deserves care.
    #[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Risk {
        /// Which of the five risk signals.
        pub signal: String,
        /// Where the evidence was found.
        pub origin: String,
        /// The evidence.
        pub quote: String,
    }

    /// A line of `servers.jsonl`. All of its text is strangers'.
    #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
    pub struct ServerRecord {
        /// Its lasting id: a package, a remote's URL, a registry name or a repository.
        pub id: EntryId,
        /// The ids of earlier entries that were merged into it.
        pub aliases: Vec<EntryId>,
        /// A name for people.
        pub title: String,
        /// What it says it does.
        pub description: Option<String>,
        /// Its names in the official registry.
        pub names: Vec<String>,
        /// Its npm and PyPI packages.
        pub packages: Vec<PackageId>,
        /// The addresses that it is served at, without user info or query values.
        pub remotes: Vec<ServerId>,
        /// The forms that are not started, such as images and bundles.
        pub other_forms: Vec<OtherForm>,
        /// The repository that it comes from.
        pub repository: Option<RepositoryId>,
        /// A repository that it names without evidence. It gets none of that one's figures.
        pub claimed_repository: Option<RepositoryId>,
        /// Where it is listed; empty if only the settings name it.
        pub sources: Vec<ListingSource>,
        /// The day on which it was first published here.
        pub first_seen: Date,
        /// The version that was last checked, or else the latest listed.
        pub version: Option<String>,
        /// The day of its last push, release or published version.
        pub updated: Option<Date>,
        /// Its licence, as its package or repository states it.
        pub licence: Option<String>,
        /// Whether its publisher has deprecated or archived it.
        pub deprecated: bool,
        /// The best status among its packages and remotes.
        pub status: Status,
        /// The outcome behind that status, or else of the last attempt.
        pub outcome: Option<Outcome>,
        /// The reason for that outcome.
        pub reason: Option<Reason>,
        /// The day of that outcome.
        pub checked: Option<Date>,
        /// What it is for.
        pub category: String,
        /// What the category was chosen from.
        pub category_basis: CategoryBasis,
        /// Similar entries, the closest first.
        pub related: Vec<EntryId>,
        /// What it has in common with them.
        pub related_basis: Option<RelatedBasis>,
        /// The entry that this one is a variant of. A variant has no rank.
        pub collapsed_into: Option<EntryId>,
        /// How many tools it has, if any list is known.
        pub tool_count: Option<u32>,
        /// Where that list is from.
        pub tools_origin: Option<ToolsOrigin>,
        /// Whether it listed them only when given placeholder values or documented arguments.
        pub tools_guessed: bool,
        /// The hash of that list, if the server gave all of it.
        pub description_sha256: Option<String>,
        /// The tokens that the tools' definitions take up.
        pub context_tokens: Option<u64>,
        /// The vocabulary that counted them, or `estimate` where only names are known.
        pub context_basis: Option<String>,
        /// The checks of its README, if one was read.
        pub readme: Option<ReadmeChecks>,
        /// The risk signals for which there is evidence. The others are unknown, not absent.
        pub risks: Vec<Risk>,
        /// Its current figures. Those of a repository or package describe all of it.
        pub signals: Signals,
        /// For each figure that was asked for, where it is from or why it is missing.
        pub provenance: Provenances,
        /// By formula: `directory`, `usage`, `repository` and `benchmark`.
        pub scores: BTreeMap<String, Placing>,
        /// The notes of the corrections that apply to it.
        pub corrections: Vec<String>,
    }

    /// A line of `products.jsonl`.
    #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
    pub struct ProductRecord {
        /// Its name in lower case, with hyphens between the words.
        pub id: String,
        /// Its name.
        pub name: String,
        /// What kind of product it is, in the operator's words.
        pub category: Option<String>,
        /// Its repositories, the main one first.
        pub repositories: Vec<RepositoryId>,
        /// Its npm and PyPI packages.
        pub packages: Vec<PackageId>,
        /// What the operator checked on the vendor's pages.
        pub facts: Vec<ProductFact>,
        /// Its current figures, summed over its identifiers.
        pub signals: Signals,
        /// For each figure that was asked for, where it is from or why it is missing.
        pub provenance: Provenances,
        /// The growth that its momentum is taken from: `downloads`, `stars` or `wikipedia`.
        pub momentum_basis: Option<String>,
        /// By formula: `pulse`.
        pub scores: BTreeMap<String, Placing>,
    }

    /// A line of `libraries.jsonl`.
    #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
    pub struct LibraryRecord {
        /// Its repository, as `OWNER/NAME`.
        pub id: String,
        /// Its repository, with the host.
        pub repository: RepositoryId,
        /// Whether it holds skills.
        pub skills: bool,
        /// What its repository says it is.
        pub description: Option<String>,
        /// Its licence.
        pub licence: Option<String>,
        /// Its current figures.
        pub signals: Signals,
        /// For each figure that was asked for, where it is from or why it is missing.
        pub provenance: Provenances,
        /// By formula: `library`.
        pub scores: BTreeMap<String, Placing>,
        /// The skill files that it holds, by path.
        pub skill_files: Vec<SkillRecord>,
    }

    /// A skill file, read by the text rules.
    #[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
    pub struct SkillRecord {
        /// Its path in the repository.
        pub path: String,
        /// The SHA-256 of its text, in hex.
        pub sha256: String,
        /// The day on which that text was first read, in any repository.
        pub first_seen: Date,
        /// Ids of the text rules that match it, sorted. A match is something to read, not a verdict.
        pub text_rules: Vec<String>,
    }
}
