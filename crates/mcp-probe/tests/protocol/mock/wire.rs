//! Putting a scripted server on each transport.

use std::sync::Mutex;

use futures_util::stream::{self, StreamExt};
use tokio::sync::mpsc;
use tooltally_core::{Observation, Transport};
use tooltally_mcp_probe::Options;
use tooltally_mcp_probe::protocol::stdio::Opening;

use super::site::{Handler, Request, Response, Site};
use super::{Act, Chunks, Server, endless, pipes};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Wire {
    Stdio,
    /// Streamable HTTP, answering in JSON.
    Json,
    /// Streamable HTTP, answering with events.
    Events,
    /// HTTP+SSE.
    Sse,
}

impl Wire {
    pub(crate) const ALL: [Self; 4] = [Self::Stdio, Self::Json, Self::Events, Self::Sse];
    /// Those that the stateless revision has.
    pub(crate) const CURRENT: [Self; 3] = [Self::Stdio, Self::Json, Self::Events];

    pub(crate) fn transport(self) -> Transport {
        match self {
            Self::Stdio => Transport::Stdio,
            Self::Json | Self::Events => Transport::StreamableHttp,
            Self::Sse => Transport::Sse,
        }
    }

    /// Probes a server, and restarts one on stdio when the exchange asks for that.
    pub(crate) async fn probe(self, server: &Server, options: &Options) -> Observation {
        println!("over {self:?}");
        match self {
            Self::Stdio => {
                let first = pipes::start(server, options, Opening::default()).await;
                match first.restart_with {
                    Some(opening) => pipes::start(server, options, opening).await.observation,
                    None => first.observation,
                }
            }
            Self::Sse => Site::start(sse(server.clone())).await.probe(options).await,
            _ => Site::start(streamable(server.clone(), self)).await.probe(options).await,
        }
    }
}

pub(crate) fn streamable(server: Server, wire: Wire) -> impl Handler {
    move |request: &Request| {
        if request.method != "POST" {
            return Response::status(405);
        } else if !request.call.is_request() {
            return Response::status(202);
        }
        let ok = Response::status(200);
        match (server.act(&request.call), wire) {
            (Act::Ignore, _) => Response::never(),
            (Act::Quit, _) => Response::raw(""),
            (Act::Say(mut said), Wire::Json) => ok.body("application/json", said.pop().unwrap()),
            (Act::Ramble(chunks), Wire::Json) => ok.chunks("application/json", chunks),
            (Act::Repeat(said), Wire::Json) => ok.chunks("application/json", endless("", &said)),
            (act, _) => ok.chunks("text/event-stream", events(act)),
        }
    }
}

/// Serves one stream at a time at `/mcp`, with its inbox beside it.
pub(crate) fn sse(server: Server) -> impl Handler {
    let outbox = Mutex::new(None);
    move |request: &Request| match (&*request.method, &*request.path) {
        ("GET", "/mcp") => {
            let (sender, mut receiver) = mpsc::unbounded_channel();
            *outbox.lock().unwrap() = Some(sender);
            let answers = stream::poll_fn(move |context| receiver.poll_recv(context))
                .take_while(|act| std::future::ready(!matches!(act, Act::Quit)))
                .flat_map(events);
            let endpoint = stream::iter(["event: endpoint\ndata: inbox?k=7\n\n".into()]);
            Response::status(200).chunks("text/event-stream", endpoint.chain(answers).boxed())
        }
        ("POST", "/inbox?k=7") => {
            if request.call.is_request() {
                let _ = outbox.lock().unwrap().as_ref().unwrap().send(server.act(&request.call));
            }
            Response::status(202)
        }
        _ => Response::status(405),
    }
}

fn events(act: Act) -> Chunks {
    match act {
        Act::Say(messages) => {
            stream::iter(messages).map(|message| [b"data: ", &*message, b"\n\n"].concat()).boxed()
        }
        Act::Ramble(chunks) => stream::iter(["data: ".into()]).chain(chunks).boxed(),
        Act::Repeat(message) => endless("", &format!("data: {message}\n\n")),
        Act::Ignore | Act::Quit => stream::empty().boxed(),
    }
}
