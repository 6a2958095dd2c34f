//! The signals of products, as each service's descriptor lists them.

use futures_util::future::try_join_all;
use tooltally_core::{Measure, Product};

use super::Result;
use super::batches::Batches;
use super::roster::Wanted;
use super::run::{DAILY, Job, LEFT_OUT, Run};
use crate::clients::SERVICES;
use crate::http::{Measured, Measurer, ProductSignals, Service, sum_of};

pub(super) async fn all(run: &Run<'_>, products: &[Wanted<Product>]) -> Result {
    let each = Vec::from_iter(SERVICES.iter().map(|service| of_service(run, service, products)));
    try_join_all(each).await.map(drop)
}

async fn of_service(run: &Run<'_>, service: &Service, products: &[Wanted<Product>]) -> Result {
    for ProductSignals { name, signals, query, measure } in service.products {
        let job = Job(name, service.source);
        let due = run.claim_changed(job, signals[0], DAILY, products, query)?;
        let size = if let Measurer::Many(size, _) = measure { *size } else { 1 };
        let mut batches = Batches::new(&due, size);
        while let Some(batch) = batches.next() {
            let asked: Vec<_> = batch.iter().map(|product| &product.id).collect();
            let answer = match measure {
                Measurer::One(one) => Ok(vec![one(run.http, asked[0], run.today).await]),
                Measurer::Many(_, many) => many(run.http, &asked, run.today).await,
            };
            let Some(answers) = batches.settle(batch, answer) else { continue };
            let mut readings = Vec::new();
            for (Wanted { id, subject, .. }, answer) in batch.iter().zip(answers) {
                let mut query = query(id);
                let measured = answer.unwrap_or_else(|error| {
                    run.failed(job, &error);
                    Measured::new(vec![Some(Measure::from(&error)); signals.len()])
                });
                // A sum that lacks an identifier gets another query, which starts a new series.
                if !measured.left_out.is_empty() {
                    query = format!("{query}{LEFT_OUT}{}", sum_of(&measured.left_out));
                }
                for (signal, measure) in signals.iter().zip(measured.measures) {
                    readings.push(run.reading(job, subject, *signal, &query, measure));
                }
            }
            run.keep(job, batch.len(), &readings)?;
        }
    }
    Ok(())
}
