use tooltally_census::store::{Learned, Probed};
use tooltally_census::{Family, Listing, ListingSource, Measure, Reading, Signal, Source, utc_day};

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

#[test]
fn a_failing_server_gets_its_last_list_back() {
    let (store, server) = (Store::in_memory().unwrap(), id("npm:tides"));
    let crashed = Observation::new(Reason::Crashed);
    for (day, observation) in [(0, listing(&["high"])), (1, crashed), (400, listing(&["low"]))] {
        let families = vec![Family::Nightly];
        let probed = Probed { server: server.clone(), families, observed_at: at(day), observation };
        store.record(store.begin_night(at(day), &[]).unwrap(), &[probed]).unwrap();
    }
    store.forget_after(utc_day(at(3))).unwrap();
    let latest = store.latest(&server).unwrap().unwrap();
    assert_eq!(latest.attempt().observation.reason, Reason::Crashed);
    assert_eq!(store.tool_list(latest.listed().unwrap().tools.unwrap()).unwrap(), tools(&["high"]));
}
