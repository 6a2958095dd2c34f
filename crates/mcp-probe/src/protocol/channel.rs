//! What a conversation needs from a transport.

use std::time::Duration;

use tooltally_core::{Observation, Reason, Transport};

use super::message::{Message, RpcError};

/// A way to exchange messages with one server.
pub(crate) trait Channel: Send {
    const TRANSPORT: Transport;
    /// How long to wait for an answer to one kind of handshake before also sending the other.
    const HEDGE: Duration;

    /// Queues a message. It travels while [`Self::receive`] is awaited.
    fn send(&mut self, message: Outgoing);

    /// Waits for what happens next. An error ends the conversation. Cancelling loses nothing.
    fn receive(&mut self) -> impl Future<Output = Result<Event, Failure>> + Send;

    /// Whether the server has read any input. If not, it is silent because it is still starting.
    fn was_read(&self) -> bool {
        true
    }
}

/// A message of ours.
pub(crate) struct Outgoing {
    pub json: String,
    /// The id that its answer will carry.
    pub id: Option<u64>,
    /// Its method, in the stateless era, where a header repeats it.
    pub stateless_method: Option<&'static str>,
    /// The revision in force, once there is one.
    pub revision: Option<String>,
}

impl Outgoing {
    /// Whether this is `initialize`, the only request made before there is a revision.
    pub(crate) fn is_initialize(&self) -> bool {
        self.id.is_some() && self.revision.is_none()
    }
}

pub(crate) enum Event {
    Message(Message),
    /// One request will get no answer; others still may.
    Failed(u64, Failure),
}

/// Why a request, or a whole conversation, gave nothing.
#[derive(Debug, Clone)]
pub(crate) struct Failure {
    pub reason: Reason,
    pub detail: String,
    pub error: Option<Box<RpcError>>,
    pub http: Option<Box<HttpAnswer>>,
}

/// The HTTP answer behind a failure.
#[derive(Debug, Clone)]
pub(crate) struct HttpAnswer {
    pub status: u16,
    pub body: String,
}

impl Failure {
    pub(crate) fn new(reason: Reason, detail: impl Into<String>) -> Self {
        Self { reason, detail: detail.into(), error: None, http: None }
    }

    pub(crate) fn over_limit(what: &str, bytes: usize) -> Self {
        Self::new(Reason::OverLimit, format!("{what} went past the limit of {} MiB", bytes >> 20))
    }

    pub(crate) fn code(&self) -> Option<i64> {
        self.error.as_ref()?.code
    }

    /// Whether the server turned away the caller, not the request.
    pub(crate) fn is_about_access(&self) -> bool {
        matches!(self.reason, Reason::NeedsCredentials | Reason::Blocked | Reason::RateLimited)
    }

    /// Records this as an observation's detail and evidence.
    pub(crate) fn explain(self, seen: &mut Observation) {
        seen.detail = Some(self.detail);
        if let Some(answer) = self.http {
            seen.evidence.http_status = Some(answer.status);
            seen.evidence.http_body = answer.body;
        }
    }
}

impl From<RpcError> for Failure {
    fn from(error: RpcError) -> Self {
        let detail = error.to_string();
        Self { error: Some(Box::new(error)), ..Self::new(Reason::HandshakeRefused, detail) }
    }
}

impl From<Failure> for Observation {
    fn from(failure: Failure) -> Self {
        let mut seen = Self::new(failure.reason);
        failure.explain(&mut seen);
        seen
    }
}
