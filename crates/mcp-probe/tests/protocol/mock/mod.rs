//! Servers that follow a script, on any transport.

pub(crate) mod pipes;
pub(crate) mod site;
mod wire;

use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, BoxStream, StreamExt};
use serde_json::{Value, json};

pub(crate) use wire::{Wire, sse, streamable};

pub(crate) const STATELESS: &str = "2026-07-28";
pub(crate) type Chunks = BoxStream<'static, Vec<u8>>;

/// What a server does on reading a request.
pub(crate) enum Act {
    /// Sends these messages.
    Say(Vec<Vec<u8>>),
    /// Begins a message that may never end.
    Ramble(Chunks),
    /// Sends this message for ever.
    Repeat(String),
    Ignore,
    /// Exits, or drops the connection.
    Quit,
}

/// A message from the client.
#[derive(Debug, Clone)]
pub(crate) struct Call(pub Value);

impl Call {
    pub(crate) fn method(&self) -> &str {
        self.0["method"].as_str().unwrap_or_default()
    }

    pub(crate) fn param(&self, name: &str) -> &Value {
        &self.0["params"][name]
    }

    pub(crate) fn is_request(&self) -> bool {
        !self.0["id"].is_null() && !self.method().is_empty()
    }

    pub(crate) fn is_stateless(&self) -> bool {
        self.param("_meta")["io.modelcontextprotocol/protocolVersion"] == STATELESS
    }

    /// Answers with a result, which is JSON text or a `Value`.
    pub(crate) fn result(&self, result: impl std::fmt::Display) -> Act {
        Act::Say(vec![self.result_json(result).into()])
    }

    pub(crate) fn result_json(&self, result: impl std::fmt::Display) -> String {
        format!(r#"{{"jsonrpc":"2.0","id":{},"result":{result}}}"#, self.0["id"])
    }

    pub(crate) fn error(&self, code: i64, message: &str) -> Act {
        self.error_with(json!({"code": code, "message": message}))
    }

    pub(crate) fn error_with(&self, error: Value) -> Act {
        say(json!({"jsonrpc": "2.0", "id": self.0["id"], "error": error}))
    }

    pub(crate) fn greet(&self, revision: &str, capabilities: Value) -> Act {
        self.result(json!({
            "protocolVersion": revision,
            "capabilities": capabilities,
            "serverInfo": {"name": "tides", "version": "1"},
            "instructions": "Ask about tides.",
        }))
    }
}

pub(crate) fn say(message: impl ToString) -> Act {
    Act::Say(vec![message.to_string().into()])
}

pub(crate) fn tool(name: &str) -> Value {
    json!({"name": name, "inputSchema": {"type": "object"}})
}

/// `start`, then `piece` for ever.
pub(crate) fn endless(start: &str, piece: &str) -> Chunks {
    let block = piece.repeat((64 << 10) / piece.len()).into_bytes();
    stream::iter([start.into()]).chain(stream::repeat(block)).boxed()
}

/// `start`, then a byte at a time for ever.
pub(crate) fn drip(start: &str) -> Chunks {
    let slowly = stream::repeat(b" ".to_vec()).then(|byte| async {
        tokio::time::sleep(Duration::from_millis(20)).await;
        byte
    });
    stream::iter([start.into()]).chain(slowly).boxed()
}

#[derive(Clone)]
pub(crate) struct Server(Arc<dyn Fn(&Call) -> Act + Send + Sync>);

impl Server {
    pub(crate) fn new(script: impl Fn(&Call) -> Act + Send + Sync + 'static) -> Self {
        Self(Arc::new(script))
    }

    /// Speaks one revision that opens with `initialize`, and lists the tool `high_tide`.
    pub(crate) fn speaking(revision: &'static str) -> Self {
        Self::new(move |call| match call.method() {
            "initialize" => call.greet(revision, json!({"tools": {}})),
            "tools/list" => call.result(json!({"tools": [tool("high_tide")]})),
            _ => call.error(-32601, "Method not found"),
        })
    }

    pub(crate) fn older() -> Self {
        Self::speaking("2025-06-18")
    }

    /// Speaks only the stateless revision, and lists the same tool.
    pub(crate) fn stateless() -> Self {
        Self::new(|call| {
            match call.method() {
            _ if !call.is_stateless() => call.error_with(
                json!({"code": -32022, "message": "Unsupported", "data": {"supported": [STATELESS]}}),
            ),
            "server/discover" => call.result(json!({
                "supportedVersions": [STATELESS],
                "capabilities": {"tools": {}},
                "instructions": "Ask about tides.",
                "_meta": {"io.modelcontextprotocol/serverInfo": {"name": "tides", "version": "1"}},
            })),
            "tools/list" => call.result(json!({"tools": [tool("high_tide")], "ttlMs": 0})),
            _ => call.error(-32601, "Method not found"),
        }
        })
    }

    /// Changes what it does for one method.
    pub(crate) fn on(
        self,
        method: &'static str,
        script: impl Fn(&Call) -> Act + Send + Sync + 'static,
    ) -> Self {
        Self::new(move |call| if call.method() == method { script(call) } else { self.act(call) })
    }

    pub(crate) fn act(&self, call: &Call) -> Act {
        self.0(call)
    }
}
