//! The lines and rankings of products and libraries.

use std::collections::BTreeMap;

use tooltally_scoring::growth::{MomentumBasis, momentum};
use tooltally_scoring::{self as scoring, Formula, Pulse};

use super::figures::{Figures, Readings, look_back};
use super::rankings::{Contender, place};
use super::trends::{Week, Weekly};
use crate::records::{Derived, Figure, LibraryRecord, ProductRecord, Rankings, Signals};
use crate::report::{error::Result, text_rules};
use crate::{Library, Product, Signal, Subject, store::Store};

const LIBRARY_FIGURES: [Figure; 7] = [
    Figure::Read(Signal::Dependents),
    Figure::Derived(Derived::DependentsDelta),
    Figure::Read(Signal::Stars),
    Figure::Derived(Derived::StarsDelta),
    Figure::Read(Signal::Forks),
    Figure::Read(Signal::Watchers),
    Figure::Read(Signal::OpenIssues),
];

/// Whether a figure is about servers' configs or libraries' dependents, which products lack.
fn is_from_code_search(figure: Figure) -> bool {
    use {Derived::*, Signal::*};
    match figure {
        Figure::Read(signal) => matches!(signal, ConfigCount | ConfigCountBroad | Dependents),
        Figure::Derived(figure) => matches!(
            figure,
            ConfigCountDelta | DependentsDelta | ConfigRepositories | ConfigOwners | ConfigFiles
        ),
    }
}

pub(super) fn subjects(product: &Product) -> impl Iterator<Item = Subject> {
    let repositories = product.github.iter().map(Subject::from);
    product.packages().map(Subject::from).chain(repositories).chain([product.subject()])
}

pub(super) fn pulse(signals: &Signals) -> (Pulse, Option<MomentumBasis>) {
    let momentum = momentum(
        signals.get(Derived::Growth30d),
        signals.get(Derived::StarsGrowth30d),
        signals.get(Derived::WikipediaGrowth30d),
    );
    let pulse = Pulse {
        downloads_7d: signals.count(Derived::Downloads7d),
        vscode_installs: signals.count(Signal::VscodeInstalls),
        openvsx_downloads: signals.count(Signal::OpenvsxDownloads),
        jetbrains_downloads: signals.count(Signal::JetbrainsDownloads),
        homebrew_30d: signals.count(Signal::Homebrew30d),
        docker_pulls: signals.count(Signal::DockerPulls),
        wordpress_installs: signals.count(Signal::WordpressInstalls),
        appstore_ratings: signals.count(Signal::AppstoreRatings),
        site_rank: signals.count(Signal::SiteRank),
        stars: signals.count(Signal::Stars),
        wikipedia_30d: signals.count(Derived::Wikipedia30d),
        hn_30d: signals.count(Derived::Hn30d),
        growth_30d: momentum.map(|(growth, _)| growth),
    };
    (pulse, momentum.map(|(_, basis)| basis))
}

pub(super) fn library(signals: &Signals) -> scoring::Library {
    scoring::Library {
        dependents: signals.count(Signal::Dependents),
        stars: signals.count(Signal::Stars),
        stars_delta: signals.delta(Derived::StarsDelta),
        forks: signals.count(Signal::Forks),
    }
}

pub(super) fn products(
    store: &Store,
    products: &[Product],
    rankings: &mut Rankings,
) -> Result<Vec<ProductRecord>> {
    let today = rankings.version;
    let by_id: BTreeMap<_, _> = products.iter().map(|product| (product.id(), product)).collect();
    let mut lines = Vec::new();
    for (id, product) in by_id {
        let mut readings = Readings::load(store, subjects(product), look_back(today))?;
        readings.series.retain(|series| !is_from_code_search(series.signal.into()));
        let usual = Figure::all().filter(|&figure| !is_from_code_search(figure));
        let Figures { signals, provenance } = Figures::new(&readings, usual, today);
        lines.push(ProductRecord {
            id,
            name: product.name.clone(),
            category: product.category.clone(),
            repositories: product.github.clone(),
            packages: product.packages().cloned().collect(),
            facts: product.facts.clone(),
            momentum_basis: pulse(&signals).1.map(|basis| basis.to_string()),
            signals,
            provenance,
            scores: BTreeMap::new(),
        });
    }
    let contenders = lines.iter_mut().map(|ProductRecord { id, signals, scores, .. }| Contender {
        id,
        inputs: pulse(signals).0,
        competes: true,
        scores,
    });
    place("products", Formula::Pulse, Pulse::score, contenders, rankings);
    Ok(lines)
}

pub(super) fn libraries(
    store: &Store,
    libraries: &[Library],
    rankings: &mut Rankings,
) -> Result<Vec<LibraryRecord>> {
    let today = rankings.version;
    let id = |l: &Library| format!("{}/{}", l.repository.owner(), l.repository.name());
    let by_id: BTreeMap<_, _> = libraries.iter().map(|library| (id(library), library)).collect();
    let mut lines = Vec::new();
    let (mut dependents, mut stars) = (Vec::new(), Vec::new());
    for (id, library) in &by_id {
        let repository = &library.repository;
        let readings = Readings::load(store, [repository.into()], look_back(today))?;
        dependents.push((id.as_str(), Week::new(&readings, Signal::Dependents, None, today)));
        stars.push((id.as_str(), Week::new(&readings, Signal::Stars, None, today)));
        let Figures { signals, provenance } = Figures::new(&readings, LIBRARY_FIGURES, today);
        let facts = store.repository_facts(repository)?.unwrap_or_default();
        lines.push(LibraryRecord {
            id: id.clone(),
            repository: repository.clone(),
            skill_files: text_rules::scan_skills(store.skill_files(repository)?),
            skills: library.holds_skills(),
            description: facts.description,
            licence: facts.licence,
            signals,
            provenance,
            scores: BTreeMap::new(),
        });
    }
    let dependents = Weekly::new(dependents);
    rankings.trends.push(dependents.list("libraries", Signal::Dependents));
    rankings.trends.push(Weekly::new(stars).list("libraries", Signal::Stars));
    let contenders = lines.iter_mut().map(|LibraryRecord { id, signals, scores, .. }| Contender {
        id,
        inputs: library(signals),
        competes: true,
        scores,
    });
    place("libraries", Formula::Library, scoring::Library::score, contenders, rankings);
    for (line, id) in lines.iter_mut().zip(by_id.keys()) {
        dependents.note(id, Derived::DependentsDelta, &mut line.signals, &mut line.provenance);
    }
    Ok(lines)
}
