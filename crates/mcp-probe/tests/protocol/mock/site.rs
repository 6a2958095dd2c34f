//! An HTTP server on loopback that can stall, ramble and hang up.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::stream::{self, StreamExt};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;
use tooltally_core::Observation;
use tooltally_mcp_probe::Options;
use tooltally_mcp_probe::http::{Client, Remote};
use url::Url;

use super::{Call, Chunks};

#[derive(Debug, Clone)]
pub(crate) struct Request {
    pub method: String,
    pub path: String,
    pub call: Call,
    /// Which of the site's connections it came on, counting from 0.
    pub connection: usize,
    headers: HashMap<String, String>,
}

impl Request {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }
}

pub(crate) struct Response {
    /// `None` when the body is all that is written, and the connection then closed.
    head: Option<String>,
    body: Chunks,
    delay: Duration,
}

impl Response {
    pub(crate) fn status(status: u16) -> Self {
        Self { head: Some(format!("HTTP/1.1 {status} \r\n")), ..Self::raw("") }
    }

    pub(crate) fn raw(bytes: &str) -> Self {
        Self { head: None, body: stream::iter([bytes.into()]).boxed(), delay: Duration::ZERO }
    }

    pub(crate) fn never() -> Self {
        Self { body: stream::pending().boxed(), ..Self::raw("") }
    }

    pub(crate) fn redirect(status: u16, to: impl std::fmt::Display) -> Self {
        Self::status(status).header("location", to)
    }

    pub(crate) fn header(mut self, name: &str, value: impl std::fmt::Display) -> Self {
        self.head = self.head.map(|head| format!("{head}{name}: {value}\r\n"));
        self
    }

    pub(crate) fn body(self, media_type: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.chunks(media_type, stream::iter([bytes.into()]).boxed())
    }

    pub(crate) fn json(self, json: impl ToString) -> Self {
        self.body("application/json", json.to_string())
    }

    pub(crate) fn chunks(self, media_type: &str, body: Chunks) -> Self {
        Self { body, ..self.header("content-type", media_type) }
    }

    pub(crate) fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }
}

pub(crate) trait Handler: Fn(&Request) -> Response + Send + Sync + 'static {}
impl<F: Fn(&Request) -> Response + Send + Sync + 'static> Handler for F {}

pub(crate) struct Site {
    /// Its `/mcp`.
    pub url: Url,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Site {
    pub(crate) async fn start(handler: impl Handler) -> Self {
        Self::start_with(None, handler).await
    }

    pub(crate) async fn start_with(tls: Option<TlsAcceptor>, handler: impl Handler) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let url = format!("{scheme}://{}/mcp", listener.local_addr().unwrap()).parse().unwrap();
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = requests.clone();
        let handler: Arc<dyn Handler> = Arc::new(move |request: &Request| {
            log.lock().unwrap().push(request.clone());
            handler(request)
        });
        tokio::spawn(async move {
            for connection in 0.. {
                let (socket, _) = listener.accept().await.unwrap();
                socket.set_nodelay(true).unwrap();
                let (tls, handler) = (tls.clone(), handler.clone());
                tokio::spawn(async move {
                    match tls {
                        Some(tls) => serve(tls.accept(socket).await?, connection, handler).await,
                        None => serve(socket, connection, handler).await,
                    }
                });
            }
        });
        Self { url, requests }
    }

    pub(crate) async fn probe(&self, options: &Options) -> Observation {
        Client::default().probe(&Remote::typed(self.url.clone()), options).await
    }

    pub(crate) fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

async fn serve(
    socket: impl AsyncRead + AsyncWrite + Unpin,
    connection: usize,
    handler: Arc<dyn Handler>,
) -> io::Result<()> {
    let mut socket = BufReader::new(socket);
    loop {
        let Response { head, mut body, delay } = handler(&read(&mut socket, connection).await?);
        if !delay.is_zero() {
            tokio::time::sleep(delay).await;
        }
        let Some(head) = head else {
            return socket.write_all(&body.next().await.unwrap()).await;
        };
        // Held back to leave with the first chunk, as the head of a real answer does.
        let mut bytes = format!("{head}transfer-encoding: chunked\r\n\r\n").into_bytes();
        while let Some(chunk) = body.next().await {
            if !chunk.is_empty() {
                bytes.extend(
                    [format!("{:x}\r\n", chunk.len()).as_bytes(), &chunk, b"\r\n"].concat(),
                );
                socket.write_all(&std::mem::take(&mut bytes)).await?;
            }
        }
        bytes.extend(b"0\r\n\r\n");
        socket.write_all(&bytes).await?;
        socket.flush().await?;
    }
}

async fn read(
    socket: &mut BufReader<impl AsyncRead + Unpin>,
    connection: usize,
) -> io::Result<Request> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        if socket.read_line(&mut head).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let mut room = [httparse::EMPTY_HEADER; 32];
    let mut parsed = httparse::Request::new(&mut room);
    parsed.parse(head.as_bytes()).map_err(io::Error::other)?;
    let headers: HashMap<_, String> = (parsed.headers.iter())
        .map(|header| (header.name.to_lowercase(), String::from_utf8_lossy(header.value).into()))
        .collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |n| n.parse().unwrap())];
    socket.read_exact(&mut body).await?;
    Ok(Request {
        method: parsed.method.unwrap().into(),
        path: parsed.path.unwrap().into(),
        call: Call(serde_json::from_slice(&body).unwrap_or_default()),
        connection,
        headers,
    })
}
