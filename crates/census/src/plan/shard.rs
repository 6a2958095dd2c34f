//! Dividing a plan among workers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::{fmt, str::FromStr};

use tooltally_core::serde_as_text;

use super::{Job, Plan};

const MAX_SHARDS: u16 = 1024;

/// One worker's part, written `I/N` with `I` counting from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shard {
    count: u16,
    index: u16,
}

/// Some text is not a shard.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("write a shard as I/N, with I from 0 to N-1 and N at most {MAX_SHARDS}, such as 0/4")]
pub struct ShardError;

impl Shard {
    /// The whole of a plan.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Every shard of the same division, this one included.
    pub fn siblings(self) -> impl Iterator<Item = Self> {
        (0..self.count).map(move |index| Self { index, ..self })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = ShardError;

    fn from_str(text: &str) -> Result<Self, ShardError> {
        let (index, count) = text.split_once('/').ok_or(ShardError)?;
        match (index.trim().parse(), count.trim().parse()) {
            (Ok(index), Ok(count)) if index < count && count <= MAX_SHARDS => {
                Ok(Self { index, count })
            }
            _ => Err(ShardError),
        }
    }
}

serde_as_text!(Shard);

impl Plan {
    /// The jobs of one worker, in the plan's order.
    ///
    /// All servers of a host go to one worker, so that its rate limit holds across machines. A
    /// package costs far more than a remote server, so each kind is balanced on its own.
    pub fn shard(&self, shard: Shard) -> Vec<&Job> {
        let jobs = || self.jobs.iter().filter(|job| job.skip.is_none());
        let mut sizes = BTreeMap::<&str, usize>::new();
        for host in jobs().filter_map(Job::host) {
            *sizes.entry(host).or_default() += 1;
        }
        let mut hosts: Vec<_> = sizes.into_iter().collect();
        hosts.sort_by_key(|(_, size)| Reverse(*size));

        let mut loads: BinaryHeap<_> = (0..shard.count).map(|index| Reverse((0, index))).collect();
        let mut owners = BTreeMap::new();
        for (host, size) in hosts {
            if let Some(mut lightest) = loads.peek_mut() {
                let Reverse((load, index)) = &mut *lightest;
                *load += size;
                owners.insert(host, *index);
            }
        }
        let mut turns = loads.into_sorted_vec().into_iter().rev().map(|load| load.0.1).cycle();
        let mut owner = |job: &Job| match job.host() {
            Some(host) => owners.get(host).copied(),
            None => turns.next(),
        };
        jobs().filter(|job| owner(job) == Some(shard.index)).collect()
    }
}
