//! Config counts and dependents, at ten searches a minute.

use tooltally_core::{Measure, ServerId, Signal, Source, Subject};

use super::roster::{Rank, Roster};
use super::run::{Job, Run, WEEKLY};
use super::{Result, config_files};
use crate::github::{self, Total, queries};
use crate::http::sum_of;
use crate::{FetchError, PackageId};

const STRICT: Job = Job("config counts", Source::Github);
const BROAD: Job = Job("broad config counts", Source::Github);
const DEPENDENTS: Job = Job("dependents", Source::Github);

pub(super) async fn all(run: &Run<'_>, roster: &Roster) -> Result {
    if !run.http.has_token() {
        return Ok(());
    }
    let claim = |job, signal, query: fn(&PackageId) -> String| -> Result<_> {
        let servers =
            roster.packages.iter().filter(|p| roster.servers.contains(&ServerId::from(&p.id)));
        let due = run.claim_changed((job, signal, WEEKLY), servers, query)?;
        let searches = due.into_iter().map(|p| {
            (p.rank, Search { job, signal, subject: &p.subject, queries: vec![query(&p.id)] })
        });
        let (first, later): (Vec<_>, Vec<_>) = searches.partition(|(rank, _)| *rank < Rank::Other);
        Ok([first, later]
            .map(|searches| Vec::from_iter(searches.into_iter().map(|(_, search)| search))))
    };
    let [strict, strict_later] = claim(STRICT, Signal::ConfigCount, queries::strict)?;
    let [broad, broad_later] = claim(BROAD, Signal::ConfigCountBroad, queries::broad)?;
    let signal = Signal::Dependents;
    let libraries =
        run.claim_changed((DEPENDENTS, signal, WEEKLY), &roster.libraries, |library| {
            sum_of(&queries::dependents(library))
        })?;
    let mut first: Vec<_> = (libraries.into_iter())
        .map(|l| Search {
            job: DEPENDENTS,
            signal,
            subject: &l.subject,
            queries: queries::dependents(&l.id),
        })
        .collect();
    first.extend(strict.into_iter().chain(broad));
    each(run, first).await?;
    if run.options.exact_counts && run.options.only.is_empty() {
        config_files::sweep(run, roster).await?;
    }
    each(run, strict_later).await?;
    each(run, broad_later).await
}

struct Search<'r> {
    job: Job,
    signal: Signal,
    subject: &'r Subject,
    queries: Vec<String>,
}

async fn each(run: &Run<'_>, searches: Vec<Search<'_>>) -> Result {
    for Search { job, signal, subject, queries } in searches {
        let answer = total(run, &queries).await.map(Some);
        let measure = run.measure(job, answer, |Total { files, estimate }| {
            if estimate { Measure::Estimate(files) } else { Measure::Value(files) }
        });
        run.keep(job, 1, &[run.reading(job, subject, signal, &sum_of(&queries), measure)])?;
    }
    Ok(())
}

async fn total(run: &Run<'_>, queries: &[String]) -> std::result::Result<Total, FetchError> {
    let mut sum = Total { files: 0, estimate: false };
    for query in queries {
        let Total { files, estimate } = github::code_count(run.http, query).await?;
        sum = Total { files: sum.files.saturating_add(files), estimate: sum.estimate || estimate };
    }
    Ok(sum)
}
