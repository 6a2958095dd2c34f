//! Checks the newest rankings against their own inputs, and against the catalogue's lines.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Deserialize;
use serde_json::{Number, Value};
use tooltally_scoring::{Formula, Weights};

use super::Log;
use crate::files::{Census, DataFile};
use crate::records::{RankedEntry, Ranking, Rankings, Signals};

/// Logarithms differ in their last bits between platforms, and so may a JSON reader.
const SCORE_TOLERANCE: f64 = 1e-9;

/// The rank that a line of the catalogue says it has.
pub(super) struct Claim {
    pub file: DataFile,
    pub id: Rc<str>,
    pub rank: u32,
    pub score: Option<f64>,
    /// The line's figures, if the place is high enough to be published with its inputs.
    pub signals: Option<Signals>,
}

/// The claims, by formula.
pub(super) type Claims = BTreeMap<String, Vec<Claim>>;

pub(super) fn check(census: &Census, mut claims: Claims, log: &mut Log) {
    let manifest = census.manifest();
    let file = DataFile::Rankings(manifest.version);
    let hash = |file: DataFile| {
        let path = file.to_string();
        manifest.files.iter().find(|entry| entry.path == path).map(|entry| &entry.sha256)
    };
    if hash(DataFile::LatestRankings) != hash(file) {
        log.problem(DataFile::LatestRankings, format_args!("is not a copy of {file}"));
    }
    // Earlier days may have used formulas that this release lacks; only their hashes are checked.
    let Some(Rankings { version, rankings, .. }) = log.read(census.json(file)) else { return };
    log.expect(file, "version", version, manifest.version);
    for (formula, ranking) in &rankings {
        check_scores(file, formula, ranking, log);
        let mut claims = claims.remove(formula).unwrap_or_default();
        claims.sort_by_key(|claim| claim.rank);
        if check_order(formula, &claims, log) {
            check_top(file, formula, ranking, &claims, log);
        }
    }
    for formula in claims.keys() {
        log.problem(file, format_args!("lacks the {formula} ranking, which the catalogue has"));
    }
}

/// Recomputes each score from its published inputs and weights.
fn check_scores(file: DataFile, name: &str, ranking: &Ranking, log: &mut Log) {
    let Ok(formula) = name.parse::<Formula>() else {
        return log.problem(file, format_args!("{name}: this release has no such formula"));
    };
    let weights = match Weights::deserialize(Value::from_iter([(name, ranking.weights.clone())])) {
        Ok(weights) => weights,
        Err(error) => {
            return log.problem(file, format_args!("{name}: its weights cannot be used: {error}"));
        }
    };
    for RankedEntry { id, score, inputs, .. } in &ranking.entries {
        log.verdict.scores_recomputed += 1;
        let fault = match formula.score_from(inputs, &weights).map(|score| score.value()) {
            Ok(Some(found)) if (found - score).abs() <= SCORE_TOLERANCE => continue,
            Ok(Some(found)) => format!("its inputs give {found}"),
            Ok(None) => "its inputs give no score".to_owned(),
            Err(error) => format!("its inputs cannot be used: {error}"),
        };
        log.problem(file, format_args!("{name}: {id} has {score}, and {fault}"));
    }
}

/// Whether the ranks run from 1 with no gap or repeat, as the scores fall.
fn check_order(formula: &str, claims: &[Claim], log: &mut Log) -> bool {
    let mut above = f64::INFINITY;
    (1..).zip(claims).all(|(place, Claim { file, id, rank, score, .. })| {
        let fault = match *score {
            _ if *rank != place => format!("has rank {rank} in place {place}"),
            None => "has a rank and no score".to_owned(),
            Some(score) if score - above > SCORE_TOLERANCE => "is below a lower score".to_owned(),
            Some(score) => {
                above = score;
                return true;
            }
        };
        log.problem(file, format_args!("{formula}: {id} {fault}"));
        false
    })
}

fn check_top(file: DataFile, formula: &str, ranking: &Ranking, claims: &[Claim], log: &mut Log) {
    let Ranking { ranked, entries, .. } = ranking;
    log.expect(file, &format!("{formula}: the number ranked"), *ranked as usize, claims.len());
    let places = claims.len().min(Ranking::PLACES);
    log.expect(file, &format!("{formula}: the number of places"), entries.len(), places);
    for (entry, claim) in entries.iter().zip(claims) {
        if let Some(what) = difference(entry, claim) {
            let (id, lines) = (&entry.id, claim.file);
            log.problem(file, format_args!("{formula}: {id} has another {what} in {lines}"));
        }
    }
    for (above, below) in entries.iter().zip(entries.iter().skip(1)) {
        if above.inputs == below.inputs && above.id >= below.id {
            let (above, below) = (&above.id, &below.id);
            log.problem(file, format_args!("{formula}: {below} should come before {above}"));
        }
    }
}

/// The first thing on which a place and its line disagree.
fn difference<'a>(entry: &'a RankedEntry, claim: &Claim) -> Option<&'a str> {
    let is_close = |a: f64, b: f64| (a - b).abs() <= SCORE_TOLERANCE * a.abs().max(1.0);
    if (entry.rank, entry.id.as_str()) != (claim.rank, &*claim.id) {
        return Some("rank");
    }
    if !claim.score.is_some_and(|score| is_close(score, entry.score)) {
        return Some("score");
    }
    // A formula may use a fallback for a null figure, so only measured ones must agree.
    let figures = claim.signals.iter().flat_map(|signals| &signals.0);
    let mut measured = figures.filter_map(|(figure, value)| {
        Some((figure.as_str(), value.as_ref().and_then(Number::as_f64)?))
    });
    let (name, _) = measured.find(|&(name, value)| {
        let input = entry.inputs.get(name).and_then(|input| input.as_f64());
        input.is_some_and(|input| !is_close(input, value))
    })?;
    Some(name)
}
