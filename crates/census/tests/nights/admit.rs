use tooltally_census::plan::Implausible;
use tooltally_census::{Handshake, SourceList, Transport};

use super::*;

fn admitted(job: &Job, seen: Observation) -> Result<JobResult, Implausible> {
    let mut once = result(job, seen);
    job.admit(at(0), &mut once)?;
    let mut twice = once.clone();
    job.admit(at(0), &mut twice)?;
    assert_eq!(once, twice);
    Ok(once)
}

#[test]
fn the_hash_is_ours_and_text_times_and_nesting_are_bounded() {
    let job = tracked("npm:tides").job;
    let mut seen = listing(&["a"]);
    seen.description_sha256 = Some("=cmd()".into());
    seen.published_at = Some(Timestamp::MAX);
    seen.evidence.stderr = "é".repeat(1 << 20);
    seen.warnings = vec!["w".repeat(10_000); 1000];
    seen.handshake = Some(Handshake {
        transport: Transport::Stdio,
        server_info: (0..126).fold(json!(1), |inner, _| json!([inner])),
        instructions: None,
        capabilities: json!({"tools": {}}),
        revisions: Vec::new(),
    });
    let seen = admitted(&job, seen).unwrap().observation;
    assert_eq!(seen.description_sha256, Some(tools(&["a"]).description_sha256()));
    assert_eq!(seen.published_at, None);
    assert!(serde_json::to_vec(&seen).unwrap().len() < 300_000);
    let handshake = seen.handshake.unwrap();
    assert_eq!(
        (handshake.server_info, handshake.capabilities),
        (json!(null), json!({"tools": {}}))
    );

    for (claimed, kept) in [(at(-400), at(0)), (at(1), at(1)), (at(400), at(0))] {
        let mut dated = JobResult { observed_at: claimed, ..result(&job, listing(&[])) };
        job.admit(at(0), &mut dated).unwrap();
        assert_eq!(dated.observed_at, kept);
    }
}

#[test]
fn results_that_no_probe_could_give_are_refused() {
    use Implausible::{Outcome, Version};
    for (target, seen, why) in [
        ("npm:tides", version("../../x", listing(&[])), Some(Version)),
        ("npm:tides@1.0.0", version("2.0.0", listing(&[])), Some(Version)),
        ("npm:tides@next", version("2.0.0", listing(&[])), None),
        ("pypi:tides@1.0", version("1.0.0", listing(&[])), None),
        ("https://far.example/", version("1.0.0", listing(&[])), Some(Version)),
        ("npm:tides", Observation::new(Reason::Listed), Some(Outcome)),
        ("pypi:tides", Observation::new(Reason::NoSuchNpmPackage), Some(Outcome)),
        ("https://far.example/", Observation::new(Reason::InstallFailed), Some(Outcome)),
    ] {
        assert_eq!(admitted(&tracked(target).job, seen).err(), why, "{target}");
    }
}

#[test]
fn only_an_npm_package_has_a_source_list() {
    for (target, kept) in [("npm:tides", true), ("pypi:tides", false)] {
        let job = tracked(target).job;
        let source = Some(SourceList { version: "1.0.0".into(), ..SourceList::default() });
        let mut claimed = JobResult { source, ..result(&job, Observation::new(Reason::Crashed)) };
        job.admit(at(0), &mut claimed).unwrap();
        assert_eq!(claimed.source.is_some(), kept);
    }
}

#[test]
fn what_the_operator_passed_is_masked_wherever_the_server_repeats_it() {
    let args = ["stdio", "--verbose", "--token=k3y-0001", "postgres://me:hunter@db/app"];
    let job = Job { args: args.map(Into::into).into(), ..tracked("npm:tides").job };
    let mut seen = listing(&["over stdio", "query postgres://me:hunter@db/app"]);
    seen.evidence.stderr = "--verbose: bad key k3y-0001; password hunter refused".into();
    let seen = admitted(&job, seen).unwrap().observation;
    assert_eq!(seen.evidence.stderr, "--verbose: bad key ***; password *** refused");
    assert_eq!(seen.tools, Some(tools(&["over stdio", "query ***"])));

    let job = tracked("https://far.example/mcp?key=s3%2Fcret").job;
    let seen = Observation::new(Reason::HttpStatus).with_detail("no /mcp?key=s3%2Fcret or s3/cret");
    assert_eq!(admitted(&job, seen).unwrap().observation.detail.unwrap(), "no /mcp?key=*** or ***");
}

#[test]
fn a_job_shows_no_secret_in_debug_output() {
    let url = "https://me:s3cret@a.example/s3cret-0f3a9c77/mcp?key=s3cret";
    let shown =
        format!("{:?}", Job { args: vec!["s3cret".into()], ..Job::new(url.parse().unwrap()) });
    assert!(shown.contains("a.example") && !shown.contains("s3cret"), "{shown}");
}
