//! Stores that earlier releases wrote, which every later one must open whole.
//!
//! When a format is added, keep a store of it with
//! `TOOLTALLY_KEEP_STORE=1 cargo test -p tooltally-census --test nights kept`. One that has been
//! released is never written again.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use jiff::civil::Date;
use rusqlite::Connection;
use serde::de::DeserializeOwned;
use tooltally_census::plan::{ResultsWriter, Shard};
use tooltally_census::store::{CodeFile, Learned, Lookup, LookupKind};
use tooltally_census::{
    ListedPackage, Listing, ListingSource, Measure, Product, Reading, ReadingState, RepositoryId,
    Signal, Source, Subject, report, utc_day,
};

use super::*;

const KEPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/nights/kept");
const SERVERS: [&str; 3] = ["npm:tides", "npm:broken", "https://moons.example/mcp"];

fn made<T: DeserializeOwned>(value: serde_json::Value) -> T {
    serde_json::from_value(value).unwrap()
}

fn repository() -> RepositoryId {
    "acme/tides".parse().unwrap()
}

fn subject() -> Subject {
    "npm:tides".parse().unwrap()
}

fn record_signals(store: &Store) {
    let (day, package) = (utc_day(at(0)), id("npm:tides").package().unwrap());
    let mut listed = Listing::new(ListingSource::Registry, "io.github.acme/tides");
    listed.packages.push(ListedPackage::new(package.clone()));
    store.record_listings(&[listed], at(0)).unwrap();
    store.set_bookmark("kept", &7).unwrap();
    let downloads = |query: &str, measure| {
        let (signal, source, query) = (Signal::Downloads, Source::NpmDownloads, query.into());
        Learned::Reading(Reading { subject: subject(), signal, source, query, day, measure })
    };
    let days = |count| Measure::Days(vec![(utc_day(at(-2)), Some(count)), (utc_day(at(-1)), None)]);
    let lookup = Lookup { checked: day, state: ReadingState::Value, tag: Some("etag".into()) };
    let (path, blob) = ("mcp.json".into(), "b10b".to_owned());
    let config =
        CodeFile { repository: repository(), repository_number: 1, owner_number: 2, path, blob };
    let learned = [
        downloads("old-name", days(5)),
        downloads("tides", days(70_000)),
        Learned::Lookup(LookupKind::Metadata, subject(), lookup),
        Learned::Package(package.clone(), made(json!({"version": "1.1.0", "licence": "MIT"}))),
        Learned::Repository(repository(), made(json!({"github_id": 1, "archived": true}))),
        Learned::Releases(
            repository(),
            made(json!([{"tag": "v1", "published_at": at(0), "notes": "é"}])),
        ),
        Learned::Incidents(
            "tides".into(),
            made(json!([{"id": "i", "name": "Down", "impact": "major", "started_at": at(0)}])),
        ),
        Learned::Readme { subject: subject(), text: "# Tides".into(), starts: vec![package] },
        Learned::SkillText { blob: "5c11".into(), day, text: "Read the tides.".into() },
        Learned::SkillPaths(repository(), vec![("SKILL.md".into(), "5c11".into())]),
        Learned::ConfigFile(config, 1),
        Learned::ConfigBlob("b10b".into(), vec![id("npm:tides")]),
    ];
    store.learn(&learned).unwrap();
}

/// A whole night that is published, then one of which half was merged.
fn record_nights(store: &Store, folder: &Path) {
    let seen = |job: &Job, day| match job.target.id().as_str() {
        "npm:broken" => {
            version("2.0.0", Observation::new(Reason::Crashed).with_detail("TypeError"))
        }
        "npm:tides" if day == 0 => version("1.0.0", listing(&["high", "low", "slack", "ebb"])),
        "npm:tides" => version("1.1.0", listing(&["high", "low", "slack", "ebb", "neap"])),
        _ => listing(&["phase"]),
    };
    for (day, shard) in [(0, Shard::WHOLE), (1, "0/2".parse().unwrap())] {
        let (plan, file) = (plan(day, SERVERS.map(tracked)), folder.join("results.jsonl"));
        store.save_plan(&plan).unwrap();
        let mut out = ResultsWriter::new(File::create(&file).unwrap(), &plan, shard).unwrap();
        for job in plan.shard(shard) {
            out.write(&result(job, seen(job, day))).unwrap();
        }
        assert_eq!(store.merge(&[file], Timestamp::MAX).unwrap().refusals, [""; 0]);
        if day == 0 {
            publish(store, 0, folder);
        }
    }
    store.record_backfill(&id("npm:tides"), at(1), &version("0.9.0", listing(&["high"]))).unwrap();
    let tools = json!([{"name": "mend", "file": "index.js", "line": 3}]);
    let source = json!({"version": "2.0.0", "tools": tools, "incomplete": true, "warnings": []});
    store.record_source(&id("npm:broken"), &made(source)).unwrap();
    publish(store, 9, folder);
    store.forget_after(utc_day(at(1))).unwrap();
}

