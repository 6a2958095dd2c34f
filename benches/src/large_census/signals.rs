//! What outside services say of the generated servers: listings, metadata, READMEs and readings.

use std::ops::RangeInclusive;

use anyhow::Result;
use rayon::prelude::*;
use tooltally_census::store::{Learned, Store};
use tooltally_census::{
    Measure, PackageFacts, Reading, Registry, RepositoryFacts, RepositoryRelease,
};
use tooltally_census::{Signal, Source, Subject};

use super::{Day, LargeCensus, members::Member, shapes::Shapes};

/// Registries give the downloads of the days before a census began.
const EARLIER_DOWNLOAD_DAYS: i32 = 90;
const BATCH: usize = 512;

pub(super) fn record(census: &LargeCensus, store: &Store, days: RangeInclusive<Day>) -> Result<()> {
    for members in census.members.chunks(BATCH) {
        if *days.start() == Day(0) {
            let listings: Vec<_> = members.iter().flat_map(|m| m.listings.clone()).collect();
            store.record_listings(&listings, Day(0).moment())?;
            store.learn(&members.iter().map(|m| readme(&census.shapes, m)).collect::<Vec<_>>())?;
        }
        let learned = members.par_iter().flat_map_iter(|member| {
            facts(member, &days).into_iter().chain(readings(member, &days))
        });
        store.learn(&learned.collect::<Vec<_>>())?;
    }
    Ok(())
}

fn readme(shapes: &Shapes, member: &Member) -> Learned {
    Learned::Readme {
        subject: member.package.as_ref().map_or((&member.repository).into(), Subject::from),
        text: format!("# {}\n\n{}", member.slug, member.dice.pick("readme", &shapes.readmes)),
        starts: Vec::new(),
    }
}

fn facts(member: &Member, days: &RangeInclusive<Day>) -> Vec<Learned> {
    let newest = member.state(*days.end()).release;
    let released_at = Some(member.released_on(newest).moment());
    let (description, licence) = (&member.listings[0].description, Some("MIT".to_owned()));
    let repository = RepositoryFacts {
        description: description.clone(),
        licence: licence.clone(),
        pushed_at: released_at,
        ..RepositoryFacts::default()
    };
    let releases =
        (member.state(*days.start()).release..=newest).map(|release| RepositoryRelease {
            tag: format!("v1.{release}.0"),
            published_at: member.released_on(release).moment(),
            notes: format!("Fixes #{}.", member.dice.roll(("notes", release), 900)),
        });
    let mut learned = vec![
        Learned::Repository(member.repository.clone(), repository),
        Learned::Releases(member.repository.clone(), releases.collect()),
    ];
    learned.extend(member.package.clone().map(|package| {
        let facts = PackageFacts {
            version: Some(format!("1.{newest}.0")),
            published_at: released_at,
            description: description.clone(),
            licence,
            repository: Some(member.repository.clone()),
            ..PackageFacts::default()
        };
        Learned::Package(package, facts)
    }));
    learned
}

/// Every signal on every day, which is more than a census's request budget usually allows.
fn readings(member: &Member, days: &RangeInclusive<Day>) -> Vec<Learned> {
    let (dice, first, last) = (member.dice, days.start().0, days.end().0);
    let reading = |subject: &Subject, signal, source, figures: Vec<(i32, u64)>| {
        let figures = figures.into_iter().map(|(day, value)| (Day(day).date(), Some(value)));
        Learned::Reading(Reading {
            subject: subject.clone(),
            signal,
            source,
            query: subject.to_string(),
            day: Day(last).date(),
            measure: Measure::Days(figures.collect()),
        })
    };
    let counter = |subject: &Subject, signal, least| {
        let start = dice.long_tail("fame", least);
        let figures = (first..=last).map(|day| (day, start + start * day as u64 / 200));
        reading(subject, signal, Source::Github, figures.collect())
    };
    let repository = Subject::from(&member.repository);
    let mut learned = vec![
        counter(&repository, Signal::Stars, 5),
        counter(&repository, Signal::Forks, 1),
        counter(&repository, Signal::Watchers, 1),
        counter(&repository, Signal::OpenIssues, 1),
        counter(&repository, Signal::Commits30d, 2),
    ];
    if let Some(package) = &member.package {
        let source = match package.registry() {
            Registry::Npm => Source::NpmDownloads,
            Registry::Pypi => Source::Clickpy,
        };
        let since = if first == 0 { -EARLIER_DOWNLOAD_DAYS } else { first - 1 };
        let downloads = |day| member.daily_downloads * (70 + dice.roll(day, 60) as u64) / 100;
        let figures = (since..last).map(|day| (day, downloads(day))).collect();
        let package = Subject::from(package);
        learned.push(reading(&package, Signal::Downloads, source, figures));
        learned.push(counter(&package, Signal::ConfigCount, 1));
        learned.push(counter(&package, Signal::ConfigCountBroad, 3));
    }
    learned
}
