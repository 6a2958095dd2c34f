//! Tables of servers, products or libraries that can be sorted and filtered.

use std::collections::BTreeSet;

use askama::Template;
use tooltally_census::records::{
    Derived, Figure, LibraryRecord, Placing, ProductRecord, ServerRecord, Status, ToolsOrigin,
};
use tooltally_census::{FactKind, Signal, text::one_line};
use tooltally_scoring::Formula;

use super::signals::Measured;
use super::{figures as f, paths, wording};

/// A column after the name.
#[derive(Clone, Copy)]
enum Column {
    Figure(Figure),
    Tools,
    Tokens,
}

impl Column {
    /// The figures worth showing beside a formula's score, the most important first.
    fn of(formula: Formula) -> Vec<Self> {
        use {Derived::*, Signal::*};
        let (derived, read) =
            (|d| Self::Figure(Figure::Derived(d)), |s| Self::Figure(Figure::Read(s)));
        match formula {
            Formula::Directory => {
                vec![derived(Downloads30d), read(Stars), Self::Tools, Self::Tokens]
            }
            Formula::Usage => vec![
                read(ConfigCount),
                derived(Downloads30d),
                derived(ConfigCountDelta),
                derived(Growth30d),
            ],
            Formula::Benchmark => vec![Self::Tools, Self::Tokens, derived(Downloads30d)],
            Formula::Repository => {
                vec![read(Stars), derived(StarsDelta), read(Forks), read(Commits30d)]
            }
            Formula::Library => vec![
                read(Dependents),
                read(Stars),
                derived(DependentsDelta),
                derived(StarsDelta),
                read(Forks),
            ],
            Formula::Pulse => vec![
                derived(Downloads7d),
                read(Stars),
                derived(Growth30d),
                read(VscodeInstalls),
                derived(Hn30d),
            ],
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Figure(figure) => figure.as_str(),
            Self::Tools => "tools",
            Self::Tokens => "tokens",
        }
    }
}

/// What a table needs of a server, product or library.
#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    Server(&'a ServerRecord),
    Product(&'a ProductRecord),
    Library(&'a LibraryRecord),
}

impl<'a> Subject<'a> {
    pub(crate) fn id(self) -> &'a str {
        match self {
            Self::Server(server) => server.id.as_str(),
            Self::Product(product) => &product.id,
            Self::Library(library) => &library.id,
        }
    }

    pub(crate) fn path(self) -> String {
        match self {
            Self::Server(_) => paths::server_path(self.id()),
            Self::Product(_) => paths::product_path(self.id()),
            Self::Library(_) => paths::library_path(self.id()),
        }
    }

    pub(crate) fn title(self) -> String {
        let title = match self {
            Self::Server(server) => &server.title,
            Self::Product(product) => &product.name,
            Self::Library(library) => &library.id,
        };
        one_line(if title.trim().is_empty() { self.id() } else { title }, 90)
    }

    pub(crate) fn description(self) -> &'a str {
        let description = match self {
            Self::Server(server) => server.description.as_deref(),
            Self::Library(library) => library.description.as_deref(),
            Self::Product(product) => {
                let found = product.facts.iter().find(|fact| fact.kind == FactKind::Description);
                found.map(|fact| &*fact.text)
            }
        };
        description.unwrap_or_default()
    }

    pub(crate) fn measured(self) -> Measured<'a> {
        let (Self::Server(ServerRecord { signals, provenance, .. })
        | Self::Product(ProductRecord { signals, provenance, .. })
        | Self::Library(LibraryRecord { signals, provenance, .. })) = self;
        Measured { signals, provenance }
    }

    /// Its score and rank by a formula.
    pub(crate) fn placing(self, formula: Formula) -> Placing {
        let (Self::Server(ServerRecord { scores, .. })
        | Self::Product(ProductRecord { scores, .. })
        | Self::Library(LibraryRecord { scores, .. })) = self;
        scores.get(formula.as_str()).copied().unwrap_or_default()
    }

    /// Sorts by rank, with the unranked last.
    pub(crate) fn order(self, formula: Formula) -> (u32, &'a str) {
        (self.placing(formula).rank.unwrap_or(u32::MAX), self.id())
    }

    fn category(self) -> Option<&'a str> {
        match self {
            Self::Server(server) => Some(&server.category),
            Self::Product(product) => product.category.as_deref(),
            Self::Library(library) => Some(if library.skills { "skills" } else { "libraries" }),
        }
    }

    pub(crate) fn status(self) -> Option<Status> {
        if let Self::Server(server) = self { Some(server.status) } else { None }
    }

    /// A cell's value and text, or why it has none.
    fn cell(self, column: Column) -> Result<(f64, String), String> {
        let counted = match (column, self) {
            (Column::Figure(figure), _) => {
                let measured = self.measured();
                let cell = measured.signals.get(figure).zip(measured.text(figure));
                return cell.ok_or_else(|| measured.why_not(figure));
            }
            (Column::Tools, Self::Server(server)) => server.tool_count.map(|n| (n.into(), server)),
            (Column::Tokens, Self::Server(server)) => server.context_tokens.map(|n| (n, server)),
            _ => None,
        };
        let (count, server) = counted.ok_or("Not measured: no tool list was obtained")?;
        let mark = if server.tools_origin == Some(ToolsOrigin::Source) { "≈" } else { "" };
        Ok((count as f64, format!("{mark}{}", f::whole(count))))
    }
}

/// For pages one folder below the site's root.
#[derive(Template)]
#[template(path = "parts/listing.html")]
pub(super) struct RankedTable<'a> {
    /// The formula that gives the rank and score.
    pub formula: Formula,
    pub subjects: &'a [Subject<'a>],
}

impl RankedTable<'_> {
    fn categories(&self) -> BTreeSet<&str> {
        self.subjects.iter().filter_map(|subject| subject.category()).collect()
    }

    fn statuses(&self) -> BTreeSet<Status> {
        self.subjects.iter().filter_map(|subject| subject.status()).collect()
    }

    /// Narrow screens drop the later columns first.
    fn class(position: usize) -> &'static str {
        if position < 2 { "n extra" } else { "n minor" }
    }
}
