//! What one extreme input costs: endless answers, a huge description, a list that is rewritten
//! every night, and a project of very many files. An argument picks one: `endless`, `diff`, `publish`
//! or `project`.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tooltally_benches::mock::{self, Manner, Request};
use tooltally_benches::{measure, measure_exiting, median, release_binary, workspace};

const ENDLESS: usize = 200;
const HONEST: usize = 10;
const SERVE: &str = "serve";

static LARGE_LIST: LazyLock<String> = LazyLock::new(|| list(1000, 1720, 0));
static NIGHT: AtomicU64 = AtomicU64::new(0);

fn main() -> Result<()> {
    let only = std::env::args().nth(1);
    if only.as_deref() == Some(SERVE) {
        return serve_endless_answers();
    }
    let (binary, folder) = (release_binary()?, tempfile::tempdir()?);
    let tooltally = |args: &[&str]| {
        let mut command = Command::new(&binary);
        command.arg("--quiet").args(args).current_dir(&folder).stdout(Stdio::null());
        command.env("TOOLTALLY_CACHE", folder.path().join("cache"));
        command
    };
    let cases: [(&str, Case); 4] = [
        ("endless", endless_answers),
        ("diff", huge_description),
        ("publish", rewritten_list),
        ("project", large_project),
    ];
    let mut wanted =
        cases.iter().filter(|(name, _)| only.as_deref().is_none_or(|only| only == *name));
    wanted.try_for_each(|(_, case)| case(&tooltally, folder.path()))
}

