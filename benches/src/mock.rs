//! A Streamable HTTP server of revision 2025-11-25, with sessions.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::LazyLock;
use std::thread;

use anyhow::{Context, Result};
use serde_json::{Value, json};

/// How many tools it lists.
pub const TOOLS: usize = 30;

/// How it answers.
#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    /// In plain JSON.
    Json,
    /// In server-sent events.
    Events,
    /// Reads requests and never answers.
    Hanging,
}

/// Tools of about 600 characters, the mean of real ones.
pub static TOOL_LIST: LazyLock<String> = LazyLock::new(|| {
    let tool = |n| {
        json!({
            "name": format!("read_gauge_{n}"),
            "description": "Reads the water level that one gauge recorded over a span of days. \
                Levels are above chart datum.\nUse \"list_gauges\" first to find the gauge's id, and \
                ask for no more than a year at a time.",
            "inputSchema": {
                "type": "object",
                "properties": {
                    "gauge": {"type": "string", "description": "The id of the gauge"},
                    "from": {"type": "string", "description": "The first day, as YYYY-MM-DD"},
                    "days": {"type": "integer", "minimum": 1, "maximum": 366, "default": 7},
                    "unit": {"type": "string", "enum": ["metres", "feet"]},
                },
                "required": ["gauge", "from"],
                "additionalProperties": false,
            },
        })
    };
    json!({"tools": (0..TOOLS).map(tool).collect::<Value>()}).to_string()
});

/// What a client sent.
pub struct Request {
    method: String,
    /// The path and query.
    pub path: String,
    message: Value,
}

impl Request {
    /// Whether it is `tools/list`.
    pub fn asks_for_tools(&self) -> bool {
        self.message["method"] == "tools/list"
    }
}

/// Serves on a new loopback port until the process ends, and returns its origin.
pub fn start(manner: Manner) -> Result<String> {
    listen(move |request, socket| answer(request, manner, &TOOL_LIST, socket))
}

/// The same with any way of answering. An error closes the connection.
pub fn listen(
    respond: impl Fn(&Request, &TcpStream) -> Result<()> + Copy + Send + 'static,
) -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let origin = format!("http://{}", listener.local_addr()?);
    let serve = move |socket: TcpStream| -> Result<()> {
        socket.set_nodelay(true)?;
        let mut reader = BufReader::new(&socket);
        loop {
            respond(&read_request(&mut reader)?, &socket)?;
        }
    };
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            thread::spawn(move || serve(socket));
        }
    });
    Ok(origin)
}

/// Answers as an MCP server whose `tools/list` gives `tools`.
pub fn answer(
    request: &Request,
    manner: Manner,
    tools: &str,
    mut socket: &TcpStream,
) -> Result<()> {
    if manner == Manner::Hanging {
        io::copy(&mut socket, &mut io::sink())?;
        return Ok(());
    }
    let Request { method, message, .. } = request;
    let (status, result) = match (method.as_str(), message["method"].as_str().unwrap_or_default()) {
        ("GET", _) => (405, None),
        ("DELETE", _) => (200, None),
        (_, "notifications/initialized") => (202, None),
        (_, "initialize") => (200, Some(GREETING)),
        (_, "tools/list") => (200, Some(tools)),
        (_, "resources/list") => (200, Some(r#"{"resources":[]}"#)),
        (_, "resources/templates/list") => (200, Some(r#"{"resourceTemplates":[]}"#)),
        (_, "prompts/list") => (200, Some(r#"{"prompts":[]}"#)),
        _ => (400, None),
    };
    let id = &message["id"];
    let json = result.map(|result| format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#));
    let (media_type, body) = match (json, manner) {
        (Some(json), Manner::Events) => {
            ("text/event-stream", format!("event: message\ndata: {json}\n\n"))
        }
        (json, _) => ("application/json", json.unwrap_or_default()),
    };
    let headers = format!("content-type: {media_type}\r\nmcp-session-id: s1");
    reply(socket, status, &headers, &body)
}

/// Writes a whole response. `headers` holds at least one.
pub fn reply(mut socket: &TcpStream, status: u16, headers: &str, body: &str) -> Result<()> {
    let length = body.len();
    let response =
        format!("HTTP/1.1 {status} \r\n{headers}\r\ncontent-length: {length}\r\n\r\n{body}");
    Ok(socket.write_all(response.as_bytes())?)
}

const GREETING: &str = r#"{"protocolVersion":"2025-11-25","serverInfo":{"name":"tides","version":"1"},"capabilities":{"tools":{},"resources":{},"prompts":{}}}"#;

fn read_request(reader: &mut BufReader<&TcpStream>) -> Result<Request> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head)? > 0 {}
    let mut headers = [httparse::EMPTY_HEADER; 32];
    let mut request = httparse::Request::new(&mut headers);
    request.parse(head.as_bytes())?;
    let length = request.headers.iter().find(|h| h.name.eq_ignore_ascii_case("content-length"));
    let length = length.and_then(|header| str::from_utf8(header.value).ok()?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    let (method, path) = request.method.zip(request.path).context("the client left")?;
    let message = serde_json::from_slice(&body).unwrap_or_default();
    Ok(Request { method: method.into(), path: path.into(), message })
}
