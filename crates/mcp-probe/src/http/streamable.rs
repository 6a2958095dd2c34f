//! Streamable HTTP: one POST a message, answered in JSON or by a stream of events.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::{FuturesUnordered, StreamExt};
use reqwest::Method;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};
use tooltally_core::{Reason, Transport};

use super::body::{self, EVENT_STREAM, Events, JSON};
use super::link::{Link, Place, Reply};
use super::refusal;
use crate::protocol::channel::{Channel, Event, Failure, Outgoing};
use crate::protocol::message::{self, Body, Message};
use crate::{lock, protocol::limits};

const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");
const PROTOCOL_VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
const MCP_METHOD: HeaderName = HeaderName::from_static("mcp-method");
const LAST_EVENT_ID: HeaderName = HeaderName::from_static("last-event-id");
/// How long a message that expects no answer may hold up those behind it.
const NOTIFY_TIMEOUT: Duration = Duration::from_secs(1);

/// The server's endpoint, as every request of one conversation sees it.
pub(super) struct Endpoint<'l> {
    link: &'l Link<'l>,
    state: Mutex<State>,
}

struct State {
    /// Where the last redirect led.
    place: Arc<Place>,
    /// The session's id and revision, in the revisions that have sessions.
    session: Option<HeaderValue>,
    revision: Option<HeaderValue>,
}

pub(super) struct Streamable<'e> {
    endpoint: &'e Endpoint<'e>,
    queued: VecDeque<Outgoing>,
    /// Whether a notification is on its way, which must arrive before what follows it.
    notifying: bool,
    in_flight: FuturesUnordered<BoxFuture<'e, Option<Result<Event, Failure>>>>,
    /// Requests that the server makes in the middle of an answer.
    server_requests: (mpsc::Sender<Message>, mpsc::Receiver<Message>),
}

impl<'e> Streamable<'e> {
    pub(super) fn new(endpoint: &'e Endpoint<'e>) -> Self {
        Self {
            endpoint,
            queued: VecDeque::new(),
            notifying: false,
            in_flight: FuturesUnordered::new(),
            server_requests: mpsc::channel(limits::SERVER_REQUESTS),
        }
    }
}

impl Channel for Streamable<'_> {
    const TRANSPORT: Transport = Transport::StreamableHttp;
    const HEDGE: Duration = Duration::from_secs(1);

    fn send(&mut self, message: Outgoing) {
        self.queued.push_back(message);
    }

    async fn receive(&mut self) -> Result<Event, Failure> {
        loop {
            while !self.notifying
                && let Some(message) = self.queued.pop_front()
            {
                let (endpoint, requests) = (self.endpoint, self.server_requests.0.clone());
                self.notifying = message.id.is_none();
                self.in_flight.push(match message.id {
                    Some(id) => {
                        Box::pin(async move { Some(endpoint.ask(id, &message, &requests).await) })
                    }
                    None => Box::pin(async move {
                        endpoint.notify(&message).await;
                        None
                    }),
                });
            }
            tokio::select! {
                biased;
                Some(done) = self.in_flight.next() => match done {
                    Some(event) => return event,
                    None => self.notifying = false,
                },
                Some(message) = self.server_requests.1.recv() => return Ok(Event::Message(message)),
            }
        }
    }
}

impl<'l> Endpoint<'l> {
    pub(super) fn new(link: &'l Link<'l>, place: Arc<Place>) -> Self {
        Self { link, state: Mutex::new(State { place, session: None, revision: None }) }
    }

    pub(super) fn has_session(&self) -> bool {
        lock(&self.state).session.is_some()
    }

    /// Ends the session, if there is one and the server has not answered 429.
    pub(super) async fn close(&self) {
        if self.has_session() && self.link.notes().pause.is_none() {
            let (place, headers) = self.address(None);
            let request = self.link.send(place, Method::DELETE, &headers, None);
            if let Ok(Ok(reply)) = timeout(NOTIFY_TIMEOUT, request).await {
                body::finish(reply.response).await;
            }
        }
    }

    /// Where a message goes, and with which headers.
    fn address(&self, message: Option<&Outgoing>) -> (Arc<Place>, HeaderMap) {
        let mut state = lock(&self.state);
        let mut headers = HeaderMap::with_capacity(6);
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        let revision = message.and_then(|message| message.revision.as_ref()?.parse().ok());
        let named = match message.and_then(|message| message.stateless_method) {
            Some(method) => {
                [(MCP_METHOD, Some(HeaderValue::from_static(method))), (PROTOCOL_VERSION, revision)]
            }
            None => {
                state.revision = revision.or(state.revision.take());
                [(SESSION_ID, state.session.clone()), (PROTOCOL_VERSION, state.revision.clone())]
            }
        };
        headers.extend(named.into_iter().filter_map(|(name, value)| Some((name, value?))));
        (state.place.clone(), headers)
    }

