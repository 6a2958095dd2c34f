use tooltally_census::store::Learned;
use tooltally_census::{Listing, ListingSource, Measure, Reading, Signal, Source, utc_day};

use super::*;

#[test]
fn forgetting_takes_later_figures_listings_and_bookmarks_back() {
    let store = Store::in_memory().unwrap();
    let stars = |subject: &str, day, count| {
        let (subject, query, day) = (subject.parse().unwrap(), String::new(), utc_day(at(day)));
        let (signal, source, measure) = (Signal::Stars, Source::Github, Measure::Value(count));
        Learned::Reading(Reading { subject, signal, source, query, day, measure })
    };
    store
        .learn(&[stars("npm:old", 0, 5), stars("npm:old", 400, 9), stars("npm:new", 400, 1)])
        .unwrap();
    store.record_listings(&[Listing::new(ListingSource::Npm, "old")], at(400)).unwrap();
    for day in [0, 400] {
        store.set_bookmark(&format!("crawl of day {day}"), &json!({"last_full": at(day)})).unwrap();
    }
    assert_eq!(store.latest_day().unwrap(), Some(utc_day(at(400))));

    store.forget_after(utc_day(at(3))).unwrap();
    assert_eq!(store.latest_day().unwrap(), Some(utc_day(at(3))));
    let series = store.series_of(Signal::Stars, jiff::civil::Date::MIN).unwrap();
    let figures: Vec<_> =
        series.values().flat_map(|series| &series.points).map(|p| p.value).collect();
    assert_eq!((series.len(), figures, store.listings().unwrap().len()), (1, vec![5], 1));
    let is_kept = |day| {
        store.bookmark::<serde_json::Value>(&format!("crawl of day {day}")).unwrap().is_some()
    };
    assert_eq!([0, 400].map(is_kept), [true, false]);
}
