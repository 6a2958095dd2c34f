//! The older HTTP+SSE: answers come on one long GET, and messages go to an address that it names.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Method, Response};
use tooltally_core::{Reason, Transport};

use super::body::{self, EVENT_STREAM, Events, JSON};
use super::link::{Link, Place};
use super::refusal;
use crate::protocol::channel::{Channel, Event, Failure, Outgoing};
use crate::protocol::message::{self, Message};

pub(super) struct Sse<'l> {
    link: &'l Link<'l>,
    inbox: Arc<Place>,
    stream: Response,
    events: Events,
    received: VecDeque<Message>,
    queued: VecDeque<Outgoing>,
    /// One POST at a time, so that messages arrive in order.
    posting: Option<BoxFuture<'l, Option<Event>>>,
}

/// Why a stream could not be opened.
pub(super) enum Unopened {
    /// Nothing shows that the server speaks this transport.
    NotSse(Failure),
    BadInbox(Failure),
}

impl<'l> Sse<'l> {
    /// Opens the stream and waits for the address to post to.
    pub(super) async fn open(link: &'l Link<'l>, place: Arc<Place>) -> Result<Self, Unopened> {
        let headers = HeaderMap::from_iter([(ACCEPT, HeaderValue::from_static(EVENT_STREAM))]);
        let mut reply =
            link.send(place, Method::GET, &headers, None).await.map_err(Unopened::NotSse)?;
        if !reply.response.status().is_success() || !reply.is(EVENT_STREAM) {
            return Err(Unopened::NotSse(refusal::of(link, reply).await));
        }
        let mut events = Events::new(link.meter.clone());
        let target = loop {
            let ended = || Failure::new(Reason::NotMcp, "its event stream names no endpoint");
            let event =
                events.next(&mut reply.response).await.and_then(|event| event.ok_or_else(ended));
            let event = event.map_err(Unopened::NotSse)?;
            if event.event == "endpoint" {
                break event.data;
            }
        };
        let inbox = link.follow(&reply, target.trim()).await.map_err(Unopened::BadInbox)?;
        if inbox.url.origin() != reply.place.url.origin() {
            link.warn("its `endpoint` event names another origin, which strict clients reject");
        }
        Ok(Self {
            link,
            inbox,
            stream: reply.response,
            events,
            received: VecDeque::new(),
            queued: VecDeque::new(),
            posting: None,
        })
    }
}

impl Channel for Sse<'_> {
    const TRANSPORT: Transport = Transport::Sse;
    const HEDGE: Duration = Duration::from_secs(1);

    fn send(&mut self, message: Outgoing) {
        self.queued.push_back(message);
    }

    async fn receive(&mut self) -> Result<Event, Failure> {
        loop {
            if let Some(message) = self.received.pop_front() {
                return Ok(Event::Message(message));
            }
            if self.posting.is_none()
                && let Some(message) = self.queued.pop_front()
            {
                self.posting = Some(Box::pin(post(self.link, self.inbox.clone(), message)));
            }
            let posted = futures_util::future::OptionFuture::from(self.posting.as_mut());
            tokio::select! {
                biased;
                Some(refused) = posted => {
                    self.posting = None;
                    if let Some(event) = refused {
                        return Ok(event);
                    }
                }
                event = self.events.next(&mut self.stream) => {
                    let ended = || Failure::new(Reason::Unreachable, "it closed its event stream");
                    self.received.extend(message::read(event?.ok_or_else(ended)?.data.as_bytes()));
                }
            }
        }
    }
}

/// Posts a message, and reports a request that was refused.
async fn post(link: &Link<'_>, inbox: Arc<Place>, message: Outgoing) -> Option<Event> {
    let headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static(JSON))]);
    let failure = match link.send(inbox, Method::POST, &headers, Some(&message.json)).await {
        Ok(reply) if reply.response.status().is_success() => {
            body::finish(reply.response).await;
            return None;
        }
        Ok(reply) => refusal::of(link, reply).await,
        Err(failure) => failure,
    };
    Some(Event::Failed(message.id?, failure))
}
