//! What the store keeps of outside services' answers.

use jiff::civil::{Date, date};
use tooltally_census::store::{CodeFile, Learned, Store};
use tooltally_census::{
    ConfigUse, Listing, ListingSource, Measure, PackageFacts, Reading, ReadingState,
    RepositoryFacts, RepositoryId, RepositoryRelease, Series, Signal, Source, Subject,
};

fn day(number: i8) -> Date {
    date(2027, 1, number)
}

fn read(store: &Store, source: Source, on: i8, measure: Measure) -> Series {
    let subject: Subject = "pypi:tides".parse().unwrap();
    let (signal, query) = (Signal::Downloads, "tides".into());
    let reading =
        Reading { subject: subject.clone(), signal, source, query, day: day(on), measure };
    store.learn(&[Learned::Reading(reading)]).unwrap();
    let [series] = store.series(&subject, Date::MIN).unwrap().try_into().unwrap();
    series
}

fn days(counts: &[(i8, Option<u64>)]) -> Measure {
    Measure::Days(counts.iter().map(|&(on, count)| (day(on), count)).collect())
}

fn figures(series: &Series) -> Vec<(i8, u64)> {
    series.points.iter().map(|point| (point.day.day(), point.value)).collect()
}

#[test]
fn the_last_figure_outlasts_a_failure_but_not_an_absence() {
    let store = Store::in_memory().unwrap();
    read(&store, Source::Clickpy, 2, days(&[(1, Some(7))]));
    let failed = read(&store, Source::Pypistats, 3, Measure::Failed("down".into()));
    assert_eq!((failed.state, failed.cause.as_deref()), (ReadingState::Failed, Some("down")));
    assert_eq!((failed.source, failed.last.unwrap().day), (Source::Clickpy, day(1)));
    assert_eq!(read(&store, Source::Clickpy, 4, Measure::NotFound).last, None);
    assert_eq!(read(&store, Source::Clickpy, 5, Measure::Failed("down".into())).last, None);
}

#[test]
fn two_sources_are_never_joined_and_neither_is_lost() {
    let store = Store::in_memory().unwrap();
    read(&store, Source::Clickpy, 2, days(&[(1, Some(7))]));
    assert_eq!(figures(&read(&store, Source::Pypistats, 3, days(&[(2, Some(5))]))), [(2, 5)]);
    let resumed = read(&store, Source::Clickpy, 4, days(&[(3, Some(9))]));
    assert_eq!(figures(&resumed), [(1, 7), (3, 9)]);
}

#[test]
fn refetched_days_fill_holes_and_never_open_them() {
    let store = Store::in_memory().unwrap();
    read(&store, Source::Clickpy, 4, days(&[(1, Some(7)), (2, None), (3, Some(0))]));
    let again = read(&store, Source::Clickpy, 5, days(&[(1, None), (2, Some(8)), (3, None)]));
    assert_eq!(figures(&again), [(1, 7), (2, 8)]);
    assert_eq!(figures(&read(&store, Source::Clickpy, 5, days(&[(2, Some(0))]))), [(1, 7), (2, 8)]);
    assert_eq!(store.weekly_downloads(day(5)).unwrap().into_values().collect::<Vec<_>>(), [15]);
    assert!(store.weekly_downloads(date(2027, 3, 1)).unwrap().is_empty());
}

#[test]
fn only_listings_that_a_crawl_did_not_see_are_removed() {
    let store = Store::in_memory().unwrap();
    let [then, now] = ["2027-01-01T00:00Z", "2027-01-02T00:00Z"].map(|at| at.parse().unwrap());
    let [kept, gone] = ["a/kept", "a/gone"].map(|name| Listing::new(ListingSource::Github, name));
    let other = Listing::new(ListingSource::Npm, "other");
    store.record_listings(&[kept.clone(), gone, other.clone()], then).unwrap();
    store.record_listings(std::slice::from_ref(&kept), now).unwrap();
    assert_eq!(store.listings_seen(ListingSource::Github, now).unwrap(), 1);
    assert_eq!(store.remove_unseen_listings(ListingSource::Github, now).unwrap(), 1);
    assert_eq!(store.listings().unwrap(), [kept, other]);
}

#[test]
fn facts_texts_and_releases_come_back() {
    let store = Store::in_memory().unwrap();
    let home: RepositoryId = "acme/tides".parse().unwrap();
    let starts = vec!["npm:tides".parse().unwrap()];
    let release = |tag: &str, at: &str| RepositoryRelease {
        tag: tag.into(),
        published_at: at.parse().unwrap(),
        notes: String::new(),
    };
    let moved = RepositoryFacts { renamed_to: "b/c".parse().ok(), ..RepositoryFacts::default() };
    let skill = |on| Learned::SkillText { blob: "1".into(), day: day(on), text: "Do it.".into() };
    let batch = [
        Learned::Package("pypi:tides".parse().unwrap(), PackageFacts::default()),
        Learned::Repository(home.clone(), moved.clone()),
        Learned::Readme { subject: (&home).into(), text: "# Tides".into(), starts: starts.clone() },
        Learned::Releases(home.clone(), vec![release("v1", "2026-01-01T00:00Z")]),
        Learned::Releases(home.clone(), vec![release("v2", "2026-02-01T00:00Z")]),
        skill(1),
        skill(2),
        Learned::SkillPaths(home.clone(), vec![("a/SKILL.md".into(), "1".into())]),
    ];
    store.learn(&batch).unwrap();
    let background = store.background().unwrap();
    assert_eq!(background.packages.len(), 1);
    assert_eq!(background.repositories[&home].starts.clone().unwrap(), starts);
    assert_eq!(background.repositories[&home].renamed_to, moved.renamed_to);
    assert_eq!(store.readme(&(&home).into()).unwrap().unwrap(), "# Tides");
    assert_eq!(store.readme_digests().unwrap().len(), 1);
    let tags: Vec<_> = store.releases(&home).unwrap().into_iter().map(|r| r.tag).collect();
    assert_eq!(tags, ["v2", "v1"]);
    assert_eq!(store.skill_files(&home).unwrap()[0].first_seen, day(1));
    assert_eq!(store.skill_file_arrivals().unwrap(), [(day(1), 1)].into());
    assert_eq!(store.skill_repositories().unwrap(), [home]);
}

#[test]
fn config_files_count_by_repository_owner_and_content() {
    let store = Store::in_memory().unwrap();
    let file = |repository_number, owner_number, path: &str, blob: &str| {
        let (repository, path, blob) = ("a/b".parse().unwrap(), path.into(), blob.into());
        Learned::ConfigFile(CodeFile { repository, repository_number, owner_number, path, blob }, 1)
    };
    let server = "npm:tides".parse::<tooltally_census::ServerId>().unwrap();
    let template = Learned::ConfigBlob("t".into(), vec![server.clone()]);
    let files = [file(1, 1, "a", "t"), file(1, 1, "b", "t"), file(2, 1, "a", "t")];
    store.learn(&files).unwrap();
    store.learn(&[file(3, 2, "a", "t"), file(4, 2, "a", "unread"), template]).unwrap();
    let (uses, coverage) = store.config_uses().unwrap();
    assert_eq!(uses[&server], ConfigUse { repositories: 3, owners: 2, distinct_files: 1 });
    assert_eq!((coverage.listed, coverage.read), (5, 4));
    assert_eq!(store.unread_config_files("", 9).unwrap()[0].blob, "unread");
    store.forget_config_files_before(2).unwrap();
    assert!(store.config_uses().unwrap().0.is_empty());
}
