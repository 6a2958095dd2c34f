//! `tooltally run` and the commands around it, as real processes against loopback servers.

mod backfill;
mod discovered;
mod faults;
mod history;
mod night;
mod odd_records;
mod scale_out;
mod secrets;
mod serve;
mod settings;
mod workflow;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tooltally_test_support::npm_registry::{NpmRegistry, Package, tool};
use tooltally_test_support::{CLOSED_PORT, Project, Run, eventually, remotes::Remotes};

const RUN: &[&str] = &["run", "--skip", "signals"];

/// A project whose clock stands at 03:00 on 2 January 2027.
fn project() -> Project {
    Project::new().env("TOOLTALLY_NOW", "2027-01-02T03:00:00Z")
}

/// Writes settings that name `servers`, after `preamble`.
fn track(project: &Project, preamble: &str, servers: &[impl AsRef<str>]) {
    let tables = servers.iter().map(|id| format!("[[server]]\nid = {:?}\n", id.as_ref()));
    project.write("tally/tooltally.toml", format!("{preamble}\n{}", tables.collect::<String>()));
}

fn run(project: &Project, more: &[&str]) -> Run {
    project.run(&[RUN, more].concat()).expect_code(0)
}

/// Runs on a later day of January.
fn run_on(project: &Project, day: u8, more: &[&str]) -> Run {
    let now = format!("2027-01-{day:02}T03:00:00Z");
    Run::of(project.command(&[RUN, more].concat()).env("TOOLTALLY_NOW", now)).expect_code(0)
}

#[track_caller]
fn verify(project: &Project) {
    project.run(&["verify", "tally/public/data"]).expect_code(0);
}

/// The rows of a published CSV file, as the given columns joined by spaces.
fn rows(project: &Project, file: &str, columns: &[&str]) -> Vec<String> {
    let path = project.path(&format!("tally/public/data/{file}"));
    let Ok(mut reader) = csv::Reader::from_path(path) else { return Vec::new() };
    let rows = reader.deserialize().map(|row: Result<BTreeMap<String, String>, _>| {
        let row = row.unwrap();
        columns.iter().map(|column| row[*column].as_str()).collect::<Vec<_>>().join(" ")
    });
    rows.collect()
}

/// January's server history, as `server outcome`.
fn outcomes(project: &Project) -> Vec<String> {
    rows(project, "server-history/2027-01.csv", &["server", "outcome"])
}

/// Every published file.
fn published(project: &Project) -> BTreeMap<String, String> {
    fn visit(root: &Path, folder: &Path, files: &mut BTreeMap<String, String>) {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                visit(root, &path, files);
            } else {
                let name = path.strip_prefix(root).unwrap().display().to_string();
                files.insert(name, String::from_utf8_lossy(&std::fs::read(path).unwrap()).into());
            }
        }
    }
    let (root, mut files) = (project.path("tally/public"), BTreeMap::new());
    visit(&root, &root, &mut files);
    files
}

#[track_caller]
fn assert_same_files(a: &BTreeMap<String, String>, b: &BTreeMap<String, String>) {
    assert_eq!(Vec::from_iter(a.keys()), Vec::from_iter(b.keys()));
    for (name, text) in a {
        let differing = text.lines().zip(b[name].lines()).find(|(a, b)| a != b);
        assert!(*text == b[name], "{name} differs: {differing:?}");
    }
}

/// A command under way, in a process group of its own like a shell's job.
struct Running<'a> {
    child: Child,
    project: &'a Project,
}

impl<'a> Running<'a> {
    fn start(project: &'a Project, args: &[&str]) -> Self {
        use std::os::unix::process::CommandExt;
        let log = std::fs::File::create(project.path("../log")).unwrap();
        let mut command = project.command(args);
        command.stdout(Stdio::null()).stderr(log).process_group(0);
        Self { child: command.spawn().unwrap(), project }
    }

    fn wait_for(&self, text: &str) {
        eventually(text, || self.project.read("../log").contains(text));
    }

    /// Signals the whole group, as a terminal does, and returns the exit status.
    fn ctrl_c(mut self) -> Option<i32> {
        let group = format!("kill -INT -- -{}", self.child.id());
        Run::of(Command::new("bash").args(["-c", &group])).expect_code(0);
        self.child.wait().unwrap().code()
    }
}

/// Sends SIGKILL.
impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}
