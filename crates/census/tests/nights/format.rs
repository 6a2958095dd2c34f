use std::fs;

use tooltally_census::store::{Store, StoreError};

#[test]
fn a_second_writer_is_refused_until_the_first_has_gone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("census.db");
    let first = Store::open(&path).unwrap();
    assert!(matches!(Store::open(&path), Err(StoreError::Locked(_))));
    drop(first);
    Store::open_existing(&path).unwrap();
}

#[test]
fn a_required_store_is_neither_created_nor_taken_from_an_empty_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("census.db");
    assert!(matches!(Store::open_existing(&path), Err(StoreError::Missing(_))));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    fs::write(&path, "").unwrap();
    assert!(matches!(Store::open_existing(&path), Err(StoreError::Missing(_))));
}

#[test]
fn a_newer_store_and_other_files_are_refused_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let alter = |name, sql| rusqlite::Connection::open(path(name)).unwrap().execute_batch(sql);
    drop(Store::open(&path("newer")).unwrap());
    alter("newer", "PRAGMA user_version = 99").unwrap();
    alter("other", "CREATE TABLE notes (text)").unwrap();
    fs::write(path("text"), "404: Not Found\n".repeat(100)).unwrap();

    for (name, says) in [("newer", "format 99"), ("other", "not a tool"), ("text", "not a tool")] {
        let before = fs::read(path(name)).unwrap();
        let error = Store::open(&path(name)).unwrap_err().to_string();
        assert!(error.contains(says), "{error}");
        assert_eq!(fs::read(path(name)).unwrap(), before, "{name}");
    }
}

#[test]
fn a_sighting_of_format_1_is_given_the_night_that_had_begun() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("census.db");
    crate::kept::unpack("format1.db.gz".as_ref(), &path);
    let after_midnight = "UPDATE sightings SET observed_at = observed_at + 22 * 3600000
                          WHERE version = '1.0.0'";
    rusqlite::Connection::open(&path).unwrap().execute(after_midnight, []).unwrap();
    let history = Store::open(&path).unwrap().tool_history(&crate::id("npm:tides")).unwrap();
    let seen =
        history.sightings.iter().find(|seen| seen.version.as_deref() == Some("1.0.0")).unwrap();
    assert_eq!(seen.observed_at.to_string(), "2027-01-02T01:00:00Z");
    assert_eq!(seen.nights.start().to_string(), "2027-01-01");
}

#[test]
fn an_inspection_leaves_a_store_of_format_1_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("census.db");
    crate::kept::unpack("format1.db.gz".as_ref(), &path);
    let before = fs::read(&path).unwrap();
    assert!(Store::inspect(&path).unwrap().store().latest_day().unwrap().is_some());
    assert!(fs::read(&path).unwrap() == before);
}
