//! Config counts and dependents, at ten searches a minute.

use std::convert::identity;

use tooltally_core::{Library, Measure, ServerId, Signal, Source, Subject};

use super::roster::{Rank, Roster};
use super::run::{Job, Run, WEEKLY};
use super::{Result, config_files};
use crate::github::{self, Total, queries};
use crate::http::sum_of;
use crate::{FetchError, PackageId};

const DEPENDENTS: Search = Search(Job("dependents", Source::Github), Signal::Dependents);
const STRICT: Search = Search(Job("config counts", Source::Github), Signal::ConfigCount);
const BROAD: Search = Search(Job("broad config counts", Source::Github), Signal::ConfigCountBroad);

/// A kind of code search, and the signal that its total is stored as.
#[derive(Clone, Copy)]
struct Search(Job, Signal);

pub(super) async fn all(run: &Run<'_>, roster: &Roster) -> Result {
    if !run.http.has_token() {
        return Ok(());
    }
    let (mut first, mut later) = (Vec::new(), Vec::new());
    let Search(job, signal) = DEPENDENTS;
    let query = |library: &Library| sum_of(&queries::dependents(library));
    for library in run.claim_changed(job, signal, WEEKLY, &roster.libraries, query)? {
        first.push((DEPENDENTS, &library.subject, queries::dependents(&library.id)));
    }
    let mut claim = |search @ Search(job, signal), query: fn(&PackageId) -> String| -> Result {
        let servers =
            roster.packages.iter().filter(|p| roster.servers.contains(&ServerId::from(&p.id)));
        for package in run.claim_changed(job, signal, WEEKLY, servers, query)? {
            let queue = if package.rank < Rank::Other { &mut first } else { &mut later };
            queue.push((search, &package.subject, vec![query(&package.id)]));
        }
        Ok(())
    };
    claim(STRICT, queries::strict)?;
    claim(BROAD, queries::broad)?;
    each(run, first).await?;
    if run.options.exact_counts && run.options.only.is_empty() {
        config_files::sweep(run, roster).await?;
    }
    each(run, later).await
}

async fn each(run: &Run<'_>, searches: Vec<(Search, &Subject, Vec<String>)>) -> Result {
    for (Search(job, signal), subject, queries) in searches {
        let measure = run.measure(job, total(run, &queries).await.map(Some), identity);
        run.keep(job, 1, &[run.reading(job, subject, signal, &sum_of(&queries), measure)])?;
    }
    Ok(())
}

async fn total(run: &Run<'_>, queries: &[String]) -> Result<Measure, FetchError> {
    let (mut sum, mut is_estimate) = (0, false);
    for query in queries {
        let Total { files, estimate } = github::code_count(run.http, query).await?;
        sum = files.saturating_add(sum);
        is_estimate |= estimate;
    }
    Ok(if is_estimate { Measure::Estimate(sum) } else { Measure::Value(sum) })
}
