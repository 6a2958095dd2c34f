use proptest::prelude::*;
use tooltally_scoring::growth::*;

use crate::{corpus, seeded};

const MONDAY: Day = Day(jiff::civil::date(2026, 10, 5));

fn flow(counts: &[u64]) -> Flow {
    Flow::new(MONDAY, counts.iter().copied().map(Some))
}

/// Weeks from Monday, with weekends at a fifth of the working days.
fn weeks(levels: &[u64]) -> Vec<u64> {
    levels.iter().flat_map(|&level| [level; 5].into_iter().chain([level / 5; 2])).collect()
}

fn fraction(counts: &[u64], days: u32) -> Result<f64, Withheld> {
    flow(counts).growth(days).map(|change| change.fraction().unwrap())
}

#[test]
fn a_product_of_three_weeks_has_a_weekly_change_and_no_monthly_one() {
    let counts = [vec![0; 63], weeks(&[100, 200, 300])].concat();
    assert_eq!(fraction(&counts, 7), Ok(0.5));
    assert_eq!(fraction(&counts, 30), Err(Withheld::TooShort));
    assert_eq!(flow(&counts).steps(), []);
    assert_eq!(flow(&counts).total(30).unwrap().missing_days, 0);
}

#[test]
fn a_step_up_or_down_withholds_growth_and_says_when() {
    for (before, after) in [(1000, 10_000), (10_000, 1000), (1000, 3500), (3500, 1000)] {
        let counts = weeks(&[&[before; 7][..], &[after; 3]].concat());
        let Err(Withheld::Step(step)) = fraction(&counts, 30) else {
            panic!("{before} to {after}")
        };
        assert_eq!((step.day, step.factor), (MONDAY.plus(49), after as f64 / before as f64));
        assert_eq!(fraction(&counts, 7), Ok(0.0), "the step is before both weeks");
        assert!(flow(&counts).total(30).is_some());
    }
}

#[test]
fn a_step_in_midweek_is_dated_to_its_day() {
    for day in 42..49 {
        let mut counts = weeks(&[1000; 10]);
        counts[day..].iter_mut().for_each(|count| *count *= 8);
        let days: Vec<_> = flow(&counts).steps().iter().map(|step| step.day).collect();
        assert_eq!(days, [MONDAY.plus(day as i64)]);
    }
}

#[test]
fn a_step_in_the_last_week_withholds_the_weekly_figure() {
    let counts = weeks(&[1000, 1000, 1000, 1000, 9000]);
    assert!(matches!(fraction(&counts, 7), Err(Withheld::Step(_))));
}

#[test]
fn weekends_spikes_smaller_moves_and_steady_growth_are_not_steps() {
    let mut spike = weeks(&[1000; 10]);
    spike[58] *= 300;
    let compounding = |daily: f64| (0..70).map(|day| (50.0 * daily.powi(day)) as u64).collect();
    let series: [(_, Vec<u64>); 6] = [
        ("weekends", weeks(&[1000; 10])),
        ("spike", spike),
        ("a week's burst", weeks(&[1000, 1000, 1000, 1000, 1000, 1000, 9000, 1000, 1000, 1000])),
        ("threefold", weeks(&[&[1000; 7][..], &[3000; 3]].concat())),
        ("doubling weekly", compounding(1.104)),
        ("fivefold weekly", compounding(1.26)),
    ];
    for (name, counts) in series {
        assert_eq!(flow(&counts).steps(), [], "{name}");
        assert!(fraction(&counts, 30).is_ok(), "{name}");
    }
}

#[test]
fn even_a_small_fall_across_the_pypi_recount_is_withheld() {
    let counts = [[1000; 50].as_slice(), &[700; 20]].concat();
    let pypi =
        Flow::new(PYPI_RECOUNT.plus(-50), counts.into_iter().map(Some)).recounted_on(PYPI_RECOUNT);
    let withheld = pypi.growth(30).unwrap_err();
    assert_eq!(withheld.to_string(), "the source changed how it counts on 2026-08-24");
    assert_eq!(pypi.growth(7).unwrap().fraction(), Some(0.0));
    let npm = Flow::new(PYPI_RECOUNT.plus(-50), [Some(5); 70]);
    assert_eq!(Flow::sum([&npm, &pypi]).unwrap().growth(30), Err(withheld));
}

#[test]
fn a_lost_day_is_never_a_fall_or_a_rise() {
    for lost in 56..70 {
        let mut counts = weeks(&[1000; 10]);
        counts[lost] = 0;
        assert_eq!(fraction(&counts, 7), Ok(0.0), "day {lost}");
        let mut level = vec![1000; 70];
        level[lost] = 0;
        assert_eq!(fraction(&level, 30), Ok(0.0), "day {lost}");
    }
}

#[test]
fn too_many_lost_days_give_no_figure() {
    let mut counts = weeks(&[1000; 6]);
    counts[35..38].fill(0);
    assert_eq!(fraction(&counts, 7), Err(Withheld::MissingDays));
    assert_eq!(flow(&counts).total(7).unwrap().missing_days, 3);
}

#[test]
fn windows_end_before_unfinished_and_stalled_days() {
    for tail in [&[0][..], &[0, 0], &[300], &[400, 0], &[0; 10]] {
        let flow = flow(&[&weeks(&[1000; 5]), tail].concat());
        assert_eq!(flow.last_day(), Some(MONDAY.plus(34)), "{tail:?}");
        assert_eq!(flow.growth(7).unwrap().fraction(), Some(0.0), "{tail:?}");
    }
}

