//! A proxy on loopback that decides where npm and bun may connect.
//!
//! A package can name any URL as a dependency, and both would fetch it with our access to the local
//! network. They may reach the user's registries, and public addresses over HTTPS.

use std::collections::HashMap;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use tokio::io::{
    AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy_bidirectional_with_sizes,
};
use tokio::net::{TcpListener, TcpStream, lookup_host};
use tokio::sync::OnceCell;
use tokio::task::{JoinHandle, JoinSet};
use tooltally_core::Reason;
use url::{Position, Url};

use super::step::Failure;
use crate::{http::is_public, lock, registry::NpmSettings, sandbox::Job};

const MAX_HEAD_BYTES: u64 = 64 << 10;
const MAX_HEADERS: usize = 100;
const COPY_BYTES: usize = 64 << 10;
const PROXY_VARIABLES: [&str; 5] =
    ["http_proxy", "https_proxy", "all_proxy", "npm_config_proxy", "npm_config_https_proxy"];

/// The proxy of one install. Dropping it closes its connections.
pub(super) struct EgressProxy {
    url: String,
    rules: Arc<Rules>,
    listening: JoinHandle<()>,
}

struct Rules {
    /// The `Proxy-Authorization` that keeps other users of the machine out.
    authorization: String,
    /// Hosts with their ports.
    registries: Vec<String>,
    /// The user's own proxies.
    upstream: Matcher,
    resolved: Mutex<HashMap<String, Arc<OnceCell<Vec<SocketAddr>>>>>,
    first_refusal: Mutex<Option<Failure>>,
}

/// A request's first line and headers.
struct Head {
    method: String,
    url: Url,
    /// The headers that are meant for the other end, each with its line break.
    headers: Vec<u8>,
    is_authorized: bool,
}

impl EgressProxy {
    /// `also` is a further address of the registry's, such as the one that serves its tarballs.
    pub(super) async fn start(settings: &NpmSettings, also: Option<Url>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let mut password = [0; 16];
        getrandom::fill(&mut password).map_err(|error| io::Error::other(error.to_string()))?;
        let login = format!("tooltally:{}", hex::encode(password));
        let rules = Arc::new(Rules {
            authorization: format!("Basic {}", BASE64_STANDARD.encode(&login)),
            registries: settings.registries().chain(also).map(|url| authority(&url)).collect(),
            upstream: upstream(settings),
            resolved: Mutex::default(),
            first_refusal: Mutex::default(),
        });
        let url = format!("http://{login}@{}", listener.local_addr()?);
        let shared = Arc::clone(&rules);
        let listening = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((client, _)) = listener.accept().await {
                let rules = Arc::clone(&shared);
                connections.spawn(async move { rules.serve(client).await });
                while connections.try_join_next().is_some() {}
            }
        });
        Ok(Self { url, rules, listening })
    }

    /// Sends all of an installer's requests here, whatever the user's settings exempt.
    pub(super) fn apply_to(&self, mut job: Job) -> Job {
        let proxies = PROXY_VARIABLES.map(|name| (name, &*self.url));
        let exemptions = ["no_proxy", "npm_config_noproxy"].map(|name| (name, "none.invalid"));
        for (name, value) in proxies.into_iter().chain(exemptions) {
            job = job.env(name, value).env(&name.to_ascii_uppercase(), value);
        }
        job
    }

    /// Why a request was not passed on, if any was not.
    pub(super) fn refusal(&self) -> Option<Failure> {
        lock(&self.rules.first_refusal).clone()
    }
}

impl Drop for EgressProxy {
    fn drop(&mut self) {
        self.listening.abort();
    }
}

impl Rules {
    async fn serve(&self, client: TcpStream) -> io::Result<()> {
        client.set_nodelay(true)?;
        let mut client = BufReader::new(client);
        let head = self.read_head(&mut client).await?;
        if !head.is_authorized {
            return answer(&mut client, "407 Proxy Authentication Required").await;
        }
        let is_tunnel = head.method == "CONNECT";
        let proxy = head.url.as_str().parse().ok().and_then(|uri| self.upstream.intercept(&uri));
        let addresses = self.addresses(&head.url, proxy.as_ref()).await.unwrap_or_else(|refusal| {
            lock(&self.first_refusal).get_or_insert(refusal);
            Vec::new()
        });
        let mut server = match TcpStream::connect(&addresses[..]).await {
            Ok(server) => server,
            Err(_) if addresses.is_empty() => return answer(&mut client, "403 Forbidden").await,
            Err(_) => return answer(&mut client, "502 Bad Gateway").await,
        };
        server.set_nodelay(true)?;
        if is_tunnel && proxy.is_none() {
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
        } else {
            server.write_all(&head.onward(proxy.as_ref())).await?;
        }
        if is_tunnel {
            copy_bidirectional_with_sizes(&mut client, &mut server, COPY_BYTES, COPY_BYTES).await?;
        } else {
            // Nothing more is read from the client, whose next request may be for another host.
            tokio::io::copy(&mut server, &mut client).await?;
        }
        Ok(())
    }

