//! Cutting work into batches, and halving those that a service refuses.

use crate::{FetchError, Problem};

pub(super) struct Batches<'a, T> {
    rest: &'a [T],
    halves: Vec<&'a [T]>,
    size: usize,
    smallest: usize,
}

impl<'a, T> Batches<'a, T> {
    pub(super) fn new(items: &'a [T], size: usize) -> Self {
        Self { rest: items, halves: Vec::new(), size, smallest: size }
    }

    /// After a refusal, makes later batches smaller too, down to `smallest`.
    pub(super) fn shrinking(self, smallest: usize) -> Self {
        Self { smallest, ..self }
    }

    pub(super) fn next(&mut self) -> Option<&'a [T]> {
        let cut = ..self.size.min(self.rest.len());
        self.halves.pop().or_else(|| self.rest.split_off(cut)).filter(|batch| !batch.is_empty())
    }

    /// The result for each item of a batch. If the service refused the batch as too large, queues
    /// its two halves and returns `None`.
    pub(super) fn settle<U>(
        &mut self,
        batch: &'a [T],
        answer: Result<impl IntoIterator<Item = Result<U, FetchError>>, FetchError>,
    ) -> Option<Vec<Result<U, FetchError>>> {
        match answer {
            Ok(each) => Some(each.into_iter().collect()),
            Err(FetchError { problem: Problem::Batch(_) | Problem::TooLarge(_), .. })
                if batch.len() > 1 =>
            {
                let (first, second) = batch.split_at(batch.len() / 2);
                self.halves.extend([second, first]);
                self.size = self.size.min(second.len()).max(self.smallest);
                None
            }
            Err(error) => Some(batch.iter().map(|_| Err(error.clone())).collect()),
        }
    }
}

/// For an answer in which no item can fail by itself.
pub(super) fn all_ok<U>(each: Vec<U>) -> impl Iterator<Item = Result<U, FetchError>> {
    each.into_iter().map(Ok)
}
