//! Published figures, each with where it is from or why it is missing.

use askama::Template;
use tooltally_census::Signal;
use tooltally_census::records::{Derived, Figure, Provenance, Provenances, Signals};

use super::markup::Sentence;
use super::{figures as f, wording};

/// The figures of one server, product or library. It renders as a table of all that were asked for.
#[derive(Clone, Copy, Template)]
#[template(path = "parts/signals.html")]
pub(super) struct Measured<'a> {
    pub signals: &'a Signals,
    pub provenance: &'a Provenances,
}

impl Measured<'_> {
    /// The figure in full, if it was measured.
    pub(crate) fn text(&self, figure: impl Into<Figure>) -> Option<String> {
        let figure = figure.into();
        let value = self.signals.get(figure)?;
        let text = match figure {
            Figure::Derived(Derived::MergeRate) => f::percent(value),
            _ if figure.is_fraction() => f::growth(value),
            _ if figure.as_str().ends_with("_delta") => f::signed(value),
            _ => f::exact(value),
        };
        let is_estimate = self.provenance.get(&figure).is_some_and(|from| from.estimate);
        Some(if is_estimate { format!("≈{text}") } else { text })
    }

    /// Why a figure is missing or withheld.
    pub(crate) fn why_not(&self, figure: impl Into<Figure>) -> String {
        let note = self.provenance.get(&figure.into()).and_then(|from| from.note.as_deref());
        format!("Not measured: {}", note.unwrap_or("no source has been read for it"))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.provenance.is_empty()
    }

    /// Each figure that was asked for, with those worked out from a reading just after it. Figures
    /// in a row that share a query show it once.
    fn rows(&self) -> Vec<(Figure, &Provenance, Option<String>)> {
        let mut rows: Vec<_> = self.provenance.iter().collect();
        rows.sort_by_key(|(figure, _)| (basis(**figure), matches!(figure, Figure::Derived(_))));
        let mut shown: &[String] = &[];
        let rows = rows.into_iter().map(|(figure, from)| {
            let is_new = !from.queries.is_empty() && from.queries != shown;
            if is_new {
                shown = &from.queries;
            }
            (*figure, &**from, is_new.then(|| from.queries.join("; ")))
        });
        rows.collect()
    }

    fn origin(from: &Provenance) -> String {
        let sources = from.sources.iter().map(|source| source.info().title.to_owned());
        sources.chain(from.day.map(f::day)).collect::<Vec<_>>().join(", ")
    }

    fn changes(from: &Provenance) -> String {
        let spans = [(from.change_7d, 7), (from.change_30d, 30)].into_iter();
        let known = spans
            .filter_map(|(change, days)| Some(format!("{} in {days} days", f::signed(change?))));
        known.collect::<Vec<_>>().join(", ")
    }
}

/// The signal that a figure is, or is worked out from.
fn basis(figure: Figure) -> Signal {
    use Derived::*;
    match figure {
        Figure::Read(signal) => signal,
        Figure::Derived(Downloads7d | Downloads30d | Growth7d | Growth30d) => Signal::Downloads,
        Figure::Derived(StarsDelta | StarsGained7d | StarsGrowth30d) => Signal::Stars,
        Figure::Derived(ConfigCountDelta) => Signal::ConfigCount,
        Figure::Derived(ConfigRepositories | ConfigOwners | ConfigFiles) => {
            Signal::ConfigCountBroad
        }
        Figure::Derived(DependentsDelta) => Signal::Dependents,
        Figure::Derived(Hn30d) => Signal::HnMentions,
        Figure::Derived(Wikipedia30d | WikipediaGrowth30d) => Signal::WikipediaViews,
        Figure::Derived(MergeRate) => Signal::PullRequestsMerged,
    }
}
