//! A page for each product and library.

use askama::Template;
use rayon::prelude::*;
use tooltally_census::records::{Derived, Figure, ProductRecord};
use tooltally_census::report::{Error, ProjectDetails};
use tooltally_census::{Incident, RepositoryId, Signal, text::one_line, utc_day};
use tooltally_scoring::Formula;

use crate::layout::{Page, Section};
use crate::markup::{Sentence, clip, web_link};
use crate::search::Document;
use crate::{Site, charts::Line, figures as f, listing::Subject, wording, working::Working};

const CHART_DAYS: usize = 550;
const RELEASES: usize = 15;
const INCIDENTS: usize = 25;
const MAX_NOTES_CHARS: usize = 2_000;

const PULL_REQUESTS: [(Figure, &str); 4] = [
    (Figure::Read(Signal::PullRequests), "Opened"),
    (Figure::Read(Signal::PullRequestsReady), "Not drafts"),
    (Figure::Read(Signal::PullRequestsMerged), "Merged"),
    (Figure::Derived(Derived::MergeRate), "Merge rate"),
];

#[derive(Template)]
#[template(path = "product.html")]
struct ProductPage<'a> {
    site: &'a Site<'a>,
    subject: Subject<'a>,
    /// `None` for a library.
    product: Option<&'a ProductRecord>,
    repositories: &'a [RepositoryId],
    licence: Option<&'a str>,
    details: &'a ProjectDetails,
    formula: Formula,
    charts: Vec<Line>,
}

impl ProductPage<'_> {
    /// Each growth figure that is missing although its signal was measured, with the reason.
    fn withheld(&self) -> Vec<(Figure, &str)> {
        let measured = self.subject.measured();
        let growths = measured.provenance.iter().filter(|(figure, _)| {
            figure.as_str().contains("growth") && measured.signals.get(**figure).is_none()
        });
        growths.filter_map(|(figure, from)| Some((*figure, from.note.as_deref()?))).collect()
    }

    fn duration(incident: &Incident) -> String {
        match incident.resolved_at.map(|end| end.duration_since(incident.started_at).as_mins()) {
            None => "not resolved".to_owned(),
            Some(minutes @ ..120) => format!("lasted {}", f::counted(minutes.max(0), "minute")),
            Some(minutes) => format!("lasted {}", f::counted(minutes / 60, "hour")),
        }
    }
}

fn charts(details: &ProjectDetails) -> Vec<Line> {
    let flows = details.flows.iter().filter_map(|(signal, flow)| {
        Line::of_flow(format!("{} a day", wording::title(signal.as_str())), flow, CHART_DAYS)
    });
    // A total that has never moved, or a rating in hundredths, makes no useful line.
    let moving = details.readings.iter().filter(|(signal, readings)| {
        !signal.is_rating() && readings.windows(2).any(|pair| pair[0].1 != pair[1].1)
    });
    let totals = moving.filter_map(|(signal, readings)| {
        Line::new(wording::title(signal.as_str()), readings.iter().copied(), &[], false)
    });
    flows.chain(totals).collect()
}

/// Writes the pages, and returns what they can be searched by.
pub(super) fn write_all(site: &Site<'_>) -> Result<Vec<Document>, Error> {
    let (model, store) = (&site.report.model, site.report.store);
    let products = model.products.par_iter().filter_map(|line| {
        let product =
            site.report.options.products.iter().rfind(|product| product.id() == line.id)?;
        let details = model.product_details(store, product, line);
        Some(details.and_then(|details| write(site, Subject::Product(line), &details)))
    });
    let libraries = model
        .libraries
        .par_iter()
        .map(|line| write(site, Subject::Library(line), &model.library_details(store, line)?));
    products.chain(libraries).collect()
}

fn write(
    site: &Site<'_>,
    subject: Subject<'_>,
    details: &ProjectDetails,
) -> Result<Document, Error> {
    let (product, repositories, licence, label) = match subject {
        Subject::Product(line) => (Some(line), &line.repositories[..], None, "Product"),
        Subject::Library(line) => {
            let label = if line.skills { "Skills" } else { "Library" };
            (None, std::slice::from_ref(&line.repository), line.licence.as_deref(), label)
        }
        Subject::Server(_) => (None, &[][..], None, "Server"),
    };
    let formula = details.score.formula();
    let facts = subject.placing(formula).rank.map(|rank| {
        format!("Rank {rank} of {} in “{}”", site.ranked(formula), wording::ranking(formula))
    });
    let about = [facts.as_deref().unwrap_or(label), subject.description()].join(". ");
    let charts = charts(details);
    let body =
        ProductPage { site, subject, product, repositories, licence, details, formula, charts };
    site.write_page(Page::new(subject.path(), Section::Rankings, &subject.title(), &about), &body)?;
    Ok(Document {
        path: subject.path(),
        title: subject.title(),
        names: vec![subject.title()],
        description: subject.description().to_owned(),
        tone: "kind",
        label,
        facts: facts.unwrap_or_default(),
        tools: Vec::new(),
    })
}
