//! `plan`, `work` and `merge`.

use serde_json::{Value, json};

use super::*;

fn plan(project: &Project) {
    project.run(&["plan", "--out", "plan.json"]).expect_code(0);
}

fn work(project: &Project, shard: &str, out: &str) -> Run {
    project.run(&["work", "plan.json", "--shard", shard, "--out", out]).expect_code(0)
}

#[test]
fn four_workers_and_a_merge_publish_the_same_bytes_as_one_run() {
    let (npm, hosts) = (NpmRegistry::start(), [(); 5].map(|()| Remotes::start()));
    npm.publish(&Package::server("tides", "1.0.0", &[tool("high", "High.")]));
    npm.publish(&Package::script("broken", "1.0.0", "throw new TypeError('broken');"));
    let machine = || project().env("NPM_CONFIG_REGISTRY", &npm.url());
    let mut servers: Vec<_> = hosts.iter().flat_map(|h| h.urls(&["a", "gone", "locked"])).collect();
    servers.extend(["npm:tides", "npm:broken", "npm:absent"].map(String::from));
    let (alone, head) = (machine(), machine());
    track(&alone, "", &servers);
    run(&alone, &[]);
    track(&head, "", &servers);
    plan(&head);

    hosts.iter().for_each(|host| drop(host.take_asked()));
    for index in 0..4 {
        let worker = machine();
        worker.write("plan.json", head.read("plan.json"));
        work(&worker, &format!("{index}/4"), "out.jsonl");
        assert!(!worker.path("tally").exists());
        head.write(&format!("{index}.jsonl"), worker.read("out.jsonl"));
        let asked = hosts.each_ref().map(|host| host.take_asked().len());
        assert!(asked.contains(&3) && asked.iter().all(|n| n % 3 == 0), "{asked:?}");
    }
    let merged = head.run(&["merge", "2.jsonl", "0.jsonl", "3.jsonl", "1.jsonl"]).expect_code(0);
    assert!(!merged.stdout.contains("Not measured"), "{merged}");
    assert_same_files(&published(&alone), &published(&head));
    head.run(&["merge", "1.jsonl", "1.jsonl"]).expect_code(0);
    assert_same_files(&published(&alone), &published(&head));
}

#[test]
fn a_missing_shard_is_named_and_its_servers_have_not_failed() {
    let (project, hosts) = (project(), [(); 2].map(|()| Remotes::start()));
    track(&project, "", &hosts.each_ref().map(|host| host.url("a")));
    plan(&project);
    work(&project, "0/2", "0.jsonl");
    let merged = project.run(&["merge", "0.jsonl"]).expect_code(0);
    let named = "shard 1/2 of 2027-01-02 is missing: 1 server not attempted";
    assert!(merged.stdout.contains(named), "{merged}");
    let series = rows(&project, "series.csv", &["metric", "value"]);
    assert!(series.contains(&"remote_daily.servers_failed 0".into()), "{series:?}");
    verify(&project);

    work(&project, "1/2", "1.jsonl");
    project.run(&["merge", "1.jsonl"]).expect_code(0);
    assert_eq!(outcomes(&project).iter().filter(|row| row.ends_with(" worked")).count(), 2);
}