    /// Where to connect for a URL. These are the addresses that were checked, so a name cannot
    /// change its answer in between.
    async fn addresses(
        &self,
        url: &Url,
        proxy: Option<&Intercept>,
    ) -> Result<Vec<SocketAddr>, Failure> {
        let is_registry = self.registries.contains(&authority(url));
        let mut addresses = Vec::new();
        if url.scheme() == "https" && !is_registry || is_registry && proxy.is_none() {
            addresses = self.resolve(authority(url)).await;
        }
        let is_open = !addresses.is_empty() && addresses.iter().all(|at| is_public(at.ip()));
        if !is_registry && !is_open {
            // The address is not quoted: it may be a private registry's, and evidence is published.
            let detail = "it depends on a download that is neither in your registry nor at a public HTTPS address";
            return Err(Failure::new(Reason::NeedsNetwork, detail));
        }
        let Some(proxy) = proxy.map(Intercept::uri) else { return Ok(addresses) };
        if proxy.scheme_str() != Some("http") {
            let detail =
                "installs can go through an http:// proxy only, unless the network is allowed";
            return Err(Failure::new(Reason::NeedsNetwork, detail));
        }
        let (host, port) = (proxy.host().unwrap_or_default(), proxy.port_u16().unwrap_or(80));
        Ok(self.resolve(format!("{host}:{port}")).await)
    }

    /// Looks a name up once. bun opens 64 connections together, and a resolver that drops some of
    /// so many queries costs five seconds each time.
    async fn resolve(&self, authority: String) -> Vec<SocketAddr> {
        let known = Arc::clone(lock(&self.resolved).entry(authority.clone()).or_default());
        let look_up = async || lookup_host(authority).await.map(Iterator::collect);
        known.get_or_try_init(look_up).await.cloned().unwrap_or_default()
    }

    async fn read_head(&self, client: &mut BufReader<TcpStream>) -> io::Result<Head> {
        let (mut bytes, mut client) = (Vec::new(), client.take(MAX_HEAD_BYTES));
        while !bytes.ends_with(b"\r\n\r\n") && client.read_until(b'\n', &mut bytes).await? > 0 {}
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        request.parse(&bytes).map_err(io::Error::other)?;
        let (method, target) =
            request.method.zip(request.path).ok_or(io::ErrorKind::InvalidData)?;
        let url = if method == "CONNECT" { &format!("https://{target}") } else { target };
        let mut head = Head {
            method: method.to_owned(),
            url: url.parse().map_err(io::Error::other)?,
            headers: Vec::new(),
            is_authorized: false,
        };
        for httparse::Header { name, value } in request.headers {
            match &*name.to_ascii_lowercase() {
                "proxy-authorization" => {
                    head.is_authorized = *value == self.authorization.as_bytes()
                }
                "connection" | "proxy-connection" | "keep-alive" => {}
                _ => head.headers.extend([name.as_bytes(), b": ", value, b"\r\n"].concat()),
            }
        }
        Ok(head)
    }
}

impl Head {
    /// The request head to send on, either to the server or to the user's own proxy.
    fn onward(&self, proxy: Option<&Intercept>) -> Vec<u8> {
        let (target, connection) = match (&*self.method, proxy) {
            ("CONNECT", _) => (authority(&self.url), ""),
            (_, Some(_)) => (self.url.to_string(), "Connection: close\r\n"),
            (_, None) => (self.url[Position::BeforePath..].to_owned(), "Connection: close\r\n"),
        };
        let mut head = format!("{} {target} HTTP/1.1\r\n{connection}", self.method).into_bytes();
        if let Some(login) = proxy.and_then(Intercept::basic_auth) {
            head.extend([b"Proxy-Authorization: ", login.as_bytes(), b"\r\n"].concat());
        }
        [&head, &self.headers, &b"\r\n"[..]].concat()
    }
}

/// npm's own proxy settings, or else the environment's.
fn upstream(settings: &NpmSettings) -> Matcher {
    let [http, https, exempt] = settings.proxies();
    match https.or(http) {
        Some(https) => (Matcher::builder().https(https).http(http.unwrap_or(https)))
            .no(exempt.unwrap_or_default())
            .build_lossy(),
        None => Matcher::from_system(),
    }
}

fn authority(url: &Url) -> String {
    let port = url.port_or_known_default().unwrap_or_default();
    format!("{}:{port}", url.host_str().unwrap_or_default())
}

async fn answer(client: &mut BufReader<TcpStream>, status: &str) -> io::Result<()> {
    let head = format!("HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
    client.write_all(head.as_bytes()).await
}
