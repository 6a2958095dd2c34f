use proptest::prelude::*;
use serde_json::json;
use tooltally_scoring::*;

use crate::{corpus, seeded};

#[track_caller]
fn assert_close(score: Score, expected: f64) {
    assert!((score.value().unwrap() - expected).abs() < 1e-9, "expected {expected}, got {score}");
}

fn scaled(score: &Score, term: &str) -> f64 {
    score.terms().find(|other| other.name == term).unwrap().scaled.unwrap()
}

#[test]
#[ignore = "needs TOOLTALLY_CORPUS"]
fn corpus_every_published_score_is_reproduced_to_its_printed_precision() {
    for (formula, rows) in [(Formula::Usage, 10), (Formula::Library, 6)] {
        let file = corpus::read(&format!("published-scores/{formula}.csv"));
        assert_eq!(file.lines().count(), rows + 1);
        for line in file.lines().skip(1) {
            let cells: Vec<_> = line.split(',').collect();
            let [_, inputs @ .., published] = &cells[..] else { panic!("{line}") };
            let row: Vec<_> = inputs.iter().map(|cell| Some(cell.parse().unwrap())).collect();
            let score = formula.score_row(&row, Weights::standard()).unwrap();
            assert_eq!(format!("{:.3}", score.value().unwrap()), *published, "{line}");
        }
    }
}

#[test]
fn a_product_known_only_by_its_stars_keeps_64_percent() {
    let score = Pulse { stars: Some(20_000), ..Pulse::default() }.score();
    let community = scaled(&score, "community");
    assert_close(score, 0.64 * community);
}

#[test]
fn all_four_components_are_not_discounted() {
    let product = Pulse {
        downloads_7d: Some(30_000_000),
        stars: Some(1_000),
        wikipedia_30d: Some(100_000),
        hn_30d: Some(5),
        growth_30d: Some(0.0),
        ..Pulse::default()
    };
    assert_eq!(product.score().coverage(), Some(1.0));
    assert_close(product.score(), 0.45 * 100.0 + 0.2 * 0.0 + 0.2 * 50.0 + 0.15 * 50.0);
}

#[test]
fn each_pulse_signal_runs_between_its_published_ends() {
    let ends = [
        ("downloads_7d", 1_000, 30_000_000),
        ("vscode_installs", 10_000, 100_000_000),
        ("openvsx_downloads", 50_000, 200_000_000),
        ("jetbrains_downloads", 10_000, 100_000_000),
        ("homebrew_30d", 100, 100_000),
        ("docker_pulls", 100_000, 500_000_000),
        ("wordpress_installs", 1_000, 1_000_000),
        ("appstore_ratings", 1_000, 5_000_000),
        ("site_rank", 1_000_000, 1_000),
        ("stars", 1_000, 250_000),
        ("wikipedia_30d", 500, 100_000),
        ("hn_30d", 5, 3_000),
    ];
    for (name, zero, full) in ends {
        let points = |value: u64| {
            let score =
                Formula::Pulse.score_from(json!({ name: value }), Weights::standard()).unwrap();
            score.terms().find_map(|term| term.scaled).unwrap()
        };
        assert_eq!((points(zero), points(full)), (0.0, 100.0), "{name}");
        assert!((points((zero * full).isqrt()) - 50.0).abs() < 0.1, "{name}");
    }
}

#[test]
fn momentum_runs_from_a_halving_to_a_doubling() {
    let momentum = |growth| {
        scaled(&Pulse { growth_30d: Some(growth), ..Pulse::default() }.score(), "momentum")
    };
    assert_eq!([-1.0, -0.5, 0.0, 1.0, 40.0].map(momentum), [0.0, 0.0, 50.0, 100.0, 100.0]);
    assert!((momentum(0.25) - (50.0 + 50.0 * 1.25_f64.log2())).abs() < 1e-9);
}

