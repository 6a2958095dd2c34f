use serde_json::json;
use tooltally_core::readers::npm::{Packument, read_manifest};
use tooltally_core::readers::{latest, pypi};

fn packument(document: serde_json::Value) -> Packument {
    Packument::read(document.to_string().as_bytes()).unwrap()
}

#[test]
fn versions_tags_and_partial_versions_select_a_release() {
    let packument = packument(json!({
        "name": "a",
        "dist-tags": {"latest": "1.9.0", "next": "2.0.0-rc.1", "gone": "0.1.0"},
        "versions": {"1.10.0": {}, "1.9.0": {}, "2.0.0-rc.1": {}},
        "time": {"1.9.0": "2026-12-01T00:00:00.000Z", "0.1.0": "2020-01-01T00:00:00.000Z"},
        "readme": "ERROR: No README data found!",
    }));
    let selected = |wanted| packument.release(wanted).map(|release| release.version);
    assert_eq!(selected(None).unwrap(), "1.9.0");
    assert_eq!(selected(Some("next")).unwrap(), "2.0.0-rc.1");
    assert_eq!(selected(Some("v1.9.0")).unwrap(), "1.9.0");
    assert_eq!(selected(Some("1")).unwrap(), "1.10.0");
    assert_eq!((selected(Some("gone")), selected(Some("0.1.0"))), (None, None));

    let release = packument.release(None).unwrap();
    assert_eq!(release.published_at.unwrap().to_string(), "2026-12-01T00:00:00Z");
    assert_eq!(release.readme, None);
    let order: Vec<_> =
        packument.versions().into_iter().map(|v| (v.version, v.prerelease)).collect();
    assert_eq!(json!(order), json!([["1.9.0", false], ["1.10.0", false], ["2.0.0-rc.1", true]]));
}

#[test]
fn an_unpublished_package_differs_from_a_document_that_is_no_packument() {
    assert!(packument(json!({"name": "a", "time": {"unpublished": {}}})).is_unpublished());
    assert!(Packument::read(br#"{"error":"try later"}"#).is_err());
    assert!(Packument::read(b"<html>").is_err());
}

#[test]
fn a_manifest_with_members_of_odd_types_keeps_the_rest() {
    let manifest = json!({
        "name": "@a/tides", "version": "1.0.0", "bin": "cli.js", "description": 7,
        "license": {"type": "MIT"}, "keywords": "mcp, tides", "deprecated": false, "engines": [],
        "homepage": "https://github.com/A/b#readme", "scripts": {"postinstall": "x"},
    });
    let release = read_manifest(manifest.to_string().as_bytes()).unwrap();
    assert_eq!(release.programs["tides"], "cli.js");
    assert_eq!(release.licence.unwrap(), "MIT");
    assert_eq!(release.repository.unwrap().to_string(), "github.com/a/b");
    assert_eq!((release.description, release.withdrawn), (None, None));
}

#[test]
fn a_python_project_names_its_repository_under_any_label() {
    let project = json!({
        "info": {"version": "1.0", "license": "x".repeat(500), "yanked": true, "yanked_reason": null,
            "classifiers": ["License :: OSI Approved :: MIT License"],
            "project_urls": {"Funding": "https://github.com/sponsors/a", "Docs": "https://d.example/a/b",
                "Tracker": "https://github.com/a/b/issues"}},
        "urls": [{"upload_time_iso_8601": "2026-12-02T00:00:00Z"},
                 {"upload_time_iso_8601": "2026-12-01T00:00:00.5Z"}],
    });
    let release = pypi::read_project(project.to_string().as_bytes()).unwrap();
    assert_eq!(release.repository.unwrap().to_string(), "github.com/a/b");
    assert_eq!(release.licence.unwrap(), "MIT License");
    assert_eq!(release.published_at.unwrap().to_string(), "2026-12-01T00:00:00.5Z");
    assert_eq!(release.withdrawn.unwrap(), "");
}

#[test]
fn the_simple_api_reads_alike_in_json_and_html() {
    let json = json!({"files": [
        {"filename": "a_b-1.10-py3-none-any.whl", "upload-time": "2026-12-01T00:00:00Z"},
        {"filename": "a-b-1.9.tar.gz", "yanked": false},
        {"filename": "a_b-2.0.tar.gz", "yanked": "broken"},
        {"filename": "a_b-3.0rc1.tar.gz"},
    ]});
    let html = r#"<!DOCTYPE html><a href="x" data-requires-python="&gt;=3"
        data-upload-time="2026-12-01T00:00:00Z">a_b-1.10-py3-none-any.whl</a><br>
        <a href="x">a-b-1.9.tar.gz</a><a data-yanked="">a_b-2.0.tar.gz</a><a>a_b-3.0rc1.tar.gz</a>"#;
    let versions = pypi::read_simple(json.to_string().as_bytes()).unwrap();
    assert_eq!(versions, pypi::read_simple(html.as_bytes()).unwrap());
    assert_eq!(latest(&versions).unwrap().version, "1.10");
    assert_eq!(latest(&versions[2..]).unwrap().version, "3.0rc1");
    assert_eq!(pypi::find(&versions, "1.9.0").unwrap().version, "1.9");
    assert!(pypi::read_simple(b"<html><a href='/login'>Sign in</a>").is_err());
}

#[test]
#[ignore = "needs TOOLTALLY_CORPUS"]
fn corpus_recorded_responses_are_read() {
    let read = |file| std::fs::read(crate::corpus("responses").join(file)).unwrap();
    let npm = Packument::read(&read("npm-registry/packument-scoped.json")).unwrap();
    for release in
        [npm.release(None).unwrap(), pypi::read_project(&read("pypi/project.json")).unwrap()]
    {
        assert!(release.repository.is_some() && release.licence.is_some(), "{release:?}");
        assert!(release.published_at.is_some() && release.description.is_some(), "{release:?}");
    }
}