    async fn post(&self, message: &Outgoing) -> Result<Reply, Failure> {
        let (place, mut headers) = self.address(Some(message));
        if message.is_initialize() {
            headers.remove(SESSION_ID);
        }
        headers.insert(CONTENT_TYPE, HeaderValue::from_static(JSON));
        let reply = self.link.send(place, Method::POST, &headers, Some(&message.json)).await?;
        if reply.response.status().is_success() && !reply.is("text/html") {
            let mut state = lock(&self.state);
            state.place = reply.place.clone();
            if message.is_initialize() {
                state.session = reply.response.headers().get(SESSION_ID).cloned();
            }
        }
        Ok(reply)
    }

    /// Sends a message that expects no answer. If it is refused, the next request will say so.
    async fn notify(&self, message: &Outgoing) {
        if let Ok(Ok(reply)) = timeout(NOTIFY_TIMEOUT, self.post(message)).await {
            body::finish(reply.response).await;
        }
    }

    async fn ask(
        &self,
        id: u64,
        message: &Outgoing,
        requests: &mpsc::Sender<Message>,
    ) -> Result<Event, Failure> {
        let answer = async {
            let reply = self.post(message).await?;
            match reply.response.status().is_success() && reply.is(EVENT_STREAM) {
                true => self.read_stream(id, message, reply, requests).await,
                false => self.read_whole(id, reply).await,
            }
        };
        use Reason::*;
        answer.await.map(Event::Message).or_else(|failure| match failure.reason {
            // These end the conversation, since the other handshake would fail too.
            RateLimited | PrivateAddress | BadRedirect | TlsFailed | OwnNetwork => Err(failure),
            _ => Ok(Event::Failed(id, failure)),
        })
    }

    async fn read_whole(&self, id: u64, mut reply: Reply) -> Result<Message, Failure> {
        let mut bytes = Vec::new();
        if reply.response.status().is_success() {
            body::read(&mut reply.response, &mut bytes, limits::MESSAGE_BYTES, &self.link.meter)
                .await?;
        } else {
            bytes = refusal::read_body(self.link, &mut reply).await;
        }
        let answer = message::read(&bytes).into_iter().find(|message| answers(message, id));
        let Some(answer) = answer else {
            return Err(refusal::judge(self.link, &reply, &bytes, None).await);
        };
        let answer = self.accept(id, answer, &reply, &bytes).await?;
        if !reply.response.status().is_success() {
            self.link.warn("a result comes with an HTTP error status, which strict clients reject");
        } else if !reply.is(JSON) {
            self.link.warn("JSON comes with another `Content-Type`, which strict clients reject");
        }
        Ok(answer)
    }

    async fn read_stream(
        &self,
        id: u64,
        request: &Outgoing,
        mut reply: Reply,
        requests: &mpsc::Sender<Message>,
    ) -> Result<Message, Failure> {
        let mut events = Events::new(self.link.meter.clone());
        loop {
            let ending = match events.next(&mut reply.response).await {
                Ok(Some(event)) if event.event == "endpoint" => {
                    let detail = "it answers a POST as HTTP+SSE answers a GET";
                    return Err(Failure::new(Reason::NotMcp, detail));
                }
                Ok(Some(event)) => {
                    for message in message::read(event.data.as_bytes()) {
                        if answers(&message, id) {
                            let answer =
                                self.accept(id, message, &reply, event.data.as_bytes()).await;
                            body::finish(reply.response).await;
                            return answer;
                        } else if matches!(message.body, Body::Request { .. }) {
                            let _ = requests.try_send(message);
                        }
                    }
                    continue;
                }
                Err(failure) if failure.reason == Reason::OverLimit => return Err(failure),
                Err(failure) => failure,
                Ok(None) => {
                    Failure::new(Reason::NotMcp, "its event stream ended without an answer")
                }
            };
            let resumed = events.resume().filter(|_| request.stateless_method.is_none());
            let Some((last_id, wait)) = resumed else { return Err(ending) };
            sleep(wait).await;
            let (place, mut headers) = self.address(None);
            headers.insert(LAST_EVENT_ID, last_id);
            reply = self.link.send(place, Method::GET, &headers, None).await?;
            if !reply.response.status().is_success() || !reply.is(EVENT_STREAM) {
                return Err(refusal::of(self.link, reply).await);
            }
        }
    }

    /// Passes on a result, and judges an error.
    async fn accept(
        &self,
        id: u64,
        answer: Message,
        reply: &Reply,
        bytes: &[u8],
    ) -> Result<Message, Failure> {
        match answer.body {
            Body::Response { outcome: Err(error), .. } => {
                Err(refusal::judge(self.link, reply, bytes, Some(error)).await)
            }
            Body::Response { outcome, .. } => {
                Ok(Message { body: Body::Response { id: Some(id), outcome }, ..answer })
            }
            _ => Ok(answer),
        }
    }
}

/// Whether a message in the reply to a request is its answer. An error often has the wrong id.
fn answers(message: &Message, request: u64) -> bool {
    matches!(&message.body, Body::Response { id, outcome } if *id == Some(request) || outcome.is_err())
}