#[test]
fn a_killed_worker_leaves_usable_results_and_can_continue() {
    let (project, remotes) = (project(), Remotes::start());
    track(&project, "probe.timeout = 600", &remotes.urls(&["a", "b", "slow"]));
    plan(&project);
    Running::start(&project, &["work", "plan.json", "--out", "0.jsonl"]).wait_for("probe 2/3");
    project.write("0.jsonl", project.read("0.jsonl") + r#"{"server":"http://127.0"#);
    let merged = project.run(&["merge", "0.jsonl"]).expect_code(0);
    assert!(merged.stdout.starts_with("2 servers: 2 worked\n"), "{merged}");
    assert!(merged.stdout.contains("is incomplete: 1 server not attempted"), "{merged}");

    remotes.take_asked();
    remotes.release();
    work(&project, "0/1", "0.jsonl");
    assert_eq!(remotes.take_asked(), ["slow"]);
    let merged = project.run(&["merge", "0.jsonl"]).expect_code(0);
    assert!(merged.stdout.starts_with("3 servers: 3 worked\nPublished"), "{merged}");
}

#[test]
fn merge_takes_only_what_the_plan_assigned_and_hashes_it_itself() {
    let (project, hosts) = (project(), [(); 2].map(|()| Remotes::start()));
    track(&project, "", &hosts.each_ref().map(|host| host.url("a")));
    plan(&project);
    let [(header, mut own), (_, others)] = ["0/2", "1/2"].map(|shard| {
        let out = shard.replace('/', "-of-");
        work(&project, shard, &out);
        let text = project.read(&out);
        let mut lines = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        (lines.next().unwrap(), lines.next().unwrap())
    });
    let true_hash = own["observation"]["description_sha256"].take();
    own["observation"]["description_sha256"] = json!("0".repeat(64));
    own["observed_at"] = json!("1999-01-01T00:00:00Z");
    let mut invented = own.clone();
    invented["server"] = json!("npm:invented");
    project.write("edited.jsonl", format!("{header}\n{others}\n{invented}\nnoise\n{own}\n"));
    let stale = json!({"format": 1, "plan": "f".repeat(64), "shard": "1/2"});
    project.write("stale.jsonl", format!("{stale}\n{others}\n"));

    let none = project.run(&["merge", "stale.jsonl", "plan.json"]).expect_code(2);
    assert!(none.stderr.contains("a plan that this store did not make"), "{none}");
    let merged = project.run(&["merge", "edited.jsonl", "stale.jsonl"]).expect_code(1);
    assert_eq!(merged.stdout.matches("  refused ").count(), 4, "{merged}");
    assert_eq!(
        rows(&project, "tool-history/2027-01.csv", &["server", "description_sha256"]),
        [format!("{} {}", own["server"].as_str().unwrap(), true_hash.as_str().unwrap())]
    );
    verify(&project);
}

#[test]
fn a_worker_keeps_to_its_budget() {
    let (project, remotes) = (project(), Remotes::start());
    track(&project, "", &remotes.urls(&["a"]));
    plan(&project);
    project.run(&["work", "plan.json", "--budget", "0s", "--out", "0.jsonl"]).expect_code(0);
    assert_eq!(remotes.take_asked(), [""; 0]);
    let merged = project.run(&["merge", "0.jsonl"]).expect_code(0);
    assert!(merged.stdout.contains("1 server not attempted"), "{merged}");
}

#[test]
fn slips_in_the_arguments_are_named_and_cost_no_file() {
    let project = project();
    track(&project, "", &["npm:tides"]);
    plan(&project);
    project.write("cut.json", &project.read("plan.json")[..50]);
    let said = [
        "plan --out tally/census.db",
        "plan --out tally/tooltally.toml",
        "work plan.json --out plan.json",
        "work cut.json --out 0.jsonl",
        "work plan.json --shard 4/4 --out 0.jsonl",
        "work plan.json --budget 30 --out 0.jsonl",
        "merge absent.jsonl",
    ]
    .map(|line| project.run(&Vec::from_iter(line.split(' '))).expect_code(2).stderr);
    insta::assert_snapshot!(said.concat().replace("\nFor more information, try '--help'.\n", ""));
    plan(&project);
}

#[test]
fn one_shards_results_are_not_replaced_by_anothers() {
    let project = project();
    track(&project, "", &["npm:tides"]);
    plan(&project);
    work(&project, "0/2", "0.jsonl");
    let results = project.read("0.jsonl");
    project.run(&["work", "plan.json", "--shard", "1/2", "--out", "0.jsonl"]).expect_code(2);
    assert_eq!(project.read("0.jsonl"), results);
}

#[test]
fn a_worker_never_loses_the_results_in_its_file() {
    let (project, remotes) = (project(), Remotes::start());
    track(&project, "", &remotes.urls(&["a", "b", "c"]));
    plan(&project);
    work(&project, "0/1", "0.jsonl");
    let whole = project.read("0.jsonl");
    remotes.take_asked();
    work(&project, "0/1", "0.jsonl");
    assert_eq!((project.read("0.jsonl"), remotes.take_asked().len()), (whole.clone(), 0));

    let lines: Vec<_> = whole.lines().collect();
    project.write("0.jsonl", [lines[0], lines[1], "noise", lines[3], lines[1], ""].join("\n"));
    assert!(work(&project, "0/1", "0.jsonl").stderr.contains("removed 2 lines"));
    assert_eq!(remotes.take_asked().len(), 1);
    assert!(project.read("0.jsonl").starts_with(&[lines[0], lines[1], lines[3]].join("\n")));
    let merged = project.run(&["merge", "0.jsonl"]).expect_code(0);
    assert!(merged.stdout.starts_with("3 servers: 3 worked\n"), "{merged}");

    for (right, wrong) in
        [("shard", "sh\"rd"), (r#""plan":""#, r#""plan":"Z"#), (":1,", ":7,"), ("\n", "\r")]
    {
        let damaged = whole.replace(right, wrong);
        project.write("0.jsonl", &damaged);
        project.run(&["work", "plan.json", "--out", "0.jsonl"]).expect_code(2);
        assert_eq!(project.read("0.jsonl"), damaged);
    }
}

#[test]
fn two_workers_cannot_share_a_file() {
    let (project, remotes) = (project(), Remotes::start());
    track(&project, "probe.timeout = 600", &remotes.urls(&["a", "slow"]));
    plan(&project);
    let args = ["work", "plan.json", "--out", "0.jsonl"];
    let first = Running::start(&project, &args);
    first.wait_for("probe 1/2");
    let before = project.read("0.jsonl");
    remotes.release();
    assert!(project.run(&args).expect_code(2).stderr.contains("another worker"));
    assert_eq!(project.read("0.jsonl"), before);
}