fn publish(store: &Store, day: i64, folder: &Path) {
    let tracked = SERVERS.map(|server| server.parse().unwrap()).into();
    let options = report::Options { tracked, ..report::Options::new(at(day)) };
    report::publish(store, &options, &folder.join("public")).unwrap();
}

/// What the store's readers give.
fn contents(store: &Store) -> Vec<String> {
    let mut lines = Vec::new();
    macro_rules! read {
        ($($call:expr),* $(,)?) => { lines.extend([$(format!("{:?}", $call.unwrap())),*]) };
    }
    let product = Product { name: "Tides".into(), ..Product::default() };
    read!(
        store.listings(),
        store.bookmark::<u8>("kept"),
        store.series(&subject(), Date::MIN),
        store.lookups(LookupKind::Metadata),
        store.package_facts(),
        store.repository_facts(&repository()),
        store.releases(&repository()),
        store.incidents(&product),
        store.readme(&subject()),
        store.skill_files(&repository()),
        store.config_uses(),
        store.nights(),
        store.catalogue(&[], &[]).map(|catalogue| catalogue.entries().to_vec()),
    );
    for day in [0, 1] {
        let date = utc_day(at(day));
        read!(store.roster(date), store.settled(date).map(BTreeMap::from_iter));
        lines.extend(night(store, day));
    }
    for server in SERVERS.map(id) {
        read!(store.latest(&server), store.source_list(&server), store.tool_history(&server));
        for sighting in store.tool_history(&server).unwrap().sightings {
            read!(store.tool_list(sighting.tools));
        }
    }
    lines
}

fn query(store: &Path, sql: &str) -> Vec<String> {
    let db = Connection::open(store).unwrap();
    let mut statement = db.prepare(sql).unwrap();
    statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

pub(crate) fn unpack(kept: &Path, to: &Path) {
    let mut packed = GzDecoder::new(File::open(Path::new(KEPT).join(kept)).unwrap());
    std::io::copy(&mut packed, &mut File::create(to).unwrap()).unwrap();
}

#[test]
fn every_kept_store_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let fresh = folder.path().join("fresh.db");
    let store = Store::open(&fresh).unwrap();
    record_signals(&store);
    record_nights(&store, folder.path());
    let expected = contents(&store);
    drop(store);
    for table in query(&fresh, "SELECT name FROM sqlite_schema WHERE type = 'table'") {
        assert_eq!(query(&fresh, &format!("SELECT '' FROM {table} LIMIT 1")), [""], "{table}");
    }
    let format = &query(&fresh, "SELECT user_version || '' FROM pragma_user_version")[0];
    let newest = Path::new(KEPT).join(format!("format{format}.db.gz"));
    if std::env::var_os("TOOLTALLY_KEEP_STORE").is_some() {
        let mut file = GzEncoder::new(File::create(&newest).unwrap(), Compression::best());
        file.write_all(&fs::read(&fresh).unwrap()).and_then(|()| file.try_finish()).unwrap();
    }
    assert!(newest.exists(), "keep a store of format {format}");

    for kept in fs::read_dir(KEPT).unwrap().map(|file| file.unwrap().path()) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("census.db");
        unpack(&kept, &path);
        let store = Store::open_existing(&path).unwrap();
        let schema = "SELECT sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY name";
        assert!(query(&path, schema) == query(&fresh, schema), "{kept:?} needs a migration");
        assert_eq!(contents(&store), expected, "{kept:?}");

        publish(&store, 1, folder.path());
        let data = folder.path().join("public/data");
        assert!(data.join("manifest/2027-01-01.json").exists(), "{kept:?}");
        assert_eq!(tooltally_census::verify::verify(&data).problems, [], "{kept:?}");
    }
}