#[test]
fn the_zeros_of_a_quiet_package_are_real() {
    let sparse: Vec<_> = (0..70).map(|day| u64::from(day % 5 == 0)).collect();
    assert_eq!(flow(&sparse).total(30).unwrap().missing_days, 0);
    let office: Vec<_> = (0..70).map(|day| if day % 7 < 5 { 9 } else { 0 }).collect();
    assert_eq!(flow(&office).growth(7).unwrap().days_left_out, 0);
    assert_eq!(fraction(&[0; 70], 7), Err(Withheld::NoBaseline));
}

#[test]
#[ignore = "needs TOOLTALLY_CORPUS"]
fn corpus_real_outages_at_npm_stay_out_of_growth() {
    let file = corpus::read("responses/npm-downloads/range-with-outage-days-reshaped.json");
    let range: serde_json::Value = serde_json::from_str(&file).unwrap();
    let counts: Vec<_> = range["downloads"]
        .as_array()
        .unwrap()
        .iter()
        .map(|day| day["downloads"].as_u64())
        .collect();
    let until = |end: usize| Flow::new(Day::from_ymd(2026, 8, 10), counts[..end].iter().copied());
    let lost: Vec<_> = until(counts.len())
        .days()
        .filter(|day| day.1.is_none())
        .map(|day| day.0.to_string())
        .collect();
    assert_eq!(lost, ["2026-08-14", "2026-09-02", "2026-09-03", "2026-09-07", "2026-09-08"]);
    for end in 16..=counts.len() {
        match until(end).growth(7) {
            Ok(change) => assert!(change.fraction().unwrap().abs() < 0.15, "{change:?}"),
            Err(withheld) => assert_eq!(withheld, Withheld::MissingDays),
        }
    }
}

#[test]
fn a_counter_bridges_a_missed_day_but_not_a_long_gap() {
    let change = |days_ago: &[i64]| {
        Counter::new(days_ago.iter().map(|&ago| (MONDAY.plus(-ago), (500 - ago) as u64))).change(7)
    };
    assert_eq!(change(&[0, 7]).unwrap().delta(), 7);
    assert_eq!(change(&[0, 8]).unwrap().first_day, MONDAY.plus(-8));
    assert_eq!(change(&[0, 20]), Err(Withheld::MissingDays));
    assert_eq!(change(&[0, 6]), Err(Withheld::TooShort));
    assert_eq!(Counter::new([(MONDAY, 9), (MONDAY.plus(7), 4)]).change(7).unwrap().delta(), -5);
}

#[test]
fn momentum_falls_back_from_downloads_to_stars_to_wikipedia() {
    assert_eq!(momentum(Some(0.0), Some(0.2), Some(0.3)), Some((0.0, MomentumBasis::Downloads)));
    assert_eq!(momentum(None, None, Some(0.3)), Some((0.3, MomentumBasis::Wikipedia)));
    assert_eq!(momentum(None, None, None), None);
}

/// Runs of noisy days at very different levels, with zeros and gaps.
fn series() -> impl Strategy<Value = Vec<Option<u64>>> {
    let day = prop_oneof![20 => (8..13_u64).prop_map(Some), 1 => Just(Some(0)), 1 => Just(None)];
    let run =
        (proptest::sample::select(&[0, 1, 2, 10, 300][..]), proptest::collection::vec(day, 1..45));
    proptest::collection::vec(run, 0..5).prop_map(|runs| {
        runs.into_iter()
            .flat_map(|(level, days)| days.into_iter().map(move |day| Some(day? * level)))
            .collect()
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn scaling_a_series_changes_neither_growth_nor_steps(counts in series(), factor in 2..100_000_u64) {
        let scaled = Flow::new(MONDAY, counts.iter().map(|&count| Some(count? * factor)));
        let plain = Flow::new(MONDAY, counts);
        prop_assert_eq!(plain.steps(), scaled.steps());
        for days in [7, 30] {
            let growth = |flow: &Flow| flow.growth(days).map(|change| (change.fraction(), change.last_day));
            prop_assert_eq!(growth(&plain), growth(&scaled));
        }
    }

    #[test]
    fn any_series_gives_a_fraction_or_a_reason(
        counts in proptest::collection::vec(proptest::option::of(prop_oneof![Just(0), Just(u64::MAX), 0..9_u64]), 0..90),
        days in prop_oneof![0..40_u32, Just(u32::MAX)],
    ) {
        let flow = Flow::new(MONDAY, counts);
        let _ = (flow.total(days), Flow::sum([&flow, &flow]));
        if let Ok(change) = flow.growth(days) {
            prop_assert!(change.fraction().is_some_and(|growth| growth.is_finite() && growth >= -1.0));
        }
    }

    #[test]
    fn days_agree_with_their_dates(days in -700_000..2_900_000_i64) {
        let epoch = Day::from_ymd(1970, 1, 1);
        let Day(date) = epoch.plus(days);
        prop_assert_eq!(Day::from_ymd(date.year(), date.month(), date.day()).since(epoch), days);
    }
}

#[test]
fn zeros_that_go_on_are_real_although_the_first_were_stored_as_lost() {
    let after = |zeros| {
        let counts = [vec![Some(1000); 60], vec![None; 9], vec![Some(0); zeros]].concat();
        Flow::new(MONDAY, counts).total(7).unwrap().count
    };
    assert_eq!((after(3), after(9)), (7000, 0));
}