type Case = fn(Tooltally<'_>, &Path) -> Result<()>;
type Tooltally<'a> = &'a dyn Fn(&[&str]) -> Command;

/// Words from a vocabulary of 5,000, in an order that `seed` decides.
fn words(count: usize, seed: u64) -> String {
    let next = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    let states = std::iter::successors(Some(seed), next).skip(2).take(count);
    states.map(|state| format!("w{} ", (state >> 33) % 5000)).collect()
}

fn list(tools: u64, words_each: usize, seed: u64) -> String {
    let tool = |n| {
        let description = words(words_each, seed * tools + n);
        json!({"name": format!("t{n}"), "description": description, "inputSchema": {"type": "object"}})
    };
    json!({"tools": (0..tools).map(tool).collect::<Value>()}).to_string()
}

fn ramble(request: &Request, mut socket: &TcpStream) -> Result<()> {
    let (media_type, opening) = match request.path.split('/').nth(1) {
        Some("honest") => return mock::answer(request, Manner::Json, &LARGE_LIST, socket),
        Some("list") if !request.asks_for_tools() => {
            return mock::answer(request, Manner::Json, "", socket);
        }
        Some("events") => ("text/event-stream", "data: "),
        _ => ("application/json", "[\""),
    };
    write!(socket, "HTTP/1.1 200 \r\ncontent-type: {media_type}\r\n\r\n{opening}")?;
    loop {
        socket.write_all(&[b'x'; 1 << 16])?;
    }
}

/// Prints an origin for each server, since a census paces each host, and serves until its input ends.
fn serve_endless_answers() -> Result<()> {
    for _ in 0..ENDLESS + HONEST {
        println!("{}", mock::listen(ramble)?);
    }
    Ok(io::copy(&mut io::stdin(), &mut io::sink()).map(drop)?)
}

fn endless_answers(tooltally: Tooltally<'_>, folder: &Path) -> Result<()> {
    // In a process of its own, as a child's peak memory starts from that of its parent.
    let mut mocks = Command::new(std::env::current_exe()?);
    let mut mocks = mocks.arg(SERVE).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let lines = BufReader::new(mocks.stdout.take().context("no output")?).lines();
    let origins = lines.take(ENDLESS + HONEST).collect::<io::Result<Vec<_>>>()?;
    println!("{ENDLESS} endless answers, beside {HONEST} lists of 10 MB");
    for kind in ["handshake", "events", "list"] {
        let url = |(n, origin)| {
            let is_honest = n % (ENDLESS / HONEST + 1) == 0;
            format!("{origin}/{}/", if is_honest { "honest" } else { kind })
        };
        let urls: Vec<_> = origins.iter().enumerate().map(url).collect();
        fs::write(folder.join("list.txt"), urls.join("\n"))?;
        let mut probe = tooltally(&["probe", "--json", "--from", "list.txt"]);
        let cost = measure_exiting(probe.stdout(File::create(folder.join("out"))?), 1)?;
        let worked =
            fs::read_to_string(folder.join("out"))?.matches(r#""outcome":"worked""#).count();
        println!("  endless {kind}, probe: {cost}; {worked} worked");

        let tables: String = urls.iter().map(|url| format!("[[server]]\nid = '{url}'\n")).collect();
        fs::create_dir(folder.join(kind))?;
        fs::write(folder.join(kind).join("tooltally.toml"), tables)?;
        let mut run = tooltally(&["run", "--dir", kind, "--skip", "signals,publish", "--json"]);
        let cost = measure(run.stdout(File::create(folder.join("out"))?))?;
        let summary: Value = serde_json::from_slice(&fs::read(folder.join("out"))?)?;
        println!(
            "  endless {kind}, run: {cost}; {} worked",
            summary["probed"]["outcomes"]["worked"]
        );
    }
    Ok(mocks.wait().map(drop)?)
}

fn huge_description(tooltally: Tooltally<'_>, folder: &Path) -> Result<()> {
    fs::write(folder.join("old.json"), list(1, 1_000_000, 1))?;
    fs::write(folder.join("new.json"), list(1, 1_000_000, 2))?;
    let cost = measure_exiting(&mut tooltally(&["diff", "old.json", "new.json"]), 1)?;
    println!("diff of two descriptions of a million words: {cost}");
    Ok(())
}

fn rewritten_list(tooltally: Tooltally<'_>, folder: &Path) -> Result<()> {
    let origin = mock::listen(|request, socket| {
        mock::answer(request, Manner::Json, &list(100, 1750, NIGHT.load(Relaxed)), socket)
    })?;
    fs::create_dir(folder.join("tally"))?;
    fs::write(folder.join("tally/tooltally.toml"), format!("[[server]]\nid = '{origin}'"))?;
    for night in 1..=21 {
        NIGHT.store(night, Relaxed);
        let now = format!("2027-01-{night:02}T03:00:00Z");
        measure(tooltally(&["run", "--skip", "signals,publish"]).env("TOOLTALLY_NOW", &now))?;
        let cost = measure(tooltally(&["publish"]).env("TOOLTALLY_NOW", &now))?;
        if [1, 7, 21].contains(&night) {
            println!("publish after {night} nights of a rewritten 1 MB list: {cost}");
        }
    }
    Ok(())
}

fn large_project(tooltally: Tooltally<'_>, folder: &Path) -> Result<()> {
    // Folders, the files in each, and every how many folders there is an env file.
    for (folders, files, private_every) in
        [(1, 1, 1), (10_000, 10, 500), (1_000, 100, 1), (1, 100_000, 1)]
    {
        let project = folder.join(format!("project-{folders}-{files}"));
        for number in 0..folders {
            let inner = project.join(format!("packages/p{}/d{}", number / 20, number % 20));
            fs::create_dir_all(&inner)?;
            (0..files)
                .try_for_each(|file| File::create(inner.join(format!("f{file}.js"))).map(drop))?;
            if number % private_every == 0 {
                File::create(inner.join(".env"))?;
            }
        }
        fs::copy(
            workspace().join("crates/test-support/src/server.cjs"),
            project.join("server.cjs"),
        )?;
        fs::write(project.join("tools.json"), "[]")?;
        for sandbox in ["bubblewrap", "landlock"] {
            let mut probe =
                tooltally(&["probe", "--json", "--sandbox", sandbox, "--", "node", "server.cjs"]);
            let runs =
                (0..5).map(|_| measure(probe.current_dir(&project))).collect::<Result<Vec<_>>>()?;
            let hidden = folders / private_every;
            println!(
                "{folders} folders of {files} files, {hidden} hidden, {sandbox}: {}",
                median(runs)
            );
        }
    }
    Ok(())
}
