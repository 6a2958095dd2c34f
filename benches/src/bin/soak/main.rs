//! One `tooltally run` over 20,000 discovered remotes and 500 packages on loopback, a tenth of
//! them misbehaving. It fails unless every server gets its right outcome, memory and descriptors
//! stay flat, and no process or scratch file is left. Linux only; put bun on `PATH`.
//!
//! `cargo run --release -p tooltally-benches --bin soak [REMOTES PACKAGES [BINARY]]`

mod packages;
mod remotes;
mod watch;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use tooltally_benches::release_binary;
use tooltally_census::{Outcome, ServerId, store::Store};

use watch::Peak;

/// How far the last quarter of the probes may exceed the first.
const MAX_GROWTH: Peak = Peak { megabytes: 50, descriptors: 100 };

fn main() -> Result<()> {
    let mut args = std::env::args().skip(1);
    let remotes = args.next().map_or(Ok(20_000), |count| count.parse())?;
    let packages = args.next().map_or(Ok(500), |count| count.parse())?;
    let binary = args.next().map(PathBuf::from).map_or_else(release_binary, Ok)?;
    let folder = tempfile::tempdir()?;
    let root = folder.path();

    let (registry, mut expected) = remotes::start(remotes)?;
    let (npm, packages) = packages::start(packages)?;
    let mut settings = format!(
        "discover.sources = ['registry']\nendpoints.default = '{registry}'\n\
         probe = {{ timeout = 5, allow-private = true }}\n"
    );
    settings.extend(packages.keys().map(|id| format!("[[server]]\nid = '{id}'\n")));
    expected.extend(packages);
    fs::write(root.join("tooltally.toml"), settings)?;
    fs::create_dir(root.join("tmp"))?;

    let mut run = Command::new(&binary);
    run.args(["run", "--skip", "signals", "--dir"]).arg(root);
    run.env("NPM_CONFIG_REGISTRY", npm.url())
        .env("TOOLTALLY_CACHE", root.join("cache"))
        .env("TMPDIR", root.join("tmp"));
    let quarters = watch::run(&mut run, expected.len())?;
    for (quarter, peak) in (1..).zip(&quarters) {
        println!("quarter {quarter}: {} MB, {} descriptors", peak.megabytes, peak.descriptors);
    }

    check_outcomes(root, &expected)?;
    let verified = Command::new(&binary).arg("verify").arg(root.join("public/data")).status()?;
    ensure!(verified.success(), "the census does not verify");
    let [first, .., last] = quarters;
    ensure!(last.megabytes <= first.megabytes + MAX_GROWTH.megabytes, "memory grew");
    ensure!(last.descriptors <= first.descriptors + MAX_GROWTH.descriptors, "descriptors grew");
    let left = watch::processes_naming(&root.display().to_string())?;
    ensure!(left.is_empty(), "processes were left: {left:?}");
    let left = watch::files_named(root, packages::LITTER)?;
    ensure!(left.is_empty(), "scratch files were left: {left:?}");
    println!("every outcome is right, and nothing was left behind");
    Ok(())
}

fn check_outcomes(root: &Path, expected: &BTreeMap<ServerId, Outcome>) -> Result<()> {
    let store = Store::open_existing(&root.join("census.db"))?;
    let mut wrong = Vec::new();
    for (server, outcome) in expected {
        let seen = store.latest(server)?.map(|latest| latest.attempt().observation.clone());
        if seen.as_ref().map(|seen| seen.outcome()) != Some(*outcome) {
            let seen = seen.map(|seen| (seen.reason, seen.detail));
            wrong.push(format!("{server} should be {outcome}, not {seen:?}"));
        }
    }
    ensure!(
        wrong.is_empty(),
        "{} outcomes are wrong, such as {:#?}",
        wrong.len(),
        &wrong[..wrong.len().min(10)]
    );
    Ok(())
}
