//! A table for each formula, with the week's movers and new faces.

use askama::Template;
use rayon::prelude::*;
use tooltally_census::records::TrendList;
use tooltally_census::report::Error;
use tooltally_scoring::{Formula, trends::NOISE};

use super::FORMULAS;
use crate::layout::{Page, Section};
use crate::listing::{RankedTable, Subject};
use crate::{Site, figures as f, wording};

/// As many as the rankings file has.
const ROWS: usize = 1000;

#[derive(Template)]
#[template(path = "ranking.html")]
struct Ranking<'a> {
    site: &'a Site<'a>,
    formula: Formula,
    total: usize,
    listing: RankedTable<'a>,
}

#[derive(Template)]
#[template(path = "trends.html")]
struct Trends<'a> {
    trends: Vec<Trend<'a>>,
}

/// A published list of trends, with its ids looked up.
pub(super) struct Trend<'a> {
    pub list: &'a TrendList,
    pub movers: Vec<(Subject<'a>, i64)>,
    pub new_faces: Vec<Subject<'a>>,
}

impl<'a> Trend<'a> {
    pub(super) fn all(site: &Site<'a>) -> Vec<Self> {
        let model = &site.report.model;
        let resolve = |list: &'a TrendList| {
            let find = |id: &str| match list.of.as_str() {
                "servers" => site.server(id).map(Subject::Server),
                _ => model.libraries.iter().find(|library| library.id == id).map(Subject::Library),
            };
            let movers =
                list.movers.iter().filter_map(|mover| Some((find(&mover.id)?, mover.delta)));
            let new_faces = list.new_faces.iter().filter_map(|id| find(id));
            Self { list, movers: movers.collect(), new_faces: new_faces.collect() }
        };
        model.rankings.trends.iter().map(resolve).collect()
    }
}

pub(super) fn write_all(site: &Site<'_>) -> Result<(), Error> {
    FORMULAS.par_iter().try_for_each(|&formula| {
        let mut subjects = site.contenders(formula);
        let total = subjects.len();
        // Servers without a rank are in the categories; products and libraries are only here.
        if subjects.first().is_some_and(|first| first.status().is_some()) {
            subjects.truncate(ROWS.min(site.ranked(formula) as usize));
        }
        let path = format!("rankings/{formula}.html");
        let about = wording::ranking_meaning(formula);
        let page = Page::new(path, Section::Rankings, wording::ranking(formula), about);
        let listing = RankedTable { formula, subjects: &subjects };
        site.write_page(page, &Ranking { site, formula, total, listing })
    })?;
    let about = "The servers and libraries that rose, fell or first appeared in the last week.";
    let page = Page::new("rankings/trends.html", Section::Rankings, "This week", about);
    site.write_page(page, &Trends { trends: Trend::all(site) })
}
