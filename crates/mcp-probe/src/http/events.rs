//! Splitting a stream into server-sent events. There is no I/O here, so that it can be fuzzed.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use sse_core::{MessageEvent, SseDecoder, SseEvent};

/// What went past its limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum TooLong {
    Event,
    Stream,
}

pub(super) struct Splitter {
    decoder: SseDecoder,
    room: usize,
    pub ready: VecDeque<MessageEvent>,
    /// The id of the last whole event, from which a closed stream can be resumed.
    pub last_id: Option<Arc<str>>,
    /// How long the server wants us to wait before resuming.
    pub retry: Duration,
}

impl Splitter {
    pub(super) fn new(event_bytes: NonZeroUsize, stream_bytes: usize) -> Self {
        Self {
            decoder: SseDecoder::with_limit(event_bytes),
            room: stream_bytes,
            ready: VecDeque::new(),
            last_id: None,
            retry: Duration::from_millis(250),
        }
    }

    pub(super) fn push(&mut self, chunk: &[u8]) -> Result<(), TooLong> {
        self.room = self.room.checked_sub(chunk.len()).ok_or(TooLong::Stream)?;
        self.decode(chunk)?;
        self.last_id = self.decoder.last_event_id().cloned();
        Ok(())
    }

    /// Ends the stream. Some servers leave out the blank line after their last event.
    pub(super) fn close(&mut self) -> Result<(), TooLong> {
        self.decode(b"\n\n")
    }

    /// Prepares for the response that continues the stream.
    pub(super) fn resume(&mut self) {
        self.decoder.reconnect_with_id(self.last_id.clone());
    }

    fn decode(&mut self, mut chunk: &[u8]) -> Result<(), TooLong> {
        while let Some(event) = self.decoder.next(&mut chunk) {
            match event.map_err(|_| TooLong::Event)? {
                SseEvent::Message(event) => self.ready.push_back(event),
                SseEvent::Retry(milliseconds) => {
                    self.retry = Duration::from_millis(milliseconds.into());
                }
            }
        }
        Ok(())
    }
}
