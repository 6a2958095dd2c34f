//! Remote servers on one loopback host. The start of a server's name says how it behaves.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use wiremock::{MockServer, Request, ResponseTemplate};

use super::npm_registry::tool;
use crate::serve;

#[derive(Default)]
struct State {
    asked: BTreeSet<String>,
    released: bool,
    tools: BTreeMap<String, Vec<Value>>,
}

pub struct Remotes {
    server: MockServer,
    state: Arc<Mutex<State>>,
}

impl Remotes {
    pub fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        let server = serve(move |request: &Request| shared.lock().unwrap().answer(request));
        Self { server, state }
    }

    pub fn url(&self, name: &str) -> String {
        format!("{}/{name}", self.server.uri())
    }

    pub fn urls(&self, names: &[&str]) -> Vec<String> {
        names.iter().map(|name| self.url(name)).collect()
    }

    /// Makes a server list these from now on, rather than one tool of its own name.
    pub fn set_tools(&self, name: &str, tools: Vec<Value>) {
        self.state.lock().unwrap().tools.insert(name.into(), tools);
    }

    /// Lets the servers named `slow…` answer from now on.
    pub fn release(&self) {
        self.state.lock().unwrap().released = true;
    }

    /// The names of the servers that were asked since the last call.
    pub fn take_asked(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().asked).into_iter().collect()
    }
}

impl State {
    fn answer(&mut self, request: &Request) -> ResponseTemplate {
        let name = &request.url.path()[1..];
        if !name.starts_with('.') {
            self.asked.insert(name.into());
        }
        if name.starts_with("slow") && !self.released {
            return ResponseTemplate::new(200).set_delay(Duration::from_secs(3600));
        } else if name.starts_with("locked") {
            return ResponseTemplate::new(401).set_body_string(format!("no: {}", request.url));
        } else if name.starts_with("gone") || name.starts_with('.') {
            return ResponseTemplate::new(404);
        }
        listing(request, self.tools.get(name).unwrap_or(&vec![tool(name, "Does a thing.")]))
    }
}

/// Answers as a server that has these tools.
fn listing(request: &Request, tools: &[Value]) -> ResponseTemplate {
    let message: Value = request.body_json().unwrap_or_default();
    let (member, content) = match message["method"].as_str() {
        _ if message["id"].is_null() => return ResponseTemplate::new(202),
        Some("initialize") => {
            let info = json!({"name": "fixture", "version": "1"});
            (
                "result",
                json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}),
            )
        }
        Some("tools/list") => ("result", json!({"tools": tools})),
        _ => ("error", json!({"code": -32601, "message": "unknown method"})),
    };
    ResponseTemplate::new(200)
        .set_body_json(json!({"jsonrpc": "2.0", "id": message["id"], member: content}))
}

/// Serves the tools that `tools` gives for each request, or the status that it refuses with.
pub fn start(
    tools: impl Fn(&Request) -> Result<Vec<Value>, u16> + Send + Sync + 'static,
) -> MockServer {
    serve(move |request: &Request| {
        tools(request).map_or_else(ResponseTemplate::new, |tools| listing(request, &tools))
    })
}
