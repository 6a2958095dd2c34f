//! Nights that are stopped, locked out, cut off or out of space.

use std::time::Instant;

use tooltally_test_support::processes_marked;

use super::*;

/// A census in which two remotes answer, and a third and a package hang until they are released.
struct Hanging {
    project: Project,
    remotes: Remotes,
    npm: NpmRegistry,
    marker: String,
}

impl Hanging {
    fn new() -> Self {
        let (npm, remotes) = (NpmRegistry::start(), Remotes::start());
        npm.publish(&Package::script("mute", "1.0.0", "setInterval(() => {}, 1000);"));
        let project = project().env("NPM_CONFIG_REGISTRY", &npm.url());
        let marker = format!("--marker={}", project.path("").display());
        let preamble =
            format!("probe.timeout = 600\n[[server]]\nid = 'npm:mute'\nargs = [{marker:?}]");
        track(&project, &preamble, &remotes.urls(&["a", "b", "slow"]));
        Self { project, remotes, npm, marker }
    }

    fn start(&self) -> Running<'_> {
        let running = Running::start(&self.project, RUN);
        running.wait_for("probe 2/4");
        eventually("the package runs", || !processes_marked(&self.marker).is_empty());
        running
    }

    fn only_what_is_left_is_probed(&self) {
        eventually("the package has ended", || processes_marked(&self.marker).is_empty());
        self.project.run(&["publish"]).expect_code(0);
        let stopped = outcomes(&self.project);
        assert_eq!(stopped.iter().filter(|row| row.ends_with(" worked")).count(), 2);
        assert!(stopped.iter().all(|row| row.ends_with(" worked") || row.ends_with(" skipped")));

        self.remotes.take_asked();
        self.remotes.release();
        self.npm.publish(&Package::server("mute", "1.0.1", &[tool("speak", "At last.")]));
        let rest = run(&self.project, &[]);
        assert_eq!(self.remotes.take_asked(), ["slow"]);
        assert!(rest.stderr.contains("continuing the night of 2027-01-02, with 2 servers done"));
        assert!(rest.stdout.starts_with("4 servers: 4 worked\n"), "{rest}");
        verify(&self.project);
    }
}

#[test]
fn ctrl_c_keeps_finished_results_and_blames_nobody() {
    let census = Hanging::new();
    assert_eq!(census.start().ctrl_c(), Some(130));
    census.only_what_is_left_is_probed();
}

#[test]
fn sigkill_leaves_no_server_and_the_next_run_does_what_is_left() {
    let census = Hanging::new();
    drop(census.start());
    census.only_what_is_left_is_probed();
}

#[test]
fn after_sigkill_at_any_moment_the_census_verifies_and_the_night_ends_the_same() {
    let hosts = [(); 6].map(|()| Remotes::start());
    let urls: Vec<_> = hosts.iter().flat_map(|host| host.urls(&["a", "locked"])).collect();
    let second_night = || {
        let project = project();
        track(&project, "", &urls);
        run_on(&project, 1, &[]);
        project
    };
    let (calm, began) = (second_night(), Instant::now());
    run(&calm, &[]);
    let (length, expected) = (began.elapsed(), published(&calm));

    const KILLS: u32 = 12;
    for moment in (0..KILLS).map(|step| length * step / KILLS) {
        let project = second_night();
        let old = published(&project);
        let running = Running::start(&project, RUN);
        std::thread::sleep(moment);
        drop(running);
        let left = published(&project);
        assert!(left == old || left == expected, "killed after {moment:?}");
        run(&project, &[]);
        assert_same_files(&expected, &published(&project));
    }
    verify(&calm);
}

#[test]
fn a_run_that_could_not_publish_does_not_probe_again() {
    let (project, remotes) = (project(), Remotes::start());
    track(&project, "", &remotes.urls(&["a"]));
    let obstacle = project.write("tally/public", "a file");
    project.run(RUN).expect_code(2);
    assert_eq!(remotes.take_asked(), ["a"]);
    std::fs::remove_file(obstacle).unwrap();
    run(&project, &[]);
    assert_eq!(remotes.take_asked(), [""; 0]);
    assert_eq!(outcomes(&project), [remotes.url("a") + " worked"]);
}

#[test]
fn a_second_writer_is_turned_away() {
    let (project, remotes) = (project(), Remotes::start());
    track(&project, "probe.timeout = 600", &remotes.urls(&["a", "slow"]));
    let first = Running::start(&project, RUN);
    first.wait_for("probe 1/2");
    for command in [RUN, &["publish"], &["plan", "--out", "plan.json"]] {
        let second = project.run(command).expect_code(2);
        assert!(second.stderr.contains("in use by another tooltally"), "{second}");
    }
}