#[test]
fn adoption_takes_the_best_channel() {
    let product = Pulse { downloads_7d: Some(0), homebrew_30d: Some(100_000), ..Pulse::default() };
    assert_eq!(scaled(&product.score(), "adoption"), 100.0);
}

#[test]
fn missing_is_not_zero() {
    let with = |wikipedia_30d| Pulse { hn_30d: Some(3_000), wikipedia_30d, ..Pulse::default() };
    assert_eq!(
        [None, Some(0)].map(|views| scaled(&with(views).score(), "attention")),
        [100.0, 50.0]
    );
    for &formula in Formula::ALL.iter().filter(|&&formula| formula != Formula::Benchmark) {
        assert_eq!(formula.blank(Weights::standard()).value(), None, "{formula}");
    }
    assert_close(Usage { config_count: Some(0), downloads_30d: None }.score(), 0.0);
}

#[test]
fn the_star_proxy_floors_and_lost_stars_count_as_none() {
    let proxy = |count| {
        scaled(&Usage { config_count: Some(count), downloads_30d: None }.score(), "star_proxy")
    };
    assert_eq!([9, 10, 19].map(proxy), [0.0, 1_f64.ln_1p(), 1_f64.ln_1p()]);
    assert_close(Library { stars_delta: Some(-40), ..Library::default() }.score(), 0.0);
}

#[test]
fn the_benchmark_and_repository_have_their_published_weights() {
    let weights = |formula: Formula| {
        formula.blank(Weights::standard()).terms().map(|term| term.weight).collect::<Vec<_>>()
    };
    assert_eq!(weights(Formula::Benchmark), [0.2, 0.2, 0.25, 0.15, 0.1, 0.1]);
    assert_eq!(weights(Formula::Repository), [0.35, 0.25, 0.25, 0.15]);
    assert_close(Benchmark::default().score(), 40.0);
}

#[test]
fn a_skipped_probe_lies_between_a_failure_and_a_pass_and_our_trouble_fails_nothing() {
    use ProbeResult::*;
    let order = [InstallFailed, DidNotStart, Inconclusive, Skipped, NeedsConfig, Listed];
    let scores = order.map(|result| Benchmark::from_probe(result).score().value().unwrap());
    assert!(scores.is_sorted_by(|a, b| a < b), "{scores:?}");
    assert_eq!(Benchmark::from_probe(Inconclusive).score(), Benchmark::default().score());
}

#[test]
fn bad_weights_are_refused() {
    let error = |text: &str| toml::from_str::<Weights>(text).unwrap_err().message().to_owned();
    assert_eq!(error("pulse.adoption = -1"), "-1 is not a number from 0 to 1000");
    assert_eq!(error("pulse.coverage_floor = nan"), "NaN is not a number from 0 to 100");
    assert!(error("pulse.stars = { zero = 0, full = 9 }").contains("two different positive ends"));
    assert!(error("pulse.stars = { zero = 9, full = 9 }").contains("two different positive ends"));
    assert!(error("pulse.adopton = 1").contains("unknown field `adopton`"));
    let idle = "usage = { config_count = 0, downloads_30d = 0, star_proxy = 0 }";
    assert_eq!(
        toml::from_str::<Weights>(idle).unwrap().check(),
        Err(WeightsError::AllZero(Formula::Usage))
    );
}

#[test]
fn the_working_reads_as_a_table() {
    let product = Pulse {
        downloads_7d: Some(90_000),
        docker_pulls: Some(4_000_000),
        stars: Some(12_000),
        ..Pulse::default()
    };
    insta::assert_snapshot!(product.score());
}

fn value(kind: Kind) -> BoxedStrategy<f64> {
    let count = || {
        (0.0..60.0_f64, any::<bool>())
            .prop_map(|(bits, small)| (bits / if small { 3.0 } else { 1.0 }).exp2().floor() - 1.0)
    };
    match kind {
        Kind::Count => count().boxed(),
        Kind::Rank => count().prop_map(|count| count + 1.0).boxed(),
        Kind::Delta => count().prop_map(|count| count - 50.0).boxed(),
        Kind::Growth => prop_oneof![-1.0..3.0, Just(-1.0), Just(f64::MAX)].boxed(),
        Kind::Part => (0.0..=100.0).boxed(),
        Kind::Flag => any::<bool>().prop_map(f64::from).boxed(),
    }
}

