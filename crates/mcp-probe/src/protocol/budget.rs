//! One memory budget for all the probes of a process.
//!
//! Memory would run out if every probe received as much as it may, so probes draw on a shared pool
//! as bytes arrive. A probe that finds the pool empty is stopped, and starts again in one of a few
//! slots for large answers. The wait for a slot does not count towards its time-out.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tokio::sync::{Notify, Semaphore};

use super::limits::{LARGE_PROBES, OWN_BYTES, SHARED_BYTES};

static POOL_IN_USE: AtomicUsize = AtomicUsize::new(0);
static LARGE_SLOTS: Semaphore = Semaphore::const_new(LARGE_PROBES);

/// Counts what one probe receives. It gives its share back when the last clone is dropped.
#[derive(Clone, Default)]
pub(crate) struct Meter(Option<Arc<Share>>);

#[derive(Default)]
struct Share {
    received: AtomicUsize,
    exhausted: Notify,
}

/// Runs a probe, and runs it again with room of its own if the pool runs out.
pub(crate) async fn within_budget<F: Future>(probe: impl Fn(Meter) -> F) -> F::Output {
    let share = Arc::<Share>::default();
    tokio::select! {
        biased;
        () = share.exhausted.notified() => {}
        result = probe(Meter(Some(Arc::clone(&share)))) => return result,
    }
    drop(share);
    let _slot = LARGE_SLOTS.acquire().await;
    Box::pin(probe(Meter(None))).await
}

impl Meter {
    /// Counts bytes, and returns whether there is room for them. If not, the probe is stopped as
    /// soon as it waits for anything.
    pub(crate) fn count(&self, bytes: usize) -> bool {
        let Some(share) = &self.0 else { return true };
        let before = share.received.fetch_add(bytes, Relaxed);
        let drawn = from_the_pool(before + bytes) - from_the_pool(before);
        let fits = drawn == 0 || POOL_IN_USE.fetch_add(drawn, Relaxed) + drawn <= SHARED_BYTES;
        if !fits {
            share.exhausted.notify_one();
        }
        fits
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        POOL_IN_USE.fetch_sub(from_the_pool(*self.received.get_mut()), Relaxed);
    }
}

fn from_the_pool(received: usize) -> usize {
    received.saturating_sub(OWN_BYTES)
}
