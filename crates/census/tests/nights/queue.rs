use proptest::prelude::*;
use tooltally_census::plan::{Concurrency, Queue};

use super::*;

const WIDTH: Concurrency = Concurrency { packages: 2, remotes: 5, per_host: 2 };

/// Host 0 stands for a package.
fn job(number: usize, host: u8) -> Job {
    let target = match host {
        0 => format!("npm:p{number}"),
        host => format!("https://h{host}.example/{number}"),
    };
    Job::new(target.parse().unwrap())
}

proptest! {
    #[test]
    fn every_job_starts_once_in_its_hosts_order_and_no_free_place_goes_unused(
        hosts in prop::collection::vec(0u8..5, 0..60),
        endings in prop::collection::vec(any::<prop::sample::Index>(), 60),
    ) {
        let jobs: Vec<_> = hosts.iter().enumerate().map(|(n, host)| job(n, *host)).collect();
        let mut queue = Queue::new(&jobs, WIDTH);
        let (mut waiting, mut running) = (Vec::from_iter(&jobs), Vec::<&Job>::new());
        let has_room = |running: &[&Job], job: &Job| {
            let alike = running.iter().filter(|other| other.host() == job.host()).count();
            let remotes = running.iter().filter(|other| other.host().is_some()).count();
            match job.host() {
                None => alike < WIDTH.packages,
                Some(_) => alike < WIDTH.per_host && remotes < WIDTH.remotes,
            }
        };
        for ending in &endings[..jobs.len()] {
            while let Some(job) = queue.start() {
                prop_assert!(has_room(&running, job));
                let first = waiting.iter().position(|other| other.host() == job.host()).unwrap();
                prop_assert_eq!(waiting.remove(first), job);
                running.push(job);
            }
            prop_assert!(!waiting.iter().any(|job| has_room(&running, job)));
            queue.finish(running.swap_remove(ending.index(running.len())));
        }
        prop_assert!(waiting.is_empty() && queue.start().is_none());
    }
}
