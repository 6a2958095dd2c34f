//! Counts the requests that a day of signals takes, against mocks of the services.
//!
//! `requests [SERVERS [BINARY]]`. Each server has a package and a repository of its own. The first
//! day fills the store, and the second is the steady state. It fails if that day is over its limits.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tooltally_benches::{measure, release_binary};
use tooltally_test_support::services::{Asked, Package, Repository, Services};

/// The first argument of the copy of this program that measures a run.
const MEASURE: &str = "--measure";

/// The starts of package ids, which servers take in turn.
const MIXES: [(&str, &[&str]); 3] = [
    (
        "a third each of npm, scoped npm and PyPI",
        &["npm:server-", "npm:@scope/server-", "pypi:server-"],
    ),
    ("all npm", &["npm:server-"]),
    ("all PyPI", &["pypi:server-"]),
];

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let args: Vec<_> = std::env::args().skip(1).collect();
    if let [first, program, args @ ..] = &args[..]
        && first == MEASURE
    {
        let cost = measure(Command::new(program).args(args).stdout(Stdio::null()))?;
        println!("{:.1} s | {:.0} MB", cost.cpu, cost.peak_mb);
        return Ok(());
    }
    let servers =
        args.first().map_or(Ok(12_000), |count| count.parse()).context("SERVERS is a number")?;
    let binary = args.get(1).map_or_else(release_binary, |path| Ok(PathBuf::from(path)))?;
    println!(
        "| {servers} servers | Day | GraphQL | npm, bulk | npm, scoped | ClickPy | READMEs | Star history \
         | Metadata | Code search | CPU | Peak memory |\n|{}",
        "---|".repeat(12)
    );
    for (name, kinds) in MIXES {
        two_days(
            &binary,
            name,
            (0..servers).map(|n| format!("{}{n}", kinds[n % kinds.len()])).collect(),
        )
        .await?;
    }
    Ok(())
}

async fn two_days(binary: &Path, name: &str, packages: Vec<String>) -> Result<()> {
    let services = Services::start(jiff::civil::date(2027, 1, 4)).await;
    packages
        .iter()
        .enumerate()
        .for_each(|(number, package)| add_server(&services, number, package));
    let dir = tempfile::tempdir()?;
    let settings = format!("[discover]\nsources = [\"registry\"]\n{}", services.endpoints());
    std::fs::write(dir.path().join("tooltally.toml"), settings)?;
    let scoped = packages.iter().filter(|package| package.contains('@')).count();

    for day in ["first", "steady"] {
        // The mock's own search would read every repository for each query.
        let total = json!({"total_count": 3, "items": []});
        services.fault(move |asked| {
            asked
                .is("github/search/code")
                .then(|| tooltally_test_support::services::with_json(200, total.clone()))
        });
        // A child's peak memory starts at its parent's, so the parent must not hold the mocks.
        let measured = (Command::new(std::env::current_exe()?).arg(MEASURE).arg(binary))
            .args(["run", "--quiet", "--skip", "probe,publish", "--dir"])
            .arg(dir.path())
            .env("GITHUB_TOKEN", tooltally_test_support::services::TOKEN)
            .env("TOOLTALLY_NOW", services.now())
            .stderr(Stdio::inherit())
            .output()?;
        ensure!(measured.status.success(), "the run failed");
        let count =
            |is_one: fn(&Asked) -> bool| services.world().log.iter().filter(|a| is_one(a)).count();
        let counts @ [graphql, bulk, singles, clickpy, ..] = [
            count(|asked| asked.is("github/graphql") && !asked.body.contains("README")),
            count(|asked| asked.is("npm-downloads") && asked.path.len() == 4),
            count(|asked| asked.is("npm-downloads") && asked.path.len() == 5),
            count(|asked| asked.is("clickpy")),
            count(|asked| asked.is("github/graphql") && asked.body.contains("README")),
            count(|asked| asked.is("github/repos")),
            count(|asked| asked.is("npm-registry") || asked.is("python-index")),
            count(|asked| asked.is("github/search/code")),
        ];
        let cells = counts.map(|count| count.to_string()).join(" | ");
        println!(
            "| {name} | {day} | {cells} | {} |",
            String::from_utf8_lossy(&measured.stdout).trim()
        );
        check_measured(dir.path(), &services, packages.len())?;
        let is_within = graphql <= 250 && bulk <= 100 && singles <= scoped && clickpy <= 12;
        ensure!(is_within || packages.len() > 12_000, "the day is over its limits");
        services.pass(1);
    }
    Ok(())
}

fn add_server(services: &Services, number: usize, id: &str) {
    let (mut world, home) = (services.world(), format!("owner{number}/server"));
    let name = format!("io.github.{home}");
    let updated = format!("2026-12-{:02}T00:00:00Z", 1 + number % 28);
    world.registry.push(tooltally_test_support::services::record(
        &name,
        id,
        Some(&home),
        "active",
        &updated,
    ));
    let package =
        Package::new(move |day| (number as u64 * 7919 + day.day_of_year() as u64 * 31) % 900)
            .from(&home);
    match id.split_once(':') {
        Some(("npm", name)) => world.npm.insert(name.into(), package),
        _ => world.pypi.insert(id.replace("pypi:", ""), package),
    };
    let readme =
        format!("# Server {number}\n\n{}", "It answers questions about its subject. ".repeat(100));
    world.repositories.insert(home, Repository::new(1 + number as u64).file("README.md", &readme));
}

/// Few requests prove nothing unless they measured everything.
fn check_measured(dir: &Path, services: &Services, servers: usize) -> Result<()> {
    use tooltally_census::{Signal, store::Store};
    let (store, today) = (Store::open(&dir.join("census.db"))?, services.world().today);
    for signal in [Signal::Downloads, Signal::Stars] {
        let all = store.series_of(signal, today)?;
        let fresh = all.values().filter(|series| series.checked == today && series.cause.is_none());
        ensure!(
            fresh.filter(|series| series.last.is_some()).count() == servers,
            "some {signal} are missing"
        );
    }
    Ok(())
}
