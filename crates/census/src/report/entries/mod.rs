//! The scored catalogue: every server, product and library with its figures, scores and ranks.

mod details;
mod documentation;
mod figures;
mod inputs;
mod products;
mod rankings;
mod servers;
mod tools;
mod topics;
mod trends;

use std::collections::{BTreeMap, HashMap};

use jiff::civil::Date;

pub use details::{ProjectDetails, ServerDetails, ShownTools, TargetDetails};
pub use documentation::Readme;

use super::{Options, data_dir::DataDir, edits::Edits, error::Result, text_rules::Scanned};
use crate::catalogue::Catalogue;
use crate::files::DataFile;
use crate::records::{LibraryRecord, ProductRecord, Rankings, ServerRecord};
use crate::store::{Checks, Store, ToolListId};
use crate::{EntryId, ServerId};

/// Everything that is published about servers, products and libraries on one day.
///
/// It holds no tool definitions, evidence or series. [`Self::server_details`] and its siblings
/// read those for one page at a time, and threads may call them together.
#[derive(Debug)]
pub struct Model {
    /// The merged entries, in the same order as `servers`.
    pub catalogue: Catalogue,
    /// The lines of `servers.jsonl`, by id.
    pub servers: Vec<ServerRecord>,
    /// The lines of `products.jsonl`, by id.
    pub products: Vec<ProductRecord>,
    /// The lines of `libraries.jsonl`, by id.
    pub libraries: Vec<LibraryRecord>,
    /// The top of each ranking, and the week's trends. The lines above hold every rank.
    pub rankings: Rankings,
    analyses: Vec<servers::Analysis>,
    checks: HashMap<ServerId, Checks>,
}

impl Model {
    pub(super) fn build(
        store: &Store,
        options: &Options,
        catalogue: Catalogue,
        edits: &Edits,
        day: Date,
    ) -> Result<Self> {
        let checks = store.checks(|server, night| edits.is_void(server, night))?;
        let mut rankings = Rankings { version: day, rankings: BTreeMap::new(), trends: Vec::new() };
        let (servers, analyses) = servers::build(store, &catalogue, &checks, edits, &mut rankings)?;
        let products = products::products(store, &options.products, &mut rankings)?;
        let libraries = products::libraries(store, &options.libraries, &mut rankings)?;
        Ok(Self { catalogue, servers, products, libraries, rankings, analyses, checks })
    }

    pub(super) fn write(&self, data: &DataDir) -> Result<()> {
        data.json_lines(DataFile::Servers, &self.servers)?;
        data.json_lines(DataFile::Products, &self.products)?;
        data.json_lines(DataFile::Libraries, &self.libraries)?;
        data.json(DataFile::Rankings(self.rankings.version), &self.rankings)?;
        data.json(DataFile::LatestRankings, &self.rankings).map(drop)
    }

    /// What the text rules found in the entries' present lists.
    pub(super) fn scanned_lists(&self) -> HashMap<ToolListId, Scanned> {
        let lists = self.analyses.iter().map(|analysis| &analysis.tools);
        lists.filter_map(|list| Some((list.id?, list.digest.scanned))).collect()
    }

    /// The position in `servers` of the entry that an id, a former id or any part names.
    pub fn position(&self, id: &EntryId) -> Option<usize> {
        let entry = self.catalogue.find(id)?;
        self.servers.binary_search_by(|server| server.id.cmp(&entry.id)).ok()
    }

    /// The names of the tools of the server at a position, in its own order.
    pub fn tool_names(&self, position: usize) -> &[String] {
        self.analyses.get(position).map_or(&[], |analysis| &analysis.tools.digest.names)
    }
}
