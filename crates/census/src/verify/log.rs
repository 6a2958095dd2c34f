//! Collecting a verdict from checks that may run in parallel.

use std::collections::HashMap;
use std::fmt::Display;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{iter, panic, thread};

use super::{Problem, Verdict};
use crate::files::{DataFile, ReadError, Rows};

/// One mistake tends to repeat in every row, so the rest are only counted.
const PROBLEMS_SHOWN_PER_FILE: usize = 10;

#[derive(Default)]
pub(super) struct Log {
    pub verdict: Verdict,
    problems_by_path: HashMap<String, usize>,
}

impl Log {
    pub(super) fn problem(&mut self, path: impl Display, message: impl Display) {
        let path = path.to_string();
        let count = self.problems_by_path.entry(path.clone()).or_default();
        *count += 1;
        if *count <= PROBLEMS_SHOWN_PER_FILE {
            self.verdict.problems.push(Problem { path, message: message.to_string() });
        } else {
            self.verdict.problems_left_out += 1;
        }
    }

    pub(super) fn expect<T: PartialEq + Display>(
        &mut self,
        file: DataFile,
        what: &str,
        is: T,
        should: T,
    ) {
        if is != should {
            self.problem(file, format_args!("{what} is {is}, and should be {should}"));
        }
    }

    /// Reports each rule that a row breaks. `row` counts from 1, after any header.
    pub(super) fn rules(&mut self, file: DataFile, row: u64, rules: &[(bool, &str)]) {
        for (_, broken) in rules.iter().filter(|(holds, _)| !holds) {
            self.problem(file, format_args!("row {row}: {broken}"));
        }
    }

    pub(super) fn read<T>(&mut self, result: Result<T, ReadError>) -> Option<T> {
        match result {
            Ok(value) => return Some(value),
            Err(ReadError::Io { file, source }) => self.problem(file, unreadable(&source)),
            Err(ReadError::Malformed { file, problem }) => self.problem(file, problem),
        }
        None
    }

    /// Visits numbered rows up to the first that cannot be read. Returns whether all were read.
    pub(super) fn each<T>(
        &mut self,
        rows: Result<Rows<'_, T>, ReadError>,
        mut visit: impl FnMut(&mut Self, u64, T),
    ) -> bool {
        let Some(rows) = self.read(rows) else { return false };
        (1..).zip(rows).all(|(number, row)| {
            self.verdict.rows += 1;
            self.read(row).map(|row| visit(self, number, row)).is_some()
        })
    }

    /// Checks each item on whichever core is free. Problems and results keep the items' order.
    pub(super) fn in_parallel<T: Sync, R: Send>(
        &mut self,
        items: &[T],
        check: impl Fn(&T, &mut Self) -> R + Sync,
    ) -> Vec<R> {
        let next = AtomicUsize::new(0);
        let take_one = || {
            let at = next.fetch_add(1, Ordering::Relaxed);
            let mut log = Self::default();
            Some((at, check(items.get(at)?, &mut log), log.verdict))
        };
        let work = || iter::from_fn(&take_one).collect::<Vec<_>>();
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let mut done = thread::scope(|scope| {
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
            let helpers: Vec<_> = (1..cores.min(items.len())).filter_map(spawn).collect();
            let mut done = work();
            for helper in helpers {
                done.extend(helper.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
            }
            done
        });
        done.sort_unstable_by_key(|(at, ..)| *at);
        let absorb = |(_, result, part): (_, R, Verdict)| {
            self.verdict.rows += part.rows;
            self.verdict.scores_recomputed += part.scores_recomputed;
            self.verdict.problems_left_out += part.problems_left_out;
            part.problems.into_iter().for_each(|found| self.problem(found.path, found.message));
            result
        };
        done.into_iter().map(absorb).collect()
    }
}

pub(super) fn unreadable(error: &std::io::Error) -> String {
    match error.kind() {
        std::io::ErrorKind::NotFound => "is missing".to_owned(),
        _ => format!("cannot be read: {error}"),
    }
}
