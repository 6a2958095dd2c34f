//! The methodology, sources and data pages, generated from the weights, types and rules in use.

use std::collections::BTreeMap;

use askama::Template;
use jiff::civil::Date;
use tooltally_census::files::FileEntry;
use tooltally_census::records::{Figure, Status};
use tooltally_census::text::one_line;
use tooltally_census::{Crawl, Family, Outcome, Reason, Source, report::Error, utc_day};
use tooltally_scoring::method::{self, Method, Topic};
use tooltally_scoring::{Formula, Scale, Weights, rules};

use super::FORMULAS;
use crate::layout::{Page, Section};
use crate::markup::{Sentence, web_link};
use crate::{Site, figures as f, wording};

#[derive(Template)]
#[template(path = "methodology.html")]
struct Methodology<'a> {
    site: &'a Site<'a>,
    topics: Vec<Topic>,
}

impl Methodology<'_> {
    fn anchor(topic: &Topic) -> String {
        topic.title.to_lowercase().replace(' ', "-")
    }

    fn scale(method: &Method, column: &str) -> Option<Scale> {
        method.scales.iter().find(|(name, _)| *name == column).map(|(_, scale)| *scale)
    }
}

#[derive(Template)]
#[template(path = "sources.html")]
struct Sources {
    /// How many current figures each source gave, and the day of the newest.
    uses: BTreeMap<Source, (usize, Option<Date>)>,
    crawls: Vec<Crawl>,
}

impl Sources {
    fn new(site: &Site<'_>) -> Result<Self, Error> {
        let mut uses = BTreeMap::<_, (usize, Option<Date>)>::new();
        let formulas = [Formula::Directory, Formula::Pulse, Formula::Library];
        for subject in formulas.into_iter().flat_map(|formula| site.contenders(formula)) {
            let measured = subject.measured();
            let known =
                measured.provenance.iter().filter(|(f, _)| measured.signals.get(**f).is_some());
            for (_, from) in known {
                for &source in &from.sources {
                    let (count, newest) = uses.entry(source).or_default();
                    (*count, *newest) = (*count + 1, from.day.max(*newest));
                }
            }
        }
        Ok(Self { uses, crawls: site.report.store.crawls()? })
    }
}

#[derive(Template)]
#[template(path = "data.html")]
struct Data<'a> {
    site: &'a Site<'a>,
}

impl<'a> Data<'a> {
    /// The files that a path of the schema, such as `roster/<date>.csv`, stands for, newest first.
    fn files(&self, pattern: &str) -> Vec<&'a FileEntry> {
        let matches = |path: &str| match pattern.split_once('<') {
            Some((start, _)) => {
                path.strip_prefix(start).is_some_and(|rest| rest.starts_with(char::is_numeric))
            }
            None => path == pattern,
        };
        self.site.report.manifest.files.iter().rev().filter(|file| matches(&file.path)).collect()
    }
}

pub(super) fn write_all(site: &Site<'_>) -> Result<(), Error> {
    let about = "How servers are checked and scored, and what the numbers do not tell.";
    let page = Page::new("methodology.html", Section::Method, "Method", about);
    site.write_page(page, &Methodology { site, topics: method::all_topics() })?;

    let about = "Where each figure comes from, with that source's limits and terms.";
    let page = Page::new("sources.html", Section::Method, "Sources", about);
    site.write_page(page, &Sources::new(site)?)?;

    let about = "The files behind this site, what each field means, and how to verify them.";
    site.write_page(Page::new("data.html", Section::Data, "Data", about), &Data { site })
}
