//! Matching answers to requests, and dealing with whatever else a server sends.

use serde_json::value::RawValue;
use tokio::time::{Instant, timeout_at};
use tooltally_core::Reason;

use super::channel::{Channel, Event, Failure, Outgoing};
use super::message::{Body, RpcError};
use super::{Revision, limits};

pub(super) const DISCOVER: &str = "server/discover";
pub(super) const INITIALIZE: &str = "initialize";
pub(super) const CLIENT_INFO: &str =
    concat!(r#"{"name":"tooltally","version":""#, env!("CARGO_PKG_VERSION"), r#""}"#);

/// How requests state the protocol revision.
#[derive(Debug, Clone)]
pub(super) enum Era {
    /// Each request names the revision.
    Stateless(Revision),
    /// `initialize` settles the revision, which may be one that we do not know.
    Initialized(Option<String>),
}

pub(super) enum Next {
    /// A request's id, and its result as JSON.
    Answer(u64, Result<String, Failure>),
    Lost(Failure),
    TimedOut,
}

pub(super) struct Session<'c, C> {
    pub channel: &'c mut C,
    pub warnings: Vec<String>,
    /// The latest error that named no request.
    pub stray_error: Option<RpcError>,
    /// Why nothing more can be asked.
    pub lost: Option<Failure>,
    requests: u64,
    server_requests: usize,
    received_bytes: usize,
}

impl<'c, C: Channel> Session<'c, C> {
    pub(super) fn new(channel: &'c mut C) -> Self {
        Self {
            channel,
            warnings: Vec::new(),
            stray_error: None,
            lost: None,
            requests: 0,
            server_requests: 0,
            received_bytes: 0,
        }
    }

    pub(super) fn warn(&mut self, warning: impl AsRef<str>) {
        if !self.warnings.iter().any(|known| known == warning.as_ref()) {
            self.warnings.push(warning.as_ref().to_owned());
        }
    }

    pub(super) fn warn_of_strict_clients(&mut self, flaw: &str) {
        self.warn(format!("{flaw}, which strict clients reject"));
    }

    /// Sends a request whose `params` object holds `members`, and returns its id.
    pub(super) fn request(&mut self, era: &Era, method: &'static str, members: &str) -> u64 {
        self.requests += 1;
        let id = self.requests;
        let (meta, stateless_method, revision) = match era {
            Era::Stateless(revision) => {
                const KEY: &str = "io.modelcontextprotocol";
                let comma = if members.is_empty() { "" } else { "," };
                let meta = format!(
                    r#"{comma}"_meta":{{"{KEY}/protocolVersion":"{revision}","{KEY}/clientCapabilities":{{}},"{KEY}/clientInfo":{CLIENT_INFO}}}"#
                );
                (meta, Some(method), Some(revision.to_string()))
            }
            Era::Initialized(revision) => (String::new(), None, revision.clone()),
        };
        let json = format!(
            r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{{{members}{meta}}}}}"#
        );
        self.channel.send(Outgoing { json, id: Some(id), stateless_method, revision });
        id
    }

    pub(super) fn confirm_initialized(&mut self, revision: &str) {
        let json = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#.to_owned();
        let revision = Some(revision.to_owned());
        self.channel.send(Outgoing { json, id: None, stateless_method: None, revision });
    }

    /// Waits for the answer to any request.
    pub(super) async fn next(&mut self, until: Instant) -> Next {
        loop {
            if let Some(failure) = &self.lost {
                return Next::Lost(failure.clone());
            }
            let Ok(event) = timeout_at(until, self.channel.receive()).await else {
                return Next::TimedOut;
            };
            match event.and_then(|event| self.take(event)) {
                Ok(Some(answer)) => return answer,
                // `timeout_at` never fires while a server keeps sending, so check here too.
                Ok(None) if Instant::now() >= until => return Next::TimedOut,
                Ok(None) => {}
                Err(failure) => self.lost = Some(failure),
            }
        }
    }

    fn take(&mut self, event: Event) -> Result<Option<Next>, Failure> {
        let message = match event {
            Event::Message(message) => message,
            Event::Failed(id, failure) => return Ok(Some(Next::Answer(id, Err(failure)))),
        };
        self.received_bytes += message.bytes;
        if self.received_bytes > limits::TOTAL_BYTES {
            return Err(Failure::over_limit("its messages", limits::TOTAL_BYTES));
        }
        if let Some(flaw) = message.flaw {
            self.warn(flaw);
        }
        match message.body {
            Body::Response { id: Some(id), outcome } => {
                return Ok(Some(Next::Answer(id, outcome.map_err(Failure::from))));
            }
            Body::Response { id: None, outcome: Err(error) } if self.requests == 1 => {
                return Ok(Some(Next::Answer(1, Err(error.into()))));
            }
            // Hand-written servers often answer a notification with an error, and carry on.
            Body::Response { id: None, outcome: Err(error) } => self.stray_error = Some(error),
            Body::Request { method, .. } if method == DISCOVER || method == INITIALIZE => {
                return Err(Failure::new(Reason::NotMcp, "it echoes what it is sent"));
            }
            Body::Request { id, method } => self.answer(&id, &method),
            Body::Response { .. } | Body::Notification => {}
        }
        Ok(None)
    }

    fn answer(&mut self, id: &RawValue, method: &str) {
        self.server_requests += 1;
        if self.server_requests > limits::SERVER_REQUESTS {
            return;
        }
        let outcome = match method {
            "ping" => r#""result":{}"#,
            _ => r#""error":{"code":-32601,"message":"Method not found"}"#,
        };
        let json = format!(r#"{{"jsonrpc":"2.0","id":{id},{outcome}}}"#);
        self.channel.send(Outgoing { json, id: None, stateless_method: None, revision: None });
    }
}