fn row(formula: Formula) -> impl Strategy<Value = Vec<Option<f64>>> {
    formula
        .columns()
        .iter()
        .map(|column| proptest::option::of(value(column.kind)))
        .collect::<Vec<_>>()
}

fn formula_and_rows() -> impl Strategy<Value = (Formula, Vec<Option<f64>>, Vec<Option<f64>>)> {
    proptest::sample::select(Formula::ALL)
        .prop_flat_map(|formula| (Just(formula), row(formula), row(formula)))
}

/// The defaults with every weight replaced, by extremes too.
fn weights() -> impl Strategy<Value = Weights> {
    let weight = prop_oneof![4 => 0.0..1.0, 1 => Just(0.0), 1 => Just(1000.0), 1 => Just(5e-324)];
    proptest::collection::vec(weight, 30).prop_map(|mut numbers| {
        let mut file = json!({});
        for &formula in Formula::ALL {
            for (term, _) in method::of(formula, Weights::standard()).terms {
                file[formula.as_str()][term] = numbers.pop().into();
            }
        }
        serde_json::from_value(file).unwrap()
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn scores_stay_in_range_and_equal_their_working((formula, row, _) in formula_and_rows(), weights in weights()) {
        let score = formula.score_row(&row, &weights).unwrap();
        let ceiling = if matches!(formula, Formula::Usage | Formula::Library) { f64::MAX } else { 100.0 };
        let value = score.value().unwrap_or(0.0);
        prop_assert!((0.0..=ceiling).contains(&value), "{score}");
        let sum: f64 = score.terms().map(|term| term.contribution).sum();
        prop_assert!((sum - value).abs() < 1e-6, "{score}");
    }

    #[test]
    fn more_of_a_good_signal_never_lowers_a_score((formula, row, other) in formula_and_rows(), weights in weights()) {
        let score = |row: &[_]| formula.score_row(row, &weights).unwrap().value().unwrap_or(0.0);
        for (at, column) in formula.columns().iter().enumerate() {
            let (Some(a), Some(b)) = (row[at], other[at]) else { continue };
            let less_is_better = column.name.starts_with("days_since") || ["site_rank", "archived"].contains(&column.name);
            let mut better = row.clone();
            better[at] = Some(if less_is_better { a.min(b) } else { a.max(b) });
            prop_assert!(score(&better) >= score(&row) - 1e-9, "{}", column.name);
        }
    }

    #[test]
    fn any_number_is_scored_or_refused(formula in proptest::sample::select(Formula::ALL), number in proptest::num::f64::ANY, at in 0..13_usize) {
        let mut row = vec![None; at];
        row.push(Some(number));
        if let Ok(score) = formula.score_row(&row, Weights::standard()) {
            prop_assert!(score.value().is_none_or(|value| value.is_finite() && value >= 0.0));
        }
        let direct = Pulse { growth_30d: Some(number), ..Pulse::default() }.score();
        prop_assert!(direct.value().is_none_or(|value| (0.0..=100.0).contains(&value)));
    }

    #[test]
    fn a_ranking_is_the_same_in_any_order(
        (rows, shuffled) in proptest::collection::vec(proptest::option::of(0..4_u8), 0..20)
            .prop_map(|scores| scores.into_iter().zip(0..).collect::<Vec<(_, u32)>>())
            .prop_flat_map(|rows| (Just(rows.clone()), Just(rows).prop_shuffle()))
    ) {
        let ranking = |rows| rank(rows, |row: &(Option<u8>, u32)| (row.0.map(f64::from), &row.1));
        prop_assert_eq!(ranking(rows), ranking(shuffled));
    }
}
