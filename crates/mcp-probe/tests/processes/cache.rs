//! The install cache.

use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::json;
use tooltally_test_support::npm_registry::{Package, archive, tool};
use tooltally_test_support::{Project, Run, eventually, serve};
use wiremock::{Request, ResponseTemplate};

use crate::{assert_reason, listing, probe, tool_names, with_packages};

fn server(name: &str) -> Package {
    Package::server(name, "1.0.0", &[tool("a", "A.")])
}

fn installs(project: &Project) -> usize {
    let mut find = Command::new("find");
    Run::of(find.arg(project.path("../cache/installs")).args(["-name", "install.json"]))
        .stdout
        .lines()
        .count()
}

#[test]
fn a_pinned_version_that_is_cached_needs_no_network() {
    let (registry, project) = with_packages(&[server("tides")]);
    assert_reason(&probe(&project, &["npm:tides"]), "listed");
    let asked = registry.requests().len();
    assert_reason(&probe(&project, &["npm:tides@1.0.0", "--today", "2099-01-01"]), "listed");
    assert_eq!(registry.requests().len(), asked);
}

#[test]
fn the_latest_version_gets_each_days_dependencies() {
    let dependency = |version: &str| Package::script("dep", version, "");
    let tides =
        Package::script("tides", "1.0.0", &listing("", "[require('dep/package.json').version]"));
    let (registry, project) =
        with_packages(&[dependency("1.0.0"), tides.with("dependencies", json!({"dep": "^1"}))]);
    let on = |day| probe(&project, &["npm:tides", "--today", day]);
    assert_eq!(tool_names(&on("2027-01-01")), ["1.0.0"]);
    registry.publish(&dependency("1.1.0"));
    assert_eq!(tool_names(&on("2027-01-01")), ["1.0.0"]);
    assert_eq!(tool_names(&on("2027-01-02")), ["1.1.0"]);
    assert_eq!(installs(&project), 1);
}

#[test]
fn other_bytes_under_the_same_version_are_noticed() {
    let (registry, project) = with_packages(&[server("tides")]);
    assert_eq!(tool_names(&probe(&project, &["npm:tides"])), ["a"]);
    registry.publish(&Package::server("tides", "1.0.0", &[tool("b", "B.")]));
    assert_eq!(tool_names(&probe(&project, &["npm:tides"])), ["b"]);
}

#[test]
fn parallel_processes_share_the_cache() {
    let (_registry, project) = with_packages(&[server("tides"), server("moons")]);
    let args = ["probe", "npm:tides", "npm:moons", "npm:tides@1.0.0"];
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                let reasons =
                    project.run(&args).rows().into_iter().map(|row| row["reason"].clone());
                assert_eq!(Vec::from_iter(reasons), ["listed"; 3]);
            });
        }
    });
}

#[test]
fn an_interrupted_install_is_not_taken_for_a_finished_one() {
    let (asked, stalls) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicBool::new(true)));
    let (was_asked, is_stalling) = (asked.clone(), stalls.clone());
    let slow_host = serve(move |_: &Request| {
        was_asked.store(true, Ordering::SeqCst);
        let manifest = br#"{"name": "dep", "version": "1.0.0"}"#;
        let tarball = archive([("package/package.json".to_owned(), &manifest[..])].into_iter());
        let delay = Duration::from_secs(if is_stalling.load(Ordering::SeqCst) { 600 } else { 0 });
        ResponseTemplate::new(200).set_body_bytes(tarball).set_delay(delay)
    });
    let tides =
        Package::script("tides", "1.0.0", &listing("", "[require('dep/package.json').name]"));
    let dependency = json!({"dep": format!("{}/dep.tgz", slow_host.uri())});
    let (_registry, project) = with_packages(&[tides.with("dependencies", dependency)]);

    let mut first = project
        .command(&["probe", "--network", "npm:tides@1.0.0"])
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    eventually("the install is under way", || asked.load(Ordering::SeqCst));
    first.kill().unwrap();
    first.wait().unwrap();
    assert_eq!(installs(&project), 0);
    stalls.store(false, Ordering::SeqCst);
    assert_eq!(tool_names(&probe(&project, &["--network", "npm:tides@1.0.0"])), ["dep"]);
}

#[test]
fn a_cache_that_cannot_be_written_is_our_error() {
    let (_registry, project) = with_packages(&[server("tides")]);
    let below_a_file = project.write("file", "").join("cache");
    let project = project.env("TOOLTALLY_CACHE", below_a_file.to_str().unwrap());
    assert_reason(&probe(&project, &["npm:tides"]), "disk_trouble");
}