#[test]
fn a_store_from_a_newer_release_is_refused_untouched() {
    let (project, remotes) = (project(), Remotes::start());
    track(&project, "", &remotes.urls(&["a"]));
    run(&project, &[]);
    let mut store = std::fs::read(project.path("tally/census.db")).unwrap();
    // SQLite keeps `user_version` in bytes 60 to 63.
    store[63] = 99;
    project.write("tally/census.db", &store);
    let before = published(&project);
    let refusal = project.run(RUN).expect_code(2);
    assert!(refusal.stderr.contains("has format 99, from a newer tooltally"), "{refusal}");
    assert!(std::fs::read(project.path("tally/census.db")).unwrap() == store);
    assert_same_files(&before, &published(&project));
}

#[test]
fn require_store_starts_no_history() {
    let (project, remotes) = (project(), Remotes::start());
    track(&project, "", &remotes.urls(&["a"]));
    let guarded = [RUN, &["--require-store"]].concat();
    let refusal = project.run(&guarded).expect_code(2);
    assert!(refusal.stderr.contains("there is no store at tally/census.db"), "{refusal}");
    assert_eq!(project.path("tally").read_dir().unwrap().count(), 1);
    // What a failed download leaves.
    project.write("tally/census.db", "");
    project.run(&guarded).expect_code(2);
    run(&project, &[]);
    project.run(&guarded).expect_code(0);
}

#[test]
fn a_registry_that_is_down_or_refuses_us_is_our_error() {
    let npm = NpmRegistry::start();
    npm.publish(&Package::server("tides", "1.0.0", &[]));
    for status in [None, Some(401), Some(403), Some(503)] {
        npm.fail_with(status);
        let address = status.map_or(CLOSED_PORT.into(), |_| npm.url());
        let project = project().env("NPM_CONFIG_REGISTRY", &address);
        track(&project, "", &["npm:tides"]);
        let night = run(&project, &[]);
        assert!(night.stdout.contains("error (registry_unavailable): npm:tides"), "{night}");
        let series = rows(&project, "series.csv", &["metric", "value"]);
        assert!(series.contains(&"top500_nightly.servers_broken 0".into()), "{series:?}");
    }
}

#[test]
fn when_no_remote_can_be_reached_the_fault_is_ours() {
    let project = project();
    let closed: Vec<_> = (0..6).map(|n| format!("{CLOSED_PORT}{n}")).collect();
    track(&project, "", &closed);
    assert!(run(&project, &[]).stdout.starts_with("6 servers: 6 error\n"));

    let remotes = Remotes::start();
    track(&project, "", &[closed, remotes.urls(&["a", "b", "c"])].concat());
    assert!(run(&project, &[]).stdout.starts_with("9 servers: 3 worked, 6 no_answer\n"));
}

/// Runs a shell script with an empty file system of `megabytes` at `folder`. `$0` is tooltally.
fn on_small_disk(project: &Project, folder: &str, megabytes: u32, script: &str) -> Run {
    let (folder, size) = (project.path(folder), (megabytes << 20).to_string());
    std::fs::create_dir_all(&folder).unwrap();
    let mount = ["--dev-bind", "/", "/", "--size", &size, "--tmpfs", folder.to_str().unwrap()];
    let shell = ["sh", "-c", script, env!("CARGO_BIN_EXE_tooltally")];
    Run::of(&mut project.command_of(Path::new("bwrap"), &[&mount[..], &shell].concat()))
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_full_cache_is_our_error_and_leaves_no_damaged_install() {
    let npm = NpmRegistry::start();
    npm.publish(&Package::server("large", "1.0.0", &[]).file("padding", &"x".repeat(8 << 20)));
    let project = project().env("NPM_CONFIG_REGISTRY", &npm.url());
    track(&project, "", &["npm:large"]);
    let script = r#"
        head -c 30000000 /dev/zero > ../cache/filler
        $0 run --skip signals
        rm ../cache/filler
        $0 run --skip signals"#;
    let nights = on_small_disk(&project, "../cache", 32, script).expect_code(0);
    assert!(nights.stdout.starts_with("1 server: 1 error\n"), "{nights}");
    assert!(nights.stdout.contains("error (disk_trouble): npm:large"), "{nights}");
    assert!(nights.stdout.contains("1 server: 1 worked\n"), "{nights}");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_full_disk_stops_the_run_and_loses_nothing() {
    let (project, remotes) = (project(), Remotes::start());
    track(&project, "", &remotes.urls(&["a", "b"]));
    let script = r#"
        night() { TOOLTALLY_NOW=2027-01-0$1T03:00:00Z $0 -q run --skip signals --dir small >&2; }
        cp tally/tooltally.toml small/ && night 1
        for room in 0 40 120; do
            head -c $((room * 1024)) /dev/zero > small/room
            cat /dev/zero > small/filler 2> /dev/null
            rm small/room
            night 2; echo "full: $?"
            $0 -q verify small/public/data >&2; echo "verify: $?"
            rm small/filler
        done
        night 2 && grep -c worked small/public/data/server-history/2027-01.csv"#;
    let nights = on_small_disk(&project, "small", 8, script).expect_code(0);
    assert_eq!(nights.stdout, "full: 2\nverify: 0\n".repeat(3) + "4\n", "{nights}");
    assert!(nights.stderr.contains("full") || nights.stderr.contains("No space"), "{nights}");
}
