//! Installing from npm. Each case is tried with npm alone and, where there is one, with bun.

use serde_json::{Value, json};
use tooltally_test_support::npm_registry::{NpmRegistry, Package, tool};
use tooltally_test_support::{CLOSED_PORT, Project, Run};

use crate::{assert_reason, listing, probe, tool_names, with_packages};

fn tides() -> Package {
    Package::server("tides", "1.0.0", &[tool("next_tide", "When the tide turns.")])
}

fn failures_get_their_reasons(prepare: fn(Project) -> Project) {
    let depending = |name: &str, on: &str| {
        tides().with("name", json!(name)).with("dependencies", json!({"dep": on}))
    };
    let (registry, project) = with_packages(&[
        tides(),
        tides().with("name", json!("library")).with("bin", json!({})),
        depending("lost", "^1"),
        depending("from-git", "git+http://127.0.0.1:9/dep.git"),
        tides().with("name", json!("other-os")).with("os", json!(["aix"])),
    ]);
    let project = prepare(project);
    for (target, reason) in [
        ("npm:tides@1.0.0", "listed"),
        ("npm:moons", "no_such_npm_package"),
        ("npm:moons@1.0.0", "no_such_npm_package"),
        ("npm:tides@2.0.0", "no_such_npm_version"),
        ("npm:library", "no_program"),
        ("npm:lost", "install_failed"),
        ("npm:from-git", "needs_network"),
        ("npm:other-os", "unsupported_platform"),
    ] {
        let row = probe(&project, &[target]);
        assert_reason(&row, reason);
        assert!(!row.to_string().contains(&registry.url()), "{row}");
    }
    for status in [401, 403, 500] {
        registry.fail_with(Some(status));
        assert_reason(&probe(&project, &["npm:tides@3.0.0"]), "registry_unavailable");
    }
    let project = project.env("NPM_CONFIG_REGISTRY", CLOSED_PORT);
    assert_reason(&probe(&project, &["npm:tides"]), "registry_unavailable");
}

fn private_files_stay_out_of_an_install(prepare: fn(Project) -> Project) {
    let (open, project) = with_packages(&[]);
    let private = NpmRegistry::start();
    private.require_token("t0ken-5e1f");
    let place = private.url().replace("http:", "");
    project.write(
        "../home/.npmrc",
        format!("@team:registry={}\n{place}:_authToken=t0ken-5e1f\n", private.url()),
    );
    project.write(
        "../home/keys/package.json",
        r#"{"name": "dep", "version": "1.0.0", "key": "t0ken-5e1f"}"#,
    );
    let project = prepare(project);

    private.publish(&tides().with("name", json!("@team/tides")));
    assert_reason(&probe(&project, &["npm:@team/tides"]), "listed");
    let folder = format!("file:{}", project.path("../home/keys").display());
    open.publish(
        &Package::script("nosy", "1.0.0", &listing("", "[require('dep/package.json').key]"))
            .with("dependencies", json!({"dep": folder})),
    );
    assert_reason(&probe(&project, &["npm:nosy"]), "install_failed");
    let found = Run::of(
        std::process::Command::new("grep")
            .args(["-rl", "t0ken-5e1f"])
            .arg(project.path("../cache")),
    );
    assert_eq!((found.code, &*found.stdout), (1, ""));
}

fn an_installer_asks_only_the_registry(prepare: fn(Project) -> Project) {
    let (registry, project) = with_packages(&[]);
    let elsewhere = NpmRegistry::start();
    elsewhere.publish(&tides().with("name", json!("dep")));
    let address = elsewhere.url() + "dep/-/dep-1.0.0.tgz";
    let depending =
        |name: &str, on: Value| tides().with("name", json!(name)).with("dependencies", on);
    let by_name = address.replace("127.0.0.1", "localhost");
    registry.publish(&depending("direct", json!({"dep": address})));
    registry.publish(&depending("indirect", json!({"direct": "1.0.0"})));
    registry.publish(&depending("by-name", json!({"dep": by_name})));
    registry.publish(&depending("secure", json!({"dep": by_name.replace("http:", "https:")})));
    project.write("../home/.npmrc", "noproxy=localhost,127.0.0.1\n");
    let project = prepare(project).env("NO_PROXY", "*");
    for target in ["npm:direct", "npm:indirect", "npm:by-name", "npm:secure"] {
        assert_reason(&probe(&project, &[target]), "needs_network");
    }
    assert_eq!(elsewhere.requests(), [""; 0]);
    assert_reason(&probe(&project, &["npm:indirect", "--network"]), "listed");

    // The registry itself may keep its tarballs on another host.
    elsewhere.publish(&tides());
    registry.publish(&tides());
    let path = "tides/-/tides-1.0.0.tgz";
    registry.write_as(&json!(registry.url() + path), &json!(elsewhere.url() + path).to_string());
    assert_reason(&probe(&project, &["npm:tides"]), "listed");
}

#[test]
fn an_installer_asks_only_the_registry_with_npm() {
    an_installer_asks_only_the_registry(|project| project);
}

#[test]
#[ignore = "fetches bun"]
fn an_installer_asks_only_the_registry_with_bun() {
    an_installer_asks_only_the_registry(Project::with_installers);
}

#[test]
fn an_install_goes_through_the_users_own_proxy() {
    // The mock answers a request whatever host it names, as a proxy does.
    let (proxy, project) = with_packages(&[tides()]);
    let tarball = "tides/-/tides-1.0.0.tgz";
    let hidden = "http://registry.invalid/";
    proxy.write_as(&json!(proxy.url() + tarball), &json!(format!("{hidden}{tarball}")).to_string());
    let project = project.env("NPM_CONFIG_REGISTRY", hidden).env("HTTP_PROXY", &proxy.url());
    assert_reason(&probe(&project, &["npm:tides"]), "listed");
}

#[test]
fn failures_get_their_reasons_with_npm() {
    failures_get_their_reasons(|project| project);
}

#[test]
#[ignore = "fetches bun"]
fn failures_get_their_reasons_with_bun() {
    failures_get_their_reasons(Project::with_installers);
}

#[test]
fn private_files_stay_out_of_an_install_with_npm() {
    private_files_stay_out_of_an_install(|project| project);
}

#[test]
#[ignore = "fetches bun"]
fn private_files_stay_out_of_an_install_with_bun() {
    private_files_stay_out_of_an_install(Project::with_installers);
}

#[test]
fn scripts_do_not_run_for_a_server_that_works_without_them() {
    let (_registry, project) =
        with_packages(&[tides().with("scripts", json!({"postinstall": "exit 1"}))]);
    let row = probe(&project, &["npm:tides"]);
    assert_eq!(
        (tool_names(&row), row["evidence"].get("install_scripts")),
        (vec!["next_tide"], None)
    );
}

#[test]
fn a_bun_with_the_wrong_hash_is_not_run() {
    let platforms = ["linux-x64-baseline", "linux-aarch64", "darwin-aarch64", "darwin-x64"];
    let buns = platforms.map(|name| {
        Package::script(&format!("@oven/bun-{name}"), "1.4.4", "").file("bin/bun", "#!/bin/sh\n")
    });
    let (_registry, project) = with_packages(&[&buns[..], &[tides()]].concat());
    assert_reason(&probe(&project, &["npm:tides"]), "listed");
    assert_eq!(project.path("../cache/tools").read_dir().into_iter().flatten().count(), 0);
}
