//! Reading response bodies within limits.

use std::num::NonZeroUsize;
use std::time::Duration;

use reqwest::Response;
use reqwest::header::HeaderValue;
use sse_core::MessageEvent;
use tokio::time::timeout;
use tooltally_core::Reason;

use super::events::{Splitter, TooLong};
use super::routes::root_cause;
use crate::protocol::budget::Meter;
use crate::protocol::channel::Failure;
use crate::protocol::limits;

pub(super) const JSON: &str = "application/json";
pub(super) const EVENT_STREAM: &str = "text/event-stream";
const FINISH_WAIT: Duration = Duration::from_millis(20);
const EVENT_BYTES: NonZeroUsize = NonZeroUsize::new(limits::MESSAGE_BYTES).unwrap();

/// Appends a body to `bytes`, which keeps what came even if the rest does not.
pub(super) async fn read(
    response: &mut Response,
    bytes: &mut Vec<u8>,
    most: usize,
    meter: &Meter,
) -> Result<(), Failure> {
    while let Some(chunk) = response.chunk().await.map_err(broken)? {
        make_room(meter, chunk.len()).await;
        bytes.extend_from_slice(&chunk);
        if bytes.len() > most {
            return Err(Failure::over_limit("an answer", most));
        }
    }
    Ok(())
}

/// Lets a body that is about to end do so, which frees its connection for the next request.
pub(super) async fn finish(mut response: Response) {
    let meter = Meter::default();
    let _ = timeout(FINISH_WAIT, read(&mut response, &mut Vec::new(), 16 << 10, &meter)).await;
}

/// Never returns if the memory budget is used up. The probe is then cancelled and started again.
async fn make_room(meter: &Meter, bytes: usize) {
    if !meter.count(bytes) {
        std::future::pending::<()>().await;
    }
}

fn broken(error: reqwest::Error) -> Failure {
    Failure::new(Reason::Unreachable, format!("the answer broke off: {}", root_cause(&error)))
}

impl From<TooLong> for Failure {
    fn from(what: TooLong) -> Self {
        match what {
            TooLong::Event => Self::over_limit("an event", limits::MESSAGE_BYTES),
            TooLong::Stream => Self::over_limit("an event stream", limits::TOTAL_BYTES),
        }
    }
}

/// A stream of server-sent events.
pub(super) struct Events {
    splitter: Splitter,
    ending: Option<Result<(), Failure>>,
    meter: Meter,
}

impl Events {
    pub(super) fn new(meter: Meter) -> Self {
        Self { splitter: Splitter::new(EVENT_BYTES, limits::TOTAL_BYTES), ending: None, meter }
    }

    /// Prepares for a response that continues the stream. Returns the id of the event to continue
    /// from and how long to wait first, unless the stream cannot be resumed.
    pub(super) fn resume(&mut self) -> Option<(HeaderValue, Duration)> {
        let last_id = self.splitter.last_id.as_ref()?.parse().ok()?;
        self.splitter.resume();
        self.ending = None;
        Some((last_id, self.splitter.retry.max(Duration::from_millis(100))))
    }

    /// The next event, or `None` at the end. Cancelling loses nothing.
    pub(super) async fn next(
        &mut self,
        response: &mut Response,
    ) -> Result<Option<MessageEvent>, Failure> {
        loop {
            if let Some(event) = self.splitter.ready.pop_front() {
                return Ok(Some(event));
            }
            if let Some(ending) = &self.ending {
                return ending.clone().map(|()| None);
            }
            // Decompression can give chunks without ever waiting, so yield to let time-outs fire.
            tokio::task::consume_budget().await;
            self.ending = match response.chunk().await {
                Ok(Some(chunk)) => {
                    make_room(&self.meter, chunk.len()).await;
                    self.splitter.push(&chunk).err().map(|what| Err(what.into()))
                }
                Ok(None) => Some(self.splitter.close().map_err(Failure::from)),
                Err(error) => Some(Err(broken(error))),
            };
        }
    }
}
